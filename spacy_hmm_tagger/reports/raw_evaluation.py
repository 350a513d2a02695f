"""Scores a model from a corpus's running text, as the CoNLL 2018 shared task does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import PARAGRAPH, Batch
from ..data.labels import ALL_COLUMNS
from ..data.numbering import Numbering, table_columns
from ..data.strings import Strings, concatenate, either, join, text_of, utf8
from ..data.surface import surface_of
from ..formats.text import long_text_batches
from ..model.annotator import Annotator
from ..parallel import in_order
from .evaluation import gold_columns, is_right, percent


class _Reading(NamedTuple):
    """One side's words in a text. Each has its token's span, in characters."""

    starts: np.ndarray
    ends: np.ndarray
    in_multiword: np.ndarray
    opens_sentence: np.ndarray
    columns: dict[str, Strings]

    @classmethod
    def of(
        cls, batch: Batch, starts: np.ndarray, ends: np.ndarray, columns: dict[str, Strings]
    ) -> "_Reading":
        """`starts` and `ends` are by token."""
        sizes = np.diff(surface_of(batch).word_starts)
        tokens = owners_of(sizes)
        columns = {
            name: column.packed() for name, column in {**columns, "word": batch.words}.items()
        }
        return cls(
            starts[tokens],
            ends[tokens],
            sizes[tokens] > 1,
            np.roll(batch.ends_sentence(), 1),
            columns,
        )

    @classmethod
    def joined(cls, parts: Sequence["_Reading"]) -> "_Reading":
        """A column that a part lacks is empty there."""
        starts, ends, in_multiword, opens = (
            np.concatenate([p[k] for p in parts]) for k in range(4)
        )
        columns = {
            name: concatenate(
                [p.columns.get(name, Strings.repeated("", len(p.ends))) for p in parts]
            )
            for name in dict.fromkeys(name for part in parts for name in part.columns)
        }
        return cls(starts, ends, in_multiword, opens, columns)

    def between(self, start: float, end: float) -> "_Reading":
        first, stop = self.starts.searchsorted([start, end])
        columns = {name: column.part(first, stop).packed() for name, column in self.columns.items()}
        starts, ends, in_multiword, opens = (array[first:stop] for array in self[:4])
        return _Reading(starts, ends, in_multiword, opens, columns)

    def shifted(self, origin: int) -> "_Reading":
        return self._replace(starts=self.starts - origin, ends=self.ends - origin)

    def spans(self) -> np.ndarray:
        return self.starts << 32 | self.ends

    def sentence_spans(self) -> np.ndarray:
        return self.starts[self.opens_sentence] << 32 | self.ends[np.roll(self.opens_sentence, -1)]


def _common_words(gold: Sequence[str], found: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of a longest common subsequence."""
    lengths = [[0] * (len(found) + 1) for _ in range(len(gold) + 1)]
    for i in reversed(range(len(gold))):
        for j in reversed(range(len(found))):
            longest = max(lengths[i + 1][j], lengths[i][j + 1])
            lengths[i][j] = lengths[i + 1][j + 1] + 1 if gold[i] == found[j] else longest
    i = j = 0
    while i < len(gold) and j < len(found):
        if gold[i] == found[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif lengths[i][j] == lengths[i + 1][j]:
            i += 1
        else:
            j += 1


def _aligned(gold: _Reading, found: _Reading) -> tuple[np.ndarray, np.ndarray]:
    """Words match by their spans; or, where either side has a multiword token, by their forms."""
    sides = (gold, found)
    spans = np.unique(np.concatenate([side.spans()[side.in_multiword] for side in sides]))
    starts, reach = spans >> 32, np.maximum.accumulate(spans % 2**32)
    opens = starts >= np.append(0, reach[:-1])  # overlapping ones make one stretch
    starts, ends = starts[opens], reach[np.roll(opens, -1)]

    pairs, is_plain = [], [np.ones(len(side.starts), bool) for side in sides]
    limits = [
        (side.starts.searchsorted(starts), side.ends.searchsorted(ends, "right")) for side in sides
    ]
    gold_forms, found_forms = (side.columns["word"].map(str.lower).tolist() for side in sides)
    for first, stop, other_first, other_stop in zip(*limits[0], *limits[1], strict=True):
        is_plain[0][first:stop] = is_plain[1][other_first:other_stop] = False
        common = _common_words(gold_forms[first:stop], found_forms[other_first:other_stop])
        pairs += [(first + i, other_first + j) for i, j in common]
    rows = [np.flatnonzero(marks) for marks in is_plain]
    _, mine, theirs = np.intersect1d(
        gold.spans()[rows[0]], found.spans()[rows[1]], return_indices=True
    )
    inside = np.array(pairs, np.int64).reshape(-1, 2).T
    return np.append(rows[0][mine], inside[0]), np.append(rows[1][theirs], inside[1])


@dataclass
class RawEvaluation:
    gold: Counter[str] = field(default_factory=Counter)  # by measure
    found: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    measures: set[str] = field(default_factory={"tokens", "sentences", "words"}.copy)  # with gold

    def _count(self, measure: str, gold: np.ndarray, found: np.ndarray, right: int) -> None:
        self.gold[measure] += len(gold)
        self.found[measure] += len(found)
        self.right[measure] += right

    def add(self, gold: _Reading, found: _Reading) -> None:
        for measure, spans in (("tokens", _Reading.spans), ("sentences", _Reading.sentence_spans)):
            mine, theirs = np.unique(spans(gold)), np.unique(spans(found))
            self._count(measure, mine, theirs, len(np.intersect1d(mine, theirs)))
        mine, theirs = _aligned(gold, found)
        self._count("words", gold.starts, found.starts, len(mine))
        for name in found.columns.keys() - {"word"}:
            wanted = gold.columns.get(name, Strings.repeated("", len(gold.starts))).take(mine)
            right = is_right(found.columns[name].take(theirs), wanted) | (wanted.sizes == 0)
            self._count(name, gold.starts, found.starts, int(right.sum()))
        self.measures.update(name for name, cells in gold.columns.items() if cells.filled().any())

    def summary(self) -> dict[str, object]:
        return {
            **{name: self.gold[name] for name in ("sentences", "tokens", "words")},
            "f1": self.f1(),
        }

    def f1(self) -> dict[str, float]:
        order = ("tokens", "sentences", "words", *ALL_COLUMNS)
        return {
            name: 2 * self.right[name] / (self.gold[name] + self.found[name])
            for name in order
            if name in self.measures and self.gold[name]
        }

    def __str__(self) -> str:
        lines = ["{sentences:,} sentences, {words:,} gold words, from raw text".format(**self.gold)]
        lines.append(f"{'':<10}{'precision':>10}{'recall':>8}{'F1':>8}")
        for name, f1 in self.f1().items():
            precision, recall = (
                self.right[name] / max(n[name], 1) for n in (self.found, self.gold)
            )
            lines.append(f"{name:<10}{percent(precision):>10}{percent(recall):>8}{percent(f1):>8}")
        return "\n".join(lines) + "\n"


def _n_characters(strings: Strings) -> np.ndarray:
    data, starts, ends = strings.spans
    before = starts_of(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)
    return before[ends] - before[starts]


def running_text(batch: Batch) -> tuple[str, np.ndarray, np.ndarray]:
    """The tokens with their spacing, and a blank line before a paragraph; and each one's span."""
    if batch.spaces is None:
        raise batch.error(0, "--raw needs a corpus that records its spacing, such as CoNLL-U")
    surface = surface_of(batch)
    opens = np.zeros(len(surface.forms) + 1, bool)
    if batch.openings is not None:
        opens[surface.sentence_starts[:-1][batch.openings >= PARAGRAPH]] = True
    opens = opens[:-1]
    written = join([either(opens, "\n\n", ""), surface.forms, either(surface.spaces, " ", "")])
    edges = starts_of(_n_characters(written))
    return text_of(written.data), edges[:-1] + 2 * opens, edges[1:] - surface.spaces


def _found_in(batch: Batch) -> _Reading:
    table, word_starts = table_columns(batch), surface_of(batch).word_starts
    starts, ends = np.asarray(table["start"]), np.asarray(table["end"])
    return _Reading.of(
        batch, starts[word_starts[:-1]], ends[word_starts[1:] - 1], dict(batch.columns)
    )


def _score_file(
    annotator: Annotator, batches: Iterable[Batch], n_jobs: int, result: RawEvaluation
) -> None:
    """The file is one text. It is scored up to where both sides start a sentence, and let go."""
    gold: list[_Reading] = []
    found: list[_Reading] = []

    def texts() -> Iterator[bytes]:
        size = 0
        for batch in filter(len, batches):
            text, starts, ends = running_text(batch)
            columns = gold_columns(annotator.model, batch)
            gold.append(_Reading.of(batch, size + starts, size + ends, columns))
            size += len(text)
            yield utf8(text)

    def score(is_last: bool) -> None:
        sides = _Reading.joined(gold), _Reading.joined(found)
        shared = np.intersect1d(*(side.starts[side.opens_sentence] for side in sides))
        end = np.inf if is_last else shared.max(initial=0)
        origin = sides[0].starts[0]  # spans are packed into 64 bits
        result.add(*(side.between(0, end).shifted(origin) for side in sides))
        gold[:], found[:] = ([side.between(end, np.inf)] for side in sides)

    for batch in map(Numbering(), in_order(annotator, long_text_batches(texts()), n_jobs)):
        found.append(_found_in(batch))
        if len(batch):
            score(is_last=False)
    if gold:
        score(is_last=True)


def evaluate_raw(
    annotator: Annotator, files: Iterable[Iterable[Batch]], n_jobs: int
) -> RawEvaluation:
    result = RawEvaluation()
    for batches in files:
        _score_file(annotator, batches, n_jobs, result)
    return result
