"""The hidden states: one boundary, a few generic ones for each label, and word-specific ones."""

from dataclasses import dataclass

import numpy as np

from . import storage
from .arrays import sum_by_key
from .kernels.guess import MAX_CLASSES, generic_state
from .kernels.spelling import KINDS

MIN_WORD_COUNT = 4
MIN_PAIR_COUNT = 2
MAX_WORD_STATES = 6_000


@dataclass(frozen=True)
class States:
    label_class: np.ndarray
    state_label: np.ndarray

    @classmethod
    def of(cls, label_class: np.ndarray, word_state_labels: np.ndarray) -> "States":
        generic = np.repeat(np.arange(1, len(label_class)), KINDS)
        return cls(
            label_class.astype(np.int64), np.r_[0, generic, word_state_labels].astype(np.int64)
        )

    @classmethod
    def from_fields(cls, fields: storage.Fields, n_labels: int) -> "States":
        classes = storage.take(fields, "label_classes", "u1", (n_labels - 1,), 1, MAX_CLASSES - 1)
        storage.require(len(set(classes.tolist())) == classes.max(), "a class has no label")
        labels = storage.take(fields, "word_state_labels", "u2", least=1, most=n_labels - 1)
        storage.require(KINDS * n_labels + len(labels) < 2**16, "it has too many states")
        return cls.of(np.append(0, classes), labels)

    def to_fields(self) -> storage.Fields:
        return {
            "label_classes": self.label_class[1:].astype(np.uint8),
            "word_state_labels": self.state_label[self.n_generic :].astype(np.uint16),
        }

    def __len__(self) -> int:
        return len(self.state_label)

    @property
    def state_class(self) -> np.ndarray:
        return self.label_class[self.state_label]

    @property
    def n_classes(self) -> int:
        return int(self.label_class.max()) + 1

    @property
    def n_generic(self) -> int:
        return generic_state(len(self.label_class), 0)


def choose_states(
    label_class: np.ndarray,
    families: np.ndarray,
    labels: np.ndarray,
    kinds: np.ndarray,
    counts: np.ndarray,
) -> tuple[States, np.ndarray]:
    """Give frequent pairs of family and label a state. Returns the states, and each entry's."""
    n_labels = len(label_class)
    pairs, pair_counts = sum_by_key(families * n_labels + labels, counts)
    frequent = np.bincount(families, counts)[pairs // n_labels] >= MIN_WORD_COUNT
    chosen = np.flatnonzero(frequent & (pair_counts >= MIN_PAIR_COUNT))
    chosen = chosen[np.argsort(-pair_counts[chosen], kind="stable")[:MAX_WORD_STATES]]
    states = States.of(label_class, pairs[chosen] % n_labels)
    pair_states = np.zeros(len(pairs), np.int64)
    pair_states[chosen] = states.n_generic + np.arange(len(chosen))
    specific = pair_states[np.searchsorted(pairs, families * n_labels + labels)]
    return states, np.where(specific > 0, specific, generic_state(labels, kinds))  # type: ignore[arg-type]
