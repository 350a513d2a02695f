"""The one rule for every output. Without --force, a file that is not empty is replaced only

- by the same bytes;
- if it is a model, a report or a picture, by another;
- if it is the corpus being read, and every byte of it stays but its empty cells.
"""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, NoReturn, cast

from ..errors import FormatError
from ..files import head_of, is_folder, open_file
from ..formats.base import Source
from ..formats.registry import TEXT
from ..formats.streams import open_binary, unpacking
from ..model.counts_file import counts_path
from ..reports.page import REPORT_MARK
from ..reports.picture import PICTURE_MARK
from ..storage.envelope import COUNTS, is_of_kind
from ..urls import is_url, require_writable, shown, version_of
from .targets import Target, identity, source_identity

_BLOCK_BYTES = 2**20
_RECOGNISERS: dict[str, Callable[[bytes], bool]] = {
    "model": is_of_kind,
    "file of counts": lambda head: is_of_kind(head, COUNTS),
    "report": lambda head: head.startswith(b"<!DOCTYPE html>") and REPORT_MARK in head,
    "picture of a trellis": lambda head: head.startswith(b"<svg") and PICTURE_MARK in head,
}


def _refuse(path: str | None, cause: str) -> NoReturn:
    name = shown(path or "standard output")
    raise ValueError(f"{name}: {cause}; choose another output, or pass --force")


def check_file(path: str, kind: str, force: bool) -> None:
    """For a model, a report or a picture."""
    require_writable(path)
    if is_folder(path):
        raise ValueError(f"{shown(path)}: this is a folder; name a file for the {kind}")
    if not force and (head := head_of(path)) and not _RECOGNISERS[kind](head):
        _refuse(path, f"it is not a {kind}, and would be lost under one")
    if kind == "model":
        check_file(counts_path(path), "file of counts", force)


def check_streams(targets: Sequence[Target], other_inputs: Iterable[str] = ()) -> None:
    """The shell may have opened an input to be added to, as with >>; or left us the terminal."""
    inputs = {source_identity(source) for target in targets for source in target.sources}
    inputs.update(map(identity, other_inputs))
    for target in targets:
        if target.is_stream and not target.force and target.identity and target.identity in inputs:
            _refuse(target.path, "it is an input, which would be lost under the output")
        if target.path is None and target.writer.is_binary and sys.stdout and sys.stdout.isatty():
            advice = "name a file with -o, or add --to csv"
            raise ValueError(f"{target.writer.format} is not for a terminal; {advice}")


def require_same(path: str, contents: Iterable[bytes]) -> None:
    """Compare an output with the file that is there, as it is made. Nothing is written."""
    cause = "it is not what this command writes, and what it holds would be lost"
    with open_binary(Source(path, TEXT)) as old:

        def read(size: int) -> bytes:
            try:
                with unpacking(path):
                    return old.read(size)
            except FormatError:
                _refuse(path, cause)

        if any(read(len(content)) != content for content in contents) or read(1):
            _refuse(path, cause)


def _keeps_cells(old: bytes, new: bytes) -> bool:
    old_cells, new_cells = old.rstrip(b"\r\n"), new.rstrip(b"\r\n")
    if not new[len(new_cells) :].startswith(old[len(old_cells) :]):
        return False
    for before, after in zip_longest(old_cells.split(b"\t"), new_cells.split(b"\t"), fillvalue=b""):
        if before != after and before not in (b"", b"_"):
            return False
    return True


def _keeps_conllu(old: bytes, new: bytes) -> bool:
    """Notes may also be added after those in MISC."""
    misc = b"\t" + old.rstrip(b"\r\n").rpartition(b"\t")[2]
    before, found, added = new.rpartition(misc + b"|")
    if found and b"\t" not in added:
        new = before + misc + new[len(new.rstrip(b"\r\n")) :]
    return _keeps_cells(old, new)


def _keeps_object(old: bytes, new: bytes) -> bool:
    """Keys may be added before the closing brace."""
    members, brace, rest = old.rpartition(b"}")
    return new.startswith(members + b",") and brace + rest in (b"}", b"}\n")


# The formats that can be filled in place, and whether a new line has all of an old one.
_KEEPS = {
    "conllu": _keeps_conllu,
    "tsv": _keeps_cells,
    "vertical": _keeps_cells,
    "jsonl": _keeps_object,
}


def fills_in_place(target: Target) -> bool:
    """Whether the output is its one input, in a format whose lines can be compared."""
    read = [(source_identity(source), source.format.name) for source in target.sources]
    return read == [(target.identity, target.writer.format)] and target.writer.format in _KEEPS


def only_filling(target: Target, contents: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on the UTF-8 of an output for as long as its lines keep those of its input."""
    keeps, path = _KEEPS[target.writer.format], str(target.path)

    def refuse(number: int) -> NoReturn:
        _refuse(path, f"it is the input, and some of its line {number} would be lost")

    with open_binary(Source(path, TEXT)) as stream:
        lines = io.TextIOWrapper(cast(IO[bytes], stream), target.encoding, "replace", newline="")
        old_lines = enumerate(map(str.encode, lines), 1)
        for content in contents:
            for new, (number, old) in zip(content.splitlines(True), old_lines, strict=False):
                if old != new and not keeps(old, new):
                    refuse(number)
            yield content
        for number, _ in old_lines:
            refuse(number)


def _version(path: str) -> object:
    """None for a file that is empty or missing."""
    if not head_of(path):
        return None
    if is_url(path):
        return version_of(path)
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def _are_same(path: str, draft: Path) -> bool:
    with open_file(path) as old, open(draft, "rb") as new:
        blocks = (iter(partial(stream.read, _BLOCK_BYTES), b"") for stream in (old, new))
        return all(first == second for first, second in zip_longest(*blocks))


def watch(path: str) -> Callable[[Path], None]:
    """A check for the finished draft: that nobody has written the file since this call."""
    at_first = _version(path)

    def approve(draft: Path) -> None:
        if _version(path) not in (None, at_first) and not _are_same(path, draft):
            _refuse(path, "it was written while this command ran, and that would be lost")

    return approve
