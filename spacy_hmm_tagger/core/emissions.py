"""P(word | state) for the `bigram` and `trigram` variants."""

from typing import NamedTuple

import numpy as np

from . import storage
from .arrays import starts_of
from .kernels.candidates import Listing, find_candidates
from .kernels.features import MAX_SUFFIX, SLOT_BITS, SUFFIX_KEY_BITS
from .kernels.guess import MAX_LISTED, SHARE, Guess
from .kernels.hashing import hash_table
from .kernels.instructions import padded
from .kernels.sets import SET_BITS, numbering
from .states import States
from .text import code_points, words_of
from .vocabulary import build_vocabulary, spell

MAX_ENDINGS = 16
MAX_CLUE_ROWS = 2**16 - 1
SHARE_STEPS = 2**16
NOT_WIDENED = np.zeros(0, bool)


class Candidates(NamedTuple):
    """Word i may have the states starts[i]:starts[i + 1]."""

    starts: np.ndarray
    states: np.ndarray
    log_shares: (
        np.ndarray
    )  # with the token's scale and the state's mass, they give ln P(word | state)
    tokens: np.ndarray  # TOKEN


def ending_table(text: str) -> np.ndarray:
    """The hash and length of each ending."""
    lengths = np.array(list(map(len, words_of(text))), np.int64)
    fit = len(lengths) <= MAX_ENDINGS and (lengths <= MAX_SUFFIX).all()
    storage.require(fit, "its endings are wrong")
    return np.column_stack([spell(text).form_keys, lengths])


def build_guess(fields: storage.Fields, states: States) -> Guess:
    n_labels, n_classes = len(states.label_class), states.n_classes
    slots = storage.take_sorted(fields, "clue_slots", 2**SLOT_BITS)
    storage.require(len(slots) <= MAX_CLUE_ROWS, "it has too many clues")
    weights = np.zeros((len(slots) + 1, padded(n_classes)), np.int8)
    stored = storage.take(fields, "clue_weights", "i1", (len(slots), n_classes - 1), least=-128)
    weights[1:, 1:n_classes] = stored

    keys = storage.take_sorted(fields, "suffix_keys", 2 ** (SUFFIX_KEY_BITS + SET_BITS))
    suffixes, rows = np.unique(keys >> SET_BITS, return_inverse=True)
    sizes = storage.take(fields, "suffix_sizes", "u1", keys.shape)
    starts = starts_of(np.append(0, sizes))
    shares = np.empty(starts[-1], SHARE)
    shares["label"] = storage.take(fields, "suffix_labels", "u2", shares.shape, 1, n_labels - 1)
    shares["share"] = storage.take(fields, "suffix_shares", "u2", shares.shape) / SHARE_STEPS
    return Guess(
        n_classes=n_classes,
        slot_rows=numbering(slots, 2 ** (SLOT_BITS - SET_BITS)),
        weights=weights,
        endings=ending_table(storage.take_text(fields, "endings")),
        suffix_index=hash_table(suffixes),
        contexts=numbering(rows << SET_BITS | keys % 2**SET_BITS, len(suffixes) + 1),
        share_starts=starts.astype(np.int32),
        shares=shares,
        capital_rate=storage.take(fields, "capital_rates", "f8", (n_labels,), most=1),
        state_label=states.state_label.astype(np.uint16),
        state_class=states.state_class.astype(np.uint8),
    )


class Emissions:
    """Lists a word's candidates: a known word's from a table, an unseen word's by the guess."""

    def __init__(self, fields: storage.Fields, states: States) -> None:
        self.text = storage.take_text(fields, "words")
        self.vocabulary = build_vocabulary(fields, states)
        self.guess = build_guess(fields, states)
        words = self.vocabulary.words
        sizes = storage.take(fields, "list_sizes", "u1", (len(words) - 1,), 1, MAX_LISTED)
        words["first_listed"] = starts_of(sizes)
        listed = (int(words["first_listed"][-1]),)
        floors = storage.take(
            fields, "floor_labels", "u2", least=1, most=len(states.label_class) - 1
        )
        self.listing = Listing(
            states=storage.take(fields, "list_states", "u2", listed, 1, len(states) - 1),
            costs=storage.take(fields, "list_costs", "u1", listed),
            log_mass=storage.take(fields, "log_mass", "f8", (2, len(states)), -40, 40),
            floor_labels=floors,
            log_floors=storage.take(fields, "log_floors", "f8", floors.shape, -100, 0),
            log_unseen_count=storage.take(fields, "log_unseen_count", "f8", (1,), -40, 40).item(),
        )
        self.width = MAX_LISTED + len(floors)

    def candidates(self, text: str, bounds: np.ndarray, widened: np.ndarray) -> Candidates:
        codes = code_points(text)
        found = find_candidates(codes, bounds, widened, self.vocabulary, self.guess, self.listing)
        return Candidates(*found)

    def seen_pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The word, state and weight of each pair that training met."""
        entries = self.vocabulary.entries
        return entries["form"], entries["state"], entries["count"]
