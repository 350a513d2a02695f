"""How kernels are compiled."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numba.extending import register_jitable

from .cache import PACKAGE, KernelCache
from .pipelines import HelperPipeline, KernelPipeline

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a number's width; these widen it.
int64 = cast(Callable[[Any], int], np.int64)
float64 = cast(Callable[[Any], float], np.float64)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _cached(function, pipeline_class=KernelPipeline)


def vectorised_kernel(function: Function) -> Function:
    """A kernel whose inner loops are long enough to gain from the processor's vector units."""
    return _cached(function)


def _cached(function: Function, **options: Any) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    dispatcher: Any = njit(**options)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It may not allocate."""
    # Without the runtime, numba counts no references, which would cost more than the work.
    register = register_jitable(
        _nrt=False,
        no_cfunc_wrapper=True,
        error_model="numpy",
        forceinline=True,
        pipeline_class=HelperPipeline,
    )
    return cast(Function, register(function))


def inlined(function: Function) -> Function:
    """Paste a function into its kernels. Each level of calls would optimise all below it again."""
    return cast(Function, njit(inline="always")(getattr(function, "py_func", function)))


class _CompilationNotice(event.Listener):
    """Tells a waiting user, once, why the first call is slow."""

    shown = False

    def on_start(self, started: Any) -> None:
        ours = str(started.data["dispatcher"].py_func.__module__).startswith(PACKAGE)
        if ours and not self.shown and sys.stderr is not None and sys.stderr.isatty():
            self.shown = True
            print("hmm-tagger: compiling for this machine (first use only) ...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
