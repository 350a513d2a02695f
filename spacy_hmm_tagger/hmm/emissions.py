"""B: from words to their candidate states and emission probabilities."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, find, hash_bytes, prefetch_key
from ..compiled.instructions import prefetch
from ..compiled.jit import helper, indexes, inlined, int64, kernel, unsigned
from ..orthography.characters import TABLED, character
from ..orthography.spelling import fold_word
from ..orthography.utf8 import decode
from .candidates import LIST_BLOCK, list_words, new_scratch
from .casing import NEW_CASE_COSTS, SHORT_WORD, choose_modes, log_mode_probability
from .coarse import CoarseModel, prefetch_state
from .memo import ListMemo, enter_words
from .shortlists import Lists, copy_lists, limit_costs
from .tokens import TOKEN
from .unknown.model import WEIGHT_STEPS, UnknownWordModel
from .vocabulary import Vocabulary

_REPLACEMENT_CHARACTER = 0xFFFD


class TagDictionary(NamedTuple):
    """ln P(word | state) = ln count(word) - cost / WEIGHT_STEPS - log_mass[caseless, state]."""

    states: np.ndarray  # uint16: every known word's list, one after the other
    costs: np.ndarray  # uint8
    log_mass: np.ndarray  # (caseless, state): what makes each row sum to 1
    log_unseen_count: float  # of all unseen words together
    query_scores: np.ndarray  # (kind of query, state)


class Candidates(NamedTuple):
    """Word i may have the states[starts[i]:starts[i + 1]]."""

    starts: np.ndarray
    states: np.ndarray
    log_shares: np.ndarray  # ln P(state | word)
    tokens: np.ndarray  # TOKEN


@helper
def _find_forms(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    vocabulary: Vocabulary,
    tokens: np.ndarray,
    unseen: np.ndarray,
) -> tuple[int, int]:
    """Look up each word. Returns how many `unseen` lists, and the room for their code points."""
    for i in range(len(tokens)):
        tokens[i]["key"] = hash_bytes(data, starts[i], ends[i])
        prefetch_key(vocabulary.lookup, tokens[i]["key"])
    n = room = 0
    for i in range(len(tokens)):
        form = find(vocabulary.lookup, tokens[i]["key"])
        prefetch(vocabulary.words, form)
        tokens[i]["form"], tokens[i]["start"], unseen[unsigned(n)] = form, room, i
        n += form == MISSING
        room += (ends[i] - starts[i] + 1) * (form == MISSING)
    return n, room


@helper
def _read_words(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    vocabulary: Vocabulary,
    tokens: np.ndarray,
    unseen: np.ndarray,
    text: np.ndarray,
) -> None:
    """Find each word's letter case and case-folded form. An unseen one is decoded into `text`."""
    for i in range(len(tokens)):
        token, word = tokens[i], vocabulary.words[max(tokens[i]["form"], 0)]
        token["folded"], token["surprise"] = word["folded"], word["surprise"]
        token["case"], token["kind"], token["is_long"] = word["case"], word["kind"], word["is_long"]
    for i in unseen:
        token, at, end = tokens[i], starts[i], tokens[i]["start"]
        while at < ends[i]:
            code, at = decode(data, at)
            text[end] = code if code else _REPLACEMENT_CHARACTER
            end += 1
        text[end], token["end"], token["is_long"] = 0, end, end - token["start"] > SHORT_WORD
        folded = fold_word(text, token["start"], end, vocabulary.characters)
        token["folded_key"], token["case"], token["kind"] = folded
        prefetch_key(vocabulary.lookup, token["folded_key"])
    for i in unseen:
        token = tokens[i]
        token["folded"] = find(vocabulary.lookup, token["folded_key"])
        token["surprise"] = NEW_CASE_COSTS[token["case"]]
        if token["folded"] != MISSING:
            # The more often it was written otherwise, the more this case surprises.
            word = vocabulary.words[token["folded"]]
            token["surprise"] += max(word["log_count"], 0.0) + 0.5
            prefetch(vocabulary.entries, word["first_entry"])


@helper
def _log_spelling(text: np.ndarray, token: np.void, vocabulary: Vocabulary) -> float:
    """ln P(an unseen word is spelled so), from a model of single characters."""
    total = 0.0
    for at in range(token["start"], token["end"] + 1):
        code = text[at] + character(vocabulary.characters, text[at])["fold"] * token["caseless"]
        total += vocabulary.log_characters[min(code, TABLED - 1)]
    return total


