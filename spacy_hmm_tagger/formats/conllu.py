"""Reads CoNLL-U. A batch keeps its bytes, so that writing it back changes only what was set."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Multiwords, Origin, Original
from ..data.labels import UPOS
from ..data.strings import Strings, join
from ..errors import shortened
from ..orthography.spaces import stripped
from .base import Source
from .cells import with_details, with_underscores
from .grid import Grid
from .streams import AFTER_BLANK_LINE, Chunk, blocks, chunks

NAME = "conllu"
FIELDS = ("id", "word", "lemma", "pos", "tag", "morph", "head", "deprel", "deps", "misc")
CONLLU_COLUMNS = frozenset(FIELDS[2:8])
NO_SPACE = "SpaceAfter=No"

_PLUS_NAMES = dict(
    zip("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split(), FIELDS, strict=True)
)
_PLUS_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*#\s*global\.columns\s*=([^\r\n]*)")
_WORD, _RANGE, _EMPTY_NODE, _COMMENT, _BLANK, _FAULTY = range(6)
_MAX_DIGITS = 9
_LEAST_UPOS = 0.6  # with a smaller share of UPOS values, a column is of another tagset
_ZERO, _NINE, _HASH, _HYPHEN, _STOP = b"09#-."
_OPENING = re.compile(r"\ufeff?\s*#\s*new(par|doc)(?![^\W_])")
_KEYWORD_BYTES = len("#    newpar ")  # how much of a comment shows whether it is such a one


@helper
def _read_number(data: bytes, at: int, end: int) -> tuple[int, int]:
    """The value of the digits at a place, and where they end."""
    number, end = 0, min(end, at + _MAX_DIGITS)
    while at < end and _ZERO <= data[at] <= _NINE:
        number = 10 * number + data[at] - _ZERO
        at += 1
    return number, at


@kernel
def _read_ids(data: bytes, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's kind by its first cell; and for a word its ID, for a range how many it spans."""
    kinds, numbers = np.empty(len(starts), np.uint8), np.empty(len(starts), np.int64)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        (number, at), kind = _read_number(data, start, end), _FAULTY
        if start == end:
            kind = _BLANK
        elif data[start] == _HASH:
            kind = _COMMENT
        elif at == end:
            kind = _WORD
        elif start < at < end - 1 and (data[at] == _HYPHEN or data[at] == _STOP):
            last, stop = _read_number(data, at + 1, end)
            kind = _FAULTY if stop < end else _RANGE if data[at] == _HYPHEN else _EMPTY_NODE
            number = last - number + 1
        kinds[row], numbers[row] = kind, number
    return kinds, numbers


def _classify(
    grid: Grid, first_line: int, names: Sequence[str], source: Source
) -> tuple[np.ndarray, np.ndarray]:
    ids, widths = stripped(grid.column(0)), grid.widths
    kinds, numbers = _read_ids(*ids.spans)
    if first_line == 1 and ids[0].upper() == "ID":  # a spreadsheet's header
        kinds[0] = _COMMENT
    for row in np.flatnonzero((kinds == _BLANK) & (widths > 1)).tolist():
        rest = "".join(grid.row(row)).lstrip("\ufeff").strip()
        kinds[row] = _BLANK if not rest else _COMMENT if rest[0] == "#" else _FAULTY
    rows = np.flatnonzero((kinds != _BLANK) & (kinds != _COMMENT))
    has_word = grid.column(names.index("word")).take(rows).sizes > 0
    for row in rows[(widths[rows] != len(names)) | ~has_word | (kinds[rows] == _FAULTY)]:
        cells, line = grid.row(row), first_line + row
        if len(cells) < len(names) or "".join(cells[len(names) :]).strip():
            found = "\t".join(cells).strip().count("\t") + 1
            cause = f"CoNLL-U has {len(names)} columns between tabs, and this row has {found}"
            raise source.error(line, cause)
        if not cells[names.index("word")]:
            raise source.error(line, "the word is missing")
        if kinds[row] == _FAULTY:
            raise source.error(line, f"{shortened(ids[row])} is not the ID of a word")
    return kinds, numbers


