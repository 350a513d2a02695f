"""JSON lines: {"text": ...} or {"words": [...], "tags": [...]}. The rest stays as it is written."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import Batch, Input, Origin, Original, Texts
from ..data.labels import DETAILS
from ..data.numbering import numbers_of
from ..data.strings import Strings, join, join_runs, numerals, text_of
from .base import Source, Writer
from .cells import with_underscores
from .streams import AFTER_LINE, blocks, chunks

NAME = "jsonl"
KEYS = {"tag": "tags", "pos": "pos", "morph": "morphs", "lemma": "lemmas"}  # by column
ENDS = "sentence_ends"  # how many of a line's words lie before the end of each sentence

_BETWEEN = re.compile(r"[\s:,]*")
_read_value, _as_json = json.JSONDecoder().raw_decode, json.JSONEncoder(ensure_ascii=False).encode


class _Line(NamedTuple):
    number: int
    text: str
    record: dict[str, Any]
    lists: dict[str, list[str]]  # by column; none where the line has raw text
    ends: list[int]


def _strings(record: Mapping[str, object], key: str, line: int, source: Source) -> list[str]:
    values, kinds = record[key], {str} if key == "words" else {str, type(None)}
    if not isinstance(values, list) or not set(map(type, values)) <= kinds:
        raise source.error(line, f'"{key}" must be a list of strings')
    # Where a line lists features, "" says that a word has none.
    return values if key == "words" else [value or "_" * (key == "morphs") for value in values]


def _parse(text: str, line: int, source: Source) -> _Line:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise source.error(line, f"not JSON: {getattr(error, 'msg', error)}") from None
    text_key = source.reading.text_column or "text"
    if not isinstance(record, dict) or record.get("words") is None and text_key not in record:
        cause = f'a line must be an object with "words" or with "{text_key}"'
        raise source.error(line, f"{cause}; --text-column names another key")
    has_words = isinstance(record.get("words"), list)  # and not their number, say
    if text_key in record and (source.reading.text_column or not has_words):
        if not isinstance(record[text_key], str | None):
            raise source.error(line, f'"{text_key}" must be a string or null')
        if source.reading.tagged:
            raise source.error(line, 'tags are needed here, so a line must have "words" and "tags"')
        return _Line(line, text, record, {}, [])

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
    return _Line(line, text, record, lists, ends)


def _batch_of_words(lines: Sequence[_Line]) -> Batch:
    def column(name: str) -> Strings:
        lists = [line.lists.get(name) or [""] * len(line.lists["word"]) for line in lines]
        return Strings.of_lists(lists)[0]

    words, word_starts = Strings.of_lists([line.lists["word"] for line in lines])
    record_starts = starts_of(np.array([len(line.ends) for line in lines]))
    ends = np.array([end for line in lines for end in line.ends])
    ends += word_starts[owners_of(np.diff(record_starts))]
    names = [name for name in KEYS if any(name in line.lists for line in lines)]
    columns = {name: column(name) for name in names}
    return Batch(words, np.append(0, ends), columns, record_starts=record_starts)


def _input_of(lines: list[_Line], source: Source) -> Input:
    """Of lines that all have words, or all have raw text."""
    numbers = np.array([line.number for line in lines])
    if not lines[0].lists:
        key = source.reading.text_column or "text"
        origin = Origin(original=Original(NAME, partial(_rewrite, lines, {})))
        texts = Strings.of([line.record[key] or "" for line in lines])
        return Texts(texts, origin, lines=numbers, line_breaks=source.reading.line_breaks)
    batch = _batch_of_words(lines)
    batch.lines = np.repeat(numbers, np.diff(batch.sentence_starts[batch.record_starts]))
    batch.origin = Origin(original=Original(NAME, partial(_rewrite, lines, batch.columns)))
    return batch


def read(source: Source) -> Iterator[Input]:
    def kind(line: _Line) -> object:
        """A tag with no "pos" beside it is learnt otherwise than one with an empty one."""
        return tuple(line.lists) if source.reading.tagged else bool(line.lists)

    for chunk in chunks(source, blocks(source, shrink=4), AFTER_LINE):
        lines = [_parse(text.strip(), n, source) for n, text in chunk.lines() if text.strip()]
        if source.reading.tagged:  # counts and scores do not depend on the order
            lines.sort(key=lambda line: tuple(line.lists))
        for _, alike in groupby(lines, kind):
            yield _input_of(list(alike), source)


def _arrays(items: Strings, starts: np.ndarray) -> Strings:
    return join(["[", join_runs(items, starts, ", "), "]"])


def _lists(batch: Batch, starts: np.ndarray, read: Mapping[str, Strings]) -> dict[str, Strings]:
    """By key, the JSON of the words from each start to the next. Columns as `read` are left out."""
    columns = {name: cells for name, cells in batch.columns.items() if cells is not read.get(name)}
    lists = {"words": batch.words}
    if "tag" in columns or not read:
        lists["tags"] = with_underscores(batch.shown_tags())
    for name in filter(columns.__contains__, ("pos", "morph", "lemma")):
        is_own = name == "lemma" and batch.labels is not None  # then "_" is the lemma of "_"
        lists[KEYS[name]] = columns[name] if is_own else columns[name].map(lambda c: c * (c != "_"))
    found = {key: _arrays(cells.map(_as_json), starts) for key, cells in lists.items()}
    for name, detail in batch.details.items():
        values = detail.tolist()
        found[name] = Strings.of([_as_json(values[a:b]) for a, b in pairwise(starts.tolist())])
    return found


def _encoded(text: str) -> bytes:
    """Half a character, as a cut-off post has it, goes back into the escape that it came in."""
    return text.encode("utf-8", "backslashreplace")


def _members(text: str) -> Iterator[tuple[str, int, int, int]]:
    """Each key of an object, where its name starts, and where its value starts and ends."""
    end = 1
    while text[start := _skip(text, end)] != "}":
        key, end = _read_value(text, start)
        value_start = _skip(text, end)
        end = _read_value(text, value_start)[1]
        yield key, start + 1, value_start, end


def _skip(text: str, at: int) -> int:
    return at + len(match[0]) if (match := _BETWEEN.match(text, at)) else at


def _with_members(line: _Line, new: dict[str, str]) -> str:
    """A key of ours gets its new value. A post's own "tags", say, become "input_tags"."""
    text, record = line.text, line.record
    is_ours = line.lists or ENDS in record and "words" in record
    taken = record.keys() & (new.keys() if is_ours else {*new, *KEYS.values()})
    parts, done, prefix = [], 0, "input_"
    while any(prefix + key in record for key in taken):
        prefix += "input_"
    replaced = {
        key
        for key in taken & new.keys()
        if record[key] is None or is_ours and isinstance(record[key], list)
    }
    for key, name_start, start, end in _members(text) if taken else ():
        if key in replaced:
            parts += [text[done:start], new[key]]
            done = end
        elif key in taken and record[key] is not None:
            parts += [text[done:name_start], prefix]
            done = name_start
    added = (f', "{key}": {value}' for key, value in new.items() if key not in replaced)
    return "".join([*parts, text[done:-1], *added, "}\n"])


