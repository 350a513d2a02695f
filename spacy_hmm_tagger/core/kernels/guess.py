"""Lists the states that a word may have, from its counts and from the guess.

    weight(label) = count(word, label) - discount + PRIOR_WEIGHT * guess + new-label mass

Known words are listed once, when the model is fitted; unseen ones while tagging.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from .features import MAX_CLUES, MAX_LETTERS, SLOT_BITS, find_clues, suffix_key
from .hashing import MISSING, expect, find
from .instructions import LANES, add_lanes, prefetch
from .jit import helper
from .spelling import CAPITALISED, KINDS, NUMERIC, PLAIN, Vocabulary

MAX_CLASSES = 64  # so that a set of classes is one machine word
MAX_LISTED = 32
WEIGHT_STEPS = 16  # stored weights and costs count in this many steps to a nat
EXP_OF_MINUS = np.exp(-np.arange(256) / WEIGHT_STEPS)

PRIOR_WEIGHT = 1.0
DISCOUNT = 0.3
OTHER_CASE_LIMIT = 4.0
OTHER_CASE_RIVAL = 4.2  # the guess's weight against the counts in other letter cases
# A label is listed if it weighs CUTOFF * (all the word's weight) ** CUTOFF_POWER or more.
CUTOFF = 1.5e-3
CUTOFF_POWER = 0.6
LOGIT_RANGE = 6 * WEIGHT_STEPS  # a class further below the best would miss the cutoff

SHARE = np.dtype([("label", "i4"), ("share", "f4")])


class Guess(NamedTuple):
    """P(class | word) by logistic regression, and P(label | class, word) by suffixes."""

    slot_rows: np.ndarray  # a clue's row of `weights`; row 0 is zeros
    weights: np.ndarray  # int8 (row, class), padded to whole LANES
    endings: np.ndarray  # (ending, [hash, length]): what most often extends a known word
    suffix_depths: np.ndarray  # by class: the longest suffix that tells its labels apart
    suffix_index: np.ndarray  # hash table from a suffix key to first << 8 | number of shares
    shares: np.ndarray  # SHARE; what a suffix's shares leave over goes to the shorter suffix
    capital_rate: np.ndarray  # by label: how many of its rare words are capitalised
    state_label: np.ndarray
    state_class: np.ndarray


class Scratch(NamedTuple):
    """Working space for one word at a time."""

    prefixes: np.ndarray
    clues: np.ndarray
    logits: np.ndarray
    label_weights: np.ndarray  # zero between words
    weighted_labels: np.ndarray


@register_jitable
def new_scratch(n_labels: int) -> Scratch:
    return Scratch(
        np.empty(MAX_LETTERS + 1, np.int64),
        np.empty(MAX_CLUES, np.int64),
        np.empty(MAX_CLASSES, np.int16),
        np.zeros(n_labels, np.float64),
        np.empty(n_labels, np.int64),
    )


@helper
def generic_state(label: int, kind: int) -> int:
    """State 0 is the boundary; each label's generic states follow; word-specific ones come last."""
    return 1 + KINDS * (label - 1) + kind


@helper
def _add(scratch: Scratch, n: int, label: int, weight: float) -> int:
    if weight <= 0:
        return n
    if scratch.label_weights[label] == 0:
        scratch.weighted_labels[n] = label
        n += 1
    scratch.label_weights[label] += weight
    return n


@helper
def _spread(
    guess: Guess, scratch: Scratch, n: int, length: int, word_class: int, mass: float, least: float
) -> int:
    """Share a class's mass among its labels, from the longest known suffix to the empty one."""
    for suffix in range(min(length, np.int64(guess.suffix_depths[word_class])), -1, -1):
        found = find(guess.suffix_index, suffix_key(scratch.prefixes, length, suffix, word_class))
        if found != MISSING:
            left = mass
            for at in range(found >> 8, (found >> 8) + (found & 255)):
                weight = mass * guess.shares[at]["share"]
                n = _add(scratch, n, np.int64(guess.shares[at]["label"]), weight)
                left -= weight
            mass = left
            if mass < least:
                break
    return n


