"""Tags and trains on a Dask cluster. Scheduling and retries are Dask's own."""

import pickle
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .core.counts import Counter, Counts
from .formats.corpus import Source
from .formats.raw_text import split_text
from .formats.streams import STANDARD_INPUT
from .hmm import HMM
from .jobs.counting import count_here
from .jobs.tagging import Tagger
from .jobs.writing import Target, write


def _connect(address: str, sources: Sequence[Source]) -> Any:
    if any(source.path == STANDARD_INPUT for source in sources):
        raise ValueError("--scheduler needs files that the workers can open, not standard input")
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "--scheduler needs Dask; install this package with its extra [dask]"
        ) from None
    return Client(address)


def _absolute(source: Source) -> Source:
    return replace(source, path=str(Path(source.path).absolute()))


def _finished(futures: dict[Any, str], failures: list[str]) -> Iterator[Any]:
    """The results as they arrive. A failed task adds a line to `failures`, and stops no other."""
    from distributed import as_completed

    for future in as_completed(list(futures)):
        name = futures.pop(future)
        try:
            yield future.result()
        except Exception as error:
            failures.append(str(error) if name in str(error) else f"{name}: {error}")
        future.release()


def _tag_file(tagger: Tagger, target: Target, scratch: Path) -> None:
    write(target, (tagger((block, target.format)) for block in target.sources[0].blocks()), scratch)


def tag_files(address: str, tagger: Tagger, targets: Sequence[Target]) -> list[str]:
    """Tag each file in a task of its own. Returns a message for each file that failed."""
    # A killed worker leaves its draft behind, so the drafts share a folder that goes at the end.
    scratch = Path(str(targets[0].path)).absolute().parent / f".hmm-tagger-{uuid.uuid4().hex}"
    failures: list[str] = []
    with _connect(address, [target.sources[0] for target in targets]) as client:
        # As a task, and not scattered, the model can be made again if its worker dies.
        shared = client.submit(pickle.loads, pickle.dumps(tagger), pure=False)
        futures = {}
        for target in targets:
            source = _absolute(target.sources[0])
            target = replace(target, path=str(Path(str(target.path)).absolute()), sources=[source])
            futures[client.submit(_tag_file, shared, target, scratch, pure=False)] = source.path
        try:
            list(_finished(futures, failures))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return sorted(failures)


def _count_file(source: Source, columns: Sequence[str]) -> Counts:
    return count_here(source.blocks(), columns)


def count_files(
    address: str, sources: Sequence[Source], columns: Sequence[str]
) -> tuple[Counts, list[str]]:
    """The summed counts of the files that could be read, and a message for each of the others."""
    counter, failures = Counter(), list[str]()
    with _connect(address, sources) as client:
        futures = {
            client.submit(_count_file, s, columns, pure=False): s.path
            for s in map(_absolute, sources)
        }
        for counts in _finished(futures, failures):
            counter.add_counts(counts)
    return counter.counts(), sorted(failures)


def _tag_partition(texts: Any, hmm: HMM) -> Any:
    import pandas as pd

    rows = [
        [s.words for s in split_text(text, 0, hmm.lang)] if isinstance(text, str) else []
        for text in texts
    ]
    tagged = iter(hmm.tag_many([words for row in rows for words in row]))
    words = [[word for sentence in row for word in sentence] for row in rows]
    tags = [[tag for _ in row for tag in next(tagged)] for row in rows]
    return pd.DataFrame({"words": words, "tags": tags}, index=texts.index, dtype=object)


def tag_column(texts: Any, hmm: HMM | None = None) -> Any:
    """Turn a Dask Series of raw texts into a DataFrame with lists of `words` and of `tags`."""
    import dask

    model = (
        dask.delayed(HMM.english)() if hmm is None else dask.delayed(HMM.from_bytes)(hmm.to_bytes())
    )
    return texts.map_partitions(_tag_partition, model, meta={"words": object, "tags": object})
