"""The contracts that pice ships, one for each layer that it can detect."""

from pathlib import Path


def shipped_contract(layer: str) -> str | None:
    files = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
    return files[layer].read_text(encoding="utf-8") if layer in files else None
