"""The rules are plain YAML."""

from pathlib import Path

import yaml

import pice_core.seams


def test_each_rule_file_can_be_read_where_pyyaml_was_built_without_libyaml():
    files = list(Path(pice_core.seams.__file__).parent.rglob("*.yaml"))
    assert files and all(yaml.load(file.read_text(), yaml.SafeLoader) for file in files)
