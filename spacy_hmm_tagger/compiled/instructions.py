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


@intrinsic
def load_int64(typing_context: Any, data: Any, start: Any) -> Any:
    """The eight bytes from `start` on, as a little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature.args[0], args[0], args[1], ir.IntType(64))
        return builder.load(address, align=1)

    return types.int64(data, types.int64), generate


@intrinsic
def bytes_below(typing_context: Any, data: Any, start: Any, limit: Any) -> Any:
    """A mask of those of the 64 bytes from `start` on that are less than `limit`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(cgutils.int8_t, 64)
        address = _address(context, builder, signature.args[0], args[0], args[1], vector)
        first = builder.insert_element(vector(None), args[2], cgutils.int32_t(0))
        limits = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 64)(None))
        below = builder.icmp_unsigned("<", builder.load(address, align=1), limits)
        return builder.bitcast(below, ir.IntType(64))

    return types.int64(data, types.int64, types.uint8), generate


@intrinsic
def copy_bytes(
    typing_context: Any, target: Any, to: Any, source: Any, start: Any, size: Any
) -> Any:
    """target[to:to + size] = source[start:start + size]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        into = _address(context, builder, signature.args[0], args[0], args[1], cgutils.int8_t)
        out_of = _address(context, builder, signature.args[2], args[2], args[3], cgutils.int8_t)
        cgutils.raw_memcpy(builder, into, out_of, args[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), generate
