"""Puts tables behind one pointer. As tuples, numba would unpack every array at each call."""

from typing import Any, Generic, TypeVar

from numba import types
from numba.experimental import structref

from .instructions import borrowed
from .jit import kernel

Value = TypeVar("Value")


@structref.register
class _HandleType(types.StructRef):
    pass


class Handle(structref.StructRefProxy, Generic[Value]):
    """A kernel makes one as Handle(value), and Python by `handle_of`."""

    value: Value

    def __reduce__(self) -> tuple[object, ...]:
        return handle_of, (self.value,)


structref.define_proxy(Handle, _HandleType, ["value"])


@kernel
def _borrow(value: Any) -> Handle[Any]:
    return Handle(borrowed(value))


def handle_of(value: Value) -> Handle[Value]:
    """Of nested tuples with arrays."""
    handle = _borrow(value)
    handle.value = value  # which keeps the arrays alive
    return handle
