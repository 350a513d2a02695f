"""Decides which tokens are several words, and by which rule.

A rule applies to a token that has its head and its tail; between them lies the stem. Each word
that it makes is a part of the token, with fixed text before and after. For "don't" the tail is
"n't", and the words are two parts. For French "du" the head is all, and the words are fixed text.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import AHEAD, part_hash
from ..compiled.instructions import prefetch
from ..compiled.jit import helper, inlined, int64, unsigned
from .classifier import GAP_WEIGHT_STEPS, MAX_GAP_FEATURES, add, both, score
from .context import Tokens, neighbour, see, shape_of
from .dictionary import NO_RULE, Dictionary, entry_of, find_entries, frequency_band
from .text import Text

MIN_HOST = 2
RULE = np.dtype(
    [
        ("head_key", "i8"),
        ("tail_key", "i8"),
        ("head_size", "i4"),
        ("tail_size", "i4"),
        ("first_word", "i4"),
        ("n_words", "i4"),
        ("is_spelled", "?"),  # whether its words, joined, are the token
        ("keeps_stem", "?"),  # whether one of its words is just the stem
    ],
    align=True,
)
# A place counts characters from the token's start, or if negative, from one past its end.
RULE_WORD = np.dtype([("start", "i4"), ("end", "i4"), ("has_text", "?")], align=True)
MAX_AFFIX = 8  # of a rule that is tried on unknown tokens
_RIVAL = 100  # the names of those features start here


class Expander(NamedTuple):
    rules: np.ndarray  # RULE; the first `n_general` are tried on unknown tokens
    words: np.ndarray  # RULE_WORD
    n_general: int
    weights: np.ndarray


@helper
def place_in(start: int, end: int, place: int) -> int:
    return start + place if place >= 0 else end + 1 + place


@helper
def hash_affixes(hashes: np.ndarray, start: int, end: int, keys: np.ndarray) -> None:
    """keys[0, k] is that of the first k characters, and keys[1, k] that of the last k."""
    for size in range(min(end - start - MIN_HOST, MAX_AFFIX) + 1):
        keys[0, size] = part_hash(hashes, start, start + size)
        keys[1, size] = part_hash(hashes, end - size, end)


@helper
def applies(rule: np.void, size: int, affix_keys: np.ndarray) -> bool:
    """The keys of affixes that are too long for the token are stale; the size rules them out."""
    has_head = affix_keys[0, rule["head_size"]] == rule["head_key"]
    has_tail = affix_keys[1, rule["tail_size"]] == rule["tail_key"]
    return has_head & has_tail & (rule["head_size"] + rule["tail_size"] + MIN_HOST <= size)


@helper
def rule_features(
    text: Text,
    dictionary: Dictionary,
    start: int,
    end: int,
    rules: np.ndarray,
    number: int,
    own_stem: float,
    own_whole: float,
    features: np.ndarray,
) -> int:
    """Of a rule for an unknown token. Training takes off what the token itself has counted."""
    folded = text.folded
    first, stop = start + rules[number]["head_size"], end - rules[number]["tail_size"]
    stem = entry_of(dictionary, part_hash(text.hashes, first, stop))
    whole = entry_of(dictionary, part_hash(text.hashes, start, end))
    stem_band = frequency_band(stem["as_word"] - own_stem)
    whole_band = frequency_band(whole["as_word"] - own_whole)
    size = min(stop - first, 8)
    # Whether the stem, less a letter or two at one end, is a word: it may be inflected.
    shorter = 0
    for cut in range(1, min(3, size - 1)):
        shorter |= (
            entry_of(dictionary, part_hash(text.hashes, first, stop - cut))["as_word"] > 0
        ) << cut
    shorter |= entry_of(dictionary, part_hash(text.hashes, first + 1, stop))["as_word"] > 0

    values = (
        0,
        both(stem_band, whole_band),
        both(stem_band, size),
        int64(stem["word_class"]) * (stem_band > 0),
        both(shorter, stem_band > 0),
        shape_of(text, start, end),
        part_hash(text.hashes, first, first + 1),
        part_hash(text.hashes, first, first + 2),
        part_hash(text.hashes, first, min(first + 3, stop)),
        part_hash(text.hashes, stop - 1, stop),
        part_hash(text.hashes, stop - 2, stop),
        part_hash(text.hashes, max(stop - 3, first), stop),
        both(size, folded[first]),
        both(size, folded[stop - 1]),
    )
    n = 0
    for name in range(len(values)):  # each for all rules, and for this one
        n = add(features, n, 2 * name, values[name])
        n = add(features, n, 2 * name + 1, both(values[name], number))
    return n


@helper
def rival_features(
    text: Text, tokens: Tokens, dictionary: Dictionary, token: int, own: float, features: np.ndarray
) -> int:
    """Of a token that has been seen both whole and as several words, such as French "des"."""
    left = see(text, tokens, dictionary, neighbour(text, tokens, token, -1), own)
    right = see(text, tokens, dictionary, neighbour(text, tokens, token, 1), own)
    itself = see(text, tokens, dictionary, token, own)
    values = (
        0,
        itself.shape,
        left.key,
        left.word_class,
        left.ending,
        left.shape,
        right.key,
        right.word_class,
        right.ending,
        right.shape,
        both(left.word_class, right.word_class),
    )
    for name in range(len(values)):
        add(features, name, _RIVAL + name, both(values[name], itself.key))
    return len(values)


@inlined
def choose_rules(
    text: Text, tokens: Tokens, expander: Expander, dictionary: Dictionary
) -> np.ndarray:
    """Each token's rule, or NO_RULE."""
    chosen, features = np.empty(len(tokens.starts), np.int64), np.empty(MAX_GAP_FEATURES, np.int32)
    affix_keys = np.empty((2, MAX_AFFIX + 1), np.int64)
    rules = expander.rules
    find_entries(dictionary, text.hashes, tokens.starts, tokens.ends, chosen)
    for token in range(len(chosen)):
        start, end = tokens.starts[token], tokens.ends[token]
        prefetch(dictionary.entries, chosen[unsigned(min(token + AHEAD, len(chosen) - 1))])
        entry = dictionary.entries[unsigned(chosen[token])]
        rule = int64(entry["rule"])
        if entry["has_rival"]:
            n = rival_features(text, tokens, dictionary, token, 0.0, features)
            rule = rule if score(expander.weights, features, n) > 0 else NO_RULE
        elif entry["as_token"] == 0 and expander.n_general and end - start > MIN_HOST:
            hash_affixes(text.hashes, start, end, affix_keys)
            best, total = -(2**31), 0.0
            for rival in range(expander.n_general):
                if applies(rules[rival], end - start, affix_keys):
                    n = rule_features(
                        text, dictionary, start, end, rules, rival, 0.0, 0.0, features
                    )
                    points = score(expander.weights, features, n)
                    if points > best:
                        rule, best = rival, points
                    total += np.exp(points / GAP_WEIGHT_STEPS)
            # Rivals such as "b+" and "b+ha+" share most of their words, so their odds add up.
            rule = rule if total > 1 else NO_RULE
        chosen[token] = rule
        if rule != NO_RULE and rules[rule]["head_size"] + rules[rule]["tail_size"] > end - start:
            chosen[token] = NO_RULE  # two keys have collided
    return chosen
