"""Streams batches from their sources through a job into their outputs."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from ..data.batch import Batch, Input
from ..data.numbering import Numbering
from ..files import head_of, replacing_maybe_compressed, standard_output
from ..formats.base import Piece, Source
from ..formats.sources import read_all
from ..formats.streams import pause_watcher
from ..parallel import in_order
from . import guard
from .tagging import Job
from .targets import Target

Read = Callable[[Sequence[Source]], Iterable[Input]]


def _encoded(contents: Iterable[bytes], encoding: str) -> Iterable[bytes]:
    if encoding == "utf-8":
        return contents
    return codecs.iterencode(map(bytes.decode, contents), encoding)


def write(target: Target, pieces: Iterable[Piece], scratch: Path | None = None) -> None:
    path, contents, approve = target.path, target.writer.joined(pieces), None
    if path is not None and not target.force:
        approve = guard.watch(path)
        if head_of(path):
            if not guard.fills_in_place(target):
                return guard.require_same(path, _encoded(contents, target.encoding))
            contents = guard.only_filling(target, contents)
    opened = replacing_maybe_compressed(path, scratch, approve) if path else standard_output()
    with opened as stream:
        is_stream = target.is_stream
        for content in _encoded(contents, target.encoding):
            stream.write(content)
            if is_stream:
                stream.flush()


def _numbered(tasks: Iterable[tuple[Target, Batch]]) -> Iterator[tuple[Target, Batch]]:
    for _, own in groupby(tasks, lambda task: id(task[0])):
        number = Numbering()
        for target, batch in own:
            yield target, number(batch)


def write_all(
    job: Job,
    targets: Sequence[Target],
    read: Read = read_all,
    n_jobs: int = 1,
    scratch: Path | None = None,
) -> None:
    """One stream runs over all outputs, so that many small files are as quick as one."""

    def run(task: tuple[Target, Input]) -> tuple[Target, Batch]:
        return task[0], job(task[1], task[0].writer)

    def render(task: tuple[Target, Batch]) -> tuple[Target, Piece]:
        return task[0], task[0].writer.render(task[1])

    tasks = ((target, batch) for target in targets for batch in read(target.sources))
    has_paused = pause_watcher(source for target in targets for source in target.sources)
    numbered = _numbered(in_order(run, tasks, n_jobs, has_paused))
    rendered = in_order(render, numbered, n_jobs, has_paused)
    unwritten = {id(target): target for target in targets}
    for key, own in groupby(rendered, lambda task: id(task[0])):
        write(unwritten.pop(key), (piece for _, piece in own), scratch)
    for target in unwritten.values():  # their inputs were empty
        write(target, (), scratch)
