"""Workflows to start from. None names a layer, so that each fits any project."""

from pathlib import Path


def text_of(preset: str | None) -> str:
    return Path(__file__).with_name(f"{preset or 'default'}.yaml").read_text(encoding="utf-8")
