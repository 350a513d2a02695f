"""Where models lie, and how files are written whole or not at all."""

import gzip
import io
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, cast

from .urls import as_local, is_url, kind_of, name_of, open_url, uploading

PathLike = str | os.PathLike[str]

ENGLISH = Path(__file__).with_name("english") / "en.hmm"
PIPELINE_MODEL = "model.hmm"  # in the component's folder of a saved pipeline
PIPELINE_TOKENIZER = "tokenizer"  # spaCy's name for it

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD}
_HEAD_BYTES = 1024
_DESCRIPTOR = re.compile(r"(?:/dev|/proc/\d+(?:/task/\d+)?)/fd/(\d+)")


def open_file(path: PathLike) -> io.BufferedReader:
    """For reading, from a path or a URL."""
    path = as_local(os.fspath(path))
    return open_url(path) if is_url(path) else open(path, "rb")


def read_file(path: PathLike, most: int = -1) -> bytes:
    with open_file(path) as stream:
        return stream.read(most)


def is_folder(path: PathLike) -> bool:
    return kind_of(os.fspath(path)) == "directory" if is_url(path) else Path(path).is_dir()


def exists(path: PathLike) -> bool:
    return kind_of(os.fspath(path)) is not None if is_url(path) else Path(path).exists()


def descriptor_of(path: PathLike) -> int | None:
    """The open file descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    link, passed = Path(path), set()
    while (link := Path(os.path.realpath(link.parent), link.name)) not in passed:
        if match := _DESCRIPTOR.fullmatch(str(link)):
            return int(match[1])
        passed.add(link)
        if link.is_symlink():
            link = link.parent / link.readlink()
    return None


def is_stream(path: PathLike) -> bool:
    """Whether a path stands for an open file, a device or a pipe."""
    if is_url(path):
        return False
    return descriptor_of(path) is not None or Path(path).exists() and not Path(path).is_file()


def head_of(path: PathLike) -> bytes:
    """Enough of a file to tell its kind. Nothing, where writing would replace nothing."""
    return read_file(path, _HEAD_BYTES) if exists(path) and not is_stream(path) else b""


@contextmanager
def standard_output() -> Iterator[IO[bytes]]:
    """Always with a buffer: under PYTHONUNBUFFERED, a write could stop short with no error."""
    if sys.stdout is None:
        raise ValueError("standard output is closed")
    try:
        if isinstance(sys.stdout.buffer, io.RawIOBase):
            with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
                yield stream
        else:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    except OSError as error:
        error.filename = error.filename or "standard output"
        raise


@contextmanager
def replacing(
    path: PathLike,
    scratch: Path | None = None,
    approve: Callable[[Path], None] | None = None,
    like: PathLike | None = None,
) -> Iterator[IO[bytes]]:
    """Write a draft beside `path`, or in the folder `scratch`, that takes its place on success.

    `approve` sees the finished draft, and may raise to keep the old file. The file keeps its
    permissions; a new one takes those of the file `like`.
    """
    path = as_local(os.fspath(path))
    if is_url(path):
        with uploading(path, approve) as stream:
            yield stream
        return
    if is_stream(path):  # a folder raises
        descriptor = descriptor_of(path)  # opening it anew would empty its file
        with open(
            path if descriptor is None else descriptor, "wb", closefd=descriptor is None
        ) as stream:
            yield stream
        return
    target = Path(path).resolve()
    for folder in (target.parent, scratch or target.parent):
        folder.mkdir(parents=True, exist_ok=True)
    draft = (scratch or target.parent) / f".hmm-tagger-{uuid.uuid4().hex}.tmp"
    try:
        with open(draft, "xb") as stream:
            for old in (like, target):
                if old and os.path.exists(old):
                    shutil.copymode(old, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if approve:
            approve(draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)


def compression_of(path: PathLike) -> str:
    """The ending that says how a file is compressed, or nothing."""
    ending = Path(name_of(path)).suffix.lower()
    return ending if ending in _CODECS else ""


def codec_of(path: PathLike) -> Any:
    """The module for a compressed file. Each has the same `open`."""
    return import_module(_CODECS[compression_of(path)])


def unpacked(stream: IO[bytes] | io.BufferedIOBase, path: PathLike) -> Any:
    """What a compressed file holds, as a stream."""
    codec = codec_of(path)
    if compression_of(path) != ".zst":
        return codec.open(stream)
    # Large dumps are packed with --long=31, whose window of 2 GB the default would refuse.
    window = codec.DecompressionParameter.window_log_max
    return codec.open(stream, options={window: window.bounds()[1]})


@contextmanager
def replacing_maybe_compressed(
    path: PathLike, scratch: Path | None = None, approve: Callable[[Path], None] | None = None
) -> Iterator[IO[bytes]]:
    with replacing(path, scratch, approve) as stream:
        if not compression_of(path):
            yield stream
        elif compression_of(path) == ".gz":
            # With no name or time in its header, the same text gives the same bytes.
            with gzip.GzipFile("", "wb", 3, stream, mtime=0) as compressed:
                yield cast(IO[bytes], compressed)
        else:
            with codec_of(path).open(stream, "wb") as compressed:
                yield compressed


def write_whole(path: PathLike, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)
