"""The tables of the `bigram` and `trigram` variants, where frequent words have their own states."""

import threading
from collections.abc import Sequence

import numpy as np

from ..compiled.handles import Handle, handle_of
from ..data.arrays import gathered, starts_of
from ..data.labels import Label
from ..data.strings import Strings
from .candidates import LIST_BLOCK, MAX_LISTED
from .coarse import coarse_model
from .emissions import Candidates, TagDictionary, find_candidates
from .lattice.one_call import NO_TOKENS, ONE_SENTENCE, KernelTables, best_labels
from .lattice.pruning import prune
from .listings import build_listings
from .memo import MEMO_WORDS, ListMemo, new_list_memo
from .parameters import LexicalisedParameters
from .queries import query_scores
from .smoothing import build_transitions
from .tables import Floors, SeenPairs, Tables
from .tokens import TOKEN
from .unknown.model import build_unknown_word_model, labels_for_marks
from .unknown.reasons import Reason, deciding_features
from .vocabulary import build_vocabulary

# How many nats a candidate may fall behind the best path: in a search for it, and in a sum.
BEAM, WIDE_BEAM = 3.5, 6.5


class LexicalisedTables(Tables):
    parameters: LexicalisedParameters
    has_end = True

    def __init__(self, parameters: LexicalisedParameters, labels: Sequence[Label]) -> None:
        states, counted, words, class_weights, suffix_shares, lists, normalisers, _ = parameters
        self.parameters, self.forms, self.n_generic = parameters, words.forms, states.n_generic
        self.log_mass, self._endings = normalisers.log_mass, class_weights.endings
        self.dictionary = parameters.dictionary
        self.floors = Floors(normalisers.floor_labels.astype(np.int64), normalisers.log_floors)
        self.most_candidates = MAX_LISTED + len(self.floors.labels)

        listings = build_listings(parameters.dictionary, labels, words, states)
        vocabulary = build_vocabulary(words, states, listings)
        vocabulary.words["first_candidate"] = starts_of(lists.sizes)
        vocabulary.words["n_candidates"][:-1] = lists.sizes
        for_marks = labels_for_marks(labels, words, states)
        unknown = build_unknown_word_model(class_weights, suffix_shares, states, for_marks)
        transitions = build_transitions(counted, states, np.exp(self.log_mass[0]))
        dictionary = TagDictionary(
            np.pad(lists.states, (0, LIST_BLOCK)),
            np.pad(lists.costs, (0, LIST_BLOCK)),
            self.log_mass,
            normalisers.log_unseen_count,
            query_scores(transitions, self.log_mass[0], labels, suffix_shares.capital_rates),
        )
        coarse = coarse_model(transitions, self.log_mass[0])
        self.kernel_tables = KernelTables(
            *gathered(vocabulary, unknown, dictionary, coarse, transitions)
        )
        self.transitions = self.kernel_tables.transitions
        self._threads = threading.local()

    def _workspace(self, n_words: int = 0) -> Handle[tuple[KernelTables, ListMemo]]:
        """This thread's. It is larger than usual only for as long as so many words need that."""
        size, own = n_words if n_words > MEMO_WORDS else MEMO_WORDS, self._threads.__dict__
        if own.get("size") != size:
            own.update(size=size, handle=handle_of((self.kernel_tables, new_list_memo(size))))
        return own["handle"]

    def tokens(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        tokens = np.empty(len(words), TOKEN)
        best_labels(self._workspace(len(words)), BEAM, *words.spans, sentence_starts, tokens)
        return tokens

    def candidates(
        self, tokens: np.ndarray, sentence_starts: np.ndarray, wants_all: np.ndarray
    ) -> Candidates:
        dictionary, coarse = self.kernel_tables.dictionary, self.kernel_tables.coarse
        memo = self._workspace(len(tokens)).value[1]
        return find_candidates(tokens, sentence_starts, wants_all, dictionary, coarse, memo)

    def prune(
        self, candidates: Candidates, sentence_starts: np.ndarray, is_wide: bool
    ) -> np.ndarray:
        """Drop unlikely candidates in place, and mark the words that a boundary may follow."""
        starts, states, log_shares, _ = candidates
        beam = WIDE_BEAM if is_wide else BEAM
        return prune(self.kernel_tables.coarse, beam, sentence_starts, starts, states, log_shares)

    def best_labels(self, words: Strings, sentence_starts: np.ndarray) -> np.ndarray:
        """Candidates, pruning and Viterbi at once. No sentence may be longer than the memo."""
        data, starts, ends = words.spans
        return best_labels(self._workspace(), BEAM, data, starts, ends, sentence_starts, NO_TOKENS)

    def sentence_labels(self, data: bytes) -> np.ndarray:
        """Of the words between zeros. If they need more care, the labels' number is wrong."""
        return best_labels(self._workspace(), BEAM, data, *ONE_SENTENCE, NO_TOKENS)

    def seen_pairs(self) -> SeenPairs:
        entries = self.kernel_tables.vocabulary.entries
        return SeenPairs(entries["form"], entries["state"], entries["count"])

    def reasons(
        self, word: str, token: np.void, tag: str, state_tags: Sequence[str]
    ) -> list[Reason]:
        if token["folded" if token["caseless"] else "form"] >= 0:
            return []
        vocabulary, unknown, *_ = self.kernel_tables
        class_tags = [""] * unknown.n_classes
        for state in np.argsort(self.log_mass[0, 1:]) + 1:  # the commonest comes last, and stays
            class_tags[unknown.state_class[state]] = state_tags[state]
        pairs = zip(unknown.state_class.tolist(), state_tags, strict=True)
        own_classes = {number for number, state_tag in pairs if state_tag == tag}
        endings = self._endings.tolist()
        return deciding_features(word, token, own_classes, class_tags, endings, vocabulary, unknown)
