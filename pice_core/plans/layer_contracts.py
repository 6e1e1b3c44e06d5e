"""A layer's contract: the project's file, else the one that pice ships for a layer of that name."""

import re
from dataclasses import replace

from pice_core.documents.formats import parse_toml
from pice_core.plans.contract import DEFAULT_THRESHOLD, Contract, Criterion, general_contract, read_contract
from pice_core.plans.contracts import shipped_contract


def layer_contract(layer: str, file_name: str, text: str | None) -> Contract:
    if text is None:
        text = shipped_contract(layer)
    if text is None or not text.strip():
        return general_contract(layer, tier=2)
    if not re.search(r"^\s*\[\[(?:contract\.)?criteria\]\]", text, re.M):
        criterion = Criterion(name=f"Meets the {layer} contract", threshold=DEFAULT_THRESHOLD, validation=text)
        return Contract(feature=layer, criteria=[criterion])
    document = parse_toml(file_name, text)
    if "criteria" not in document.data:
        lines = document.key_lines
        document = replace(
            document,
            data=document.data.get("contract"),
            key_lines=lambda: {path[1:]: line for path, line in lines().items() if path[0] == "contract"},
        )
    return read_contract(document)
