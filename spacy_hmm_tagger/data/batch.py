"""The batch: some sentences as flat arrays. Readers yield it, stages fill it, writers print it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..errors import FormatError
from .labels import are_upos, cleaned
from .licences import Licences
from .strings import NO_STRINGS, Strings, as_sentence

# What a sentence opens, besides itself.
SENTENCE, PARAGRAPH, DOCUMENT = range(3)

OUTSIDE, BEGINS, INSIDE = range(3)  # a word's mark, as to noun chunks

# A kernel runs over at most about this many words, with its own tables in the processor's cache.
BATCH_WORDS = 65_536


class Multiwords(NamedTuple):
    """Runs of words that are written as one token: words[firsts[i]:stops[i]] as forms[i]."""

    firsts: np.ndarray
    stops: np.ndarray
    forms: Strings

    def within(self, sentence_starts: np.ndarray) -> tuple["Multiwords", np.ndarray]:
        """Less any that have one word, overlap or leave their sentences; and the numbers kept."""
        following = sentence_starts.searchsorted(self.firsts, "right")
        valid = (self.stops > self.firsts + 1) & (
            self.stops <= np.append(sentence_starts, 0)[following]
        )
        valid &= self.firsts >= np.maximum.accumulate(np.append(0, self.stops * valid))[:-1]
        kept = np.flatnonzero(valid)
        return Multiwords(self.firsts[kept], self.stops[kept], self.forms.take(kept)), kept


NO_MULTIWORDS = Multiwords(np.zeros(0, np.int64), np.zeros(0, np.int64), NO_STRINGS)


class Alternatives(NamedTuple):
    """Each word's possible tags, likeliest first. Word i has the items starts[i]:starts[i + 1]."""

    starts: np.ndarray
    tags: Strings
    probabilities: np.ndarray

    def tolist(self) -> list[dict[str, float]]:
        pairs = list(zip(self.tags.tolist(), self.probabilities.tolist(), strict=True))
        return [dict(pairs[first:stop]) for first, stop in pairwise(self.starts.tolist())]


class Numbers(NamedTuple):
    """Where each sentence stands in all that has been read."""

    docs: np.ndarray  # from 0
    sentences: np.ndarray  # within its doc, from 0
    sentences_before: int  # the batch, in all docs
    characters_before: int  # the batch, in the text that it continues
    chunks: np.ndarray | None  # by word: its noun chunk within its doc, from 0; or -1


class Original(NamedTuple):
    """What a batch was read from, so that its format can write back all that the batch omits."""

    format: str
    # The original with a batch's columns in it: those that the user has named, or all that fit.
    rewrite: Callable[["Batch", Sequence[str] | None], bytes]


class Kept(NamedTuple):
    """A column of the input that the output copies: by record, or if there are none, by word."""

    values: list[Any]
    arrow_type: Any = None  # if the input states one


class Origin(NamedTuple):
    """Where a batch, or some texts, came from."""

    source: str = ""  # the file's name, for errors
    original: Original | None = None
    starts_file: bool = False
    licences: Licences = {}
    kept: Mapping[str, Kept] = {}


@dataclass(slots=True)
class Texts:
    """Raw texts, which a segmenter makes a batch of. Each is a document."""

    strings: Strings
    origin: Origin = Origin()
    opening: int = DOCUMENT  # of the first
    continues: bool = False  # whether the first is the rest of the last text before these
    first_line: int = 0  # of the file, if the texts are its lines as they stand
    lines: np.ndarray | None = None  # or else by text, if each has one line
    line_breaks: str = "auto"  # one of LINE_BREAKS
    margins: tuple[bytes, bytes] = b"", b""  # the lines around one text that is part of a paragraph


