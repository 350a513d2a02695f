"""B: from words to their candidate states and emission probabilities."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, find, hash_bytes, prefetch_key, top_bits
from ..compiled.instructions import prefetch
from ..compiled.jit import helper, kernel
from ..data.characters import decode
from .casing import MODES, NEW_CASE_COSTS, SHORT_WORD, TOKEN, choose_modes, log_mode_probability
from .spelling import character, fold_word
from .unknown.candidates import MAX_LISTED, list_words, new_scratch
from .unknown.model import WEIGHT_STEPS, UnknownWordModel
from .vocabulary import Vocabulary

_AHEAD = 12  # words between a prefetch and its use
_REPLACEMENT_CHARACTER = 0xFFFD


class TagDictionary(NamedTuple):
    """ln P(word | state) = ln count(word) - cost / WEIGHT_STEPS - log_mass[caseless, state]."""

    states: np.ndarray  # uint16: every known word's list, one after the other
    costs: np.ndarray  # uint8
    log_mass: np.ndarray  # (caseless, state): what makes each row sum to 1
    log_unseen_count: float  # of all unseen words together


class Candidates(NamedTuple):
    """Word i may have the states[starts[i]:starts[i + 1]]."""

    starts: np.ndarray
    states: np.ndarray
    log_shares: np.ndarray  # ln P(state | word)
    tokens: np.ndarray  # TOKEN


@helper
def _read_unseen(
    data: bytes, at: int, stop: int, token: np.void, text: np.ndarray, vocabulary: Vocabulary
) -> None:
    """Decode data[at:stop] into `text` from the token's start on, and look it up case-folded."""
    end = token["start"]
    while at < stop:
        code, at = decode(data, at)
        text[end] = code if code else _REPLACEMENT_CHARACTER
        end += 1
    text[end] = 0
    key, case, token["kind"] = fold_word(text, token["start"], end, vocabulary.characters)
    folded = find(vocabulary.lookup, key)
    token["end"], token["is_long"] = end, end - token["start"] > SHORT_WORD
    token["folded"], token["case"], token["surprise"] = folded, case, NEW_CASE_COSTS[case]
    if folded != MISSING:  # the more often it was written otherwise, the more this case surprises
        token["surprise"] += max(vocabulary.words[folded]["log_count"], 0.0) + 0.5
        prefetch(vocabulary.entries, vocabulary.words[folded]["first_entry"])


@helper
def _find_forms(
    data: bytes, starts: np.ndarray, ends: np.ndarray, vocabulary: Vocabulary, tokens: np.ndarray
) -> int:
    """Look up each word. Returns the room that the unseen ones need for their code points."""
    for i in range(len(tokens)):
        tokens[i]["key"] = hash_bytes(data, starts[i], ends[i])
        prefetch_key(vocabulary.lookup, tokens[i]["key"])
    room = 0
    for i in range(len(tokens)):
        form = find(vocabulary.lookup, tokens[i]["key"])
        prefetch(vocabulary.words, form)
        prefetch(vocabulary.words, form + 1)
        tokens[i]["form"], tokens[i]["start"] = form, room
        room += (ends[i] - starts[i] + 1) * (form == MISSING)
    return room


@helper
def _word_of(token: np.void) -> int:
    return token["folded"] if token["caseless"] else token["form"]


@helper
def _find_twins(
    tokens: np.ndarray,
    unseen: np.ndarray,
    latest: np.ndarray,
    twins: np.ndarray,
    distinct: np.ndarray,
) -> int:
    """Point each unseen token to an equal one, so that a repeated word is listed only once."""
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


@kernel
def find_candidates(
    data: bytes,
    word_starts: np.ndarray,
    word_ends: np.ndarray,
    sentence_starts: np.ndarray,
    vocabulary: Vocabulary,
    model: UnknownWordModel,
    dictionary: TagDictionary,
) -> Candidates:
    """A known word's candidates come from the tag dictionary, an unknown one's from the model."""
    n_tokens = len(word_starts)
    tokens = np.empty(n_tokens, TOKEN)
    text = np.empty(_find_forms(data, word_starts, word_ends, vocabulary, tokens), np.int32)
    for i in range(n_tokens):
        token = tokens[i]
        if token["form"] == MISSING:
            _read_unseen(data, word_starts[i], word_ends[i], token, text, vocabulary)
        else:
            word = vocabulary.words[token["form"]]
            token["folded"], token["surprise"] = word["folded"], word["surprise"]
            token["case"], token["kind"] = word["case"], word["kind"]
            token["is_long"] = word["is_long"]
    mode_costs = np.empty(MODES, np.float64)
    for sentence in range(len(sentence_starts) - 1):
        choose_modes(tokens, sentence_starts[sentence], sentence_starts[sentence + 1], mode_costs)

    unknown, n_unknown, capacity = np.empty(n_tokens + 1, np.int64), 0, 0
    for i in range(n_tokens):
        token = tokens[i]
        number = _word_of(token)
        unknown[n_unknown] = i
        n_unknown += number == MISSING
        if number != MISSING:
            first = vocabulary.words[number]["first_candidate"]
            token["log_scale"] = token["log_count"] = vocabulary.words[number]["log_count"]
            token["first_candidate"] = first
            token["n_candidates"] = vocabulary.words[number + 1]["first_candidate"] - first
            capacity += token["n_candidates"]

    twins, distinct = np.empty(n_unknown, np.int64), np.empty(n_unknown, np.int64)
    latest = np.zeros(2 * n_unknown, np.int64)
    distinct = distinct[: _find_twins(tokens, unknown[:n_unknown], latest, twins, distinct)]
    guessed = np.empty(len(distinct) * MAX_LISTED + 1, np.uint16)
    guessed_costs = np.empty(len(guessed), np.uint8)
    if len(distinct):
        scratch, no_news = new_scratch(len(model.capital_rates)), np.empty((1, 0), np.float64)
        list_words(
            text, tokens, distinct, vocabulary, model, no_news, scratch, guessed, guessed_costs
        )
    for k in range(n_unknown):
        token, twin = tokens[unknown[k]], tokens[twins[k]]
        token["first_candidate"] = twin["first_candidate"]
        token["n_candidates"], token["log_count"] = twin["n_candidates"], 0.0
        log_spelling = _log_spelling(text, token, vocabulary.characters)
        token["log_scale"] = dictionary.log_unseen_count + log_spelling
        capacity += token["n_candidates"]

    starts = np.empty(n_tokens + 1, np.int64)
    states, log_shares = np.empty(capacity, np.uint16), np.empty(capacity, np.float64)
    n = starts[0] = 0
    for sentence in range(len(sentence_starts) - 1):
        for i in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            token = tokens[i]
            ahead = tokens[min(i + _AHEAD, n_tokens - 1)]["first_candidate"]
            prefetch(dictionary.states, ahead)
            prefetch(dictionary.costs, ahead)
            known, first = _word_of(token) != MISSING, token["first_candidate"]
            for at in range(first, first + token["n_candidates"]):
                states[n] = dictionary.states[at] if known else guessed[at]
                cost = dictionary.costs[at] if known else guessed_costs[at]
                log_shares[n] = cost * (-1 / WEIGHT_STEPS)
                n += 1
            token["log_scale"] += log_mode_probability(tokens, i, sentence_starts[sentence])
            starts[i + 1] = n
    return Candidates(starts, states, log_shares, tokens)
