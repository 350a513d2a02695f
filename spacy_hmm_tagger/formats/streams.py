"""Opens inputs, and cuts them into pieces that end where a sentence does."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Literal, cast

from ..files import PathLike
from .sentence import FormatError

STANDARD_INPUT = "-"
PIECE = 2**20  # characters
MAX_PIECE = 2**26
_PARAGRAPH_END = re.compile(r"[\r\n][ \t]*\r?\n")
_SENTENCE_END = re.compile(r"[.!?。！？]\s")
_UNDECODED = re.compile("[\0\ud800-\udfff]")

Cut = Literal["line", "blank line", "paragraph"]


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def checked_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise FormatError(f"--encoding {encoding}: there is no such encoding") from None
    return codecs.lookup(encoding).name


@contextmanager
def open_binary(path: PathLike, content: bytes | None = None) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        stream: IO[bytes] = io.BytesIO(content or b"")
        if content is None:
            stream = (
                sys.stdin.buffer
                if path == STANDARD_INPUT
                else stack.enter_context(open(path, "rb"))
            )
        if str(path).lower().endswith(".gz"):
            stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
        try:
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FormatError.at(
                display_name(path), 0, f"not a whole gzip file ({error})"
            ) from None


def count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _rest_of_unit(stream: IO[str], cut: Cut, too_long: FormatError) -> str:
    """Read on, from anywhere in a line, to the end of a line or of the next blank one."""
    lines = [stream.readline(MAX_PIECE)]
    size = len(lines[0])
    while cut == "blank line" and size < MAX_PIECE:
        lines.append(stream.readline(MAX_PIECE))
        size += len(lines[-1])
        if lines[-1].strip() in ("", "</s>"):
            break
    if size >= MAX_PIECE:
        raise too_long
    return "".join(lines)


def _paragraph_pieces(stream: IO[str], too_long: FormatError) -> Iterator[str]:
    """Cut after a paragraph. A very long one is cut after a sentence, or at least a word."""
    text, size = "", PIECE // 4  # as a Doc, a character takes far more memory
    while more := stream.read(size):
        text += more
        patterns = [_PARAGRAPH_END, _SENTENCE_END, re.compile(r"\s")][: max(len(text) // size, 1)]
        for pattern in patterns if len(more) == size else ():
            if ends := [
                match.end() for match in pattern.finditer(text, len(text) - size, len(text) - 1)
            ]:
                end = ends[-1] + (text[ends[-1] - 1 : ends[-1] + 1] == "\r\n")
                yield text[:end]
                text = text[end:]
                break
        if len(text) > MAX_PIECE:
            raise too_long
    yield text


def pieces(
    path: PathLike, encoding: str, cut: Cut, content: bytes | None = None
) -> Iterator[tuple[int, str]]:
    """The text of a file in pieces, each with the number of its first line."""
    name, line = display_name(path), 1
    undecodable = f"this is not {encoding} text; name the file's encoding with --encoding"
    too_long = FormatError.at(name, 0, f"{MAX_PIECE:,} characters with no {cut} end between them")
    with open_binary(path, content) as binary:
        stream = io.TextIOWrapper(binary, encoding, "surrogateescape", newline="")
        texts = iter(lambda: stream.read(PIECE) + _rest_of_unit(stream, cut, too_long), "")
        try:
            for text in _paragraph_pieces(stream, too_long) if cut == "paragraph" else texts:
                try:  # of the checks for an undecoded byte, this is the quickest
                    decoded = "\0" not in text and (text.isascii() or text.encode("utf-16-le"))
                except UnicodeEncodeError:
                    decoded = False
                if not decoded and (bad := _UNDECODED.search(text)):
                    raise FormatError.at(name, line + count_lines(text[: bad.start()]), undecodable)
                yield line, text
                line += count_lines(text)
        except UnicodeError:
            raise FormatError.at(name, line, undecodable) from None
        finally:
            if not binary.closed:
                stream.detach()  # standard input stays open


def read_text(path: PathLike, encoding: str = "utf-8", content: bytes | None = None) -> str:
    return "".join(text for _, text in pieces(path, encoding, "line", content))
