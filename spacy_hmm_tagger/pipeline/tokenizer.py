"""`hmm_tagger.Tokenizer.v1`: the learnt tokeniser."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..compiled.jit import helper, kernel
from ..data.labels import COLUMNS
from ..data.strings import text_of, utf8
from ..data.tally import Tally
from ..files import write_whole
from ..model.training import learn_to_split
from ..orthography.characters import WHITESPACE, character, character_table
from ..orthography.utf8 import decode
from ..segment.saving import segmenter_of_bytes, segmenter_to_bytes
from ..segment.segmenter import Segmenter, by_priors
from ..segment.train.estimation import build_segmenter
from .component import HMMTagger
from .examples import count_examples

_BLANK = ord(" ")


@helper
def _spaces_in(data: bytes, start: int, end: int, table: np.ndarray) -> tuple[int, int]:
    """From the first whitespace character of a span to the end of its last; else (end, end)."""
    first, stop, at = end, end, start
    while at < end:
        code, following = decode(data, at)
        if character(table, code)["properties"] & WHITESPACE:
            first, stop = min(first, at), following
        at = following
    return first, stop


@kernel
def _cover(data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Rows of starts, ends and trailing spaces of tokens that cover all of a text, as in a Doc.

    Invisible characters join the word beside them. Further whitespace is a token of its own.
    """
    tokens, n, done = np.zeros((3, 2 * len(starts) + 2), np.int64), 0, 0
    for word in range(len(starts) + 1):
        is_word = word < len(starts)
        first, stop = _spaces_in(data, done, starts[word] if is_word else len(data), table)
        if n:
            tokens[1, n - 1], tokens[2, n - 1] = first, first < stop and data[first] == _BLANK
            first += tokens[2, n - 1]
        else:
            first, stop = 0, stop * (first < stop)
        stop = stop if is_word else len(data)
        if first < stop:
            tokens[0, n], tokens[1, n] = first, stop
            n += 1
        if is_word:
            tokens[0, n], done = stop, ends[word]
            n += 1
    return tokens[:, :n]


class Tokenizer:
    """Until it is fitted or loaded, it splits as the model of the pipeline's hmm_tagger does."""

    def __init__(self, nlp: Language) -> None:
        self._nlp, self.vocab = nlp, nlp.vocab
        self.segmenter: Segmenter | None = None

    def _taggers(self) -> Iterator[tuple[str, HMMTagger]]:
        for name, component in self._nlp.components:
            if isinstance(component, HMMTagger) and component.has_model:
                yield name, component

    def _fitted(self) -> Segmenter | None:
        models = (tagger.hmm.model for _, tagger in self._taggers())
        return self.segmenter or next((model.segmenter for model in models), None)

    def __call__(self, text: str) -> Doc:
        data = utf8(text)
        settings = ((own.line_breaks, own.hmm.model.listed_words) for _, own in self._taggers())
        segmenter = self._fitted() or by_priors()
        starts, ends = segmenter.written_words(data, *next(settings, ("auto", None)))
        starts, ends, spaces = _cover(data, starts, ends, character_table()).tolist()
        if len(data) == len(text):
            words = list(map(text.__getitem__, map(slice, starts, ends)))
        else:
            words = [text_of(data[start:end]) for start, end in zip(starts, ends, strict=True)]
        return Doc(self.vocab, words, spaces)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        **_: Any,
    ) -> None:
        """A fitted tokeniser stays. Settings for the language's usual tokeniser are ignored."""
        for name, tagger in self._taggers():
            # Only a default model is about to give way to one of these examples.
            if tagger.has_chosen_model or name in self._nlp.disabled:
                self.segmenter = self._fitted()
        if self.segmenter is not None:
            return
        counts = count_examples(get_examples, COLUMNS, nlp)
        if counts is None:
            return
        counts = counts.in_order()
        totals = np.bincount(counts.tags.entry_words, counts.tags.entry_totals())
        words = Tally(counts.tags.words, totals)
        lang = self._nlp.lang or "xx"
        self.segmenter = build_segmenter(learn_to_split(counts, lang), lambda: words, lang)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def to_bytes(self, **_: Any) -> bytes:
        return segmenter_to_bytes(self._fitted())

    def from_bytes(self, data: bytes, **_: Any) -> "Tokenizer":
        self.segmenter = segmenter_of_bytes(data)
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        write_whole(path, self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> "Tokenizer":
        return self.from_bytes(Path(path).read_bytes())
