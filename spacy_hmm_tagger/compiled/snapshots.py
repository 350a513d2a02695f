"""Keeps an object that is slow to build in the kernels' cache, with its arrays ready for use."""

import copyreg
import ctypes
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from . import cache

Result = TypeVar("Result")
_HEADER = 8  # bytes: the size of the outline


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Our objects go whole, though their own pickles would be short and slow to open."""
        if isinstance(value, threading.local):
            return threading.local, ()
        if type(value).__module__.startswith(cache.PACKAGE) and "__reduce__" in vars(type(value)):
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return NotImplemented


def _dump(value: object) -> Iterator[bytes | memoryview]:
    buffers: list[pickle.PickleBuffer] = []
    stream = io.BytesIO()
    _Pickler(stream, 5, buffer_callback=buffers.append).dump(value)
    outline = pickle.dumps((stream.getvalue(), [len(buffer.raw()) for buffer in buffers]))
    head = len(outline).to_bytes(_HEADER, "little") + outline
    for part in (memoryview(head), *(buffer.raw() for buffer in buffers)):
        yield part
        yield bytes(-len(part) % cache.ALIGNMENT)


def _load(content: np.ndarray) -> Any:
    at = _HEADER + int.from_bytes(content[:_HEADER].tobytes(), "little")
    pickled, sizes = pickle.loads(content[_HEADER:at].data)
    buffers = []
    for size in sizes:
        at += -at % cache.ALIGNMENT
        buffers.append(content[at : at + size].data)
        at += size
    return pickle.loads(pickled, buffers=buffers)


def _return_free_memory() -> None:
    """glibc would hold on to what building has freed, a third of a process's memory."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def kept(build: Callable[[], Result]) -> Callable[..., Result]:
    """Turns `build` into a function of the details that its result depends on, besides its code."""
    file_name = cache.namer(build)

    def fetch(*details: object) -> Result:
        name, folder = file_name(*details), cache.writable_folder()
        content = cache.fetch(name)
        if folder:
            cache.clear_unused(folder)
        if content is not None:
            return _load(content)
        built = build()
        if folder:
            cache.store(name, _dump(built))
        if (content := cache.fetch(name)) is None:
            return built
        del built  # so that even the first processes share one copy
        _return_free_memory()
        return _load(content)

    return fetch
