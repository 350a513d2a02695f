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
import sysconfig
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs

PACKAGE = __name__.partition(".")[0]
ALIGNMENT = 64  # of what is fetched: a cache line
_NAME = "spacy-hmm-tagger"
_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)
_DIGEST_SIZE = hashlib.sha256().digest_size
_PAGE = 4096
_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH
_KEPT_SECONDS = 30 * 24 * 3600  # after a file was last used
BUILT = Path(__file__).with_name("kernels")  # those that were compiled with the wheel


def folders() -> list[Path]:
    """Where kernels are looked for. A new one goes into the first folder that is writable."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, _NAME)]
    return [Path(sys.prefix, "var", "cache", _NAME), Path(platformdirs.user_cache_dir(_NAME))]


@cache
def _source_digest(path: Path) -> bytes:
    """A digest of a module and of all that it imports from this package."""
    if not path.is_file():  # a package, which holds no code of its own
        return b""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for dots, module in _RELATIVE_IMPORT.findall(source):
        imported = path.parents[len(dots) - 1].joinpath(*module.decode().split("."))
        digest.update(_source_digest(imported.with_suffix(".py")))
    return digest.digest()


def _checksum(name: str, content: np.ndarray) -> bytes:
    """Of the sum of each page, since a digest of every byte would take longer than reading them."""
    n_whole = len(content) - len(content) % _PAGE
    sums = content[:n_whole].view(np.uint64).reshape(-1, _PAGE // 8).sum(1)
    return hashlib.sha256(name.encode() + sums.tobytes() + content[n_whole:].tobytes()).digest()


def read_whole(path: Path) -> np.ndarray | None:
    """A file's content, if it is undamaged. It is mapped, so that processes share one copy."""
    try:
        with open(path, "rb") as stream:
            stored = np.frombuffer(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8)
    except (OSError, ValueError):  # an empty file cannot be mapped
        return None
    content = stored[:-_DIGEST_SIZE]
    if _checksum(path.name, content) != stored[-_DIGEST_SIZE:].tobytes():
        return None
    with suppress(OSError):
        os.utime(path)  # it is still in use
    return content


def _is_trusted(path: Path) -> bool:
    """Whether only this user or root can have written it. Loading a file runs code."""
    try:
        status = path.stat()
    except OSError:
        return False
    if not hasattr(os, "geteuid"):  # Windows, where the folders are the user's own
        return True
    return status.st_uid in (0, os.geteuid()) and not status.st_mode & _OTHERS_WRITE


def fetch(name: str) -> np.ndarray | None:
    """The bytes of the first whole file of this name."""
    paths = (folder / name for folder in folders() if _is_trusted(folder))
    contents = (read_whole(path) for path in paths if _is_trusted(path))
    return next((content for content in contents if content is not None), None)


def writable_folder() -> Path | None:
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if (mode := folder.stat().st_mode) & _OTHERS_WRITE and not _is_trusted(folder):
                folder.chmod(mode & ~_OTHERS_WRITE)
        if _is_trusted(folder) and os.access(folder, os.W_OK):
            return folder
    return None


def clear_unused(folder: Path, since: float) -> None:
    for path in folder.glob("*-" + "[0-9a-f]" * 32 + "*"):
        with suppress(OSError):
            if path.stat().st_mtime < since:
                path.unlink()


def store(name: str, content: bytes) -> None:
    """Keep a file, if any folder takes it."""
    if (folder := writable_folder()) is None:
        return
    clear_unused(folder, time.time() - _KEPT_SECONDS)
    draft = folder / f"{name}.{uuid.uuid4().hex}"
    with suppress(OSError):
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o644)) as stream:
                stream.writelines([content, _checksum(name, np.frombuffer(content, np.uint8))])
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


def file_name(function: Callable[..., Any], *details: object) -> str:
    """A name that changes with the function's sources, the libraries and the details."""
    python, numpy = sys.version_info[:2], np.__version__.partition(".")[0]
    versions = (
        python,
        sysconfig.get_config_var("SOABI"),
        numba.__version__,
        llvmlite.__version__,
        numpy,
    )
    digest = hashlib.sha256(_source_digest(Path(str(sys.modules[function.__module__].__file__))))
    digest.update(repr((versions, details)).encode())
    return f"{function.__name__.strip('_')}-{digest.hexdigest()[:32]}"
