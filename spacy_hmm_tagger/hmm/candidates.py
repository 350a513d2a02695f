"""Lists the states that a word may have, from its counts and from the unknown-word model.

    weight(label) = count(word, label) - discount + P(label | spelling) + P(the label is new)

Known words are listed once, when the model is fitted; unknown ones while tagging.
"""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import find_or, prefetch_key
from ..compiled.instructions import LANES, highest, prefetch, sum_lanes
from ..compiled.jit import helper, inlined, int64, kernel
from ..compiled.sets import number_of
from ..learning.backoff import SHARE, share_out
from ..orthography.characters import ADDRESS, NO_SIGN
from ..orthography.signs import sign_of
from ..orthography.spelling import CAPITALISED, NUMERIC, PLAIN
from .listings import Listings, best_score
from .parameters import MAX_VALUES
from .states import MAX_CLASSES, generic_state
from .unknown.features import (
    DICTIONARY_GROUP,
    MAX_FEATURES,
    MAX_SUFFIX,
    N_LETTERS,
    OUTLINE_SIZE,
    entry_span,
    find_features,
    outline_word,
    suffix_key,
)
from .unknown.model import WEIGHT_STEPS, UnknownWordModel, weight_row
from .vocabulary import Vocabulary

MAX_LISTED = 32  # states for one word
# Lists are copied in blocks of so many states, so arrays of them end with spare room.
LIST_BLOCK = 8
EXP_OF_MINUS = np.exp(-np.arange(256) / WEIGHT_STEPS)

GROUP = 8  # words whose waits for memory overlap

DISCOUNT = 0.3  # taken from each count, as in absolute discounting
OTHER_CASE_LIMIT = 4.0  # counts in other letter cases weigh this much at most
OTHER_CASE_RIVAL = 4.2  # the spelling's weight against the counts in other letter cases
# A label is listed if it weighs CUTOFF * (all the word's weight) ** CUTOFF_POWER or more.
CUTOFF = 1.5e-3
CUTOFF_POWER = 0.4
UNSEEN_CUTOFF = 2e-3
LOGIT_RANGE = 6 * WEIGHT_STEPS  # a class further below the best would miss the cutoff
_MAX_SPREAD = 256 * (MAX_SUFFIX + 1)  # a byte counts the shares of a suffix
# The labels that a dictionary suits within LISTED_RANGE share so much beside those of the suffixes.
LISTED_SHARE, LISTED_RANGE = 5.0, 4 * WEIGHT_STEPS
_UNSUITED = 1e-9
_EVEN = 128  # the place in EXP_OF_MINUS of a label whose values say nothing


class Scratch(NamedTuple):
    """Working space for a group of words."""

    outlines: np.ndarray
    features: np.ndarray  # (word, feature): where its weights start
    sizes: np.ndarray  # by word: the number of features
    suffixes: np.ndarray  # (word, length): rows of the contexts
    logits: np.ndarray  # of the classes, and then of the feature values
    spread: np.ndarray  # SHARE: one class's labels
    label_weights: np.ndarray  # zero between words
    weighted_labels: np.ndarray
    listed: np.ndarray  # cost << 16 | state


@inlined
def new_scratch(n_labels: int) -> Scratch:
    return Scratch(
        np.empty((GROUP, OUTLINE_SIZE), np.int64),
        np.empty((GROUP, MAX_FEATURES), np.int64),
        np.empty(GROUP, np.int64),
        np.empty((GROUP, MAX_SUFFIX + 1), np.int64),
        np.empty(MAX_CLASSES + MAX_VALUES, np.int16),
        np.empty(_MAX_SPREAD + n_labels, SHARE),
        np.zeros(n_labels, np.float64),
        np.empty(n_labels + 1, np.int64),
        np.empty(2 * n_labels, np.int64),
    )


@helper
def _add(scratch: Scratch, n: int, label: int, weight: float) -> int:
    scratch.weighted_labels[n], before = label, scratch.label_weights[label]
    scratch.label_weights[label] = before + weight
    return n + ((before == 0) & (weight > 0))


@helper
def _list_by_suffixes(
    model: UnknownWordModel, scratch: Scratch, word: int, word_class: int, least: float
) -> int:
    """Share a class among its labels, from the longest known suffix to the empty one."""
    n, mass, known = 0, 1.0, 0
    for suffix in range(MAX_SUFFIX + 1):
        known |= (model.contexts[scratch.suffixes[word, suffix], 0] >> word_class & 1) << suffix
    while known:
        suffix = highest(known)
        known ^= 1 << suffix
        context = number_of(model.contexts, scratch.suffixes[word, suffix], word_class)
        n, mass = share_out(model.suffix_labels, context, mass, least / 4, scratch.spread, n)
        known *= mass >= least
    return n


