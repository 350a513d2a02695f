"""From words to their candidate states and emission scores."""

from typing import NamedTuple

import numpy as np

from .casing import MODES, TOKEN, choose_modes, log_mode_probability
from .guess import (
    MAX_LISTED,
    WEIGHT_STEPS,
    Guess,
    generic_state,
    list_words,
    new_scratch,
)
from .hashing import MISSING, expect, find, top_bits
from .instructions import prefetch
from .jit import helper, kernel
from .spelling import NUMERIC, PLAIN, Vocabulary, character, read_family, read_form

# -ln P(letter case) of a word that no count describes, by case.
NEW_CASE_COSTS = np.array([0.0, 0.7, 1.0, 1.0, 2.5, 3.0])
_AHEAD = 12


class Listing(NamedTuple):
    """ln P(word | state) = ln count(word) - cost / WEIGHT_STEPS - log_mass[caseless, state]."""

    states: np.ndarray  # uint16: every known word's list, one after the other
    costs: np.ndarray  # uint8
    log_mass: np.ndarray  # (caseless, state): what makes each row sum to 1
    floor_labels: np.ndarray  # the labels that any word may have, so that every tag is possible
    log_floors: np.ndarray  # the count that stands in for an unlisted one
    log_unseen_count: float  # of all unseen words together


@helper
def _read_tokens(text: np.ndarray, vocabulary: Vocabulary, tokens: np.ndarray) -> None:
    """Look up each word, in three passes that each fetch what the next one needs."""
    start = 0
    for token in tokens:
        token["start"] = start
        token["end"], token["key"] = read_form(text, start)
        expect(vocabulary.lookup, token["key"])
        start = token["end"] + 1
    for token in tokens:
        token["form"] = find(vocabulary.lookup, token["key"])
        prefetch(vocabulary.words, token["form"])
        prefetch(vocabulary.words, token["form"] + 1)
    for token in tokens:
        if token["form"] != MISSING:
            word = vocabulary.words[token["form"]]
            token["family"], token["surprise"] = word["family"], word["surprise"]
            token["case"], token["kind"] = word["case"], word["kind"]
        else:
            key, case, token["kind"] = read_family(
                text, token["start"], token["end"], vocabulary.characters
            )
            family = find(vocabulary.lookup, key)
            token["family"], token["case"], token["surprise"] = family, case, NEW_CASE_COSTS[case]
            if family != MISSING:
                token["surprise"] += max(vocabulary.words[family]["log_count"], 0.0) + 0.5
                prefetch(vocabulary.entries, vocabulary.words[family]["first_entry"])


@helper
def _word_of(token: np.void) -> int:
    return token["family"] if token["caseless"] else token["form"]


@helper
def _find_twins(
    tokens: np.ndarray,
    unseen: np.ndarray,
    latest: np.ndarray,
    twins: np.ndarray,
    distinct: np.ndarray,
) -> int:
    """Point each unseen token to an equal one, so that a repeated word is guessed only once."""
    n = 0
    for k in range(len(unseen)):
        token = tokens[unseen[k]]
        slot = top_bits(token["key"], 30) * len(latest) >> 30
        other = tokens[latest[slot] - 1]
        if not (
            latest[slot] and other["key"] == token["key"] and other["caseless"] == token["caseless"]
        ):
            latest[slot], distinct[n] = unseen[k] + 1, unseen[k]
            n += 1
        twins[k] = latest[slot] - 1
    return n


@helper
def _log_spelling(text: np.ndarray, token: np.void, characters: np.ndarray) -> float:
    """ln P(an unseen word is spelled so), from a model of single characters."""
    total = 0.0
    for at in range(token["start"], token["end"] + 1):
        code = text[at] + character(characters, text[at])["fold"] * token["caseless"]
        total += character(characters, code)["log_probability"]
    return total


