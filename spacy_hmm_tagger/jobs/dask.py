"""Tags and counts files on a Dask cluster. Scheduling and retries are Dask's own."""

import pickle
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.counting import sum_as_they_come
from ..formats.base import STANDARD_INPUT, Source
from ..imports import on_demand
from ..model.counts import Counts, count
from ..urls import is_url
from .tagging import Job
from .targets import Target
from .writing import write_all

if TYPE_CHECKING:
    from distributed import Client, Future


def _connect(address: str, sources: Sequence[Source]) -> "Client":
    if any(source.path == STANDARD_INPUT for source in sources):
        raise ValueError("--scheduler needs files that the workers can open, not standard input")
    return on_demand("distributed").Client(address)


def _absolute(path: str | None) -> str:
    return str(path if is_url(str(path)) else Path(str(path)).absolute())


def _for_workers(target: Target) -> Target:
    """With paths that do not depend on the working folder."""
    sources = [replace(source, path=_absolute(source.path)) for source in target.sources]
    return replace(target, path=_absolute(target.path), sources=sources)


def _finished(futures: "dict[Future, str]", failures: list[str]) -> Iterator[Any]:
    """The results as they arrive. A failed task adds a line to `failures`, and stops no other."""
    for future in on_demand("distributed").as_completed(list(futures)):
        name = futures.pop(future)
        try:
            yield future.result()
        except Exception as error:
            failures.append(str(error) if name in str(error) else f"{name}: {error}")
        future.release()


def _tag_file(job: Job, target: Target, scratch: Path) -> None:
    write_all(job, [target], scratch=scratch)


def tag_files(address: str, job: Job, targets: Sequence[Target]) -> list[str]:
    """Tag each file in a task of its own. Returns a message for each file that failed."""
    if any(target.is_stream or len(target.sources) > 1 for target in targets):
        raise ValueError("with --scheduler, each input gets its own output; name a folder with -o")
    # A killed worker leaves its draft behind, so the drafts share a folder that goes at the end.
    # The draft for a URL lies in its worker's temporary folder instead.
    scratch = Path(_absolute(targets[0].path)).parent / f".hmm-tagger-{uuid.uuid4().hex}"
    failures: list[str] = []
    with _connect(address, [target.sources[0] for target in targets]) as client:
        # As a task, and not scattered, the model can be made again if its worker dies.
        shared = client.submit(pickle.loads, pickle.dumps(job), pure=False)
        futures = {}
        for target in map(_for_workers, targets):
            future = client.submit(_tag_file, shared, target, scratch, pure=False)
            futures[future] = target.sources[0].name
        try:
            list(_finished(futures, failures))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return sorted(failures)


def _count_file(source: Source, columns: Sequence[str]) -> Counts:
    return count(source.batches(), columns)


def count_files(
    address: str, sources: Sequence[Source], columns: Sequence[str]
) -> tuple[Counts, list[str]]:
    """The summed counts of the files that could be read, and a message for each of the others."""
    failures: list[str] = []
    with _connect(address, sources) as client:
        futures = {}
        for source in sources:
            source = replace(source, path=_absolute(source.path))
            futures[client.submit(_count_file, source, columns, pure=False)] = source.name
        counts = sum_as_they_come(_finished(futures, failures), Counts.sum)
    return counts, sorted(failures)
