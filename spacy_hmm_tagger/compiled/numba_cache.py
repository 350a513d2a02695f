"""Puts our cache in the place of numba's. No other module touches numba's private names."""

import pickle
import platform
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding
from numba.core import caching, compiler, config, serialize
from numba.core.runtime import rtsys

from .cache import BUILT, fetch, namer, read_whole, store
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
    settings = vars(config)
    is_chosen = settings["CPU_NAME"] not in (None, name) or settings["CPU_FEATURES"]
    is_chosen = is_chosen or "avx" in needs and not settings["ENABLE_AVX"]
    return name if all(map(features.get, needs)) and not is_chosen else None


def _only_for_calling(result: Any) -> tuple[object, ...]:
    """What numba would keep, less what links other code to it, which is most of a load's time."""
    library, *middle, environments = result._replace(type_annotation=None)._reduce()
    name, kind, (machine_code, _) = library
    entry = result.fndesc.llvm_cpython_wrapper_name
    symbols = llvmlite.binding.parse_assembly(f'@"{entry}" = global i8 0').as_bitcode()
    return (
        (name, kind, (machine_code, symbols)),
        *middle,
        [own for own in environments if own.consts],
    )


class KernelCache(caching.NullCache):
    """One file for each signature of a kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._file_name = namer(function)

    def _name(self, signature: Any, processor: tuple[object, ...]) -> str:
        settings = [vars(config)[name] for name in ("BOUNDSCHECK", "OPT")]
        return self._file_name(str(signature), processor, settings)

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
            name = self._name(signature, result.codegen.magic_tuple())
            store(name, [serialize.dumps(_only_for_calling(result))])


def use_cache(dispatcher: Any) -> None:
    dispatcher._cache = KernelCache(dispatcher.py_func)
