"""Where spaCy's tokenisers cut a text."""

import gc
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..imports import on_demand

if TYPE_CHECKING:
    from spacy.language import Language

# A vocabulary keeps every string that it meets, so it is replaced once it has this many.
_MAX_LEXEMES = 100_000
# The tokeniser's time grows with the square of a run's length, so it is not shown a longer one.
MAX_RUN = 2000
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN},}}")
_STRETCH = re.compile(r"[^\n]{1,8000}(?:(?= )|$)|[^\n]+", re.MULTILINE)  # ja takes 49,000 bytes
_threads = threading.local()


def spacy_language(lang: str) -> str:
    """The language, or the multilingual one where spaCy lacks it."""
    try:
        on_demand("spacy").util.get_lang_class(lang)
    except ImportError:
        return "xx"
    return lang


def _stretches(text: str) -> Iterator[tuple[int, str]]:
    """The parts of a text that a tokeniser is shown, each with its offset."""
    start = 0
    for run in [*_LONG_RUN.finditer(text), None]:
        for stretch in _STRETCH.finditer(text, start, run.start() if run else len(text)):
            yield stretch.start(), stretch[0]
        start = run.end() if run else start


@dataclass(frozen=True)
class SpacyTokenizer:
    lang: str
    folder: str | None = None  # a saved pipeline, whose own tokeniser is used

    def _load(self) -> "Language":
        spacy = on_demand("spacy")
        if self.folder is not None:
            components = spacy.util.load_config(f"{self.folder}/config.cfg")["nlp"]["pipeline"]
            return spacy.load(self.folder, exclude=components)
        try:
            nlp = spacy.blank(spacy_language(self.lang))
        except ImportError as error:
            needs = " ".join(str(error).split()).partition(". ")[0]
            raise ValueError(
                f"spaCy cannot split {self.lang!r} text: {needs}. Install it, or use --lang xx"
            ) from None
        if hasattr(nlp.tokenizer, "max_cache_size"):
            nlp.tokenizer.max_cache_size = 2 * _MAX_LEXEMES
        return nlp

    def _pipeline(self) -> "Language":
        """Each thread has its own, with the number of lexemes that it may grow to."""
        pipelines = vars(_threads).setdefault("pipelines", {})
        if self not in pipelines or len(pipelines[self][0].vocab) > pipelines[self][1]:
            if pipelines.pop(self, None):
                gc.collect()  # a pipeline is full of cycles
            nlp = self._load()
            pipelines[self] = nlp, len(nlp.vocab) + _MAX_LEXEMES
        return pipelines[self][0]

    def cut(self, codes: np.ndarray, cuts: np.ndarray) -> None:
        """Mark where its tokens start. In a very long run, the marks stay as they are."""
        text = codes.tobytes().decode("utf-32-le", "replace")  # spaCy cannot hash half a character
        tokenizer = self._pipeline().tokenizer
        for start, stretch in _stretches(text):
            cuts[start : start + len(stretch)] = False
            offsets = tokenizer(stretch).to_array("IDX").astype(np.int64)
            cuts[start + offsets[offsets < len(stretch)]] = True