@helper
def _weigh_by_dictionary(
    listings: Listings, group: int, word_class: int, spread: np.ndarray, n: int
) -> int:
    """Add the labels that the word's tags suit, and weigh all by how well they do."""
    labels = listings.class_labels[
        listings.class_starts[word_class] : listings.class_starts[word_class + 1]
    ]
    best = -255
    for label in labels:
        best = max(best, best_score(listings, group, label))
    for label in labels:
        spread[n]["outcome"], spread[n]["share"] = label, LISTED_SHARE * listings.priors[label]
        n += best - best_score(listings, group, label) < LISTED_RANGE
    for item in spread[:n]:
        cost = best - best_score(listings, group, int64(item["outcome"]))
        item["share"] *= EXP_OF_MINUS[min(max(cost, 0), 255)]
    return n


@helper
def _spread(
    model: UnknownWordModel,
    listings: Listings,
    scratch: Scratch,
    word: int,
    n: int,
    word_class: int,
    mass: float,
    least: float,
    is_sign: bool,
) -> int:
    """Add a class's mass to its labels, by their suffix shares and their feature values."""
    size = _list_by_suffixes(model, scratch, word, word_class, least / mass)
    before = after = 0.0
    for item in scratch.spread[:size]:
        before += item["share"]
    group = scratch.outlines[word, DICTIONARY_GROUP]
    if group:
        size = _weigh_by_dictionary(listings, group, word_class, scratch.spread, size)
    spread = scratch.spread[:size]
    for item in spread:
        logit = 0
        for k in range(model.label_values.shape[1]):
            logit += scratch.logits[model.label_values[item["outcome"], k]]
        logit >>= group > 0  # the dictionary's tags repeat what the spelling says
        item["share"] *= EXP_OF_MINUS[min(max(_EVEN - logit, 0), 255)]
        item["share"] *= 1.0 if model.for_marks[item["outcome"]] == is_sign else _UNSUITED
        after += item["share"]
    scale = mass * before / after if after > 0 else 0.0
    for item in spread:
        n = _add(scratch, n, int64(item["outcome"]), item["share"] * scale)
    return n


@helper
def _weigh_sign(sign: int, model: UnknownWordModel, scratch: Scratch) -> int:
    """Fill the scratch with the labels of a sign, and return how many; 0 for any other word."""
    n = 0
    if sign != NO_SIGN:
        for label in range(1, model.sign_shares.shape[1]):
            n = _add(scratch, n, label, model.sign_shares[sign, label])
    return n


@helper
def _weigh_labels(
    token: np.void,
    entries: np.ndarray,
    model: UnknownWordModel,
    listings: Listings,
    new_classes: np.ndarray,
    scratch: Scratch,
    word: int,
    is_sign: bool,
) -> tuple[int, float]:
    """Fill the scratch with a word's labels. Return how many, and the least weight to list."""
    own = others = 0.0
    for entry in entries:
        if token["caseless"] or entry["form"] == token["form"]:
            own += entry["count"]
        else:
            others += entry["count"]
    heeded = min(others, OTHER_CASE_LIMIT)
    others_share = heeded / (heeded + OTHER_CASE_RIVAL)
    n = 0
    for entry in entries:
        if token["caseless"] or entry["form"] == token["form"]:
            weight = entry["count"] - DISCOUNT * min(entry["count"], 1.0)
        else:
            weight = others_share * entry["count"] / others
        n = _add(scratch, n, int64(model.state_label[entry["state"]]), weight)

    logits, features, width = scratch.logits, scratch.features[word], model.weights.shape[1]
    for c in range(0, width, LANES):
        sum_lanes(logits, c, model.weights, features, scratch.sizes[word])
    logits[0] = best = np.int16(-(2**15))
    for c in range(model.n_classes):
        if model.suits[int64(is_sign), c] == 0:  # spelling makes no word a mark, and no mark a word
            logits[c] = -(2**14)
        best = best if best > logits[c] else logits[c]
    classes, n_likely = features, 0
    for c in range(1, model.n_classes):
        classes[n_likely] = c
        n_likely += (best - logits[c] < LOGIT_RANGE) | (own > 0)
    normaliser = 0.0
    for c in classes[:n_likely]:
        normaliser += EXP_OF_MINUS[min(best - logits[c], 255)]
    least = CUTOFF * (own + 1) ** CUTOFF_POWER if own else UNSEEN_CUTOFF
    for c in classes[:n_likely]:
        mass = (1 - others_share) * EXP_OF_MINUS[min(best - logits[c], 255)] / normaliser
        mass += new_classes[c] * model.suits[int64(is_sign), c] if own else 0.0
        if mass >= least:
            n = _spread(model, listings, scratch, word, n, c, mass, least, is_sign)
    return n, least


@helper
def _listed(state: int, share: float) -> int:
    return min(int(0.5 - WEIGHT_STEPS * np.log(np.float32(share))), 255) << 16 | state


