"""Checks a textbook model's tables as an exercise gives them: as nested dicts."""

import numbers
from collections.abc import Mapping

import numpy as np

from ...data.labels import MAX_LABELS, Label, are_upos
from ...data.strings import Strings
from ...orthography.characters import normalised_word
from ..parameters import SparseEmissions, TextbookParameters

UNSEEN = "<unseen>"  # names the column of B that all unseen words share

Row = Mapping[str, float]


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
) -> tuple[list[Label], TextbookParameters]:
    """The labels, after the boundary's, and the parameters."""
    for name, given in (("transitions", transitions), ("emissions", emissions), ("end", end or {})):
        if not isinstance(given, Mapping) or not all(isinstance(tag, str) for tag in given):
            raise ValueError(f"{name} must be a mapping whose keys are tags, as strings")
    ends = {tag: _checked_row({tag: value}, "end")[tag] for tag, value in (end or {}).items()}
    found = {*_checked_row(start, "start"), *transitions, *emissions, *ends}
    for tag, row in transitions.items():
        name = f"the row of transitions from {tag!r}" + (", with its end," if tag in ends else "")
        found.update(_checked_row(row, name, ends.get(tag, 0)))
    words: dict[str, int] = {}
    for tag, row in emissions.items():
        for word in _checked_row(row, f"the row of emissions of {tag!r}"):
            if word != UNSEEN:
                words.setdefault(normalised_word(word), len(words))
    if found & {"<s>", "</s>"}:
        raise ValueError("<s> and </s> are not tags; give those probabilities as start and end")
    tags = sorted(found)
    if not 0 < len(tags) <= MAX_LABELS or not all(tag and "\0" not in tag for tag in tags):
        raise ValueError(
            f"the tables must name between 1 and {MAX_LABELS:,} tags, none of them empty"
        )

    def as_array(row: Row) -> np.ndarray:
        return np.array([row.get(tag, 0) for tag in tags], float)

    table = np.zeros((len(words) + 1, len(tags)))
    for state, tag in enumerate(tags):
        for word, probability in emissions.get(tag, {}).items():
            table[words.get(normalised_word(word), -1), state] += probability
    parameters = TextbookParameters(
        forms=Strings.of([word.replace("\0", "\ufffd") for word in words]),
        start=as_array(start),
        transitions=np.array([as_array(transitions.get(tag, {})) for tag in tags]),
        emissions=SparseEmissions.of(np.minimum(table, 1)),
        end=None if end is None else as_array(ends),
    )
    all_upos = are_upos(tags)
    return [Label(), *(Label(tag, tag if all_upos else "") for tag in tags)], parameters
