"""CoNLL-U. A sentence keeps its lines, so that writing it back changes only what was set."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from .sentence import Context, Sentence, check_writable, printed, shortened

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)


@dataclass(slots=True)
class Lines:
    """All of a sentence's lines, with their ends, as lists of fields; and those that are words."""

    every: list[list[str]]
    words: list[list[str]]


def _sentence(lines: Lines, line: int, ranges: list[list[str]], context: Context) -> Sentence:
    if not lines.words:
        return Sentence([], line, origin=lines)
    ids, words, _, pos, tags, morphs, *_ = zip(*lines.words, strict=False)
    sentence = Sentence(list(words), line, tags, pos, morphs, origin=lines)
    if ids[-1] != str(len(ids)):
        _check_ids(sentence, context)
    if ranges:
        spans = (
            (*map(int, fields[ID].lstrip("\ufeff").split("-")), fields[FORM]) for fields in ranges
        )
        sentence.multiwords = [(a - 1, b, form) for a, b, form in spans if 0 < a < b <= len(ids)]
    return sentence


def _check_ids(sentence: Sentence, context: Context) -> None:
    for i, fields in enumerate(sentence.origin.words):
        if i and fields[ID] == "1":
            raise context.error(
                line_of(sentence, i), "a sentence starts here, but no blank line comes before it"
            )


def _is_pair(identifier: str, separator: str) -> bool:
    first, _, second = identifier.partition(separator)
    return first.isdecimal() and second.isdecimal() and len(identifier) < 20


def parse(text: str, context: Context) -> list[Sentence]:
    sentences = []
    every: list[list[str]] = []
    words: list[list[str]] = []
    ranges: list[list[str]] = []
    start, ended = context.first_line, False
    for line in io.StringIO(text, newline=""):
        fields = line.split("\t")
        is_word = len(fields) == 10 and fields[ID].isdigit()
        if ended and (is_word or line.strip()):
            sentences.append(_sentence(Lines(every, words), start, ranges, context))
            start += len(every)
            every, words, ranges, ended = [], [], [], False
        every.append(fields)
        if is_word and fields[FORM]:
            words.append(fields)
        elif line[0] != "#":
            content = line.lstrip("\ufeff").strip()
            identifier = fields[ID].lstrip("\ufeff").strip()
            number = start + len(every) - 1
            if not content:
                ended = bool(words)
            elif content[0] == "#" or number == 1 and identifier.upper() == "ID":
                pass
            elif len(fields) < 10 or "".join(fields[10:]).strip():
                found = content.count("\t") + 1
                raise context.error(
                    number, f"CoNLL-U has 10 columns between tabs, and this row has {found}"
                )
            elif not fields[FORM]:
                raise context.error(number, "the word is missing")
            elif identifier.isdigit():
                words.append(fields)
            elif _is_pair(identifier, "-"):
                ranges.append(fields)
            elif not _is_pair(identifier, "."):
                raise context.error(number, f"{shortened(identifier)} is not the ID of a word")
    return (
        [*sentences, _sentence(Lines(every, words), start, ranges, context)] if every else sentences
    )


def line_of(sentence: Sentence, word: int) -> int:
    row = sentence.origin.words[word]
    return sentence.line + next(
        i for i, fields in enumerate(sentence.origin.every) if fields is row
    )


def spaces_of(sentence: Sentence) -> Sequence[bool]:
    """Whether a space follows each word. Words that are only written as one get spaces between."""
    if not isinstance(sentence.origin, Lines):
        return sentence.spaces or [True] * len(sentence.words)
    spaces = ["SpaceAfter=No" not in fields[MISC] for fields in sentence.origin.words]
    rows = {fields[ID]: fields for fields in sentence.origin.every if len(fields) > MISC}
    for first, stop, form in sentence.multiwords:
        spaces[first : stop - 1] = ["".join(sentence.words[first:stop]) != form] * (
            stop - first - 1
        )
        if row := rows.get(f"{first + 1}-{stop}"):
            spaces[stop - 1] = "SpaceAfter=No" not in row[MISC]
    return spaces


def syntax_of(sentence: Sentence) -> dict[str, Any]:
    """The lemmas and the tree, as arguments of spaCy's Doc, for the components beside the tagger."""
    n = len(sentence.words)
    rows = sentence.origin.words if isinstance(sentence.origin, Lines) else []
    found: dict[str, Any] = {
        "lemmas": ["" if row[LEMMA] == "_" != row[FORM] else row[LEMMA] for row in rows] or None
    }
    heads = [
        int(row[HEAD]) if row[HEAD].isdecimal() and len(row[HEAD]) < 9 else n + 1 for row in rows
    ]
    if heads.count(0) != 1 or max(heads) > n:
        return found | {"sent_starts": [i == 0 for i in range(n)]}
    deps = [row[DEPREL] if head else "ROOT" for row, head in zip(rows, heads, strict=True)]
    return found | {
        "heads": [head - 1 if head else i for i, head in enumerate(heads)],
        "deps": deps,
    }


def _new_lines(sentence: Sentence, context: Context) -> Lines:
    check_writable(sentence, sentence.words, "\t\n\r", "conllu", context)
    lines = Lines([], [])
    ranges = {first: (stop, form) for first, stop, form in sentence.multiwords}
    for i, (word, space) in enumerate(zip(sentence.words, spaces_of(sentence), strict=True)):
        if i in ranges:
            lines.every.append([f"{i + 1}-{ranges[i][0]}", ranges[i][1], *"_______", "_\n"])
        lines.words.append([str(i + 1), word, *"_______", "_\n" if space else "SpaceAfter=No\n"])
        lines.every.append(lines.words[-1])
    lines.every += [["\n"]] * bool(sentence.words)
    return lines


def _add_details(sentence: Sentence, rows: list[list[str]]) -> None:
    for name, values in (sentence.details or {}).items():
        key = name.capitalize() + "="
        for fields, value in zip(rows, values, strict=True):
            misc = fields[MISC].rstrip("\r\n")
            kept = [
                item
                for item in misc.split("|")
                if item != "_" and item and not item.startswith(key)
            ]
            shown = quote(printed(value), safe=" !\"#$&'()*+-./:;<>?@[\\]^`{}").replace(" ", ",")
            fields[MISC] = "|".join([*kept, key + shown]) + fields[MISC][len(misc) :]


def _rows(sentences: Sequence[Sentence], context: Context) -> Iterator[list[list[str]]]:
    for sentence in sentences:
        lines = (
            sentence.origin if isinstance(sentence.origin, Lines) else _new_lines(sentence, context)
        )
        for column, values in (
            (UPOS, sentence.pos),
            (XPOS, sentence.tags),
            (FEATS, sentence.morphs),
        ):
            if values is not None:
                for fields, value in zip(lines.words, values):  # noqa: B905
                    fields[column] = value or (fields[column] and "_")
        if sentence.details:
            _add_details(sentence, lines.words)
        yield lines.every


def render(sentences: Sequence[Sentence], context: Context) -> str:
    return "".join(["\t".join(fields) for rows in _rows(sentences, context) for fields in rows])
