"""Streams batches from their sources through a job into their outputs."""

import codecs
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, NamedTuple

from ..data.batch import Batch
from ..data.numbering import Numbering
from ..files import replacing_maybe_compressed
from ..formats.base import Piece, Source
from ..formats.sources import read_all
from ..formats.streams import pause_watcher
from ..parallel import in_order
from .guard import Guard, Replacement
from .tagging import Job
from .targets import Target

Read = Callable[[Sequence[Source]], Iterable[Batch]]


class Output(NamedTuple):
    """A target that the guard has passed so far."""

    target: Target
    replacement: Replacement | None = None


def checked_outputs(
    job: Job, targets: Sequence[Target], other_inputs: Sequence[str], force: bool
) -> list[Output]:
    """All outputs are checked before any is written."""
    guard = Guard([source for target in targets for source in target.sources], other_inputs, force)
    outputs = []
    for target in targets:
        prepare = partial(job.prepare, writer=target.writer)
        replacement = guard.check_corpus(target, job.promised(target.writer), prepare)
        outputs.append(Output(target, replacement))
    return outputs


@contextmanager
def _opened(output: Output, scratch: Path | None) -> Iterator[IO[bytes]]:
    if output.target.path is None:
        yield sys.stdout.buffer
    else:
        approve = output.replacement.approve if output.replacement else None
        with replacing_maybe_compressed(output.target.path, scratch, approve) as stream:
            yield stream


def write(output: Output, pieces: Iterable[Piece], scratch: Path | None = None) -> None:
    encoding = output.target.encoding
    encode = codecs.getincrementalencoder(encoding)().encode
    with _opened(output, scratch) as stream:
        for content in output.target.writer.joined(pieces):
            stream.write(content if encoding == "utf-8" else encode(content.decode()))
            if output.target.is_stream:
                stream.flush()


def _numbered(tasks: Iterable[tuple[Output, Batch]]) -> Iterator[tuple[Output, Batch]]:
    for _, own in groupby(tasks, lambda task: id(task[0])):
        number = Numbering()
        for output, batch in own:
            yield output, number(batch)


def write_all(
    job: Job,
    outputs: Sequence[Output],
    read: Read = read_all,
    n_jobs: int = 1,
    scratch: Path | None = None,
) -> None:
    """One stream runs over all outputs, so that many small files are as quick as one."""

    def run(task: tuple[Output, Batch]) -> tuple[Output, Batch]:
        output, before = task
        after = job.run(before, output.target.writer)
        if output.replacement:
            output.replacement.check(before, after)
        return output, after

    def render(task: tuple[Output, Batch]) -> tuple[Output, Piece]:
        return task[0], task[0].target.writer.render(task[1])

    tasks = ((output, batch) for output in outputs for batch in read(output.target.sources))
    has_paused = pause_watcher(source for output in outputs for source in output.target.sources)
    numbered = _numbered(in_order(run, tasks, n_jobs, has_paused))
    rendered = in_order(render, numbered, n_jobs, has_paused)
    unwritten = {id(output): output for output in outputs}
    for key, own in groupby(rendered, lambda task: id(task[0])):
        write(unwritten.pop(key), (piece for _, piece in own), scratch)
    for output in unwritten.values():  # their inputs were empty
        write(output, (), scratch)