def _rewrite(lines: Sequence[_Line], read: Mapping[str, Strings], batch: Batch, _: object) -> bytes:
    assert batch.record_starts is not None
    starts = batch.sentence_starts[batch.record_starts]
    lists = _lists(batch, starts, read)
    if batch.texts is None:
        del lists["words"]
    else:
        ends = batch.sentence_starts[1:] - starts[owners_of(np.diff(batch.record_starts))]
        lists[ENDS] = _arrays(numerals(ends), batch.record_starts)
    values = {key: cells.tolist() for key, cells in lists.items()}
    members = ({key: own[n] for key, own in values.items()} for n in range(len(lines)))
    return _encoded("".join(map(_with_members, lines, members)))


class JsonlWriter(Writer):
    format = NAME
    holds = frozenset({*KEYS, *DETAILS})

    def render_afresh(self, batch: Batch) -> bytes:
        """A line for each sentence. One from raw text says which text it is from."""
        members = _lists(batch, np.unique(batch.sentence_starts), {})
        if batch.texts is not None:
            members = {"doc": numerals(numbers_of(batch).docs), **members}
        parts = [part for key, cells in members.items() for part in (", ", f'"{key}": ', cells)]
        return _encoded(text_of(join(["{", *parts[1:], "}\n"]).data))
