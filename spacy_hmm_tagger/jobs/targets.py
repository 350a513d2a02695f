"""Decides where results go, and in which format."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, NamedTuple
from urllib.parse import quote

from ..errors import FormatError
from ..files import PathLike, compression_of, exists, is_folder, is_stream
from ..formats.base import STANDARD_INPUT, Source, Writer
from ..formats.registry import FORMATS, TEXT, TSV, ending_of, format_of, writer_for
from ..formats.sources import report_passed_over
from ..urls import as_local, below, is_url, require_writable, shown

Identity = tuple[int, int] | PurePath
_NOT_IN_IDS = re.compile(r"[^\w.-]")


def _place(path: str) -> PurePath:
    """For comparing paths and URLs, and their folders."""
    return PurePath(shown(path)) if is_url(path) else Path(path).resolve()


def identity(file: PathLike | IO[str] | None) -> Identity | None:
    """What all the names of one regular file have in common."""
    if isinstance(file, str) and is_url(file):
        return _place(file)
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # type: ignore[union-attr]
    except (AttributeError, OSError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def source_identity(source: Source) -> Identity | None:
    return identity(sys.stdin if source.path == STANDARD_INPUT else source.path)


class Wanted(NamedTuple):
    """What --to, --to-columns and --force say."""

    format: str | None = None
    columns: Sequence[str] | None = None
    force: bool = False


@dataclass(frozen=True)
class Target:
    """One output, and the inputs that go into it."""

    path: str | None  # None is standard output
    writer: Writer
    sources: Sequence[Source]
    force: bool = False
    recodes: bool = False  # whether it is UTF-8 even where its format keeps the input's encoding

    @property
    def encoding(self) -> str:
        same_format = all(source.format.name == self.writer.format for source in self.sources)
        if self.writer.keeps_encoding and self.sources and same_format and not self.recodes:
            return self.sources[0].reading.encoding
        return "utf-8"

    @property
    def identity(self) -> Identity | None:
        return identity(sys.stdout if self.path is None else self.path)

    @property
    def is_stream(self) -> bool:
        return self.path is None or is_stream(self.path)


def _format_name(wanted: Wanted, path: str | None, sources: Sequence[Source]) -> str:
    """By --to, by the output's ending, by the inputs' format, or else tsv."""
    by_ending = format_of(path) if path else None
    if wanted.format or by_ending and by_ending is not TEXT:
        return wanted.format or str(by_ending and by_ending.name)
    formats = {source.format for source in sources}
    known = formats.pop() if len(formats) == 1 else TSV
    return known.name if known.writer else known.written_as or TSV.name


def _writer(wanted: Wanted, path: str | None, sources: Sequence[Source]) -> Writer:
    writer = writer_for(_format_name(wanted, path, sources), wanted.columns)
    if not writer.copies_columns and any(source.reading.kept for source in sources):
        advice = "write csv, tsv, jsonl or parquet"
        raise FormatError(f"{writer.format} has no room for --keep-columns; {advice}")
    return writer


def names_folder(output: str | None, sources: Sequence[Source]) -> bool:
    if output is None or output == STANDARD_INPUT:
        return False
    require_writable(output)
    if output.endswith(("/", os.sep)) or is_folder(output):
        return True
    return len(sources) > 1 and not ending_of(output) and not exists(output)


def _one_target(sources: Sequence[Source], path: str | None, wanted: Wanted) -> Target:
    output = identity(sys.stdout if path is None else path)
    own = [s for s in sources if s.folder and output and source_identity(s) == output]
    if len(own) == len(sources):  # then it is meant
        own = []
    report_passed_over([source.path for source in own], "this command's output")
    kept = [source for source in sources if source not in own]
    return Target(path, _writer(wanted, path, kept), kept, wanted.force)


def _target_in(folder: str, source: Source, wanted: Wanted) -> tuple[str, Writer]:
    writer, file = _writer(wanted, None, [source]), PurePath(source.relative)
    writer.id_prefix = (
        _NOT_IN_IDS.sub(lambda match: quote(os.fsencode(match[0]), ""), source.relative) + "-"
    )
    known = FORMATS[writer.format]
    if format_of(file) is not known:
        ending = known.endings[0] + ("" if writer.is_binary else compression_of(file))
        file = (file.with_suffix("") if compression_of(file) else file).with_suffix(ending)
    return below(folder, file.as_posix()), writer


def _target_each(sources: Sequence[Source], folder: str, wanted: Wanted) -> list[Target]:
    root = _place(folder)
    inputs = [_place(source.path) for source in sources]
    planned = [_target_in(folder, source, wanted) for source in sources]
    outputs = [_place(file) for file, _ in planned]
    made_from_others = {out for own, out in zip(inputs, outputs, strict=True) if out != own}

    def is_output(source: Source, path: PurePath) -> bool:
        if source.folder is None:
            return False
        is_below = _place(source.folder) in root.parents and root in path.parents
        return is_below or path in made_from_others

    skipped = {path: s.path for s, path in zip(sources, inputs, strict=True) if is_output(s, path)}
    report_passed_over(list(skipped.values()), "this command's output")
    owners = {path: s for s, path in zip(sources, inputs, strict=True) if path not in skipped}
    targets: dict[PurePath, Target] = {}
    for source, own, (file, writer), out in zip(sources, inputs, planned, outputs, strict=True):
        if own in skipped:
            continue
        if out in targets or out in owners and out != own:
            rival = targets[out].sources[0] if out in targets else owners[out]
            raise FormatError(
                f"{source.name} and {rival.name} would both end up as {shown(file)}; rename one"
            )
        targets[out] = Target(file, writer, [source], wanted.force)
    return list(targets.values())


def plan(
    sources: Sequence[Source], output: str | None, wanted: Wanted, folder: bool
) -> list[Target]:
    """All inputs go to one file or to standard output, or each to its own file in a folder.

    A folder that is read may hold the output of an earlier run, which is no input.
    """
    if output is None or output == STANDARD_INPUT:
        return [_one_target(sources, None, wanted)]
    output = as_local(output)
    return (
        _target_each(sources, output, wanted) if folder else [_one_target(sources, output, wanted)]
    )
