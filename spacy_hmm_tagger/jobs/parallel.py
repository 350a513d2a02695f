"""Runs a job over blocks in order, in this process or in several."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker_job: Callable[[Any], Any]


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _start_worker(job: Callable[[Any], Any]) -> None:
    global _worker_job
    _worker_job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _run(item: Any) -> Any:
    return _worker_job(item)


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], n_jobs: int = 1
) -> Iterator[Result]:
    """Like map. Each worker gets the job once, and only a few items are under way at a time."""
    stream = iter(items)
    # The first item loads the kernels, which forked workers then inherit.
    yield from map(job, stream if n_jobs == 1 else islice(stream, 1))
    if not (rest := list(islice(stream, 1))):
        return
    pool = ProcessPoolExecutor(n_jobs, initializer=_start_worker, initargs=(job,))
    try:
        pending: deque[Future[Result]] = deque()
        for item in chain(rest, stream):
            pending.append(pool.submit(_run, item))
            if len(pending) > 2 * n_jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
