"""Shows whether the tests notice the change, by undoing it in a scratch copy of the repository."""

from pice_core.evaluation.proof.proving import prove

__all__ = ["prove"]
