"""A project's layers: finding them, matching files to them, and the graph between them."""

LAYERS_FILE = ".pice/layers.toml"
