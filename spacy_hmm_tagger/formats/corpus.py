"""Finds input files and their formats, and reads them as blocks that can be worked on apart."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.labels import COLUMNS, checked_label
from ..files import PathLike
from . import conllu, docbin, jsonl, lines, raw_text, table, tsv
from .sentence import Context, FormatError, Sentence
from .streams import STANDARD_INPUT, Cut, checked_encoding, display_name, open_binary, pieces

_SENTENCES_IN_A_BLOCK = 500


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...]
    parse: Callable[[Any, Context], list[Sentence]]
    cut: Cut = "line"
    render: Callable[[Sequence[Sentence], Context], str | bytes] | None = None
    has_tags: bool = True


FORMATS = {
    "text": Format((".txt",), raw_text.parse, "paragraph", has_tags=False),
    "tokens": Format((".tok",), lines.parse_tokens, has_tags=False),
    "conllu": Format((".conllu",), conllu.parse, "blank line", conllu.render),
    "tsv": Format((".tsv", ".tt", ".vrt"), tsv.parse, "blank line", tsv.render),
    "csv": Format((".csv",), lambda sentences, _: list(sentences)),
    "slash": Format((".pos",), lines.parse_slash, render=lines.render_slash),
    "jsonl": Format((".jsonl",), jsonl.parse, render=jsonl.render),
    "spacy": Format((".spacy",), docbin.parse, render=docbin.render),
}
WRITABLE = [name for name, known in FORMATS.items() if known.render]


def ending_of(path: PathLike) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def format_of(path: PathLike) -> str | None:
    return next((name for name, known in FORMATS.items() if ending_of(path) in known.endings), None)


@dataclass(frozen=True)
class Block:
    """Whole sentences of one file, not yet parsed."""

    format: str
    content: Any
    context: Context

    def sentences(self) -> list[Sentence]:
        return FORMATS[self.format].parse(self.content, self.context)


@dataclass(frozen=True)
class Source:
    path: str
    format: str
    relative: str  # its name, below the folder that it was found in
    encoding: str = "utf-8"
    lang: str = "xx"
    tagged: bool = False

    def blocks(self) -> Iterator[Block]:
        context = Context(display_name(self.path), 1, self.lang, self.tagged)
        if self.format == "spacy":
            with open_binary(self.path) as stream:
                data = stream.read()
            yield Block(self.format, data, context)
            return
        texts = pieces(self.path, self.encoding, FORMATS[self.format].cut)
        if self.format == "csv":  # a quoted cell may span lines, so only parsing finds the rows
            sentences = table.read(
                (line for _, text in texts for line in io.StringIO(text, newline="")), context
            )
            while batch := list(islice(sentences, _SENTENCES_IN_A_BLOCK)):
                yield Block(self.format, batch, context)
        else:
            for line, text in texts:
                yield Block(self.format, text, replace(context, first_line=line))


def _files_in(folder: Path, format_name: str | None, tagged: bool) -> list[Path]:
    """The corpus files below a folder. Hidden files and notes such as a README are passed over."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.name.upper().startswith(("README", "LICENSE", "LICENCE"))
    ]
    if format_name:
        found = [path for path in files if format_of(path) == format_name] or files
    else:
        found = [
            path
            for path in files
            if (name := format_of(path)) and (FORMATS[name].has_tags or not tagged)
        ]
    if not found:
        raise FormatError(
            f"{folder}: no file here has a known ending; name their format with --from"
        )
    return found


def find_sources(
    paths: Iterable[PathLike],
    format_name: str | None = None,
    encoding: str = "utf-8",
    lang: str = "xx",
    tagged: bool = False,
) -> list[Source]:
    """The files that some paths stand for; standard input if there are none."""
    usable = ", ".join(name for name, known in FORMATS.items() if known.has_tags or not tagged)
    if format_name is not None and format_name not in FORMATS:
        raise FormatError(f"there is no format {format_name!r}; --from takes {usable}")
    encoding = checked_encoding(encoding)
    sources = []
    for given in [os.fspath(path) for path in paths] or [STANDARD_INPUT]:
        if given == STANDARD_INPUT:
            found = [(given, "stdin")]
        elif Path(given).is_dir():
            found = [
                (str(path), str(path.relative_to(given)))
                for path in _files_in(Path(given), format_name, tagged)
            ]
        else:
            os.stat(given)  # a missing file is named before any work is done
            found = [(given, Path(given).name)]
        for path, relative in found:
            name = format_name or ("text" if path == STANDARD_INPUT else format_of(path))
            if name is None:
                cause = f"the ending {ending_of(path)!r} names no format"
                raise FormatError.at(path, 0, f"{cause}; give one with --from ({usable})")
            if tagged and not FORMATS[name].has_tags:
                cause = f"tags are needed, and the format {name} has none"
                raise FormatError.at(display_name(path), 0, f"{cause}; use --from ({usable})")
            sources.append(Source(path, name, relative, encoding, lang, tagged))
    return sources


def check_labels(
    sentences: Sequence[Sentence], context: Context, columns: Sequence[str] = COLUMNS
) -> None:
    """Name the line of the first UPOS or features that spaCy would refuse."""
    passed: set[tuple[str, str]] = set()
    for sentence in sentences:
        pairs = list(zip(sentence.column("pos"), sentence.column("morph"), strict=True))
        for i, pair in enumerate(() if passed.issuperset(pairs) else pairs):
            try:
                checked_label("", *pair, columns)
            except ValueError as error:
                raise context.error(conllu.line_of(sentence, i), str(error)) from None
            passed.add(pair)
