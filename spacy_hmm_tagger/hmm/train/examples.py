"""The known words as training examples for the unknown-word model."""

import collections

import numpy as np

from ...data.arrays import count_table, owners_of, spans
from ...data.strings import Strings
from ...learning.adagrad import shuffled
from ...learning.softmax import Examples
from ...orthography.spelling import Spelling
from ..states import States
from ..tokens import TOKEN
from ..unknown.features import MAX_ENDINGS, MIN_STEM
from ..unknown.model import collect_features, ending_table
from ..vocabulary import Vocabulary

MAX_EXAMPLES = 40_000  # more word types add time, and hardly any accuracy


def sample_of(numbers: np.ndarray) -> np.ndarray:
    return np.sort(shuffled(numbers, 0)[:MAX_EXAMPLES])


def _common_endings(forms: Strings) -> Strings:
    """The endings that most often make one known word of another, such as -s and -ing."""
    known = set(map(str.lower, forms.tolist()))
    endings = collections.Counter(
        word[-k:]
        for word in known
        for k in (1, 2, 3)
        if len(word) - k >= MIN_STEM and word[:-k] in known
    )
    ranked = sorted(endings, key=lambda ending: (-endings[ending], ending))
    return Strings.of(ranked[:MAX_ENDINGS])


class TrainingWords:
    """Forms and case-folded forms under the vocabulary's numbers, as tokens for the kernels."""

    def __init__(
        self, forms: Strings, spelled: Spelling, vocabulary: Vocabulary, states: States
    ) -> None:
        self.codes, self.vocabulary, self.states = spelled.codes, vocabulary, states
        self.n_forms, self.endings = len(forms), _common_endings(forms)
        folded = vocabulary.words["folded"][: self.n_forms]
        # A case-folded form is spelled as the first of its forms, and marked as caseless.
        spelled_as = np.append(np.arange(self.n_forms), np.unique(folded, return_index=True)[1])
        self.tokens = tokens = np.zeros(len(spelled_as), TOKEN)
        tokens["start"], tokens["end"] = spelled.starts[spelled_as], spelled.ends[spelled_as]
        tokens["form"], tokens["folded"] = spelled_as, folded[spelled_as]
        tokens["case"], tokens["kind"] = spelled.cases[spelled_as], spelled.kinds[spelled_as]
        tokens["caseless"][self.n_forms :] = True
        self.counts = np.exp(vocabulary.words["log_count"][:-1]).round(6)

    def features(self, words: np.ndarray) -> Examples:
        endings, classes = ending_table(self.endings), self.states.state_class.astype(np.uint8)
        tokens = self.tokens[words]
        return Examples(*collect_features(self.codes, tokens, self.vocabulary, endings, classes))

    def type_shares(self, entries: np.ndarray) -> np.ndarray:
        """Each entry's share of its form, so that every word counts once."""
        return entries["count"] / np.maximum(self.counts[entries["form"]], 1)

    def class_counts(self, words: np.ndarray) -> np.ndarray:
        """How often each of the given words had each class."""
        tokens, first_entries = self.tokens[words], self.vocabulary.words["first_entry"]
        sizes = first_entries[tokens["folded"] + 1] - first_entries[tokens["folded"]]
        entries = self.vocabulary.entries[spans(first_entries[tokens["folded"]], sizes)]
        owners = owners_of(sizes)
        own = tokens["caseless"][owners] | (entries["form"] == tokens["form"][owners])
        classes = self.states.state_class[entries["state"]]
        shape = (len(words), self.states.n_classes)
        return count_table(owners, classes, entries["count"] * own, shape)
