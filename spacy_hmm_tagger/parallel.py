"""Runs a function over a stream on several cores. Kernels release the GIL, so threads suffice."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .errors import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int = 1,
    has_paused: Callable[[], bool] = lambda: False,
) -> Iterator[Result]:
    """Like map. Only a few items are under way at a time, so memory stays flat.

    While the items' source `has_paused`, no result is held back: it may be waiting for them.
    """
    if whole_number(n_jobs, "jobs", 1) == 1:
        return map(function, items)
    return _on_threads(function, items, n_jobs, has_paused)


def _on_threads(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int,
    has_paused: Callable[[], bool],
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(n_jobs)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > n_jobs + 1 or has_paused()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