@helper
def _widen(
    listing: Listing,
    token: np.void,
    log_scale: float,
    states: np.ndarray,
    log_shares: np.ndarray,
    first: int,
    stop: int,
) -> int:
    """Append the floor states that states[first:stop] lacks, and return the new end."""
    kind = PLAIN if token["caseless"] and token["kind"] != NUMERIC else token["kind"]
    n = stop
    for floor in range(len(listing.floor_labels)):
        states[n] = generic_state(listing.floor_labels[floor], kind)
        log_shares[n] = log_scale + listing.log_floors[floor]
        listed = False
        for at in range(first, stop):
            listed |= states[at] == states[n]
        n += not listed
    return n


@kernel
def find_candidates(
    text: np.ndarray,
    bounds: np.ndarray,
    widened: np.ndarray,
    vocabulary: Vocabulary,
    guess: Guess,
    listing: Listing,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return (starts, states, ln P(state | word), tokens); word i owns starts[i]:starts[i + 1].

    Sentence s is the words bounds[s]:bounds[s + 1]. `widened` is empty, or marks the words that
    also get the floor labels.
    """
    n_tokens = bounds[-1]
    tokens = np.empty(n_tokens, TOKEN)
    _read_tokens(text, vocabulary, tokens)
    mode_costs = np.empty(MODES, np.float64)
    for sentence in range(len(bounds) - 1):
        choose_modes(tokens, bounds[sentence], bounds[sentence + 1], mode_costs)
    unseen, n_unseen, capacity = np.empty(n_tokens + 1, np.int64), 0, 0
    for i in range(n_tokens):
        token = tokens[i]
        word = _word_of(token)
        unseen[n_unseen] = i
        n_unseen += word == MISSING
        if word != MISSING:
            token["log_scale"] = vocabulary.words[word]["log_count"]
            token["first_listed"] = vocabulary.words[word]["first_listed"]
            token["n_listed"] = vocabulary.words[word + 1]["first_listed"] - token["first_listed"]
            capacity += token["n_listed"]
    twins, distinct = np.empty(n_unseen, np.int64), np.empty(n_unseen, np.int64)
    n_distinct = _find_twins(
        tokens, unseen[:n_unseen], np.zeros(2 * n_unseen, np.int64), twins, distinct
    )
    guessed = np.empty(n_distinct * MAX_LISTED + 1, np.uint16)
    guessed_costs = np.empty(len(guessed), np.uint8)
    if n_distinct:
        scratch, nothing_new = new_scratch(len(guess.capital_rate)), np.empty((1, 0), np.float64)
        list_words(
            text,
            tokens,
            distinct[:n_distinct],
            vocabulary,
            guess,
            nothing_new,
            scratch,
            guessed,
            guessed_costs,
        )
    for k in range(n_unseen):
        token, twin = tokens[unseen[k]], tokens[twins[k]]
        token["first_listed"], token["n_listed"] = twin["first_listed"], twin["n_listed"]
        token["log_scale"] = listing.log_unseen_count + _log_spelling(
            text, token, vocabulary.characters
        )
        capacity += token["n_listed"]
    for i in range(len(widened)):
        capacity += widened[i] * len(listing.floor_labels)

    starts = np.empty(n_tokens + 1, np.int64)
    states, log_shares = np.empty(capacity, np.uint16), np.empty(capacity, np.float64)
    n = starts[0] = 0
    for sentence in range(len(bounds) - 1):
        for i in range(bounds[sentence], bounds[sentence + 1]):
            token = tokens[i]
            ahead = tokens[min(i + _AHEAD, n_tokens - 1)]["first_listed"]
            prefetch(listing.states, ahead)
            prefetch(listing.costs, ahead)
            known = _word_of(token) != MISSING
            for at in range(token["first_listed"], token["first_listed"] + token["n_listed"]):
                states[n] = listing.states[at] if known else guessed[at]
                log_shares[n] = (listing.costs[at] if known else guessed_costs[at]) * (
                    -1 / WEIGHT_STEPS
                )
                n += 1
            if len(widened) and widened[i]:
                n = _widen(
                    listing, token, -token["log_scale"] * known, states, log_shares, starts[i], n
                )
            token["log_scale"] += log_mode_probability(tokens, i, bounds[sentence])
            starts[i + 1] = n
    return starts, states, log_shares, tokens
