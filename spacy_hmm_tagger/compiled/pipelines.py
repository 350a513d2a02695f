"""Spares the compiler work that no kernel gains from.

The classes override hooks of numba's. A release that drops a hook only compiles more slowly.
"""

import gc
from typing import Any

from llvmlite.binding import parse_assembly
from numba.core import codegen, compiler, ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites, NoPythonSupportedFeatureValidation
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

# For array expressions, closures and `with`, which kernels do not use.
_UNNEEDED = (NopythonRewrites, InlineClosureLikes, WithLifting)


class _ShortLoopLibrary(codegen.JITCodeLibrary):
    _own_names: frozenset[str] = frozenset()

    def add_ir_module(self, module: Any) -> None:
        """Most loops here run two or three times, so unrolling them would only add branches."""
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("optsize")
        self._own_names = self._own_names.union(module.globals)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """Let go of the callees' environments. Loading them would import much of the compiler."""
        for variable in self._final_module.global_variables:
            if variable.linkage.name == "common" and variable.name not in self._own_names:
                variable.linkage = "linkonce_odr"
        super()._optimize_final_module()


class _KernelLibrary(_ShortLoopLibrary):
    def _get_module_for_linking(self) -> Any:
        """Just its entry point's name: no kernel calls another, and the rest is slow to load."""
        names = (f.name for f in self._final_module.functions if "cpython" in f.name)
        return parse_assembly("".join(f'define void @"{name}"() {{ ret void }}' for name in names))


class _HelperLibrary(_ShortLoopLibrary):
    """A helper is optimised, and turned into machine code, only as a part of its kernels."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # it keeps a copy, with the bodies
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.Tuple | types.UniTuple):
        return types.BaseTuple.from_types(list(map(_unsigned, index.types)))
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _TrustIndexes(FunctionPass):
    """Only a constant index may count from the end. Allowing all would double the instructions."""

    _name = "hmm_tagger_trust_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for step, signature in list(state.calltypes.items()):
            is_indexing = isinstance(step, ir.SetItem) or getattr(step, "op", "") == "getitem"
            if is_indexing and isinstance(signature.args[0], types.Buffer):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class KernelPipeline(compiler.Compiler):
    library: type[codegen.JITCodeLibrary] = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [step for step in passes.passes if step[0] not in _UNNEEDED]
        passes.add_pass_after(_TrustIndexes, NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # collections would take a tenth of the time
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class HelperPipeline(KernelPipeline):
    library = _HelperLibrary
