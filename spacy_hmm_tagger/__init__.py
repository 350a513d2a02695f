"""A hidden Markov model part-of-speech tagger for spaCy."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

    from .api import HMM

__all__ = ["HMM", "load"]


def load(**options: Any) -> "Language":
    """The English pipeline. `spacy.load("spacy_hmm_tagger")` calls this."""
    from .pipeline.english import load_english

    return load_english(**options)


def __getattr__(name: str) -> Any:
    # spaCy imports this package whenever it makes a pipeline, so numba must wait until it is used.
    if name == "HMM":
        from .api import HMM

        return HMM
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
