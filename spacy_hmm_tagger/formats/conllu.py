"""Reads CoNLL-U. A batch keeps its bytes, so that writing it back changes only what was set."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Multiwords, Original
from ..data.labels import UPOS
from ..data.strings import Strings, join
from ..errors import shortened
from .base import Source
from .cells import with_details, with_underscores
from .grid import Grid
from .streams import AFTER_BLANK_LINE, Chunk, blocks, chunks

NAME = "conllu"
FIELDS = ("id", "word", "lemma", "pos", "tag", "morph", "head", "deprel", "deps", "misc")
COLUMNS = frozenset(FIELDS[2:8])
NO_SPACE = "SpaceAfter=No"

_PLUS_NAMES = dict(
    zip("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split(), FIELDS, strict=True)
)
_PLUS_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*#\s*global\.columns\s*=([^\r\n]*)")
_WORD, _RANGE, _EMPTY_NODE, _COMMENT, _BLANK, _IRREGULAR = range(6)
_MAX_DIGITS = 9
_LEAST_UPOS = 0.6  # with a smaller share of UPOS values, a column is of another tagset
_ID = re.compile(rf"([0-9]{{1,{_MAX_DIGITS}}})(?:([-.])([0-9]{{1,{_MAX_DIGITS}}}))?")
_KIND_BY_SIGN = {None: _WORD, "-": _RANGE, ".": _EMPTY_NODE}
_ZERO, _NINE, _HASH, _HYPHEN = b"09#-"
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
def _classify(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    row_starts: np.ndarray,
    n_fields: int,
    form: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's kind; and for a word its ID, for a range how many words it spans."""
    kinds = np.empty(len(row_starts) - 1, np.uint8)
    numbers = np.empty(len(kinds), np.int64)
    for row in range(len(kinds)):
        cell, width = row_starts[row], row_starts[row + 1] - row_starts[row]
        start, end = starts[cell], ends[cell]
        kind, number = _IRREGULAR, 0
        if start == end:
            kind = _BLANK if width == 1 else _IRREGULAR
        elif data[start] == _HASH:
            kind = _COMMENT
        elif width == n_fields and starts[cell + form] < ends[cell + form]:
            number, at = _read_number(data, start, end)
            if at == end:
                kind = _WORD
            elif at > start and data[at] == _HYPHEN and at + 1 < end:
                last, at = _read_number(data, at + 1, end)
                kind, number = _RANGE if at == end else _IRREGULAR, last - number + 1
        kinds[row], numbers[row] = kind, number
    return kinds, numbers


def _classify_irregular(
    line: str, number: int, names: Sequence[str], source: Source
) -> tuple[int, int]:
    """`_classify`, for a line with stray spaces or marks, or with a fault."""
    content, fields = line.lstrip("\ufeff").strip(), line.split("\t")
    identifier = fields[0].lstrip("\ufeff").strip()
    if not content:
        return _BLANK, 0
    if content[0] == "#" or number == 1 and identifier.upper() == "ID":
        return _COMMENT, 0
    if len(fields) < len(names) or "".join(fields[len(names) :]).strip():
        found = content.count("\t") + 1
        raise source.error(
            number, f"CoNLL-U has {len(names)} columns between tabs, and this row has {found}"
        )
    if not fields[names.index("word")]:
        raise source.error(number, "the word is missing")
    if not (match := _ID.fullmatch(identifier)):
        raise source.error(number, f"{shortened(identifier)} is not the ID of a word")
    first, sign, last = match.groups()
    return _KIND_BY_SIGN[sign], int(last) - int(first) + 1 if last else int(first)


class _Rows:
    """A chunk's rows, by kind."""

    def __init__(self, chunk: Chunk, names: Sequence[str], source: Source) -> None:
        grid, form = Grid.at_tabs(chunk.data), names.index("word")
        self.grid, self.names, self._source = grid, names, source
        self.kinds, self.numbers = _classify(*grid.cells.spans, grid.row_starts, len(names), form)
        if len(irregular := np.flatnonzero(self.kinds == _IRREGULAR)):
            for row, line in zip(irregular, grid.lines().take(irregular).tolist(), strict=True):
                found = _classify_irregular(line, chunk.first_line + int(row), names, source)
                self.kinds[row], self.numbers[row] = found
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
        {name: rows.fields[name] for name in names if name in COLUMNS},
        spaces=spaces if "misc" in names else None,
        multiwords=multiwords,
        openings=rows.openings(chunk.first_line == 1),
        source=source.name,
        first_line=chunk.first_line,
        lines=lines,
        original=Original(NAME, rows.rewrite),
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
