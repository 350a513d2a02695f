"""JSON lines: {"text": ...} or {"words": [...], "tags": [...]}. Other keys pass through."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import Alternatives, Batch, Original
from ..data.labels import DETAILS
from ..data.numbering import numbers_of
from ..data.strings import Strings
from .base import Source, Writer
from .cells import with_underscores
from .streams import AFTER_LINE, chunks

NAME = "jsonl"
KEYS = {"tag": "tags", "pos": "pos", "morph": "morphs", "lemma": "lemmas"}  # by column
ENDS = "sentence_ends"  # how many of a line's words lie before the end of each sentence

Record = dict[str, object]


class _Line(NamedTuple):
    number: int
    record: Record
    lists: dict[str, list[str]]  # by column; "word" is missing where the line has raw text
    ends: list[int]


def _strings(record: Record, key: str, line: int, source: Source) -> list[str]:
    values, kinds = record[key], {str} if key == "words" else {str, type(None)}
    if not isinstance(values, list) or not set(map(type, values)) <= kinds:
        raise source.error(line, f'"{key}" must be a list of strings')
    return [value or "" for value in values]


def _parse(text: str, line: int, source: Source) -> _Line:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise source.error(line, f"not JSON: {getattr(error, 'msg', error)}") from None
    text_key = source.reading.text_column or "text"
    if not isinstance(record, dict) or record.get("words") is None and text_key not in record:
        cause = f'a line must be an object with "words" or with "{text_key}"'
        raise source.error(line, f"{cause}; --text-column names another key")
    is_raw = record.get("words") is None or source.reading.text_column in record
    if is_raw:
        if not isinstance(record[text_key], str | None):
            raise source.error(line, f'"{text_key}" must be a string or null')
        if source.reading.tagged:
            raise source.error(line, 'tags are needed here, so a line must have "words" and "tags"')
        if ENDS not in record:  # then they are not ours, but a post's own "tags", say
            taken = [key for key in ("words", *KEYS.values()) if record.get(key) is not None]
            record.update({f"input_{key}": record.pop(key) for key in taken})
        return _Line(line, record, {}, [])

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
    ends = record.get(ENDS) or [len(words)]
    are_numbers = isinstance(ends, list) and all(type(end) is int and end >= 0 for end in ends)
    if not are_numbers or ends != sorted(ends) or ends[-1] != len(words):
        raise source.error(line, f'"{ENDS}" must be rising numbers, up to the number of words')
    return _Line(line, record, lists, ends)


def _extras(records: Sequence[Record]) -> set[str]:
    keys = {key for record in records for key in record} - {"words", ENDS, *KEYS.values()}
    return {key if key in DETAILS else f'the key "{key}"' for key in keys}


def _batch_of(lines: list[_Line], source: Source) -> Batch:
    """Of lines that all have the same lists."""
    records, numbers = [line.record for line in lines], np.array([line.number for line in lines])
    if lines[0].lists:
        batch = Batch.of_sentences([line.lists["word"] for line in lines])
        names = lines[0].lists.keys() - {"word"}
        columns = {
            name: Strings.of_lists([line.lists[name] for line in lines])[0] for name in names
        }
        if "morph" in columns:  # where a line lists features, "" says that a word has none
            columns["morph"] = with_underscores(columns["morph"])
        word_starts = batch.sentence_starts
        record_starts = starts_of(np.array([len(line.ends) for line in lines]))
        ends = (
            np.concatenate([line.ends for line in lines])
            + word_starts[owners_of(np.diff(record_starts))]
        )
        batch = replace(
            batch, sentence_starts=np.append(0, ends), columns=columns, record_starts=record_starts
        )
    else:
        batch = Batch.of_texts(
            Strings.of(
                [str(record[source.reading.text_column or "text"] or "") for record in records]
            )
        )
    return replace(
        batch,
        source=source.name,
        first_line=lines[0].number,
        lines=np.repeat(numbers, np.diff(batch.sentence_starts[batch.record_starts])),
        original=Original(NAME, partial(_extras, records), partial(_rewrite, records)),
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
    if "lemma" in batch.columns and batch.labels is not None:  # then "_" is the lemma of "_"
        lists["lemmas"] = batch.columns["lemma"].tolist()
    details: Mapping[str, np.ndarray | Alternatives] = batch.details
    return lists | {name: detail.tolist() for name, detail in details.items()}


def _dumped(records: Iterable[Mapping[str, object]]) -> bytes:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # Half a character, as a cut-off post has it, goes back into the escape that it came in.
    return lines.encode("utf-8", "backslashreplace")


def _rewrite(records: Sequence[Record], batch: Batch, _: object) -> bytes:
    assert batch.record_starts is not None
    lists, starts, rewritten = _lists(batch), batch.sentence_starts.tolist(), []
    for record, (first, stop) in zip(records, pairwise(batch.record_starts.tolist()), strict=True):
        own = {key: values[starts[first] : starts[stop]] for key, values in lists.items()}
        if batch.texts is not None:
            own[ENDS] = [end - starts[first] for end in starts[first + 1 : stop + 1]]
        rewritten.append(record | own)
    return _dumped(rewritten)


class JsonlWriter(Writer):
    format = NAME
    holds = frozenset({*KEYS, *DETAILS})
    adds = frozenset({'the key "doc"'})
    rewrites = True

    def cells(self, batch: Batch) -> Mapping[str, Strings]:
        return {**super().cells(batch), "tag": batch.shown_tags()}

    def render_afresh(self, batch: Batch) -> bytes:
        """A line for each sentence. One from raw text says which text it is from."""
        lists, docs = _lists(batch), numbers_of(batch).docs.tolist()
        return _dumped(
            ({} if batch.texts is None else {"doc": doc})
            | {key: values[first:stop] for key, values in lists.items()}
            for doc, (first, stop) in zip(
                docs, pairwise(batch.sentence_starts.tolist()), strict=True
            )
            if first < stop
        )