@helper
def list_states(
    text: np.ndarray,
    token: np.void,
    vocabulary: Vocabulary,
    guess: Guess,
    new_classes: np.ndarray,
    scratch: Scratch,
    states: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Write a word's states and -ln P(state | word), in WEIGHT_STEPS. Return how many.

    `new_classes` is, for each class, the chance that the word has it although no count shows so.
    """
    n_clues, length = find_clues(
        text, token, vocabulary, guess.endings, guess.state_class, scratch.prefixes, scratch.clues
    )
    logits = scratch.logits
    for c in range(MAX_CLASSES):
        logits[c] = 0
    for i in range(n_clues):
        scratch.clues[i] = guess.slot_rows[scratch.clues[i] & ((1 << SLOT_BITS) - 1)]
        prefetch(guess.weights, scratch.clues[i] * guess.weights.shape[1])
    for i in range(n_clues):
        for c in range(0, guess.weights.shape[1], LANES):
            add_lanes(logits, c, guess.weights, scratch.clues[i] * guess.weights.shape[1] + c)
    n_classes = len(guess.suffix_depths)
    logits[0] = best = np.int16(-(2**15))
    for c in range(n_classes):
        best = best if best > logits[c] else logits[c]

    first = stop = 0
    if token["family"] != MISSING:
        first = vocabulary.words[token["family"]]["first_entry"]
        stop = vocabulary.words[token["family"] + 1]["first_entry"]
    own = others = 0.0
    for e in range(first, stop):
        if token["caseless"] or vocabulary.entries[e]["form"] == token["form"]:
            own += vocabulary.entries[e]["count"]
        else:
            others += vocabulary.entries[e]["count"]
    others_share = min(others, OTHER_CASE_LIMIT) / (
        min(others, OTHER_CASE_LIMIT) + OTHER_CASE_RIVAL
    )
    n = 0
    for e in range(first, stop):
        entry = vocabulary.entries[e]
        if token["caseless"] or entry["form"] == token["form"]:
            weight = entry["count"] - DISCOUNT * min(entry["count"], 1.0)
        else:
            weight = PRIOR_WEIGHT * others_share * entry["count"] / others
        n = _add(scratch, n, np.int64(guess.state_label[entry["state"]]), weight)
    least = CUTOFF * (own + PRIOR_WEIGHT) ** CUTOFF_POWER
    classes, n_likely = scratch.clues, 0
    for c in range(1, n_classes):
        classes[n_likely] = c
        n_likely += (best - logits[c] < LOGIT_RANGE) | (own > 0)
    normaliser = 0.0
    for c in classes[:n_likely]:
        normaliser += EXP_OF_MINUS[min(best - logits[c], 255)]
        for suffix in range(1, min(length, np.int64(guess.suffix_depths[c])) + 1):
            expect(guess.suffix_index, suffix_key(scratch.prefixes, length, suffix, c))
    scale = PRIOR_WEIGHT * (1 - others_share) / normaliser
    for c in classes[:n_likely]:
        mass = scale * EXP_OF_MINUS[min(best - logits[c], 255)] + new_classes[c]
        if mass >= least:
            n = _spread(guess, scratch, n, length, c, mass, least)

    total = heaviest = 0.0
    for i in range(n):
        total += scratch.label_weights[scratch.weighted_labels[i]]
        heaviest = max(heaviest, scratch.label_weights[scratch.weighted_labels[i]])
    least = min(least, heaviest / 2)
    n_generic = generic_state(len(guess.capital_rate), PLAIN)
    n_listed = 0
    for i in range(n):
        label = scratch.weighted_labels[i]
        weight = scratch.label_weights[label]
        scratch.label_weights[label] = 0
        if weight < least:
            continue
        state = generic_state(label, token["kind"])
        count = capitals = 0.0
        for e in range(first, stop):
            entry = vocabulary.entries[e]
            if guess.state_label[entry["state"]] == label:
                state = entry["state"] if entry["state"] >= n_generic else state
                count += entry["count"]
                capitals += entry["count"] * (entry["state"] == generic_state(label, CAPITALISED))
        if token["caseless"] and state < n_generic and token["kind"] != NUMERIC:
            # Whether the writer would have capitalised the word is hidden too.
            capital = weight * (capitals + guess.capital_rate[label]) / (count + 1)
            if capital >= least:
                state = generic_state(label, CAPITALISED)
                n_listed = _keep(states, costs, n_listed, state, capital / total)
            state, weight = generic_state(label, PLAIN), weight - capital
        if weight >= least:
            n_listed = _keep(states, costs, n_listed, state, weight / total)
    if n_listed == 0:  # only from a model file that lists no label for a class
        n_listed = _keep(states, costs, 0, generic_state(1, token["kind"]), 1.0)
    return n_listed


@helper
def _keep(states: np.ndarray, costs: np.ndarray, n: int, state: int, share: float) -> int:
    """Append a state to a list; in a full list it replaces a less likely one."""
    cost = min(int(0.5 - WEIGHT_STEPS * np.log(np.float32(share))), 255)
    if n < MAX_LISTED:
        states[n], costs[n] = state, cost
        return n + 1
    worst = 0
    for i in range(n):
        worst = i if costs[i] > costs[worst] else worst
    if cost < costs[worst]:
        states[worst], costs[worst] = state, cost
    return n
