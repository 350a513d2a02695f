"""How kernels are compiled and cached."""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a number's width; these widen it.
int64 = cast(Callable[[Any], int], np.int64)
float64 = cast(Callable[[Any], float], np.float64)

_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # numba names its cache after the function and misses edits to helpers in other files.
    function.__qualname__ += f"_{_SOURCES:08x}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable
        return cast(Function, njit(**options)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It may not allocate."""
    # Without the runtime, numba counts no references, which would cost more than the work.
    register = register_jitable(_nrt=False, error_model="numpy", forceinline=True)
    return cast(Function, register(function))


def inlined(function: Function) -> Function:
    """Paste a function into its kernels. Each level of calls would optimise all below it again."""
    return cast(Function, njit(inline="always")(getattr(function, "py_func", function)))


class _CompilationNotice(event.Listener):
    """Tells a waiting user, once, why the first call is slow."""

    shown = False

    def on_start(self, started: Any) -> None:
        ours = str(started.data["dispatcher"].py_func.__module__).startswith(__package__)
        if ours and not self.shown and sys.stderr is not None and sys.stderr.isatty():
            self.shown = True
            print("hmm-tagger: compiling for this machine (first use only) ...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
