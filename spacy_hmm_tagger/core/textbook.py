"""The classic bigram model λ = (A, B, π), with one state for each label."""

import numbers
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from . import storage
from .arrays import count_table, log, owners_of, spans, starts_of
from .emissions import Candidates
from .kernels.casing import TOKEN
from .labels import MAX_LABELS, UPOS, Label
from .tally import UNKNOWN, Tally
from .text import END, normalised_word, words_of
from .transitions import plain_transitions

ADD_K = 0.01
UNSEEN = "<unseen>"  # names the column of B that all unseen words share

Row = Mapping[str, float]


class Textbook:
    """B is sparse: a word's column lists some states, and has `unlisted` for the others."""

    def __init__(self, fields: storage.Fields, n_labels: int) -> None:
        n = self.width = n_labels - 1
        self.text = storage.take_text(fields, "words")
        self.start = storage.take(fields, "start", "f8", (n,), most=1)
        self.steps = storage.take(fields, "steps", "f8", (n, n), most=1)
        self.end = storage.take(fields, "end", "f8", (n,), most=1) if "end" in fields else None
        self.unlisted = storage.take(fields, "unlisted", "f8", (n,), most=1)
        # The last column is that of the unseen words.
        self.sizes = storage.take(fields, "sizes", "u2", (self.text.count(END) + 1,)).astype(
            np.int64
        )
        self.firsts = starts_of(self.sizes)
        self.states = storage.take(fields, "states", "u2", (int(self.firsts[-1]),), most=n - 1)
        self.probabilities = storage.take(fields, "probabilities", "f8", self.states.shape, most=1)
        end = np.ones(n) if self.end is None else self.end
        self.transitions = plain_transitions(self.start, self.steps, end)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(words_of(self.text))}

    def columns(self, forms: np.ndarray) -> np.ndarray:
        """P(word | state) as (word, state). The unseen word is -1."""
        table = np.tile(self.unlisted, (len(forms), 1))
        listed = spans(self.firsts[:-1][forms], self.sizes[forms])
        table[owners_of(self.sizes[forms]), self.states[listed]] = self.probabilities[listed]
        return table

    def candidates(self, text: str, bounds: np.ndarray, widened: np.ndarray) -> Candidates:
        forms = np.array([self._numbers.get(word, -1) for word in words_of(text)], np.int64)
        tokens = np.zeros(len(forms), TOKEN)
        tokens["form"] = forms
        return Candidates(
            np.arange(len(forms) + 1) * self.width,
            np.tile(np.arange(1, self.width + 1, dtype=np.uint16), len(forms)),
            log(self.columns(forms)).ravel(),
            tokens,
        )

    def seen_pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The word, state and weight of each listed pair."""
        known = slice(self.firsts[-2])
        return owners_of(self.sizes[:-1]), self.states[known] + 1, self.probabilities[known]


def emission_fields(table: np.ndarray) -> storage.Fields:
    """B as stored, from a (word, state) table whose last row is the unseen word's."""
    words, states = np.nonzero(table)
    return {
        "unlisted": np.zeros(table.shape[1]),
        "sizes": np.bincount(words, minlength=len(table)).astype(np.uint16),
        "states": states.astype(np.uint16),
        "probabilities": table[words, states],
    }


def fit_textbook(tally: Tally) -> storage.Fields:
    """Add ADD_K to every count. The unseen word counts as often as the words seen once."""
    n, n_words = len(tally.labels) - 1, len(tally.words)
    known = tally.previous != UNKNOWN
    first, second = (
        tally.entry_labels[tally.previous[known]],
        tally.entry_labels[tally.entries[known]],
    )
    steps = count_table(first, second - 1, tally.counts[known], (n + 1, n)) + ADD_K
    steps /= steps.sum(1, keepdims=True)

    words, states, counts = (
        tally.entry_words[1:],
        tally.entry_labels[1:] - 1,
        tally.entry_counts[1:],
    )
    unseen = np.bincount(states, counts * (np.bincount(words, counts)[words] <= 1), n)
    totals = np.bincount(states, counts, n) + unseen + ADD_K * (n_words + 1)
    states = np.append(states, np.arange(n))
    return {
        "words": "".join(word + END for word in tally.words),
        "start": steps[0],
        "steps": steps[1:],
        "unlisted": ADD_K / totals,
        "sizes": np.append(np.bincount(words), n).astype(np.uint16),
        "states": states.astype(np.uint16),
        "probabilities": (np.append(counts, unseen) + ADD_K) / totals[states],
    }


def _checked_row(row: Row, name: str, beside: float = 0) -> Row:
    if not isinstance(row, Mapping):
        raise ValueError(f"{name} must map names to probabilities; got {row!r}")
    for key, value in row.items():
        if not isinstance(key, str):
            raise ValueError(f"{name} has the key {key!r}, which is not a string; put it in quotes")
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= value <= 1:
            raise ValueError(f"{name} gives {key!r} {value!r}, which is not a probability")
    if sum(row.values()) + beside > 1 + 1e-9:
        raise ValueError(f"{name} sums to {sum(row.values()) + beside:.10g}, which is over 1")
    return row


def given_tables(
    start: Row, transitions: Mapping[str, Row], emissions: Mapping[str, Row], end: Row | None
) -> tuple[list[Label], storage.Fields]:
    """Check tables as an exercise gives them, and return their labels and stored form."""
    for name, given in (("transitions", transitions), ("emissions", emissions), ("end", end or {})):
        if not isinstance(given, Mapping) or not all(isinstance(tag, str) for tag in given):
            raise ValueError(f"{name} must be a mapping whose keys are tags, as strings")
    ends = {tag: _checked_row({tag: value}, "end")[tag] for tag, value in (end or {}).items()}
    found = {*_checked_row(start, "start"), *transitions, *emissions, *ends}
    for tag, row in transitions.items():
        found.update(
            _checked_row(
                row,
                f"the row of transitions from {tag!r}" + ", with its end," * (tag in ends),
                ends.get(tag, 0),
            )
        )
    words: dict[str, int] = {}
    for tag, row in emissions.items():
        for word in _checked_row(row, f"the row of emissions of {tag!r}"):
            if word != UNSEEN:
                words.setdefault(normalised_word(word), len(words))
    if found & {"<s>", "</s>"}:
        raise ValueError("<s> and </s> are not tags; give those probabilities as start and end")
    tags = sorted(found)
    if not 0 < len(tags) <= MAX_LABELS or not all(tag and END not in tag for tag in tags):
        raise ValueError(
            f"the tables must name between 1 and {MAX_LABELS:,} tags, none of them empty"
        )

    def as_array(row: Row) -> np.ndarray:
        return np.array([row.get(tag, 0) for tag in tags], float)

    table = np.zeros((len(words) + 1, len(tags)))
    for state, tag in enumerate(tags):
        for word, probability in emissions.get(tag, {}).items():
            table[words.get(normalised_word(word), -1), state] += probability
    fields = emission_fields(np.minimum(table, 1))
    fields["words"] = "".join(word + END for word in words)
    fields["start"] = as_array(start)
    fields["steps"] = np.array([as_array(transitions.get(tag, {})) for tag in tags])
    if end is not None:
        fields["end"] = as_array(ends)
    all_upos = found <= UPOS
    return [Label(), *(Label(tag, tag if all_upos else "") for tag in tags)], fields
