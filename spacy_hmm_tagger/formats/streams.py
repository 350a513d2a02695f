"""Opens inputs, and cuts them into chunks of UTF-8 that end where a sentence does."""

import codecs
import gzip
import io
import re
import select
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..errors import FormatError
from ..files import is_compressed
from .base import STANDARD_INPUT, Source

CHUNK_BYTES = 2**21  # of CoNLL-U; formats with fewer bytes to a word take a part of it
MAX_CHUNK_BYTES = 2**26
_TAIL = 2**12  # a cut is first looked for in so many of the last bytes
# A writer that sends so much at once is given so many seconds to send more.
_BULK_BYTES, _PATIENCE = 2**12, 0.002

Cut = Callable[[bytes], int]  # how many of some bytes are whole sentences


class Chunk(NamedTuple):
    data: bytes
    first_line: int
    is_last: bool = True
    paused: bool = False  # whether the input has nothing more for now

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its end or a byte order mark."""
        lines = (line.decode().removeprefix("\ufeff") for line in self.data.splitlines())
        return enumerate(lines, self.first_line)


Result = TypeVar("Result")
# What it has made of a chunk, and how many bytes that took. None asks for more.
Parser = Callable[[Chunk], tuple[Result, int] | None]


def checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise FormatError(f"--encoding {encoding}: there is no such encoding") from None
    return codecs.lookup(encoding).name


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError.at(name, 0, f"not a whole gzip file ({error})") from None


@contextmanager
def open_binary(source: Source) -> Iterator[io.BufferedIOBase]:
    with ExitStack() as stack, unpacking(source.name):
        stream = cast(io.BufferedIOBase, sys.stdin and sys.stdin.buffer)
        if source.path != STANDARD_INPUT:
            stream = stack.enter_context(open(source.path, "rb"))
        if is_compressed(source.path):
            stream = stack.enter_context(gzip.open(stream))
        yield stream


def count_lines(data: bytes, end: int | None = None) -> int:
    end = len(data) if end is None else end
    n_feeds = int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord("\n")))
    if b"\r" not in data:
        return n_feeds
    return n_feeds + data.count(b"\r", 0, end) - data.count(b"\r\n", 0, end)


def after_last(pattern: bytes) -> Cut:
    """Cut after the last match of a regular expression."""
    compiled = re.compile(pattern)

    def cut(data: bytes) -> int:
        for start in (max(len(data) - _TAIL, 0), 0):
            if ends := [match.end() for match in compiled.finditer(data, start)]:
                return ends[-1]
        return 0

    return cut


# A CR at the very end may be the first half of a CR LF.
LINE_END = rb"(?:\r?\n|\r(?=[^\n]))"
AFTER_LINE = after_last(LINE_END)
AFTER_BLANK_LINE = after_last(LINE_END + rb"[ \t]*" + LINE_END)


class Undecodable(Exception):
    """Its argument is the text before the fault, in UTF-8."""


class Transcoder:
    """Turns the blocks of a file into UTF-8. A block may end inside a character."""

    def __init__(self, encoding: str) -> None:
        self._encoding, self._decoder = encoding, codecs.getincrementaldecoder(encoding)()

    def __call__(self, block: bytes) -> bytes:
        held = self._decoder.getstate()[0]
        try:
            if self._encoding != "utf-8":
                data = self._decoder.decode(block, not block).encode()
            elif held or not block.isascii():
                self._decoder.decode(block, not block)
                data = (held + block).removesuffix(self._decoder.getstate()[0])
            else:
                data = block
        except UnicodeError as error:
            before = (held + block)[: getattr(error, "start", 0)]
            raise Undecodable(before.decode(self._encoding, "ignore").encode()) from None
        if b"\0" in data:  # as in UTF-16 that is read as UTF-8
            raise Undecodable(data.partition(b"\0")[0])
        return data


def undecodable(name: str, line: int, encoding: str, block: bytes) -> FormatError:
    cause = f"this is not {encoding} text; name the file's encoding with --encoding"
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in block:
        cause += ' (a spreadsheet\'s "Unicode text" needs --encoding utf-16)'
    return FormatError.at(name, line, cause)


def _has_more(stream: io.BufferedIOBase, patience: float) -> bool:
    try:
        return bool(select.select([stream], [], [], patience)[0])
    except (OSError, ValueError):  # it is no pipe, or this system cannot watch one
        return True


def pause_watcher(sources: Iterable[Source]) -> Callable[[], bool]:
    """Tells whether standard input is being read, and has nothing more for now."""
    is_read = any(source.path == STANDARD_INPUT for source in sources)
    return lambda: is_read and not _has_more(cast(io.BufferedIOBase, sys.stdin.buffer), 0)


def is_typed(source: Source) -> bool:
    return source.path == STANDARD_INPUT and sys.stdin.isatty()


def _read_block(stream: io.BufferedIOBase, size: int) -> tuple[bytes, bool]:
    """About `size` bytes, or fewer if the input pauses: its writer may be waiting for an answer."""
    parts = []
    while size > 0 and (part := stream.read1(size)):
        parts.append(part)
        size -= len(part)
        if not _has_more(stream, _PATIENCE if len(part) >= _BULK_BYTES else 0):
            return b"".join(parts), True
    return b"".join(parts), False


def parsed(source: Source, parse: Parser[Result], shrink: int = 1) -> Iterator[Result]:
    """Offer a parser the text that has come, about `shrink` times less than CHUNK_BYTES."""
    transcode, size = Transcoder(source.reading.encoding), max(CHUNK_BYTES // shrink, 1)
    held, line = b"", 1
    with open_binary(source) as stream:
        while True:
            block, paused = _read_block(stream, max(size, len(held)))  # doubling keeps it linear
            try:
                held += transcode(block)
            except Undecodable as error:
                line += count_lines(held + error.args[0])
                raise undecodable(source.name, line, source.reading.encoding, block) from None
            if held and (found := parse(Chunk(held, line, is_last=not block, paused=paused))):
                result, end = found
                line, held = line + count_lines(held, end), held[end:]
                yield result
            elif len(held) > MAX_CHUNK_BYTES:
                raise source.error(line, f"no sentence ends within {MAX_CHUNK_BYTES:,} bytes")
            if not block:
                return


def chunks(source: Source, cut: Cut, shrink: int = 1) -> Iterator[Chunk]:
    """The text of a file, cut where a function says."""

    def parse(chunk: Chunk) -> tuple[Chunk, int] | None:
        end = len(chunk.data) if chunk.is_last else cut(chunk.data)
        return (chunk._replace(data=chunk.data[:end]), end) if end else None

    return parsed(source, parse, shrink)


def decoded(name: str, content: bytes, encoding: str = "utf-8") -> Chunk:
    """A small file, whole."""
    transcode, data = Transcoder(encoding), b""
    try:
        data = transcode(content)
        return Chunk(data + transcode(b""), 1)
    except Undecodable as error:
        raise undecodable(name, 1 + count_lines(data + error.args[0]), encoding, content) from None