@helper
def _find_known_lists(
    vocabulary: Vocabulary,
    dictionary: TagDictionary,
    tokens: np.ndarray,
    unknown: np.ndarray,
) -> int:
    """List the other tokens in `unknown`, and return how many they are."""
    n = 0
    for i in range(len(tokens)):
        token = tokens[i]
        number = token["folded"] if token["caseless"] else token["form"]
        word = vocabulary.words[number]  # for MISSING, the sentinel
        token["log_scale"] = token["log_count"] = word["log_count"]
        token["first_candidate"] = word["first_candidate"]
        token["n_candidates"], token["is_known"] = word["n_candidates"], number != MISSING
        prefetch(dictionary.states, word["first_candidate"])
        prefetch(dictionary.states, word["first_candidate"] + LIST_BLOCK - 1)
        prefetch(dictionary.costs, word["first_candidate"])
        unknown[unsigned(n)] = i
        n += number == MISSING
    return n


@inlined
def read_tokens(
    data: bytes,
    word_starts: np.ndarray,
    word_ends: np.ndarray,
    sentence_starts: np.ndarray,
    vocabulary: Vocabulary,
    model: UnknownWordModel,
    dictionary: TagDictionary,
    memo: ListMemo,
) -> np.ndarray:
    """Find each word's list: a known word's in the tag dictionary, an unknown one's in the memo.

    The memo must have room for all the words.
    """
    n_tokens = len(word_starts)
    tokens = np.empty(n_tokens, TOKEN)
    rows = np.empty(n_tokens + 1, np.int64)
    n_unseen, room = _find_forms(data, word_starts, word_ends, vocabulary, tokens, rows)
    text = np.empty(room, np.int32)
    _read_words(data, word_starts, word_ends, vocabulary, tokens, rows[:n_unseen], text)
    for sentence in range(len(sentence_starts) - 1):
        choose_modes(tokens, sentence_starts[sentence], sentence_starts[sentence + 1])

    unknown = rows[: _find_known_lists(vocabulary, dictionary, tokens, rows)]
    if len(unknown):
        new = np.empty(len(unknown), np.int64)
        scratch, no_news = new_scratch(len(model.capital_rates)), np.empty((1, 0), np.float64)
        new = new[: enter_words(memo, tokens, unknown, new)]  # from here on, nothing may fail
        lists = memo.starts[memo.words.size[0] - len(new) :], memo.states, memo.costs
        list_words(text, tokens, new, vocabulary, model, no_news, scratch, *lists)
    for i in unknown:
        token, first = tokens[i], memo.starts[tokens[i]["number"]]
        token["first_candidate"] = first
        token["n_candidates"] = memo.starts[token["number"] + 1] - first
        log_spelling = _log_spelling(text, token, vocabulary)
        token["log_scale"] = dictionary.log_unseen_count + log_spelling
    for sentence in range(len(sentence_starts) - 1):
        for i in indexes(sentence_starts[sentence], sentence_starts[sentence + 1]):
            token, first = tokens[i], unsigned(tokens[i]["first_candidate"])
            token["log_scale"] += log_mode_probability(tokens, i, sentence_starts[sentence])
            token["top_state"] = (
                dictionary.states[first] if token["is_known"] else memo.states[first]
            )
    return tokens


@kernel
def find_candidates(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    wants_all: np.ndarray,
    dictionary: TagDictionary,
    coarse: CoarseModel,
    memo: ListMemo,
) -> Candidates:
    """A word gets only its shortlist, unless `wants_all` marks it; that may be empty."""
    starts, room = np.empty(len(tokens) + 1, np.int64), LIST_BLOCK
    for i in range(len(tokens)):
        room += tokens[i]["n_candidates"]
        prefetch_state(coarse, int64(tokens[i]["top_state"]))
    states, costs = np.empty(room, np.uint16), np.empty(room, np.uint8)
    known, guessed = Lists(dictionary.states, dictionary.costs), Lists(memo.states, memo.costs)
    limit_costs(coarse, sentence_starts, wants_all, tokens)
    copy_lists(known, guessed, tokens, starts, Lists(states, costs))
    log_shares = np.empty(starts[-1], np.float64)
    for candidate in range(len(log_shares)):
        log_shares[candidate] = costs[candidate] * (-1 / WEIGHT_STEPS)
    for i in range(len(tokens)):
        if tokens[i]["query"]:
            for candidate in range(starts[i], starts[i + 1]):
                log_shares[candidate] += dictionary.query_scores[
                    tokens[i]["query"], states[candidate]
                ]
    return Candidates(starts, states, log_shares, tokens)
