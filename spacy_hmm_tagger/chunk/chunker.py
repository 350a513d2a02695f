"""The chunker is a tagger whose words are labels, and whose tags are places in a chunk."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..compiled.hashing import factorize
from ..data.batch import BEGINS, INSIDE, OUTSIDE, Batch
from ..data.label_columns import distinct_rows
from ..data.labels import COLUMNS, Label, cleaned
from ..data.strings import Strings, join
from ..hmm.recipe import Recipe
from ..hmm.sections import pack_tagger, unpack_tagger
from ..hmm.tagger import Tagger
from ..hmm.tagging import tag
from ..hmm.train.counts import TagCounts
from ..hmm.train.estimation import estimate
from ..orthography.index import StringIndex
from ..orthography.spelling import fold_case
from .trees import chunks_of_trees

NO_CHUNKS = (
    "this model has no noun chunks; train one on a corpus with trees, such as a UD treebank, "
    "whose columns HEAD and DEPREL are filled"
)
_FEATURES = (
    "Case=",
    "Poss=",
    "PronType=",
    "Definite=",
    "VerbForm=",
    "Number",
    "Degree=",
    "NumType=",
)
_LEAST_COUNT = 15  # from which a word is observed with its label
_MARK = "\x01"  # between the two
_PLACES = "OBIES"
_ENDS, _SINGLE = 3, 4  # after OUTSIDE, BEGINS and INSIDE
_RECIPE = Recipe("trigram", "xx", ("tag",))


def _spelled(label: Label) -> str:
    """The coarsest part comes last, where an unseen word's suffix is. It has both letter cases."""
    features = sorted(f for f in label.morph.split("|") if f.startswith(_FEATURES))
    fine = "" if label.tag == label.pos else label.tag
    return " ".join([_MARK + "xX", *features, fine, label.pos])


def _observed(
    batch: Batch, labels: Sequence[Label], word_labels: np.ndarray
) -> tuple[Strings, Strings, np.ndarray]:
    """The distinct words with their labels, those labels alone, and each word's number."""
    firsts, codes = factorize(batch.words.hashes() + word_labels)
    words = batch.words.take(firsts)
    odd = np.flatnonzero(words.contains(b"\0"))
    words = fold_case(words.replaced(odd, Strings.repeated("", len(odd))))
    spelled = Strings.of(list(map(_spelled, labels))).take(word_labels[firsts])
    return join([words, spelled]), spelled, codes


def _without_rare_words(counts: TagCounts) -> TagCounts:
    rare = np.flatnonzero(np.bincount(counts.entry_words, counts.entry_totals()) < _LEAST_COUNT)
    bare = Strings.of([word[word.rfind(_MARK) :] for word in counts.words.take(rare).tolist()])
    return TagCounts.sum([replace(counts, words=counts.words.replaced(rare, bare))]).in_order()


def count_chunks(batch: Batch, labels: Sequence[Label], word_labels: np.ndarray) -> TagCounts:
    if (found := chunks_of_trees(batch)) is None:
        return TagCounts.sum([])
    marks, has_tree = found
    is_last = np.append(marks[1:], OUTSIDE) != INSIDE
    places = np.where(
        (marks != OUTSIDE) & is_last, np.where(marks == BEGINS, _SINGLE, _ENDS), marks
    )
    names = [f"{label.pos or label.tag}-{place}" for label in labels for place in _PLACES]
    numbers = np.where(has_tree, word_labels * len(_PLACES) + places, len(names))
    words, _, codes = _observed(batch, labels, word_labels)
    observed = Batch(words.take(codes), batch.sentence_starts)
    return TagCounts.of_batch(observed, [*map(Label, names), Label()], numbers)


class Chunker:
    def __init__(self, tagger: Tagger) -> None:
        self.tagger, self._index = tagger, StringIndex(tagger.tables.forms)
        self._places = np.array([_PLACES.find(name[-1:]) for name in tagger.label_tag_names])
        self.needs_pos = not tagger.tables.forms[0].endswith(" ")  # see `_spelled`

    @classmethod
    def fit(cls, counts: TagCounts) -> "Chunker | None":
        return cls(estimate(_without_rare_words(counts), _RECIPE)) if counts.labels else None

    @classmethod
    def unpack(cls, packed: Any) -> "Chunker":
        return cls(unpack_tagger(packed))

    def __reduce__(self) -> tuple[object, ...]:
        return Chunker.unpack, (pack_tagger(self.tagger),)

    def __call__(self, batch: Batch) -> np.ndarray:
        """The marks of a batch whose words have their labels' columns."""
        columns = [batch.column(name) for name in COLUMNS]
        firsts, word_labels = distinct_rows(columns)
        labels = list(map(Label, *(map(cleaned, own.take(firsts).tolist()) for own in columns)))
        words, bare, codes = _observed(batch, labels, word_labels)
        rare = np.flatnonzero(self._index.find(words) < 0)
        observed = Batch(words.replaced(rare, bare.take(rare)).take(codes), batch.sentence_starts)
        places = self._places[tag(self.tagger, observed, ()).labels]
        is_open = np.roll((places == BEGINS) | (places == INSIDE), 1) & ~np.roll(
            batch.ends_sentence(), 1
        )
        goes_on = is_open & ((places == INSIDE) | (places == _ENDS))
        return np.where(goes_on, INSIDE, np.where(places > 0, BEGINS, OUTSIDE))


def chunk_spans(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each chunk's first word, and the word after its last."""
    is_last = (marks != OUTSIDE) & (np.append(marks[1:], OUTSIDE) != INSIDE)
    return np.flatnonzero(marks == BEGINS), np.flatnonzero(is_last) + 1
