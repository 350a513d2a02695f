"""A hidden Markov model part-of-speech tagger for spaCy."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import HMM

__all__ = ["HMM"]


def __getattr__(name: str) -> Any:
    # spaCy imports this package whenever it makes a pipeline, so numba must wait until it is used.
    if name == "HMM":
        from .api import HMM

        return HMM
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
