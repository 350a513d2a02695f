"""What the lemmatizer counts: each word with its label and its lemma, as one string."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..data.batch import Batch
from ..data.labels import Label
from ..data.strings import Strings, join
from ..data.tally import Tally
from ..errors import require_intact
from ..orthography.normalising import normalised
from ..orthography.spaces import stripped

_MARK = "\x01"  # between the five fields
_MARKS_AND_ZEROS = re.compile("[\0\x01]")


class Sighting(NamedTuple):
    word: str
    label: Label
    lemma: str
    times: float


def _first_halves(batch: Batch, lemmas: Strings) -> list[int]:
    """UD gives "any one" the lemmas "anyone" and "_". That says nothing about "any"."""
    filled = lemmas.filled()
    rows = np.flatnonzero(filled[:-1] & ~filled[1:])
    rows = rows[lemmas.take(rows).sizes > batch.words.take(rows).sizes]
    pairs = join([batch.words.take(rows), batch.words.take(rows + 1)]).tolist()
    found = zip(rows.tolist(), pairs, lemmas.take(rows).tolist(), strict=True)
    return [row for row, pair, lemma in found if lemma.lower().startswith(pair.lower()[:-1])]


def count_lemmas(batch: Batch, labels: Sequence[Label], word_labels: np.ndarray) -> Tally:
    """A word with no lemma, or with "_", is no evidence."""
    lemmas = stripped(batch.columns["lemma"])
    rows = np.setdiff1d(np.flatnonzero(lemmas.filled()), _first_halves(batch, lemmas), True)
    pairs = join([normalised(batch.words.take(rows)), _MARK, normalised(lemmas.take(rows))])
    distinct, codes = pairs.factorized()
    keys, counts = np.unique(codes * len(labels) + word_labels[rows], return_counts=True)
    spelled = Strings.of([_MARK.join(label) for label in labels]).take(keys % max(len(labels), 1))
    tally = Tally.of(join([distinct.take(keys // max(len(labels), 1)), _MARK, spelled]), counts)
    data = tally.strings.data
    if data.count(_MARK.encode()) == 4 * len(tally) and b"\0" not in data:
        return tally
    is_sound = tally.strings.test(lambda row: len(_MARKS_AND_ZEROS.findall(row)) == 4)
    return tally.take(np.flatnonzero(is_sound))


def sightings(tally: Tally) -> Iterator[Sighting]:
    labels: dict[str, Label] = {}
    for row, times in zip(tally.strings.tolist(), tally.counts.tolist(), strict=True):
        require_intact(row.count(_MARK) == 4, "a lemma has no word")
        word, lemma, spelled = row.split(_MARK, 2)
        if spelled not in labels:
            labels[spelled] = Label(*spelled.split(_MARK))
        yield Sighting(word, labels[spelled], lemma, times)