@dataclass
class Batch:
    """A stage never changes a batch; it returns a new one that shares the arrays."""

    words: Strings
    sentence_starts: np.ndarray  # sentence s is words[sentence_starts[s]:sentence_starts[s + 1]]
    # By word: tag, pos, morph, lemma, head, deprel. An empty cell holds "" or "_".
    columns: Mapping[str, Strings] = field(default_factory=dict)
    # By word: confidence, alternatives, unseen. By sentence: log_likelihood.
    details: Mapping[str, np.ndarray | Alternatives] = field(default_factory=dict)
    labels: np.ndarray | None = None  # by word: the number of the label that the tagger chose
    chunk_marks: np.ndarray | None = None  # by word
    spaces: np.ndarray | None = None  # by word: whether a space follows it, or its token's end
    multiwords: Multiwords = NO_MULTIWORDS
    openings: np.ndarray | None = None  # by sentence: SENTENCE, PARAGRAPH or DOCUMENT
    record_starts: np.ndarray | None = None  # the first sentence of each text, line or Doc
    texts: Texts | None = None  # that were split, one for each record
    places: Strings | None = None  # by word: its span in their bytes, or else its token's
    numbers: Numbers | None = None
    lines: np.ndarray | None = None  # by word
    origin: Origin = Origin()

    @classmethod
    def of_sentence(cls, words: Sequence[str]) -> "Batch":
        return cls.of_sentences([words])

    @classmethod
    def of_sentences(cls, sentences: Iterable[Sequence[str]]) -> "Batch":
        return cls(*Strings.of_lists(list(sentences)))

    def __len__(self) -> int:
        return len(self.words)

    def copy(self) -> "Batch":
        """For a stage to fill. On one sentence, `replace` would cost as much as a kernel."""
        copy = object.__new__(Batch)
        copy.__dict__ = self.__dict__.copy()
        return copy

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_starts) - 1

    def column(self, name: str) -> Strings:
        """A column, which is empty if the batch lacks it."""
        return self.columns[name] if name in self.columns else Strings.repeated("", len(self))

    def shown_tags(self) -> Strings:
        """For formats with one column: the tag, or else the UPOS."""
        tags = self.column("tag")
        if "pos" in self.columns and not tags.filled().any():
            return self.columns["pos"]
        return tags

    def with_columns(self, columns: Mapping[str, Strings]) -> "Batch":
        copy = self.copy()
        copy.columns = {**self.columns, **columns}
        return copy

    def bare(self) -> "Batch":
        return replace(self, columns={}) if self.columns else self

    def with_upos_recognised(self, xpos: Collection[str]) -> "Batch":
        """Where the one column of tags holds UPOS values, make it the pos column too."""
        if "pos" in self.columns or "tag" not in self.columns:
            return self
        tags = self.columns["tag"]
        is_upos = are_upos(map(cleaned, tags.distinct()), xpos)
        return self.with_columns({"pos": tags}) if is_upos else self

    def ends_sentence(self) -> np.ndarray:
        """Which words are the last of their sentences."""
        marks = np.zeros(len(self) + 1, bool)
        marks[self.sentence_starts] = True
        return marks[1:]

    def by_sentence(self, values: list[str]) -> Iterator[list[str]]:
        """Cut a list with an item for each word into a list for each sentence."""
        return (values[first:stop] for first, stop in pairwise(self.sentence_starts.tolist()))

    def sentences(self) -> list[list[str]]:
        return list(self.by_sentence(self.words.tolist()))

    def part(self, first: int, stop: int) -> "Batch":
        """Some of the sentences, as a corpus would have them. No stage's results go with them."""
        start, end = int(self.sentence_starts[first]), int(self.sentence_starts[stop])
        firsts, stops, forms = self.multiwords
        low, high = firsts.searchsorted([start, end])
        return Batch(
            self.words.part(start, end),
            self.sentence_starts[first : stop + 1] - start,
            {name: column.part(start, end) for name, column in self.columns.items()},
            spaces=None if self.spaces is None else self.spaces[start:end],
            multiwords=Multiwords(
                firsts[low:high] - start, stops[low:high] - start, forms.part(low, high)
            ),
            openings=None if self.openings is None else self.openings[first:stop],
            lines=None if self.lines is None else self.lines[start:end],
            origin=Origin(self.origin.source),
        )

    def parts(self, n_words: int) -> Iterator["Batch"]:
        """Parts of about n words each."""
        if len(self) <= n_words:
            yield self
            return
        for first, stop in runs_of(self.sentence_starts, n_words):
            yield self.part(first, stop)

    def error(self, word: int, cause: str) -> FormatError:
        """An error that names the file and the line of a word."""
        return FormatError.at(
            self.origin.source, 0 if self.lines is None else self.lines[word], cause
        )


Input = Batch | Texts  # what a reader yields


def runs_of(starts: np.ndarray, size: int) -> Iterator[tuple[int, int]]:
    """Group consecutive spans, which begin at `starts`, into runs (first, stop) of about a size."""
    cuts = starts.searchsorted(np.arange(size, starts[-1], size)).tolist()
    return pairwise(dict.fromkeys([0, *cuts, len(starts) - 1]))


def sentence_batches(sentences: Iterable[Sequence[str]]) -> Iterator[Batch]:
    """Batches of sentences that are lists of words."""
    remaining, n_sentences = iter(sentences), 2048
    if not isinstance(sentences, list | tuple):
        remaining = map(as_sentence, remaining)  # the next one may spoil it, as in `groupby`
    while some := list(islice(remaining, n_sentences)):
        batch = Batch.of_sentences(some)
        yield from batch.parts(BATCH_WORDS)
        fitting = n_sentences * (BATCH_WORDS // 2) // (len(batch) + n_sentences)
        n_sentences = min(fitting + 1, 64 * n_sentences)
