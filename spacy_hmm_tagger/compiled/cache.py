"""Keeps compiled kernels on disk. It stands in for numba's cache, which falls short in four ways:

- its files lie in the package, where they outlive an uninstall;
- it reads only from a folder that it can also write to;
- it fails on a damaged file, and shares an index between processes with no lock;
- it misses edits to a helper in another file.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, config, serialize
from numba.core.runtime import rtsys

from ..files import write_whole

PACKAGE = __name__.partition(".")[0]
ALIGNMENT = 64  # of what is fetched: a cache line
_NAME = "spacy-hmm-tagger"
_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]+) import", re.MULTILINE)
_DIGEST_SIZE = hashlib.sha256().digest_size
_PAGE = 4096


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


def _checksum(content: np.ndarray) -> bytes:
    """Of the sum of each page, since a digest of every byte would take longer than reading them."""
    n_whole = len(content) - len(content) % _PAGE
    sums = content[:n_whole].view(np.uint64).reshape(-1, _PAGE // 8).sum(1)
    return hashlib.sha256(sums.tobytes() + content[n_whole:].tobytes()).digest()


def _read(path: Path) -> np.ndarray:
    size = path.stat().st_size
    room = np.empty(size + ALIGNMENT, np.uint8)  # numpy asks for huge pages, if it is large
    content = room[-room.ctypes.data % ALIGNMENT :][:size]
    with open(path, "rb") as stream:
        return content[: stream.readinto(content.data)]


def fetch(name: str) -> np.ndarray | None:
    """The bytes of the first whole file of this name."""
    for folder in folders():
        try:
            stored = _read(folder / name)
        except OSError:
            continue
        content = stored[:-_DIGEST_SIZE]
        if _checksum(content) == stored[-_DIGEST_SIZE:].tobytes():
            return content
    return None


def is_writable() -> bool:
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return True
    return False


def store(name: str, content: bytes) -> None:
    """Keep a file, if any folder takes it."""
    for folder in folders():
        try:
            return write_whole(folder / name, content + _checksum(np.frombuffer(content, np.uint8)))
        except OSError:
            continue


def file_name(function: Callable[..., Any], *details: object) -> str:
    """A name that changes with the function's sources, the libraries and the details."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    digest = hashlib.sha256(_source_digest(Path(str(sys.modules[function.__module__].__file__))))
    digest.update(repr((versions, details)).encode())
    return f"{function.__name__.strip('_')}-{digest.hexdigest()[:32]}"


class KernelCache(caching.NullCache):
    """One file for each signature of a kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _name(self, signature: Any, codegen: Any) -> str:
        processor = codegen.magic_tuple()
        settings = [vars(config)[name] for name in ("BOUNDSCHECK", "OPT")]
        return file_name(self._function, str(signature), processor, settings)

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = fetch(self._name(signature, context.codegen()))
        if content is None:
            return None
        rtsys.initialize(context)  # all that running needs; numba would load its whole compiler
        return compiler.CompileResult._rebuild(context, *pickle.loads(content.data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # such code holds this process's addresses
            bare = result._replace(type_annotation=None)  # which is slow to print
            store(self._name(signature, result.codegen), serialize.dumps(bare._reduce()))
