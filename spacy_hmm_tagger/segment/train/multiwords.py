"""Derives the rules of multiword tokens, and the examples for choosing among them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

import numpy as np

from ...compiled.jit import kernel
from ...learning.choices import NONE_OF_THEM, Choices
from ...orthography.characters import character_table
from ...orthography.utf8 import code_points
from ..characters import EDGE_WIDTH
from ..classifier import MAX_GAP_FEATURES
from ..context import Tokens
from ..dictionary import NO_RULE, Dictionary
from ..multiwords import MAX_AFFIX, MIN_HOST, Expander, applies, hash_affixes, rule_features
from ..parameters import Rule, RuleWord
from ..text import Text
from .windows import text_and_tokens

MAX_RULES = 2**15 - 1
_MAX_GENERAL = 400
_MIN_SUPPORT = 2  # different tokens, before a rule is tried on others
_MAX_CHARACTERS = 1000  # of a token that gets a rule
_MAX_OPTIONS = 200_000  # in all the examples together


def _place(offset: int, token: str, from_end: bool) -> int:
    return offset - len(token) - 1 if from_end else offset


def _spelled_rule(token: str, words: Sequence[str], stem: int) -> Rule:
    offsets = [0, *accumulate(map(len, words))]
    places = [_place(offset, token, k > stem) for k, offset in enumerate(offsets)]
    parts = tuple(RuleWord("", start, end, "") for start, end in pairwise(places))
    return Rule(token[: offsets[stem]], token[offsets[stem + 1] :], parts)


def _unspelled_rule(token: str, words: Sequence[str], texts: Sequence[str]) -> Rule:
    """The stem is the longest stretch that the token shares with one of its words."""
    matches = [SequenceMatcher(None, token, word, False).find_longest_match() for word in words]
    stem = max(range(len(words)), key=lambda k: matches[k].size)
    start, own_start, size = matches[stem]
    parts = [RuleWord(text, 0, 0, "") for text in texts]
    if size < MIN_HOST:
        return Rule(token, "", tuple(parts))
    before, after = texts[stem][:own_start], texts[stem][own_start + size :]
    parts[stem] = RuleWord(before, start, _place(start + size, token, True), after)
    return Rule(token[:start], token[start + size :], tuple(parts))


def derive_rules(
    expansions: Mapping[str, tuple[Sequence[str], Sequence[str]]],
) -> tuple[list[Rule], int, dict[str, int]]:
    """From each case-folded token's words, case-folded and in lower case.

    Returns the rules, how many of the first are general, and each token's rule.
    """
    # An affix turns up in many different tokens, and a stem in few.
    spread = Counter(word for words, _ in expansions.values() for word in words)
    by_token = {}
    for token, (words, texts) in expansions.items():
        if len(token) > _MAX_CHARACTERS:
            continue
        if "".join(words) == token:
            stem = min(range(len(words)), key=lambda k: (spread[words[k]], -len(words[k])))
            by_token[token] = _spelled_rule(token, words, stem)
        else:
            by_token[token] = _unspelled_rule(token, words, texts)

    support = Counter(by_token.values())
    ranked = sorted(support, key=lambda rule: (-support[rule], rule))
    general = [
        rule
        for rule in ranked
        if support[rule] >= _MIN_SUPPORT and 0 < max(len(rule.head), len(rule.tail)) <= MAX_AFFIX
    ][:_MAX_GENERAL]
    rules = list(dict.fromkeys([*general, *ranked]))[:MAX_RULES]
    numbers = {rule: number for number, rule in enumerate(rules)}
    return rules, len(general), {t: numbers.get(rule, NO_RULE) for t, rule in by_token.items()}


@kernel
def _list_options(
    text: Text,
    tokens: Tokens,
    dictionary: Dictionary,
    expander: Expander,
    answers: np.ndarray,
    counts: np.ndarray,
    capacity: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each token its first option; for each option its rule and its first feature; and the
    features. Beyond `capacity` options, tokens get none."""
    rules, affix_keys = expander.rules, np.empty((2, MAX_AFFIX + 1), np.int64)
    option_starts, options = np.zeros(len(answers) + 1, np.int64), np.empty(capacity, np.int64)
    starts, features = (
        np.zeros(capacity + 1, np.int64),
        np.empty(capacity * MAX_GAP_FEATURES, np.int32),
    )
    n = 0
    for token in range(len(answers)):
        start, end, right = tokens.starts[token], tokens.ends[token], answers[token]
        hash_affixes(text.hashes, start, end, affix_keys)
        for rule in range(expander.n_general if n + expander.n_general <= capacity else 0):
            if applies(rules[rule], end - start, affix_keys):
                own_stem = own_whole = 0.0
                if right == NO_RULE:
                    own_whole = counts[token]
                elif rules[right]["keeps_stem"]:
                    same_head = rules[right]["head_size"] == rules[rule]["head_size"]
                    same_tail = rules[right]["tail_size"] == rules[rule]["tail_size"]
                    own_stem = counts[token] * (same_head and same_tail)
                own = features[starts[n] :]
                size = rule_features(
                    text, dictionary, start, end, rules, rule, own_stem, own_whole, own
                )
                options[n], starts[n + 1] = rule, starts[n] + size
                n += 1
        option_starts[token + 1] = n
    return option_starts, options[:n], starts[: n + 1], features


def rule_choices(
    forms: list[str],
    answers: np.ndarray,
    counts: np.ndarray,
    dictionary: Dictionary,
    expander: Expander,
) -> Choices:
    """Each known token is an example, as if it were unknown. The rarest must come first."""
    edge = "\n" * EDGE_WIDTH
    codes = code_points(edge + "".join(form + edge for form in forms)).copy()
    text, tokens = text_and_tokens(codes, np.zeros(len(codes), bool), character_table())
    option_starts, options, starts, features = _list_options(
        text, tokens, dictionary, expander, answers, counts, _MAX_OPTIONS
    )
    sizes = np.diff(option_starts)
    owners = np.repeat(np.arange(len(forms)), sizes)
    chosen = np.full(len(forms), NONE_OF_THEM)
    is_right = options == answers[owners]
    chosen[owners[is_right]] = np.flatnonzero(is_right)
    # A token whose own rule is not on offer would only teach that it should stay whole.
    importances = ((answers == NO_RULE) | (chosen != NONE_OF_THEM)).astype(float)
    kept = np.flatnonzero(sizes)
    option_starts = np.append(option_starts[kept], len(options))
    offsets = np.zeros(len(options))
    return Choices(option_starts, starts, features, offsets, chosen[kept], importances[kept] + 1e-3)
