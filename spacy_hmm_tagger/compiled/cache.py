"""Keeps compiled kernels on disk. It stands in for numba's cache, which falls short in four ways:

- its files lie in the package, where they outlive an uninstall;
- it reads only from a folder that it can also write to;
- it fails on a damaged file, and shares an index between processes with no lock;
- it misses edits to a helper in another file.
"""

import hashlib
import mmap
import os
import re
import stat
import sys
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import IO, Any

import llvmlite
import numba
import numpy as np
import platformdirs

PACKAGE = __name__.partition(".")[0]
ALIGNMENT = 64  # of what is fetched: a cache line
_NAME = "spacy-hmm-tagger"
_RELATIVE_IMPORT = re.compile(rb"\nfrom (\.+)([\w.]+) import")
_OWN_FILE = re.compile(r"\w+-[0-9a-f]{32}(\.[0-9a-f]{32})?")  # or its draft
_DIGEST_SIZE = hashlib.sha256().digest_size
_PAGE, _SMALL = 4096, 2**22
_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH
_KEPT_SECONDS = 30 * 24 * 3600  # after a file was last used
BUILT = Path(__file__).with_name("kernels")  # those that were compiled with the wheel


def folders() -> list[Path]:
    """Where kernels are looked for. A new one goes into the first folder that is writable."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, _NAME)]
    return [Path(sys.prefix, "var", "cache", _NAME), Path(platformdirs.user_cache_dir(_NAME))]


@cache
def _source_digest(path: str) -> bytes:
    """A digest of a module and of all that it imports from this package."""
    if not os.path.isfile(path):  # a package, which holds no code of its own
        return b""
    with open(path, "rb") as stream:
        source = stream.read()
    digest = hashlib.sha256(source)
    for dots, module in _RELATIVE_IMPORT.findall(b"\n" + source):
        folder = path.rsplit(os.sep, len(dots))[0]
        digest.update(_source_digest(os.sep.join([folder, *module.decode().split(".")]) + ".py"))
    return digest.digest()


def _checksum(name: str, content: np.ndarray) -> bytes:
    """Of the sum of each page, since a digest of every byte would take longer than reading them."""
    n_whole = len(content) - len(content) % _PAGE
    sums = content[:n_whole].view(np.uint64).reshape(-1, _PAGE // 8).sum(1)
    return hashlib.sha256(name.encode() + sums.tobytes() + content[n_whole:].tobytes()).digest()


def _is_trusted(status: os.stat_result) -> bool:
    """Whether only this user or root can have written it. Loading a file runs code."""
    if not hasattr(os, "geteuid"):  # Windows, where the folders are the user's own
        return True
    is_private = stat.S_ISLNK(status.st_mode) or not status.st_mode & _OTHERS_WRITE
    return status.st_uid in (0, os.geteuid()) and is_private


def _is_trusted_folder(folder: Path) -> bool:
    try:
        return _is_trusted(folder.lstat()) and _is_trusted(folder.stat())
    except OSError:
        return False


def _mapped(stream: IO[bytes]) -> np.ndarray:
    return np.frombuffer(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8)


def read_whole(path: Path) -> np.ndarray | None:
    """A file's content, if it is undamaged. It is mapped, so that processes share one copy."""
    try:
        with open(path, "rb") as stream:
            # What came with the package is as safe as the source beside it.
            if path.parent != BUILT and not _is_trusted(os.fstat(stream.fileno())):
                return None
            stored = _mapped(stream)
    except (OSError, ValueError):  # an empty file cannot be mapped
        return None
    content = stored[:-_DIGEST_SIZE]
    if _checksum(path.name, content) != stored[-_DIGEST_SIZE:].tobytes():
        return None
    if len(content) < _SMALL:  # a container would copy a large one; its time of access must do
        with suppress(OSError):
            os.utime(path)  # it is still in use
    return content


def fetch(name: str) -> np.ndarray | None:
    """The bytes of the first whole file of this name."""
    contents = (read_whole(folder / name) for folder in folders() if _is_trusted_folder(folder))
    return next((content for content in contents if content is not None), None)


def make_private_folder(folder: Path) -> None:
    """With its missing parents. Whatever the umask, only their owner can write them."""
    for missing in reversed([own for own in (folder, *folder.parents) if not own.exists()]):
        missing.mkdir(0o755, exist_ok=True)


def writable_folder() -> Path | None:
    for folder in folders():
        with suppress(OSError):
            make_private_folder(folder)
            status = folder.lstat()
            if not _is_trusted(status) and status.st_uid == os.geteuid():
                folder.chmod(status.st_mode & ~_OTHERS_WRITE)
        if _is_trusted_folder(folder) and os.access(folder, os.W_OK):
            return folder
    return None


@cache
def clear_unused(folder: Path) -> None:
    """Once a process."""
    for name in filter(_OWN_FILE.fullmatch, os.listdir(folder)):
        with suppress(OSError):
            status = (folder / name).lstat()
            if max(status.st_mtime, status.st_atime) < time.time() - _KEPT_SECONDS:
                (folder / name).unlink()


def store(name: str, parts: Iterable[bytes | memoryview]) -> None:
    """Keep a file, if any folder takes it. One that another process has just kept stays."""
    if (folder := writable_folder()) is None:
        return
    draft = folder / f"{name}.{uuid.uuid4().hex}"
    with suppress(OSError):
        clear_unused(folder)
        try:
            with open(draft, "xb+", opener=partial(os.open, mode=0o644)) as stream:
                stream.writelines(parts)
                stream.flush()
                stream.write(_checksum(name, _mapped(stream)))
            if read_whole(folder / name) is None:
                draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


def namer(function: Callable[..., Any]) -> Callable[..., str]:
    """Gives file names that change with a function's sources, the libraries and some details.

    Call it when the function is defined: by its first use, its file may hold other code.
    """
    sources = _source_digest(str(sys.modules[function.__module__].__file__))

    def file_name(*details: object) -> str:
        python, numpy = sys.version_info[:2], np.__version__.partition(".")[0]
        versions = python, EXTENSION_SUFFIXES[0], numba.__version__, llvmlite.__version__, numpy
        digest = hashlib.sha256(sources + repr((versions, details)).encode())
        return f"{function.__name__.strip('_')}-{digest.hexdigest()[:32]}"

    return file_name
