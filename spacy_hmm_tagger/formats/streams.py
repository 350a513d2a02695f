"""Opens inputs, and cuts them into chunks of UTF-8 that end where a sentence does."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..errors import FormatError
from ..files import compression_of, open_file, unpacked
from ..urls import is_url
from .base import STANDARD_INPUT, Source
from .pipes import has_more, watched

CHUNK_BYTES = 2**21  # of CoNLL-U; formats with fewer bytes to a word take a part of it
MAX_CHUNK_BYTES = 2**26
_TAIL = 2**12  # a cut is first looked for in so many of the last bytes
# A writer that sends so much at once is given so many seconds to send more.
_BULK_BYTES, _PATIENCE = 2**12, 0.002

_DAMAGE = ("EOFError", "error", "LZMAError", "ZstdError")  # by name, to import no codec in vain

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
    except Exception as error:
        is_bad_data = isinstance(error, OSError) and error.errno is None  # as gzip and bz2 say it
        if not compression_of(name) or not (is_bad_data or type(error).__name__ in _DAMAGE):
            raise
        kind = compression_of(name)[1:].replace("gz", "gzip")
        raise FormatError.at(name, 0, f"not a whole {kind} file ({error})") from None


def _standard_input() -> io.BufferedIOBase:
    if sys.stdin is None:
        raise ValueError("standard input is closed; name a file")
    return watched(cast(io.BufferedIOBase, sys.stdin.buffer))


@contextmanager
def open_binary(source: Source) -> Iterator[io.BufferedIOBase]:
    with ExitStack() as stack, unpacking(source.name):
        if source.path == STANDARD_INPUT:
            stream = _standard_input()
        else:
            stream = stack.enter_context(open_file(source.path))
            stream = stream if is_url(source.path) else watched(stream)
        if compression_of(source.path):
            stream = stack.enter_context(unpacked(stream, source.path))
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


def pause_watcher(sources: Iterable[Source]) -> Callable[[], bool]:
    """Tells whether standard input is being read, and has nothing more for now."""
    is_read = any(source.path == STANDARD_INPUT for source in sources)
    return lambda: is_read and not has_more(_standard_input(), 0)


def is_typed(source: Source) -> bool:
    return source.path == STANDARD_INPUT and sys.stdin is not None and sys.stdin.isatty()


def _read_block(stream: io.BufferedIOBase, size: int) -> tuple[bytes, bool]:
    """About `size` bytes, or fewer if the input pauses: its writer may be waiting for an answer."""
    parts = []
    while size > 0 and (part := stream.read1(size)):
        parts.append(part)
        size -= len(part)
        if not has_more(stream, _PATIENCE if len(part) >= _BULK_BYTES else 0):
            return b"".join(parts), True
    return b"".join(parts), False


def blocks(source: Source, shrink: int = 1) -> Iterator[Chunk]:
    """A file in UTF-8, in blocks about `shrink` times less than CHUNK_BYTES. The last is empty."""
    encoding, size = source.reading.encoding, max(CHUNK_BYTES // shrink, 1)
    decoder, line, data = codecs.getincrementaldecoder(encoding)(), 1, b""
    with open_binary(source) as stream:
        while True:
            # Where tags are needed, no writer waits for an answer.
            block, paused = (
                (stream.read(size), False) if source.reading.tagged else _read_block(stream, size)
            )
            line += count_lines(data) - (data[-1:] + block[:1] == b"\r\n")
            try:
                data = decoder.decode(block, not block).encode()
            except UnicodeError as error:
                data = (
                    block[: getattr(error, "start", 0)].decode(encoding, "ignore").encode() + b"\0"
                )
            if b"\0" in data:  # as in UTF-16 that is read as UTF-8
                cause = f"this is not {encoding} text; name the file's encoding with --encoding"
                if b"\0" in block:
                    cause += ' (a spreadsheet\'s "Unicode text" needs --encoding utf-16)'
                    cause += ", or unpack it if it is compressed"
                raise source.error(line + count_lines(data, data.index(b"\0")), cause)
            yield Chunk(data, line, is_last=not block, paused=paused)
            if not block:
                return


def parsed(source: Source, text: Iterable[Chunk], parse: Parser[Result]) -> Iterator[Result]:
    """Offer a parser the text that has come, less what it has taken."""
    held, line, size, wanted = [], 1, 0, 0
    for block in text:
        held.append(block.data)
        size += len(block.data)
        if not size or size < wanted and not (block.paused or block.is_last):
            continue
        data = b"".join(held)
        if found := parse(block._replace(data=data, first_line=line)):
            result, end = found
            line, data = line + count_lines(data, end), data[end:]
            yield result
        elif size > MAX_CHUNK_BYTES:
            raise source.error(line, f"no sentence ends within {MAX_CHUNK_BYTES:,} bytes")
        held, size, wanted = [data], len(data), 2 * len(data)  # doubling keeps the time linear


def chunks(source: Source, text: Iterable[Chunk], cut: Cut) -> Iterator[Chunk]:
    """The text of a file, cut where a function says."""

    def parse(chunk: Chunk) -> tuple[Chunk, int] | None:
        end = len(chunk.data) if chunk.is_last else cut(chunk.data)
        return (chunk._replace(data=chunk.data[:end]), end) if end else None

    return parsed(source, text, parse)


def utf8_text(name: str, content: bytes) -> str:
    """Of a small file that has no other encoding."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = 1 + count_lines(content, error.start)
        raise FormatError.at(name, line, "this is not UTF-8 text; save the file as UTF-8") from None
