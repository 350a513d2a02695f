"""Decides where results go and in which format, and writes them."""

import codecs
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, NamedTuple

from ..files import replacing_maybe_compressed
from ..formats import docbin, tsv
from ..formats.corpus import FORMATS, WRITABLE, Block, Source, ending_of, format_of
from ..formats.sentence import Context, FormatError
from ..formats.streams import STANDARD_INPUT
from .parallel import in_order


class Piece(NamedTuple):
    """A block, rendered."""

    content: bytes  # text is in UTF-8
    starts_file: bool

    @classmethod
    def of(cls, rendered: str | bytes, context: Context) -> "Piece":
        content = rendered.encode() if isinstance(rendered, str) else rendered
        return cls(content, context.first_line == 1)


@dataclass(frozen=True)
class Target:
    """One output, and the inputs that go into it."""

    path: str | None  # None is standard output
    format: str
    sources: Sequence[Source]
    encoding: str = "utf-8"


def _output_format(wanted: str | None, path: str | None, sources: Sequence[Source]) -> str:
    name = wanted or (format_of(path) if path else None)
    if wanted is not None and wanted not in WRITABLE or name not in (*WRITABLE, "text", None):
        raise FormatError(f"cannot write the format {name!r}; --to takes {', '.join(WRITABLE)}")
    if name in WRITABLE:
        return str(name)
    formats = {source.format for source in sources}
    return formats.pop() if len(formats) == 1 and formats <= set(WRITABLE) else "tsv"


def is_folder(output: str | None, sources: Sequence[Source]) -> bool:
    if output is None or output == STANDARD_INPUT:
        return False
    several = len(sources) > 1 and not ending_of(output) and not Path(output).exists()
    return several or Path(output).is_dir() or output.endswith(("/", os.sep))


def plan(
    sources: Sequence[Source], output: str | None, wanted: str | None, folder: bool
) -> list[Target]:
    """All inputs go to one file or to standard output, or each to its own file in a folder."""

    def target(path: str | None, name: str, inputs: Sequence[Source]) -> Target:
        passes_through = name == "conllu" and all(source.format == name for source in inputs)
        return Target(path, name, inputs, inputs[0].encoding if passes_through else "utf-8")

    if output is None or not folder:
        path = None if output == STANDARD_INPUT else output
        return [target(path, _output_format(wanted, path, sources), sources)]
    targets: dict[Path, Target] = {}
    inputs = {Path(source.path).resolve(): source for source in sources}
    for source in sources:
        name = _output_format(wanted, None, [source])
        file = Path(output, source.relative)
        if format_of(file) != name:
            packed = file.suffix.lower() == ".gz"
            file = (file.with_suffix("") if packed else file).with_suffix(
                FORMATS[name].endings[0] + ".gz" * packed
            )
        rival = targets[file].sources[0] if file in targets else inputs.get(file.resolve(), source)
        if rival is not source:
            raise FormatError(
                f"{source.path} and {rival.path} would both end up as {file}; rename one"
            )
        targets[file] = target(str(file), name, [source])
    return list(targets.values())


@contextmanager
def opened(path: str | None, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing_maybe_compressed(path, scratch) as stream:
            yield stream


def write(target: Target, pieces: Iterable[Piece], scratch: Path | None = None) -> None:
    with opened(target.path, scratch) as stream:
        if target.format == "spacy":
            stream.write(docbin.merged(piece.content for piece in pieces))
            return
        encode = codecs.getincrementalencoder(target.encoding)().encode
        tail = b""
        for text, starts_file in pieces:
            if starts_file and tail and target.format == "conllu":  # keep their sentences apart
                missing = 2 - tail[len(tail.rstrip()) :].count(b"\n")
                text = b"\n" * missing + text.removeprefix(codecs.BOM_UTF8)
            stream.write(text if target.encoding == "utf-8" else encode(text.decode()))
            tail = text[-16:] or tail


def write_all(
    job: Callable[[tuple[Block, str]], Piece],
    targets: Sequence[Target],
    read: Callable[[Sequence[Source]], Iterable[Block]],
    n_jobs: int,
) -> None:
    """Run one pool of workers over all targets, so that many small files are as quick as one."""
    owners: deque[Target] = deque()
    unwritten = {id(target): target for target in targets}

    def tasks() -> Iterator[tuple[Block, str]]:
        for target in targets:
            in_place = target.path and Path(target.path).resolve()
            for block in read(target.sources):
                replaced = block.format == "tsv" and Path(block.context.name).resolve() == in_place
                if replaced and tsv.has_more(block.content):
                    cause = "its markup or further columns would be lost; write to another file"
                    raise block.context.error(0, cause)
                owners.append(target)
                yield block, target.format

    for key, pieces in groupby(in_order(job, tasks(), n_jobs), lambda _: id(owners.popleft())):
        write(unwritten.pop(key), pieces)
    for target in unwritten.values():  # their inputs were empty
        write(target, ())
