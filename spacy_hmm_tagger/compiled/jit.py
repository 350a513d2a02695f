"""How kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from ..errors import NoCompilerError
from .cache import PACKAGE
from .numba_cache import NO_RUNTIME, use_cache

if vars(numba.config)["DISABLE_JIT"]:
    raise NoCompilerError("the tagger runs only as compiled code; unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

# In a kernel, int() keeps a number's width; these widen it.
int64 = cast(Callable[[Any], int], np.int64)
float64 = cast(Callable[[Any], float], np.float64)
# numba tests each signed index for being negative, which costs a hot loop a tenth of its time.
unsigned = cast(Callable[[Any], int], np.uint64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    use_cache(dispatcher)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It may not allocate."""
    return cast(Function, register_jitable(forceinline=True, **NO_RUNTIME, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Paste a function into its kernels. Each level of calls would optimise all below it again."""
    return cast(Function, numba.njit(inline="always")(getattr(function, "py_func", function)))


@helper
def indexes(start: int, stop: int) -> range:
    """A range of unsigned numbers."""
    return range(unsigned(start), unsigned(stop))


class _CompilationNotice(event.Listener):
    """Tells a waiting user, once, why a call is slow."""

    shown = False

    def on_start(self, started: Any) -> None:
        is_ours = str(started.data["dispatcher"].py_func.__module__).startswith(PACKAGE)
        if is_ours and not self.shown:
            self.shown = True
            logging.getLogger(__name__).warning("hmm-tagger: compiling for this machine, once ...")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
