"""Limits on a word's labels: a lexicon, and values that are already known.

A constraint ranks the labels, and a word keeps its candidates of the highest rank. A tag counts
for more than a UPOS, and a UPOS for more than features, so no word is left with nothing.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.arrays import starts_of
from ..data.labels import COLUMNS, Label, cleaned, sorted_features
from ..data.strings import Strings
from ..orthography.spelling import NUMERIC, PLAIN
from .emissions import Candidates
from .lexicon import Lexicon
from .states import generic_state
from .tables import Tables

_TAG_RANK, _POS_RANK, _MORPH_RANK = 4, 2, 1
_NOT_GIVEN, _FOREIGN = -1, -2  # a foreign value is one that the model lacks
_ANY_TAG = 0  # the first set of tags; a set for each single tag follows, then the lexicon's


class Constraints(NamedTuple):
    """For each word: the number of its set of tags, of its UPOS and of its features."""

    tag_sets: np.ndarray
    pos: np.ndarray
    morphs: np.ndarray
    applies: np.ndarray  # whether any of them limits it


class _Ranking(NamedTuple):
    state_label: np.ndarray
    label_values: np.ndarray  # (column, label): the number of its tag, UPOS and features
    allowed: np.ndarray  # (set, tag)
    floor_starts: np.ndarray  # by set: where the floors that have its tags lie in the next two
    floor_labels: np.ndarray
    floor_log_counts: np.ndarray


class Constrainer:
    """Finds and applies the constraints of one model and its lexicon."""

    def __init__(self, labels: Sequence[Label], tables: Tables, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        columns = list(zip(*labels, strict=True))
        self._numbers = {
            name: {value: number for number, value in enumerate(dict.fromkeys(column))}
            for name, column in zip(COLUMNS, columns, strict=True)
        }
        label_values = np.array(
            [
                [self._numbers[name][value] for value in column]
                for name, column in zip(COLUMNS, columns, strict=True)
            ]
        )
        tag_numbers = self._numbers["tag"]  # 0 is the boundary's, so a tag's number is its set's
        allowed = np.eye(len(tag_numbers) + len(lexicon.tag_sets), len(tag_numbers), dtype=bool)
        for row, tags in enumerate(lexicon.tag_sets, len(tag_numbers)):
            allowed[row, [tag_numbers[tag] for tag in tags]] = True

        has_floor = allowed[:, label_values[0, tables.floors.labels]]
        has_floor[_ANY_TAG] = True
        floors = np.nonzero(has_floor)[1]
        self._ranking = _Ranking(
            tables.transitions.state_label,
            label_values,
            allowed,
            starts_of(has_floor.sum(1)),
            tables.floors.labels[floors],
            tables.floors.log_counts[floors],
        )

    def _given_numbers(self, given: Mapping[str, Strings], name: str, n_words: int) -> np.ndarray:
        if name not in given:
            return np.full(n_words, _NOT_GIVEN)
        canonical = {"tag": cleaned, "pos": str.upper, "morph": sorted_features}[name]
        distinct, codes = given[name].factorized()
        values = [canonical(cleaned(value)) for value in distinct.tolist()]
        numbers = [self._numbers[name].get(v, _FOREIGN) if v else _NOT_GIVEN for v in values]
        return np.array(numbers, np.int64)[codes]

    def find(self, words: Strings, given: Mapping[str, Strings], use_lexicon: bool) -> Constraints:
        tags, pos, morphs = (self._given_numbers(given, name, len(words)) for name in COLUMNS)
        morphs[(tags == _NOT_GIVEN) & (pos == _NOT_GIVEN)] = _NOT_GIVEN  # alone they limit nothing
        tag_sets = np.maximum(tags, _ANY_TAG)
        if use_lexicon and self._lexicon:
            listed = self._lexicon.find(words)
            applies = (listed >= 0) & (tags == _NOT_GIVEN)  # a given tag beats the lexicon
            tag_sets = np.where(applies, len(self._numbers["tag"]) + listed, tag_sets)
        return Constraints(
            tag_sets, pos, morphs, (tag_sets != _ANY_TAG) | (pos >= 0) | (morphs >= 0)
        )

    def excludes_top(self, constraints: Constraints, tokens: np.ndarray) -> np.ndarray:
        """Which words' likeliest states fall short of their constraints."""
        return _excludes_top(self._ranking, constraints, tokens)

    def apply(
        self,
        constraints: Constraints,
        candidates: Candidates,
        wants_floors: np.ndarray,
        lenient: bool,
    ) -> Candidates:
        """Add the floors to some words, and drop what is excluded.

        If `lenient`, an allowed tag can always emit its word.
        """
        return _apply(self._ranking, constraints, candidates, wants_floors, lenient)