class _Rows:
    """A chunk's rows, by kind."""

    def __init__(self, chunk: Chunk, names: Sequence[str], source: Source) -> None:
        grid = Grid.at_tabs(chunk.data)
        self.grid, self.names, self._source = grid, names, source
        self.kinds, self.numbers = _classify(grid, chunk.first_line, names, source)
        self.words = self.of_kind(_WORD)
        blanks = self.words.searchsorted(self.of_kind(_BLANK))
        self.sentence_starts = np.union1d([0, len(self.words)], blanks)
        first_cells = grid.row_starts[self.words]
        self.fields = {name: grid.cells.take(first_cells + k) for k, name in enumerate(names)}
        self.misc = self.cells(self.words, "misc")

    def of_kind(self, kind: int) -> np.ndarray:
        return np.flatnonzero(self.kinds == kind)

    def cells(self, rows: np.ndarray, field: str) -> Strings:
        if field not in self.names:
            return Strings.repeated("", len(rows))
        return self.grid.cells.take(self.grid.row_starts[rows] + self.names.index(field))

    def ranges(self) -> tuple[np.ndarray, Multiwords]:
        """The rows of the multiword tokens, and the tokens."""
        rows = self.of_kind(_RANGE)
        firsts = self.words.searchsorted(rows)
        found = Multiwords(firsts, firsts + self.numbers[rows], self.cells(rows, "word"))
        multiwords, kept = found.within(self.sentence_starts)
        return rows[kept], multiwords

    def openings(self, starts_file: bool) -> np.ndarray:
        rows = self.of_kind(_COMMENT)
        data, starts, ends = self.cells(rows, "id").spans
        keywords = Strings(data, starts, np.minimum(ends, starts + _KEYWORD_BYTES))
        sentences = self.sentence_starts.searchsorted(self.words.searchsorted(rows), "right") - 1
        openings = np.full(len(self.sentence_starts), SENTENCE)
        for keyword, opening in ((b"newpar", PARAGRAPH), (b"newdoc", DOCUMENT)):
            found = np.flatnonzero(keywords.contains(keyword))
            found = found[self.cells(rows[found], "id").test(_OPENING.match)]
            openings[sentences[found]] = opening
        if starts_file:
            openings[0] = DOCUMENT
        return openings[:-1]

    def rewrite(self, batch: Batch, _: object) -> bytes:
        has_room = any(name in self.names for name in batch.columns.keys() & {"tag", "pos"})
        if batch.labels is not None and not has_room or batch.details and "misc" not in self.names:
            raise self._source.error(1, "these columns have no room for the result; add --to tsv")
        changed = {
            name: with_underscores(column)
            for name, column in batch.columns.items()
            if name in self.fields and column is not self.fields[name]
        }
        if batch.details:
            changed["misc"] = with_details(self.misc, batch)
        return self._replace(changed) if changed and len(batch) else self.grid.cells.data

    def _replace(self, changed: Mapping[str, Strings]) -> bytes:
        """Each word contributes the bytes up to its first new cell, and all up to its last."""
        data, places = self.grid.cells.data, sorted(map(self.names.index, changed))
        names = self.names[places[0] : places[-1] + 1]
        starts, ends = self.fields[names[0]].spans.starts, self.fields[names[-1]].spans.ends
        parts: list[Strings | str] = [Strings(data, np.append(0, ends[:-1]), starts)]
        for name in names:
            parts += [changed.get(name, self.fields[name]), "\t"]
        return join(parts[:-1]).data + data[ends[-1] :]


def _is_spaced(misc: Strings) -> np.ndarray:
    """CorrectSpaceAfter=No, as on a misspelt word, is another note."""
    spaces = ~misc.contains(NO_SPACE.encode())
    rows = np.flatnonzero(~spaces & (misc.sizes > len(NO_SPACE)))
    spaces[rows] = ~misc.take(rows).test(lambda cell: NO_SPACE in map(str.strip, cell.split("|")))
    return spaces


def _batch_of(chunk: Chunk, names: Sequence[str], source: Source) -> Batch:
    rows = _Rows(chunk, names, source)
    lines = rows.words + chunk.first_line
    restarts = rows.numbers[rows.words] == 1
    restarts[rows.sentence_starts[:-1]] = False
    if restarts.any():
        cause = "a sentence starts here, but no blank line comes before it"
        raise source.error(lines[restarts][0], cause)

    range_rows, multiwords = rows.ranges()
    spaces = _is_spaced(rows.misc)
    spaces[multiwords.stops - 1] &= _is_spaced(rows.cells(range_rows, "misc"))
    return Batch(
        rows.fields["word"],
        rows.sentence_starts,
        {name: rows.fields[name] for name in names if name in CONLLU_COLUMNS},
        spaces=spaces if "misc" in names else None,
        multiwords=multiwords,
        openings=rows.openings(chunk.first_line == 1),
        lines=lines,
        origin=Origin(original=Original(NAME, rows.rewrite)),
    )


def _field_names(top: Chunk, source: Source) -> Sequence[str]:
    """CoNLL-U Plus names its columns in the first line."""
    if not (match := _PLUS_HEADER.match(top.data)):
        return FIELDS
    names = [_PLUS_NAMES.get(name.upper(), name.upper()) for name in match[1].decode().split()]
    if names[:1] != ["id"] or "word" not in names or len(set(names)) < len(names):
        raise source.error(1, "global.columns must start with ID, have FORM, and repeat no name")
    return names


def _is_conll_x(batch: Batch) -> bool:
    """Its fourth column holds the treebank's own coarse tags, and its fifth the fine ones."""
    coarse = batch.column("pos")
    is_upos = coarse.test(lambda value: value.strip().upper() in UPOS)
    return bool(
        is_upos.sum() < _LEAST_UPOS * coarse.filled().sum() and batch.column("tag").filled().any()
    )


def read(source: Source) -> Iterator[Batch]:
    names, is_conll_x = None, None
    for chunk in chunks(source, blocks(source), AFTER_BLANK_LINE):
        names = names or _field_names(chunk, source)
        batch = _batch_of(chunk, names, source)
        if (
            is_conll_x is None
            and len(batch)
            and (is_conll_x := source.reading.tagged and _is_conll_x(batch))
        ):
            message = "hmm-tagger: %s: its coarse tags are not UPOS; only POSTAG is learnt"
            logging.getLogger(__name__).warning(message, source.name)
        if is_conll_x:
            kept = {
                name: column
                for name, column in batch.columns.items()
                if name not in ("pos", "morph")
            }
            batch = replace(batch, columns=kept)
        yield batch
