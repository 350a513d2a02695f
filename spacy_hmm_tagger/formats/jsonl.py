"""JSON lines: {"text": ...} or {"words": [...], "tags": [...]}. Other keys pass through."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from .raw_text import split_text
from .sentence import NOTHING, Context, Sentence

_COLUMNS = ("tags", "pos", "morphs")


def _column(record: dict[str, Any], key: str, line: int, context: Context) -> list[str] | None:
    values = record.get(key)
    if values is None:
        return None
    blanks = () if key == "words" else (None,)
    if not isinstance(values, list) or not all(isinstance(v, str) or v in blanks for v in values):
        raise context.error(line, f'"{key}" must be a list of strings')
    if len(values) != len(record["words"]):
        raise context.error(
            line, f'there are {len(record["words"])} words, but {len(values)} "{key}"'
        )
    return [value or "" for value in values]


def _sentences(record: Any, line: int, context: Context) -> list[Sentence]:
    if (
        not isinstance(record, dict)
        or record.get("words") is None
        and not isinstance(record.get("text"), str)
    ):
        raise context.error(line, 'a line must be an object with "words", or with a string "text"')
    if record.get("words") is not None:
        words, *columns = (_column(record, key, line, context) for key in ("words", *_COLUMNS))
        if context.tagged and words and columns[0] is columns[1] is None:
            raise context.error(line, 'the "tags" are missing')
        return [Sentence(words or [], line, columns[0], columns[1], columns[2])]
    if context.tagged:
        raise context.error(line, 'tags are needed here, so a line must have "words" and "tags"')
    if taken := [key for key in _COLUMNS if key in record]:
        record.update(
            {f"input_{key}": record.pop(key) for key in taken}
        )  # a post's own "tags", say
    return split_text(record["text"], line, context.lang) or [Sentence([], line)]


def parse(text: str, context: Context) -> list[Sentence]:
    sentences = []
    for number, line in context.numbered(text):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise context.error(number, f"not JSON: {getattr(error, 'msg', error)}") from None
            for sentence in _sentences(record, number, context):
                sentence.origin = record
                sentences.append(sentence)
    return sentences


def render(sentences: Sequence[Sentence], context: Context) -> str:
    lines = []
    for _, group in groupby(sentences, lambda s: id(s.origin if isinstance(s.origin, dict) else s)):
        parts = list(group)
        first = parts[0]
        if not first.words and not isinstance(first.origin, dict):
            continue
        record = dict(first.origin) if isinstance(first.origin, dict) else {}
        record["words"] = [word for part in parts for word in part.words]
        record["tags"] = [tag for part in parts for tag in part.shown_tags()]
        for key, column, present in (("pos", "pos", first.pos), ("morphs", "morph", first.morphs)):
            if present is not None:
                record[key] = [
                    "" if v in NOTHING else v for part in parts for v in part.column(column)
                ]
        for name in first.details or ():
            record[name] = [value for part in parts for value in (part.details or {})[name]]
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    # Half a character, as a cut-off post has it, goes back into the escape that it came in.
    return "".join(lines).encode("utf-8", "backslashreplace").decode()
