"""Processor instructions that numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

LANES = 16
intrinsic: Any = _intrinsic  # callers leave out the typing context, which its type cannot say


def _address(context: Any, builder: Any, kind: Any, array: Any, item: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [item]), target.as_pointer())


def padded(n: int) -> int:
    """The least multiple of LANES that holds n items."""
    return -(-n // LANES) * LANES


@intrinsic
def count_bits(typing_context: Any, mask: Any) -> Any:
    """The number of ones in a 64-bit mask."""
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest(typing_context: Any, mask: Any) -> Any:
    """The place of the lowest one in a 64-bit mask."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, wrapping at 64 bits. numba's own operators leave an overflow undefined."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.add(builder.mul(args[0], args[1]), args[2])

    return types.int64(types.int64, types.int64, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, item: Any) -> Any:
    """Start to load item number `item` of a contiguous array. Waiting for memory is most of the
    cost of tagging, and this lets the waits overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature.args[0], args[0], args[1], cgutils.int8_t)
        options = [cgutils.int32_t(value) for value in (0, 3, 1)]  # read, keep, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *options])

    return types.void(array, types.int64), generate


@intrinsic
def add_lanes(typing_context: Any, sums: Any, to: Any, values: Any, start: Any) -> Any:
    """Add LANES int8 `values`, from item `start` on, to int16 `sums` from item `to` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        wide, narrow = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 8))
        target = _address(context, builder, signature.args[0], args[0], args[1], wide)
        source = _address(context, builder, signature.args[2], args[2], args[3], narrow)
        added = builder.sext(builder.load(source, align=1), wide)
        builder.store(builder.add(builder.load(target, align=2), added), target, align=2)

    return types.void(sums, types.int64, values, types.int64), generate