@helper
def _rank(ranking: _Ranking, constraints: Constraints, word: int, state: int) -> int:
    label = ranking.state_label[state]
    rank = _TAG_RANK * ranking.allowed[constraints.tag_sets[word], ranking.label_values[0, label]]
    rank += _POS_RANK * (ranking.label_values[1, label] == constraints.pos[word])
    return rank + _MORPH_RANK * (ranking.label_values[2, label] == constraints.morphs[word])


@kernel
def _excludes_top(ranking: _Ranking, constraints: Constraints, tokens: np.ndarray) -> np.ndarray:
    excludes = np.empty(len(tokens), np.bool_)
    for i in range(len(tokens)):
        full = _TAG_RANK * (constraints.tag_sets[i] != _ANY_TAG)
        full += _POS_RANK * (constraints.pos[i] >= 0) + _MORPH_RANK * (constraints.morphs[i] >= 0)
        excludes[i] = _rank(ranking, constraints, i, tokens[i]["top_state"]) < full
    return excludes


@helper
def _add_floors(ranking: _Ranking, tag_set: int, found: Candidates, word: int, stop: int) -> int:
    """Append the floor states that a word lacks to its candidates, and return their new end."""
    token = found.tokens[word]
    kind = PLAIN if token["caseless"] and token["kind"] != NUMERIC else token["kind"]
    n = stop
    for floor in range(ranking.floor_starts[tag_set], ranking.floor_starts[tag_set + 1]):
        found.states[n] = generic_state(ranking.floor_labels[floor], kind)
        found.log_shares[n] = ranking.floor_log_counts[floor] - token["log_count"]
        listed = False
        for at in range(found.starts[word], stop):
            listed |= found.states[at] == found.states[n]
        n += not listed
    return n


@helper
def _keep_best(
    ranking: _Ranking,
    constraints: Constraints,
    found: Candidates,
    word: int,
    stop: int,
    lenient: bool,
) -> int:
    """Keep a word's candidates of the highest rank, and return their new end."""
    first = n = found.starts[word]
    best, possible = 0, False
    for at in range(first, stop):
        rank = _rank(ranking, constraints, word, found.states[at])
        if rank > best:
            best, n, possible = rank, first, False
        if rank == best:
            found.states[n], found.log_shares[n] = found.states[at], found.log_shares[at]
            possible |= found.log_shares[n] > -np.inf
            n += 1
    if lenient and best >= _TAG_RANK and not possible:
        for at in range(first, n):
            found.log_shares[at] = 0.0
    return n


@kernel
def _apply(
    ranking: _Ranking,
    constraints: Constraints,
    old: Candidates,
    wants_floors: np.ndarray,
    lenient: bool,
) -> Candidates:
    n_words, capacity = len(old.tokens), old.starts[-1]
    for i in range(n_words):
        if wants_floors[i]:
            tag_set = constraints.tag_sets[i]
            capacity += ranking.floor_starts[tag_set + 1] - ranking.floor_starts[tag_set]
    states, log_shares = np.empty(capacity, np.uint16), np.empty(capacity, np.float64)
    new = Candidates(np.empty(n_words + 1, np.int64), states, log_shares, old.tokens)
    n = new.starts[0] = 0
    for i in range(n_words):
        for at in range(old.starts[i], old.starts[i + 1]):
            states[n], log_shares[n] = old.states[at], old.log_shares[at]
            n += 1
        if wants_floors[i]:
            n = _add_floors(ranking, constraints.tag_sets[i], new, i, n)
        if constraints.applies[i]:
            n = _keep_best(ranking, constraints, new, i, n, lenient)
        new.starts[i + 1] = n
    return new
