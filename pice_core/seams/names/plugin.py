"""Which files are searched for names."""

from pice_core.seams.extraction import Extractor

EXTRACTORS: list[Extractor] = []
