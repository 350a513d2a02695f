"""The hidden states: one boundary, a few generic ones for each label, and word-specific ones."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..compiled.jit import helper
from ..orthography.spelling import KINDS, PLAIN

BOUNDARY = 0  # the end of a sentence, as a state, a label and a class
MAX_CLASSES = 64  # so that a set of classes is one machine word

Numbers = TypeVar("Numbers", int, np.ndarray)


@helper
def generic_state(label: Numbers, kind: Numbers | int) -> Numbers:
    """State 0 is the boundary. Each label then has one for each kind of rare word."""
    return 1 + KINDS * (label - 1) + kind


@dataclass(frozen=True)
class States:
    """Each state has a label, and each label a class, which is what transitions back off to."""

    label_class: np.ndarray
    state_label: np.ndarray

    @classmethod
    def of(cls, label_class: np.ndarray, word_state_labels: np.ndarray) -> "States":
        generic = np.repeat(np.arange(1, len(label_class)), KINDS)
        state_label = np.concatenate([[BOUNDARY], generic, word_state_labels])
        return cls(label_class.astype(np.int64), state_label.astype(np.int64))

    def __len__(self) -> int:
        return len(self.state_label)

    @property
    def state_class(self) -> np.ndarray:
        return self.label_class[self.state_label]

    @property
    def n_labels(self) -> int:
        return len(self.label_class)

    @property
    def n_classes(self) -> int:
        return int(self.label_class.max()) + 1

    @property
    def n_generic(self) -> int:
        return generic_state(self.n_labels, PLAIN)
