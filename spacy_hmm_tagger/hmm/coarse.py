"""The coarse model: first-order, in whole numbers, and small enough for the processor's cache."""

from typing import NamedTuple

import numpy as np

from ..compiled.instructions import prefetch
from ..compiled.jit import helper, int64
from .states import BOUNDARY, MAX_CLASSES
from .transitions import AFTER_CLASS, NEXT_CLASS, Transitions

COST_STEPS = 8  # to a nat
_ARRIVING, _ROW = MAX_CLASSES, 2 * MAX_CLASSES
_END_COST = round(2.5 * COST_STEPS)  # of a sentence's end, after a typical word

STATE_FIELDS = [
    ("class_row", "u4"),
    ("label_row", "u4"),
    ("label", "u2"),
    ("opening", "u2"),  # the cost of starting a sentence with it
    ("log_prior", "i2"),
    ("class", "u1"),
    ("closing", "u1"),
]
STATE = np.dtype(STATE_FIELDS)
STATE_SIZE = STATE.itemsize


class CoarseModel(NamedTuple):
    """-ln P(state' | state), roughly, as the sum of three small costs."""

    states: np.ndarray  # STATE
    by_class: np.ndarray  # uint8, a row a state: leaving for each class, then arriving from each
    by_label: np.ndarray  # uint8, a row a label: going on to each label
    continuing: int  # the cost of a further sentence


def _costs(log_probabilities: np.ndarray) -> np.ndarray:
    scaled = np.multiply(log_probabilities, -COST_STEPS, dtype=np.float32)
    return np.clip(scaled, 0, 254, out=scaled).round(out=scaled).astype(np.uint8)


def coarse_model(transitions: Transitions, log_mass: np.ndarray) -> CoarseModel:
    labels, classes = transitions.state_label, transitions.state_class
    leaving, arriving = (_costs(transitions.by_class[..., f]) for f in (NEXT_CLASS, AFTER_CLASS))
    by_class = np.zeros((len(labels), 2, MAX_CLASSES), np.uint8)
    by_class[:, 0, : leaving.shape[1]], by_class[:, 1, : leaving.shape[1]] = leaving, arriving
    by_label = _costs(transitions.log_label_transitions)
    states = np.zeros(len(labels), STATE)
    states["label"], states["class"], states["closing"] = labels, classes, leaving[:, BOUNDARY]
    for cost in (leaving[BOUNDARY, classes], by_label[BOUNDARY, labels], arriving[:, BOUNDARY]):
        states["opening"] += cost
    states["log_prior"] -= _costs(log_mass - np.logaddexp.reduce(log_mass))
    states["class_row"] = np.arange(len(labels)) * _ROW
    states["label_row"] = labels.astype(np.int64) * len(by_label)
    continuing = round(-COST_STEPS * transitions.log_continue)
    return CoarseModel(states, by_class.ravel(), by_label.ravel(), continuing)


@helper
def transition_cost(coarse: CoarseModel, previous: np.void, own: np.void) -> int:
    cost = int64(coarse.by_label[int64(previous["label_row"]) + own["label"]])
    cost += coarse.by_class[int64(previous["class_row"]) + own["class"]]
    return cost + coarse.by_class[own["class_row"] + _ARRIVING + previous["class"]]


@helper
def prefetch_state(coarse: CoarseModel, state: int) -> None:
    prefetch(coarse.by_class, state * _ROW)
    prefetch(coarse.by_class, state * _ROW + _ARRIVING)


@helper
def misfit(coarse: CoarseModel, previous: int, state: int) -> int:
    """How much rarer two states are side by side than chance would have it."""
    before, own = coarse.states[previous], coarse.states[state]
    if state == BOUNDARY:
        return before["closing"] - _END_COST
    cost = own["opening"] + (before["closing"] + coarse.continuing) * (previous != BOUNDARY)
    return min(cost, transition_cost(coarse, before, own)) + own["log_prior"]
