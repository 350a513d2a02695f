"""JSON lines: {"text": ...} or {"words": [...], "tags": [...]}. Other keys pass through."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ..data.batch import Alternatives, Batch, Original
from ..data.labels import DETAILS
from ..data.strings import Strings
from .base import Source, Writer
from .cells import with_underscores
from .streams import AFTER_LINE, chunks

NAME = "jsonl"
KEYS = {"tag": "tags", "pos": "pos", "morph": "morphs"}  # by column

Record = dict[str, object]


class _Line(NamedTuple):
    number: int
    record: Record
    lists: dict[str, list[str]]  # by column; "word" is missing where the line has raw text


def _strings(record: Record, key: str, line: int, source: Source) -> list[str]:
    values, blanks = record[key], () if key == "words" else (None,)
    if not isinstance(values, list) or not all(isinstance(v, str) or v in blanks for v in values):
        raise source.error(line, f'"{key}" must be a list of strings')
    return [value or "" for value in values]


def _parse(text: str, line: int, source: Source) -> _Line:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise source.error(line, f"not JSON: {getattr(error, 'msg', error)}") from None
    has_words = isinstance(record, dict) and record.get("words") is not None
    if not has_words and not (isinstance(record, dict) and isinstance(record.get("text"), str)):
        raise source.error(line, 'a line must be an object with "words", or with a string "text"')
    if not has_words:
        if source.reading.tagged:
            raise source.error(line, 'tags are needed here, so a line must have "words" and "tags"')
        taken = [key for key in KEYS.values() if key in record]  # a post's own "tags", say
        record.update({f"input_{key}": record.pop(key) for key in taken})
        return _Line(line, record, {})

    words = _strings(record, "words", line, source)
    lists = {"word": words}
    for name, key in KEYS.items():
        if record.get(key) is not None:
            lists[name] = _strings(record, key, line, source)
            if len(lists[name]) != len(words):
                cause = f'there are {len(words)} words, but {len(lists[name])} "{key}"'
                raise source.error(line, cause)
    if source.reading.tagged and words and not lists.keys() & {"tag", "pos"}:
        raise source.error(line, 'the "tags" are missing')
    return _Line(line, record, lists)


def _extras(records: Sequence[Record]) -> set[str]:
    keys = {key for record in records for key in record} - {"words", *KEYS.values()}
    return {key if key in DETAILS else f'the key "{key}"' for key in keys}


def _batch_of(lines: list[_Line], source: Source) -> Batch:
    """Of lines that all have the same lists."""
    records, numbers = [line.record for line in lines], np.array([line.number for line in lines])
    if lines[0].lists:
        batch = Batch.of_sentences([line.lists["word"] for line in lines])
        names = lines[0].lists.keys() - {"word"}
        columns = {
            name: Strings.of_groups([line.lists[name] for line in lines], len(batch))
            for name in names
        }
        if "morph" in columns:  # where a line lists features, "" says that a word has none
            columns["morph"] = with_underscores(columns["morph"])
        batch = replace(batch, columns=columns, record_starts=np.arange(len(lines) + 1))
    else:
        batch = Batch.of_texts(Strings.of([str(record["text"]) for record in records]))
    return replace(
        batch,
        source=source.name,
        first_line=lines[0].number,
        lines=np.repeat(numbers, np.diff(batch.sentence_starts)),
        original=Original(NAME, partial(_extras, records), partial(_render, records)),
    )


def read(source: Source) -> Iterator[Batch]:
    for chunk in chunks(source, AFTER_LINE, shrink=4):
        lines = [_parse(text, number, source) for number, text in chunk.lines() if text.strip()]
        for _, alike in groupby(lines, lambda line: line.lists.keys()):
            yield _batch_of(list(alike), source)


def _lists(batch: Batch) -> dict[str, Sequence[object]]:
    """By key, an item for each word."""
    lists: dict[str, Sequence[object]] = {"words": batch.words.tolist()}
    lists["tags"] = with_underscores(batch.shown_tags()).tolist()
    for name, key in KEYS.items():
        if name != "tag" and name in batch.columns:
            lists[key] = batch.columns[name].map(lambda cell: "" if cell == "_" else cell).tolist()
    details: Mapping[str, np.ndarray | Alternatives] = batch.details
    return lists | {name: detail.tolist() for name, detail in details.items()}


def _render(records: Sequence[Record] | None, batch: Batch) -> bytes:
    """A line for each record, or with no records for each sentence."""
    starts = np.unique(batch.sentence_starts)
    if records is not None:
        starts = batch.sentence_starts[batch.record_starts]
    lists, lines = _lists(batch), []
    for number, (first, stop) in enumerate(pairwise(starts.tolist())):
        own = {key: values[first:stop] for key, values in lists.items()}
        lines.append(json.dumps(records[number] | own if records else own, ensure_ascii=False))
    # Half a character, as a cut-off post has it, goes back into the escape that it came in.
    return "\n".join([*lines, ""]).encode("utf-8", "backslashreplace")


class JsonlWriter(Writer):
    format = NAME
    holds = frozenset({*KEYS, *DETAILS})
    rewrites = True

    def cells(self, batch: Batch) -> Mapping[str, Strings]:
        return {**super().cells(batch), "tag": batch.shown_tags()}

    def render_afresh(self, batch: Batch) -> bytes:
        return _render(None, batch)
