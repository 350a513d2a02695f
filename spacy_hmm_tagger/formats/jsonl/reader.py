"""Makes batches of JSON lines."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...data.arrays import owners_of, starts_of
from ...data.batch import Batch, Input, Kept, Origin, Original, Texts
from ...data.strings import Strings, scattered
from ..base import Source
from ..cells import with_underscores
from ..streams import AFTER_LINE, blocks, chunks
from .lines import Lines, parse
from .rewriting import rewrite
from .writer import ENDS, KEYS, NAME

_SHRINK = 2


def _column(lines: Lines, key: str, n_words: np.ndarray) -> Strings | None:
    sizes, column = lines.lists(key)
    is_listed = sizes >= 0
    if not is_listed.any():
        return None
    for row in np.flatnonzero(is_listed & (sizes != n_words))[:1]:
        cause = f'there are {n_words[row]} words, but {sizes[row]} "{key}"'
        raise lines.source.error(lines.numbers[row], cause)
    if key == "morphs":  # where a line lists features, "" says that a word has none
        column = with_underscores(column)
    if is_listed.all():
        return column
    return scattered(int(n_words.sum()), np.flatnonzero(is_listed.repeat(n_words)), column)


def _rise_to(ends: Any, n_words: int) -> bool:
    are_numbers = isinstance(ends, list) and all(type(end) is int and end >= 0 for end in ends)
    return are_numbers and ends == sorted(ends) and ends[-1] == n_words


def _sentences(lines: Lines, n_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first word of each sentence, and the first sentence of each line."""
    word_starts = starts_of(n_words)
    if len(lines.with_key(ENDS)[0]) == 0:
        return word_starts, np.arange(len(word_starts))
    sizes = n_words.tolist()
    ends = [own or [size] for own, size in zip(lines.values(ENDS), sizes, strict=True)]
    cause = f'"{ENDS}" must be rising numbers, up to the number of words'
    lines.require(np.array(list(map(_rise_to, ends, sizes))), cause)
    n_sentences = np.fromiter(map(len, ends), np.int64)
    stops = np.fromiter(chain.from_iterable(ends), np.int64) + word_starts[owners_of(n_sentences)]
    return np.append(0, stops), starts_of(n_sentences)


def _batch_of(lines: Lines) -> Batch:
    n_words, words = lines.lists("words")
    numbers = lines.numbers.repeat(n_words)
    for word in np.flatnonzero(words.spans.ends == 0)[:1]:
        raise lines.source.error(numbers[word], '"words" must be a list of strings')
    found = {name: _column(lines, key, n_words) for name, key in KEYS.items()}
    columns = {name: column for name, column in found.items() if column is not None}
    if lines.source.reading.tagged and not columns.keys() & {"tag", "pos"}:
        lines.require(n_words == 0, 'the "tags" are missing')
    sentence_starts, record_starts = _sentences(lines, n_words)
    return Batch(
        words.packed(), sentence_starts, columns, record_starts=record_starts, lines=numbers
    )


def _texts_of(lines: Lines, key: str) -> Texts:
    reading = lines.source.reading
    is_text = lines.compute(lambda outline: isinstance(outline[key], str | None))
    lines.require(is_text, f'"{key}" must be a string or null')
    if reading.tagged:
        cause = 'tags are needed here, so a line must have "words" and "tags"'
        raise lines.source.error(lines.numbers[0], cause)
    strings = Strings.of([text or "" for text in lines.values(key)])
    return Texts(strings, lines=lines.numbers, line_breaks=reading.line_breaks)


def _inputs(lines: Lines) -> Iterator[Input]:
    """One for each run of lines that all have words, or all have raw text."""
    reading = lines.source.reading
    key = reading.text_column or "text"
    lines.require(
        lines.compute(lambda outline: key in outline or outline.get("words") is not None),
        f'a line must be an object with "words" or with "{key}"; --text-column names another key',
    )

    def kind(outline: dict[str, Any]) -> int:
        """0 for raw text. A tag with no "pos" is learnt otherwise than one with an empty one."""
        has_words = isinstance(outline.get("words"), list)  # and not their number, say
        if key in outline and (reading.text_column or not has_words):
            return 0
        names = KEYS.values() if reading.tagged else ()
        return 1 + sum((outline.get(name) is None) << k for k, name in enumerate(names))

    kinds = lines.compute(kind)
    # Counts and scores do not depend on the order.
    order = np.argsort(kinds, kind="stable") if reading.tagged else np.arange(len(lines))
    for rows in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
        own = lines.take(rows)
        read: Input = _batch_of(own) if kinds[rows[0]] else _texts_of(own, key)
        columns = read.columns if isinstance(read, Batch) else {}
        kept = {name: Kept(own.values(name)) for name in reading.kept}
        read.origin = Origin(original=Original(NAME, partial(rewrite, own, columns)), kept=kept)
        yield read


def read(source: Source) -> Iterator[Input]:
    unmet, first = source.reading.kept, None
    for chunk in chunks(source, blocks(source, _SHRINK), AFTER_LINE):
        if lines := parse(chunk, source):
            unmet = tuple(key for key in unmet if len(lines.with_key(key)[0]) == 0)
            first = first or ", ".join(lines.outlines[lines.codes[0]])
            yield from _inputs(lines)
    if unmet and first:
        cause = f"--keep-columns names {unmet[0]}, but no line has that key; the first has {first}"
        raise source.error(0, cause)
