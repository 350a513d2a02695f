"""The known words as training material for the guess."""

import collections

import numpy as np

from .arrays import count_table, owners_of, spans
from .emissions import MAX_ENDINGS, ending_table
from .kernels.casing import TOKEN
from .kernels.features import MAX_CLUES, MIN_STEM
from .kernels.fitting import collect_clues
from .kernels.spelling import Vocabulary
from .regression import Examples, shuffled
from .states import States
from .text import END, code_points, words_of
from .vocabulary import Spelling

MAX_EXAMPLES = 40_000  # more word types add time, and hardly any accuracy


def sample_of(numbers: np.ndarray) -> np.ndarray:
    return np.sort(shuffled(numbers, 0)[:MAX_EXAMPLES])


def _common_endings(text: str) -> str:
    """The endings that most often make one known word of another, such as -s and -ing."""
    known = set(words_of(text.lower()))
    endings = collections.Counter(
        word[-k:]
        for word in known
        for k in (1, 2, 3)
        if len(word) - k >= MIN_STEM and word[:-k] in known
    )
    ranked = sorted(endings, key=lambda ending: (-endings[ending], ending))
    return "".join(ending + END for ending in ranked[:MAX_ENDINGS])


class Specimens:
    """Forms and families under the vocabulary's numbers, as tokens for the kernels."""

    def __init__(
        self, text: str, spelled: Spelling, vocabulary: Vocabulary, states: States
    ) -> None:
        self.codes, self.vocabulary, self.states = code_points(text), vocabulary, states
        self.n_forms = len(spelled.ends)
        self.endings = _common_endings(text)
        families = vocabulary.words["family"][: self.n_forms]
        spelled_as = np.append(np.arange(self.n_forms), np.unique(families, return_index=True)[1])
        self.tokens = np.zeros(len(spelled_as), TOKEN)
        self.tokens["start"] = np.append(0, spelled.ends[:-1] + 1)[spelled_as]
        self.tokens["end"] = spelled.ends[spelled_as]
        self.tokens["form"], self.tokens["family"] = spelled_as, families[spelled_as]
        self.tokens["case"], self.tokens["kind"] = (
            spelled.cases[spelled_as],
            spelled.kinds[spelled_as],
        )
        self.tokens["caseless"][self.n_forms :] = True
        self.counts = np.exp(vocabulary.words["log_count"][:-1]).round(6)

    def clues(self, words: np.ndarray) -> Examples:
        starts, clues = (
            np.zeros(len(words) + 1, np.int64),
            np.empty(len(words) * MAX_CLUES, np.int64),
        )
        endings, classes = ending_table(self.endings), self.states.state_class.astype(np.uint8)
        collect_clues(
            self.codes, self.tokens[words], self.vocabulary, endings, classes, starts, clues
        )
        return Examples(starts, clues[: starts[-1]])

    def class_counts(self, words: np.ndarray) -> np.ndarray:
        """How often each of the given words had each class."""
        tokens, first_entries = self.tokens[words], self.vocabulary.words["first_entry"]
        sizes = first_entries[tokens["family"] + 1] - first_entries[tokens["family"]]
        entries = self.vocabulary.entries[spans(first_entries[tokens["family"]], sizes)]
        owners = owners_of(sizes)
        own = tokens["caseless"][owners] | (entries["form"] == tokens["form"][owners])
        classes = self.states.state_class[entries["state"]]
        return count_table(
            owners, classes, entries["count"] * own, (len(words), self.states.n_classes)
        )
