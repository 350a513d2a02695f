"""`hmm_tagger.Tokenizer.v1`: the learnt tokeniser."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..compiled.handles import Handle
from ..compiled.jit import helper, kernel
from ..data.labels import COLUMNS
from ..data.strings import Strings, utf8
from ..data.tally import Tally
from ..files import write_whole
from ..formats.spacy_strings import StringIds
from ..model.model import Model
from ..model.training import learn_to_split
from ..orthography.characters import WHITESPACE, character, character_table
from ..orthography.utf8 import decode
from ..segment.listed import ListedWords, SpecialCases, listed_words
from ..segment.saving import segmenter_of_bytes, segmenter_to_bytes, special_cases_of_bytes
from ..segment.segmenter import Segmenter, by_priors
from ..segment.train.estimation import build_segmenter
from .component import HMMTagger
from .examples import count_examples
from .norms import Norms, pieces_of

_BLANK = ord(" ")
_RULES = "prefix_search suffix_search infix_finditer token_match url_match rules".split()


def _no_rule(name: str) -> str:
    return (
        f"this tokeniser is learnt, and has no {name}. Use add_special_case or the lexicon for "
        "single words; for rules, add hmm_tagger to spacy.blank(...), which has spaCy's tokeniser"
    )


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
def _cover(data: bytes, spans: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Rows of starts, ends and trailing spaces of tokens that cover all of a text, as in a Doc.

    Invisible characters join the word beside them. Further whitespace is a token of its own.
    """
    starts, ends = spans[0], spans[1]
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
    return tokens[:, :n].copy()


class Tokenizer:
    """Until it is fitted or loaded, it splits as the model of the pipeline's hmm_tagger does."""

    def __init__(self, nlp: Language) -> None:
        self._nlp, self.vocab = nlp, nlp.vocab
        self.segmenter: Segmenter | None = None
        self._ids = StringIds(nlp.vocab)
        self._take_cases({})

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(_no_rule(name) if name in _RULES else f"it has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        if name in _RULES:
            raise AttributeError(_no_rule(name))
        super().__setattr__(name, value)

    def add_special_case(self, string: str, substrings: Iterable[Mapping[Any, str]]) -> None:
        """As spaCy's tokeniser has it. It wins over the lexicon."""
        self._take_cases({**self._special_cases, string: pieces_of(string, substrings)})

    def _take_cases(self, cases: SpecialCases) -> None:
        self._special_cases = cases
        self._norms: Norms | None = None
        self._listed: tuple[Handle[ListedWords] | None, Handle[ListedWords] | None] | None = None

    def _built_norms(self) -> Norms:
        usual = self._nlp.Defaults.tokenizer_exceptions or {}
        cases = {text: pieces_of(text, tokens) for text, tokens in usual.items()}
        self._norms = Norms({**cases, **self._special_cases}.values())
        return self._norms

    def _listed_words(self, model: Model | None) -> Handle[ListedWords] | None:
        """The model's, with the special cases."""
        own = model.listed_words if model else None
        if not self._special_cases:
            return own
        if self._listed is None or self._listed[0] is not own:
            words = model.tagger.lexicon.entries if model else ()
            self._listed = own, listed_words(words, self._special_cases)
        return self._listed[1]

    def _taggers(self) -> Iterator[tuple[str, HMMTagger]]:
        for name, component in self._nlp.components:
            if isinstance(component, HMMTagger) and component.has_model:
                yield name, component

    def _fitted(self) -> Segmenter | None:
        models = (tagger.hmm.model for _, tagger in self._taggers())
        return self.segmenter or next((model.segmenter for model in models), None)

    def __call__(self, text: str) -> Doc:
        data = utf8(text)
        settings = ((tagger.line_breaks, tagger.hmm.model) for _, tagger in self._taggers())
        line_breaks, model = next(settings, ("auto", None))
        segmenter = self.segmenter or (model.segmenter if model else by_priors())
        spans = segmenter.written_words(data, line_breaks, self._listed_words(model))
        if self._ids.vocab is not self.vocab:
            self._ids = StringIds(self.vocab)
        tokens = _cover(data, spans, character_table())
        ids, spaces = self._ids.of(Strings(data, tokens[0], tokens[1])).tolist(), tokens[2].tolist()
        doc = Doc(self.vocab, ids, spaces)
        (self._norms or self._built_norms()).set(doc, ids, spaces)
        return doc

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
        return segmenter_to_bytes(self._fitted(), self._special_cases)

    def from_bytes(self, data: bytes, **_: Any) -> "Tokenizer":
        self.segmenter = segmenter_of_bytes(data)
        self._take_cases(special_cases_of_bytes(data))
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        write_whole(path, self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> "Tokenizer":
        return self.from_bytes(Path(path).read_bytes())
