"""What a segmenter is made of, and its section of the model file."""

from typing import NamedTuple

import numpy as np

from ..data.strings import NO_STRINGS, Strings
from ..errors import require_intact
from ..orthography.symbols import EDGE, N_SYMBOLS, SPACE
from ..storage.fields import Packed, SectionReader, SectionWriter
from .classifier import GAP_SLOT_BITS
from .dictionary import KNOWN_TOKEN, NO_RULE
from .multiwords import MAX_AFFIX
from .text import NO, YES

_COUNTS = ("as_token", "in_lower_case", "as_word")
_TABLE_SHAPE = (2, N_SYMBOLS, N_SYMBOLS)


class RuleWord(NamedTuple):
    """before + token[start:end] + after. Places count as in `multiwords.RULE_WORD`."""

    before: str
    start: int
    end: int
    after: str


class Rule(NamedTuple):
    head: str
    tail: str
    words: tuple[RuleWord, ...]


class Learnt(NamedTuple):
    token_decisions: np.ndarray
    token_weights: np.ndarray
    sentence_decisions: np.ndarray
    sentence_weights: np.ndarray
    rules: list[Rule]
    n_general: int  # how many of the first rules are tried on unknown tokens
    rule_weights: np.ndarray


class SegmenterParameters(NamedTuple):
    forms: Strings
    entries: np.ndarray  # KNOWN_TOKEN, by form
    learnt: Learnt | None  # None if the corpus did not record its spacing
    abbreviations: Strings = NO_STRINGS  # of its language, without their stops


def pack_segmenter(parameters: SegmenterParameters) -> Packed:
    section, (forms, entries, learnt, abbreviations) = SectionWriter(), parameters
    section.strings("abbreviations", abbreviations)
    section.strings("forms", forms)
    for name in _COUNTS:
        section.counts(name, entries[name] + 1)
    section.array("rule", entries["rule"], "i2")
    section.array("has_rival", entries["has_rival"], "u1")
    section.array("word_class", entries["word_class"], "u1")
    if learnt is None:
        return section.packed
    for name in ("token", "sentence"):
        section.array(f"{name}_decisions", getattr(learnt, f"{name}_decisions"), "u1")
    for name in ("token", "sentence", "rule"):
        section.array(f"{name}_weights", getattr(learnt, f"{name}_weights"), "i1")
    words = [word for rule in learnt.rules for word in rule.words]
    section.strings("affixes", Strings.of([text for rule in learnt.rules for text in rule[:2]]))
    section.array("n_words", np.array([len(rule.words) for rule in learnt.rules]), "u2")
    section.strings("texts", Strings.of([text for w in words for text in (w.before, w.after)]))
    section.array("places", np.array([(w.start, w.end) for w in words]).reshape(-1, 2), "i2")
    section.array("n_general", np.array([learnt.n_general]), "u2")
    return section.packed


def _read_rules(section: SectionReader) -> list[Rule]:
    sizes = section.array("n_words", "u2", least=2).tolist()
    affixes = section.strings("affixes", 2 * len(sizes)).tolist()
    texts = section.strings("texts", 2 * sum(sizes)).tolist()
    starts, ends = section.array("places", "i2", (sum(sizes), 2), least=-(2**15)).T.tolist()
    words = map(RuleWord, texts[::2], starts, ends, texts[1::2])
    rules = [
        Rule(head, tail, tuple(next(words) for _ in range(size)))
        for head, tail, size in zip(affixes[::2], affixes[1::2], sizes, strict=True)
    ]
    for head, tail, own in rules:
        places = (place for word in own for place in (word.start, word.end))
        inside = all(-1 - len(tail) <= place <= len(head) for place in places)
        require_intact(inside, "a rule reaches outside its token")
    return rules


def _read_learnt(section: SectionReader) -> Learnt:
    def weights(name: str) -> np.ndarray:
        return section.array(f"{name}_weights", "i1", (2**GAP_SLOT_BITS,), least=-128)

    tokens, sentences = (
        section.array(f"{name}_decisions", "u1", _TABLE_SHAPE, most=YES)
        for name in ("token", "sentence")
    )
    stays_inside = (tokens[:, :, : SPACE + 1] == NO).all() and (
        tokens[:, EDGE, SPACE + 1 :] == YES
    ).all()
    require_intact(stays_inside, "its tokens reach outside their paragraphs")
    rules = _read_rules(section)
    n_general = section.array("n_general", "u2", (1,), most=len(rules)).item()
    is_short = all(max(len(r.head), len(r.tail)) <= MAX_AFFIX for r in rules[:n_general])
    require_intact(is_short, "a rule is too long")
    return Learnt(
        tokens, weights("token"), sentences, weights("sentence"), rules, n_general, weights("rule")
    )


def unpack_segmenter(packed: object) -> SegmenterParameters:
    section = SectionReader(packed)
    forms = section.strings("forms")
    learnt = _read_learnt(section) if "token_decisions" in section else None
    entries, shape = np.zeros(len(forms), KNOWN_TOKEN), (len(forms),)
    for name in _COUNTS:
        entries[name] = section.counts(name, len(forms)) - 1
    n_rules = len(learnt.rules) if learnt else 0
    entries["rule"] = section.array("rule", "i2", shape, NO_RULE, n_rules - 1)
    entries["has_rival"] = section.array("has_rival", "u1", shape, most=1)
    entries["word_class"] = section.array("word_class", "u1", shape)
    listed = section.strings("abbreviations") if "abbreviations" in section else NO_STRINGS
    return SegmenterParameters(forms, entries, learnt, listed)
