"""Tells when a pipe has paused. A thread does the waiting, since `select` takes none on Windows."""

import io
import os
import queue
import stat
import threading
from contextlib import suppress
from weakref import WeakKeyDictionary

_BLOCK_BYTES, _BLOCKS_AHEAD = 2**16, 64


class _ReadAhead(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._blocks: queue.Queue[bytes | OSError] = queue.Queue(_BLOCKS_AHEAD)
        self._next: bytes | OSError | None = None  # b"" is the end, and stays
        threading.Thread(target=self._fill, args=(os.dup(descriptor),), daemon=True).start()

    def _fill(self, descriptor: int) -> None:
        try:
            while block := os.read(descriptor, _BLOCK_BYTES):
                self._blocks.put(block)
            self._blocks.put(b"")
        except OSError as error:
            self._blocks.put(error)
        os.close(descriptor)

    def has_more(self, patience: float | None) -> bool:
        if self._next is None:
            with suppress(queue.Empty):
                self._next = self._blocks.get(timeout=patience)
        return self._next is not None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self.has_more(None)
        if isinstance(self._next, OSError):
            raise self._next
        if not self._next:
            return 0
        block, self._next = self._next[: len(buffer)], self._next[len(buffer) :] or None
        buffer[: len(block)] = block
        return len(block)


_watched: WeakKeyDictionary[io.BufferedIOBase, io.BufferedIOBase] = WeakKeyDictionary()


def watched(stream: io.BufferedIOBase) -> io.BufferedIOBase:
    """What to read in place of a stream. A file never pauses, so it is itself."""
    if stream not in _watched:
        if isinstance(stream, io.BytesIO) or stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            return stream
        _watched[stream] = io.BufferedReader(_ReadAhead(stream.fileno()))
    return _watched[stream]


def has_more(stream: io.BufferedIOBase, patience: float) -> bool:
    """Whether more comes, or the end, within so many seconds."""
    raw = getattr(stream, "raw", None)
    return not isinstance(raw, _ReadAhead) or raw.has_more(patience)
