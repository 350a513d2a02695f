"""Puts our cache in the place of numba's. No other module touches numba's private names."""

import pickle
import platform
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding
from numba.core import caching, compiler, config, serialize
from numba.core.runtime import rtsys

from .cache import BUILT, fetch, file_name, read_whole, store
from .families import FAMILIES

# Without the runtime, numba counts no references, which would cost more than the work.
NO_RUNTIME = {"_nrt": False}


@cache
def _family() -> str | None:
    """That of the code which came with the package, if this processor can run it."""
    name, needs = FAMILIES.get(platform.machine().lower(), (None, []))
    try:
        features = llvmlite.binding.get_host_cpu_features()
    except RuntimeError:
        features = {}
    is_chosen = vars(config)["CPU_NAME"] not in (None, name)
    return name if all(map(features.get, needs)) and not is_chosen else None


class KernelCache(caching.NullCache):
    """One file for each signature of a kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _name(self, signature: Any, processor: tuple[object, ...]) -> str:
        settings = [vars(config)[name] for name in ("BOUNDSCHECK", "OPT")]
        return file_name(self._function, str(signature), processor, settings)

    def load_overload(self, signature: Any, context: Any) -> Any:
        processor, content = context.codegen().magic_tuple(), None
        if family := _family():
            content = read_whole(BUILT / self._name(signature, (processor[0], family, "")))
        if content is None and (content := fetch(self._name(signature, processor))) is None:
            return None
        rtsys.initialize(context)  # all that running needs; numba would load its whole compiler
        return compiler.CompileResult._rebuild(context, *pickle.loads(content.data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # such code holds this process's addresses
            bare = result._replace(type_annotation=None)  # which is slow to print
            name = self._name(signature, result.codegen.magic_tuple())
            store(name, serialize.dumps(bare._reduce()))


def use_cache(dispatcher: Any) -> None:
    dispatcher._cache = KernelCache(dispatcher.py_func)
