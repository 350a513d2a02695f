"""The stage that turns raw text into sentences of words."""

import re
from functools import cache, cached_property

import numpy as np

from ..compiled.handles import Handle, handle_of
from ..compiled.hashing import hash_text
from ..data.arrays import starts_of
from ..data.batch import DOCUMENT, Batch, Texts
from ..data.strings import NO_STRINGS, Strings
from ..orthography.characters import character_table
from ..orthography.symbols import EDGE, IDEOGRAPH, SPACE
from .abbreviations import build_abbreviations
from .characters import find_clusters
from .classifier import GAP_SLOT_BITS, GapModel
from .correction import Habits, correct, habits_of
from .dictionary import KNOWN_TOKEN, Dictionary, build_dictionary
from .draft import Draft, codes_and_cuts
from .hyphens import rejoined, with_hyphens
from .kernels import ALL, NONE, SPELLED, SegmenterTables, cut_texts, find_layout
from .layout import HAS_SPACES, batch_of
from .lines import AS_NOTHING, KIND, find_breaks
from .listed import ListedWords, cut_listed
from .multiwords import RULE, RULE_WORD, Expander
from .parameters import Learnt, Rule, RuleWord, SegmenterParameters
from .priors import sentence_prior, token_prior
from .spacy_tokenizer import SpacyTokenizer
from .text import NO, YES
from .writing_out import write_out

MAX_TEXT_BYTES = 2**30  # at once; callers cut longer texts
_IDEOGRAPH = re.compile(rb"[\xe4-\xe9]")  # by its first byte
_RARE = 0.02  # of them for each known form


def with_fixed_edges(token_decisions: np.ndarray) -> np.ndarray:
    """No token starts at a space, and one always starts after an edge."""
    token_decisions[:, EDGE] = YES
    token_decisions[:, :, : SPACE + 1] = NO
    return token_decisions


def _by_priors_alone() -> Learnt:
    tokens, sentences = (
        np.where(p, YES, NO).astype(np.uint8) for p in (token_prior(), sentence_prior())
    )
    weights = np.zeros(2**GAP_SLOT_BITS, np.int8)
    return Learnt(with_fixed_edges(tokens), weights, sentences, weights, [], 0, weights)


def build_expander(rules: list[Rule], n_general: int, weights: np.ndarray) -> Expander:
    firsts = starts_of(np.array([len(rule.words) for rule in rules], np.int64)).tolist()
    words = [(w.start, w.end, bool(w.before or w.after)) for rule in rules for w in rule.words]
    rows = [_row_of(rule, first) for rule, first in zip(rules, firsts, strict=False)]
    return Expander(np.array(rows, RULE), np.array(words, RULE_WORD), n_general, weights)


def _row_of(rule: Rule, first_word: int) -> tuple[int, ...]:
    head, tail, words = rule
    places = [0, *(place for word in words for place in (word.start, word.end)), -1]
    is_spelled = places[::2] == places[1::2] and not any(w.before or w.after for w in words)
    keeps_stem = RuleWord("", len(head), -1 - len(tail), "") in words
    keys, sizes = (hash_text(head), hash_text(tail)), (len(head), len(tail))
    return *keys, *sizes, first_word, len(words), is_spelled, keeps_stem


