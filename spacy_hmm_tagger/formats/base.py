"""What every format has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, cast

import numpy as np

from ..data.batch import Batch, Input
from ..data.licences import Licences
from ..data.strings import Strings
from ..errors import FormatError, shortened
from ..orthography.characters import SURROGATE, properties_of
from ..urls import shown

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Reading:
    """How files are to be read."""

    encoding: str = "utf-8"
    tagged: bool = False  # whether tags are needed
    columns: tuple[str, ...] | None = None  # what the columns hold, if the user has said
    text_column: str | None = None  # where raw text is, if the user has said
    part: str = "train"  # of a treebank that is named as ud:NAME
    line_breaks: str = "auto"
    kept: tuple[str, ...] = ()  # the columns or keys that the output copies


@dataclass(frozen=True)
class Source:
    """One input."""

    path: str
    format: "Format"
    reading: Reading = Reading()
    relative: str = ""  # its name, below the folder that it was found in
    folder: str | None = None
    licences: Licences = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else shown(self.path)

    def inputs(self) -> Iterator[Input]:
        for number, read in enumerate(self.format.read(self)):
            licences = read.origin.licences or ({} if number else self.licences)
            read.origin = read.origin._replace(
                source=self.name, starts_file=number == 0, licences=licences
            )
            yield read

    def batches(self) -> Iterator[Batch]:
        """Of a source that is read with its tags, and so has no raw text."""
        return cast(Iterator[Batch], self.inputs())

    def error(self, line: int, cause: str) -> FormatError:
        return FormatError.at(self.name, line, cause)


class Piece(NamedTuple):
    """A batch, rendered."""

    content: bytes  # text is in UTF-8
    starts_file: bool


class Writer(ABC):
    """Renders batches, on any thread, and then writes the pieces in order."""

    format: ClassVar[str]
    holds: frozenset[str]  # the columns and details that it has room for
    separates_xpos = False  # if so, a UPOS must not stand in for a missing tag
    keeps_encoding = False
    is_binary = False  # such a format compresses itself, and its readers take no further layer
    has_columns = False  # whether the user may choose them
    copies_columns = False  # whether it has room for those of --keep-columns
    id_prefix = ""  # keeps its ids apart from those in the other files of a folder

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        if columns and not self.has_columns:
            advice = "leave out --to-columns, or write tsv, csv or parquet"
            raise FormatError(f"{self.format} has no columns to choose; {advice}")
        self.columns = columns

    def can_rewrite(self, batch: Batch) -> bool:
        original = batch.origin.original
        return original is not None and original.format == self.format

    def render(self, batch: Batch) -> Piece:
        original, starts_file = batch.origin.original, batch.origin.starts_file
        if original and self.can_rewrite(batch):
            return Piece(original.rewrite(batch, self.columns), starts_file)
        return Piece(self.render_afresh(batch), starts_file)

    @abstractmethod
    def render_afresh(self, batch: Batch) -> bytes: ...

    def joined(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        """The bytes of a whole output."""
        return (piece.content for piece in pieces)

    def refuse(self, batch: Batch, column: Strings, unfit: np.ndarray, advice: str = "") -> None:
        """Raise an error for the first marked cell, or for the first half of a character."""
        may_have_halves = b"\xed" in column.data  # their first byte; this search is much quicker
        if may_have_halves and len(halves := np.flatnonzero(properties_of(column) & SURROGATE)):
            cause = "half of a surrogate pair is not a character; only jsonl can hold it"
            raise batch.error(halves[0], cause)
        if len(rows := np.flatnonzero(unfit)):
            cause = f"{self.format} cannot hold {shortened(column[rows[0]])}"
            raise batch.error(rows[0], cause + (advice or "; write jsonl instead"))


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]
    read: Callable[[Source], Iterator[Input]]
    has_tags: bool = False
    writer: Callable[[Sequence[str] | None], Writer] | None = None
    written_as: str | None = None  # the usual output, for a format that is only read
    has_columns: bool = False  # whether --from-columns applies
    names_columns: bool = False  # whether --keep-columns does
