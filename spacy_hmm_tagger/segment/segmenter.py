"""The stage that turns raw text into sentences of words."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from ..compiled.hashing import hash_text
from ..data.arrays import starts_of
from ..data.batch import Batch, Texts
from ..data.strings import NO_STRINGS, Strings, join
from ..orthography.characters import character_table
from ..orthography.symbols import EDGE, IDEOGRAPH, SPACE
from .abbreviations import build_abbreviations, settle_stops
from .characters import Characters, read_characters
from .classifier import GAP_SLOT_BITS, GapModel
from .context import Tokens
from .correction import correct, habits_of
from .dictionary import KNOWN_TOKEN, NO_RULE, build_dictionary
from .hyphens import rejoined, with_hyphens
from .layout import Layout, find_words
from .lines import AS_NOTHING, Breaks, find_breaks
from .listed import ListedWords, cut_listed
from .multiwords import RULE, RULE_WORD, Expander, choose_rules
from .openings import INSIDE, find_openings
from .parameters import Learnt, Rule, RuleWord, SegmenterParameters
from .priors import sentence_prior, token_prior
from .spacy_tokenizer import SpacyTokenizer
from .text import NO, YES, Text, analyse
from .tokens import find_cuts, token_spans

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
        self._abbreviations = build_abbreviations(abbreviations, entries)
        self._habits = habits_of(forms, entries["as_word"]) if rules else None
        decisions = learnt.token_decisions
        if not rules and len(_IDEOGRAPH.findall(forms.data)) <= _RARE * len(forms):
            decisions = decisions.copy()  # with no evidence, a Chinese word is not cut into signs
            decisions[0, IDEOGRAPH, IDEOGRAPH] = NO
        self._tokens = GapModel(decisions, token_prior(), learnt.token_weights)
        self._sentences = GapModel(
            learnt.sentence_decisions, sentence_prior(), learnt.sentence_weights
        )
        self._expander = build_expander(learnt.rules, learnt.n_general, learnt.rule_weights)

    def __reduce__(self) -> tuple[object, ...]:
        return Segmenter, (self.parameters, self.rules)

    def _cut(self, characters: Characters, text: Text) -> np.ndarray:
        settle_stops(text, self._dictionary, self._abbreviations)
        cuts = find_cuts(text, self._tokens, self._dictionary)
        if self.rules:
            self.rules.cut(characters.codes, cuts)
            if self._habits and len(self.parameters.forms):
                correct(text, self._dictionary, self._habits, cuts)
        return cuts

    def _read(self, texts: Texts) -> tuple[Characters, Text, Breaks]:
        """The texts must lie in order in their bytes."""
        data = texts.strings.data
        if len(data) > MAX_TEXT_BYTES:
            raise ValueError(f"a text may have {MAX_TEXT_BYTES:,} bytes at most; split it first")
        breaks = with_hyphens(data, find_breaks(texts), self._dictionary)
        characters = read_characters(texts.strings.spans, breaks)
        return characters, analyse(characters.codes), breaks

    def _openings(self, text: Text, tokens: Tokens, line_breaks: str) -> np.ndarray:
        known = self._sentences, self._dictionary, self._abbreviations, character_table()
        return find_openings(text, tokens, *known, line_breaks == "sentence")

    def _lay_out(
        self, texts: Texts, listed: ListedWords | None, spelled_only: bool = False
    ) -> tuple[Layout, Text]:
        characters, text, breaks = self._read(texts)
        cuts = self._cut(characters, text)
        is_listed = cut_listed(characters.codes, text, listed, cuts) if listed else None
        tokens = Tokens(*token_spans(text.symbols, cuts, characters.starts))
        if self._learnt.rules:
            rules = choose_rules(text, tokens, self._expander, self._dictionary)
        else:
            rules = np.full(len(tokens.starts), NO_RULE)
        if is_listed is not None:
            rules[is_listed[tokens.starts]] = NO_RULE
        words = find_words(characters, tokens, rules, self._expander, spelled_only)
        has_parted = bool(len(breaks.kinds)) and AS_NOTHING in breaks.kinds
        return Layout(texts.strings, characters, tokens, rules, words, has_parted), text

    def __call__(self, raw: Texts, listed: ListedWords | None = None) -> Batch:
        layout, text = self._lay_out(raw, listed)
        openings = self._openings(text, layout.tokens, raw.line_breaks)
        return layout.batch(raw, openings, self._expander, self._learnt.rules, self._dictionary)

    def written_words(
        self, data: bytes, line_breaks: str, listed: ListedWords | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The spans of one text's words. A token that its words do not spell stays whole."""
        text = Strings(data, np.zeros(1, np.int64), np.array([len(data)]))
        words = self._lay_out(Texts(text, line_breaks=line_breaks), listed, spelled_only=True)[
            0
        ].words
        return words.starts, words.ends

    def rejoined(self, words: Strings) -> Strings:
        return rejoined(words, self._dictionary)

    def split_sentences(
        self, batch: Batch, spaces: Strings, is_settled: np.ndarray, line_breaks: str
    ) -> Batch:
        """Split ready words by the spaces after each. No new sentence starts at a settled word."""
        lasts = np.flatnonzero(batch.ends_sentence())
        written = join([batch.words, spaces.replaced(lasts, Strings.repeated("\n\n", len(lasts)))])
        characters, text, _ = self._read(
            Texts(Strings.of_bytes([written.data]), line_breaks=line_breaks)
        )
        cuts = np.zeros(len(characters.codes) + 1, bool)
        visible = np.flatnonzero(text.symbols > SPACE)
        firsts = characters.starts[visible].searchsorted(written.starts)
        cuts[np.append(visible, -1)[firsts]] = True
        tokens = Tokens(*token_spans(text.symbols, cuts[:-1], characters.starts))
        openings = self._openings(text, tokens, line_breaks)
        opening_bytes = characters.starts[tokens.starts[openings != INSIDE]]
        found = written.ends.searchsorted(opening_bytes, "right")
        starts = np.union1d(batch.sentence_starts, found[~is_settled[found]])
        records = batch.record_starts
        records = (
            records if records is None else starts.searchsorted(batch.sentence_starts[records])
        )
        return replace(batch, sentence_starts=starts, record_starts=records, openings=None)


@cache
def by_priors(rules: SpacyTokenizer | None = None) -> Segmenter:
    """A segmenter that has learnt nothing."""
    return Segmenter(SegmenterParameters(NO_STRINGS, np.zeros(0, KNOWN_TOKEN), None), rules)