class Segmenter:
    """Splits as its model has learnt. With `rules`, spaCy cuts the tokens instead, the model's
    words correct them, and a terminal mark ends a sentence."""

    def __init__(
        self, parameters: SegmenterParameters, rules: SpacyTokenizer | None = None
    ) -> None:
        self.parameters, self.rules = parameters, rules
        forms, entries, learnt, abbreviations = parameters
        self._learnt = learnt = learnt or _by_priors_alone()
        self._dictionary = build_dictionary(forms, entries)
        decisions = learnt.token_decisions
        if not rules and len(_IDEOGRAPH.findall(forms.data)) <= _RARE * len(forms):
            decisions = decisions.copy()  # with no evidence, a Chinese word is not cut into signs
            decisions[0, IDEOGRAPH, IDEOGRAPH] = NO
        self._tables = SegmenterTables(
            character_table(),
            self._dictionary,
            build_abbreviations(abbreviations, entries),
            GapModel(decisions, token_prior(), learnt.token_weights),
            GapModel(learnt.sentence_decisions, sentence_prior(), learnt.sentence_weights),
            build_expander(learnt.rules, learnt.n_general, learnt.rule_weights),
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Segmenter, (self.parameters, self.rules)

    @cached_property
    def _handle(self) -> Handle[SegmenterTables]:
        return handle_of(self._tables)

    @cached_property
    def _own_words(self) -> Handle[tuple[Dictionary, Habits]]:
        forms, entries, *_ = self.parameters
        return handle_of((self._dictionary, habits_of(forms, entries["as_word"])))

    def _read(self, texts: Texts, word_starts: np.ndarray) -> tuple[Handle[Draft], bool]:
        """With whether a line break parts a word. The texts must lie in order in their bytes."""
        data, starts, ends = texts.strings.spans
        if len(data) > MAX_TEXT_BYTES:
            raise ValueError(f"a text may have {MAX_TEXT_BYTES:,} bytes at most; split it first")
        breaks, (clusters, clean) = find_breaks(texts), find_clusters(data, starts, ends)
        has_parted = len(breaks) > 0 and AS_NOTHING in breaks[:, KIND].tolist()
        breaks = with_hyphens(data, breaks, self._dictionary) if has_parted else breaks
        draft = cut_texts(self._handle, data, starts, ends, clusters, clean, breaks, word_starts)
        return draft, has_parted

    def _cut(self, texts: Texts, listed: Handle[ListedWords] | None) -> tuple[Handle[Draft], bool]:
        draft, has_parted = self._read(texts, NO_STRINGS.starts)
        if self.rules:
            self.rules.cut(*codes_and_cuts(draft))
            if len(self.parameters.forms):
                correct(draft, self._own_words)
        if listed:
            cut_listed(draft, listed)
        return draft, has_parted

    def __call__(self, raw: Texts, listed: Handle[ListedWords] | None = None) -> Batch:
        draft, has_parted = self._cut(raw, listed)
        layout = find_layout(self._handle, draft, ALL, raw.line_breaks == "sentence", raw.opening)
        batch = batch_of(raw, layout, self._tables.expander, self._learnt.rules)
        if has_parted or layout[HAS_SPACES]:
            batch.words = self.rejoined(batch.words)
            batch.multiwords = batch.multiwords._replace(
                forms=self.rejoined(batch.multiwords.forms)
            )
        return batch

    def written_words(
        self, data: bytes, line_breaks: str, listed: Handle[ListedWords] | None
    ) -> np.ndarray:
        """One text's (start or end, word). A token that its words do not spell stays whole."""
        draft, _ = self._cut(Texts(Strings.of_one(data), line_breaks=line_breaks), listed)
        return find_layout(self._handle, draft, SPELLED, True, DOCUMENT)[0]

    def rejoined(self, words: Strings) -> Strings:
        return rejoined(words, self._dictionary)

    def split_sentences(
        self, batch: Batch, spaces: Strings, is_settled: np.ndarray, line_breaks: str
    ) -> Batch:
        """Split ready words by the spaces after each. No new sentence starts at a settled word."""
        written, edges = write_out(*batch.words.spans, *spaces.spans, batch.sentence_starts)
        draft, _ = self._read(
            Texts(Strings.of_one(written.tobytes()), line_breaks=line_breaks), edges[:-1]
        )
        layout = find_layout(self._handle, draft, NONE, line_breaks == "sentence", DOCUMENT)
        token_starts, first_tokens = layout[0][0], layout[2][0, :-1]
        found = edges[1:].searchsorted(token_starts[first_tokens], "right")
        is_first = np.zeros(len(edges), bool)
        is_first[found], is_first[batch.sentence_starts] = ~is_settled[found], True
        split = batch.copy()
        split.sentence_starts, split.openings = is_first.nonzero()[0], None
        if batch.record_starts is not None:
            split.record_starts = split.sentence_starts.searchsorted(
                batch.sentence_starts[batch.record_starts]
            )
        return split


@cache
def by_priors(rules: SpacyTokenizer | None = None) -> Segmenter:
    """A segmenter that has learnt nothing."""
    return Segmenter(SegmenterParameters(NO_STRINGS, np.zeros(0, KNOWN_TOKEN), None), rules)
