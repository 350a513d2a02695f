"""What a dictionary's tags say about the labels.

A tag's score for a label is the sum of a weight for each pair of a part of the tag, such as
"gent", and a value of the label, such as Case=Gen. So it holds for tags that training never met.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, int64
from ..data.arrays import starts_of
from ..data.labels import Label
from ..dictionary.forms import NO_FORMS, Forms, FormTables, build_form_tables, readings_of
from ..errors import require_intact
from ..learning.softmax import Examples, sum_rows
from .parameters import DictionaryWeights, KnownWords
from .states import States

SCORE_STEPS = 16  # to a nat
_MAX_PARTS, _MAX_VALUES = 2048, 1024


class Listings(NamedTuple):
    forms: FormTables
    informs_tags: bool
    scores: np.ndarray  # int16 (tag, label): 0 at best
    tag_classes: np.ndarray  # by tag: the class that it most often stands for
    class_starts: np.ndarray  # in `class_labels`
    class_labels: np.ndarray
    priors: np.ndarray  # by label: its share of its class's words


NO_LISTINGS = Listings(
    build_form_tables(NO_FORMS),
    False,
    np.zeros((0, 0), np.int16),
    np.zeros(0, np.uint8),
    np.zeros(0, np.int64),
    np.zeros(0, np.int64),
    np.zeros(0),
)


def _numbered(sets: Iterable[Iterable[str]], most: int) -> tuple[Examples, int]:
    """Each set's members by number, and how many there are. Beyond `most`, the rare ones go."""
    lists = [list(dict.fromkeys(members)) for members in sets]
    members = np.array([member for own in lists for member in own], object)
    _, numbers, counts = np.unique(members, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))[numbers]
    examples = Examples(starts_of(np.array(list(map(len, lists)), np.int64)), ranks)
    return examples.where(ranks < most), min(len(counts), most)


def parts_of(forms: Forms) -> tuple[Examples, int]:
    """Of each tag. A part counts alone, and with the first, which is mostly the part of speech."""
    split = map(str.split, forms.tags.tolist())
    parts = (["", *own, *(f"{own[0]} {part}" for part in own[1:])] for own in split)
    return _numbered(parts, _MAX_PARTS)


def values_of(labels: Sequence[Label]) -> tuple[Examples, int]:
    """Of each label. It counts too which features it has, whatever their values."""

    def values(label: Label) -> list[str]:
        features = label.morph.split("|")
        names = " ".join(feature.partition("=")[0] for feature in features)
        return [f"tag {label.tag}", f"pos {label.pos}", f"{label.pos} has {names}", *features]

    return _numbered(map(values, labels), _MAX_VALUES)


def _sums(members: Examples, rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(members.starts) - 1, rows.shape[1]), np.float32)
    sum_rows(members.starts, members.features, np.ascontiguousarray(rows, np.float32), sums)
    return sums


def type_counts(known: KnownWords, states: States) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's share of its word, and by label the sum of those."""
    totals = np.bincount(known.entry_forms, known.entry_counts)[known.entry_forms]
    shares = known.entry_counts / np.maximum(totals, 1)
    return shares, np.bincount(states.state_label[known.entry_states], shares, states.n_labels)


def build_listings(
    dictionary: DictionaryWeights, labels: Sequence[Label], known: KnownWords, states: States
) -> Listings:
    forms, weights, informs_tags = dictionary
    if not weights.size:
        return NO_LISTINGS
    (parts, n_parts), (values, n_values) = parts_of(forms), values_of(labels)
    require_intact(weights.shape == (n_parts, n_values), "its dictionary has the wrong weights")
    scores = _sums(values, _sums(parts, weights).T).T
    scores = np.maximum(scores - scores[:, 1:].max(1, keepdims=True), -255)
    classes, types = states.label_class, type_counts(known, states)[1] + 1e-3
    odds = np.exp(scores[:, 1:] / SCORE_STEPS) * types[1:]
    by_class = [odds[:, classes[1:] == own].sum(1) for own in range(states.n_classes)]
    return Listings(
        build_form_tables(forms),
        informs_tags,
        np.ascontiguousarray(np.minimum(scores, 0), np.int16),
        np.argmax(by_class, 0).astype(np.uint8),
        starts_of(np.bincount(classes)),
        np.argsort(classes, kind="stable"),
        types / np.bincount(classes, types)[classes],
    )


@helper
def listed_classes(listings: Listings, group: int) -> int:
    """The set of classes that a word's tags stand for."""
    classes = 0
    for reading in readings_of(listings.forms, group):
        classes |= 1 << int64(listings.tag_classes[reading["tag"]])
    return classes


@helper
def best_score(listings: Listings, group: int, label: int) -> int:
    """For a label, of any of a word's tags."""
    best = -255
    for reading in readings_of(listings.forms, group):
        best = max(best, int64(listings.scores[reading["tag"], label]))
    return best