@helper
def _list_states(
    token: np.void,
    entries: np.ndarray,
    model: UnknownWordModel,
    scratch: Scratch,
    n_labels: int,
    least: float,
    states: np.ndarray,
    costs: np.ndarray,
) -> int:
    """List the weighted labels' states, likeliest first, and clear the scratch.

    `states` and `costs` have room for one too many.
    """
    total = heaviest = 0.0
    for label in scratch.weighted_labels[:n_labels]:
        total += scratch.label_weights[label]
        heaviest = max(heaviest, scratch.label_weights[label])
    least = min(least, heaviest / 2)
    n_generic = generic_state(len(model.capital_rates), PLAIN)
    n, listed = 0, scratch.listed
    for label in scratch.weighted_labels[:n_labels]:
        weight = scratch.label_weights[label]
        scratch.label_weights[label] = 0
        if weight < least:
            continue
        state = generic_state(label, token["kind"])
        count = capitals = 0.0
        for entry in entries:
            if model.state_label[entry["state"]] == label:
                state = entry["state"] if entry["state"] >= n_generic else state
                count += entry["count"]
                capitals += entry["count"] * (entry["state"] == generic_state(label, CAPITALISED))
        if token["caseless"] and state < n_generic and token["kind"] != NUMERIC:
            # Whether the writer would have capitalised the word is hidden too.
            capital = weight * (capitals + model.capital_rates[label]) / (count + 1)
            if capital >= least:
                listed[n] = _listed(generic_state(label, CAPITALISED), capital / total)
                n += 1
            state, weight = generic_state(label, PLAIN), weight - capital
        if weight >= least:
            listed[n] = _listed(state, weight / total)
            n += 1
    if n == 0:  # only from a model file that lists no label for a class
        listed[0], n = generic_state(1, token["kind"]), 1
    for i in range(n):  # sorting by counting, which has no branch to mispredict
        place = 0
        for j in range(n):
            place += listed[j] < listed[i]
        place = min(place, MAX_LISTED)
        states[place], costs[place] = listed[i] & 0xFFFF, listed[i] >> 16
    return min(n, MAX_LISTED)


@helper
def _find_rows(
    token: np.void, vocabulary: Vocabulary, model: UnknownWordModel, scratch: Scratch, word: int
) -> None:
    """Find a word's weights and suffixes, and start to load them."""
    outline, features, width = (
        scratch.outlines[word],
        scratch.features[word],
        model.weights.shape[1],
    )
    n = find_features(token, outline, vocabulary, model.endings, model.state_class, features)
    scratch.sizes[word] = n
    for i in range(n):
        features[i] = weight_row(model.slot_rows, features[i]) * width
        prefetch(model.weights, features[i])
        prefetch(model.weights, features[i] + width - 1)
    length, no_row = outline[N_LETTERS], len(model.contexts) - 1
    for suffix in range(MAX_SUFFIX + 1):
        row = find_or(model.suffix_index, scratch.suffixes[word, suffix], no_row)
        scratch.suffixes[word, suffix] = row if suffix <= length else no_row
        prefetch(model.contexts, 2 * row)


@helper
def list_words(
    text: np.ndarray,
    tokens: np.ndarray,
    chosen: np.ndarray,
    vocabulary: Vocabulary,
    model: UnknownWordModel,
    new_classes: np.ndarray,
    scratch: Scratch,
    starts: np.ndarray,
    states: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Write the states of the chosen tokens, one list after the other, with -ln P(state | word).

    List k is starts[k]:starts[k + 1], of which only starts[0] is given. new_classes[i] is, for a
    known token i, the chance of each class that no count shows. Every stage fetches for a group
    what the next stage needs.
    """
    n = starts[0]
    for first in range(0, len(chosen), GROUP):
        group = chosen[first : first + GROUP]
        for word in range(len(group)):
            outline = scratch.outlines[word]
            outline_word(text, tokens[group[word]], vocabulary, model.endings, outline)
            for suffix in range(MAX_SUFFIX + 1):
                key = suffix_key(outline, outline[N_LETTERS], min(suffix, outline[N_LETTERS]))
                scratch.suffixes[word, suffix] = key
                prefetch_key(model.suffix_index, key)
        for word in range(len(group)):
            _find_rows(tokens[group[word]], vocabulary, model, scratch, word)
        for word in range(len(group)):
            token = tokens[group[word]]
            lowest, stop = entry_span(vocabulary, token)
            entries = vocabulary.entries[lowest:stop]
            new = new_classes[min(group[word], len(new_classes) - 1)]
            n_labels, least = 0, UNSEEN_CUTOFF
            sign = sign_of(text[token["start"] : token["end"]], vocabulary.characters)
            if len(entries) == 0:
                n_labels = _weigh_sign(sign, model, scratch)
            if n_labels == 0:
                is_sign = sign != NO_SIGN and sign != ADDRESS
                n_labels, least = _weigh_labels(
                    token, entries, model, vocabulary.listings, new, scratch, word, is_sign
                )
            n += _list_states(
                token, entries, model, scratch, n_labels, least, states[n:], costs[n:]
            )
            starts[first + word + 1] = n


@kernel
def list_known_words(
    text: np.ndarray,
    tokens: np.ndarray,
    chosen: np.ndarray,
    vocabulary: Vocabulary,
    model: UnknownWordModel,
    new_classes: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    costs: np.ndarray,
) -> None:
    scratch = new_scratch(len(model.capital_rates))
    list_words(text, tokens, chosen, vocabulary, model, new_classes, scratch, starts, states, costs)
