"""Processor instructions that numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

LANES = 32
MASK_BYTES = 64  # that one instruction compares, for a mask with a bit each
intrinsic: Any = _intrinsic  # callers leave out the typing context, which its type cannot say


def _address(context: Any, builder: Any, kind: Any, array: Any, item: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [item]), target.as_pointer())


def padded(n: int, lanes: int = LANES // 2) -> int:
    """The least multiple of a vector's lanes that holds n items."""
    return -(-n // lanes) * lanes


@intrinsic
def count_bits(typing_context: Any, mask: Any) -> Any:
    """The number of ones in a 64-bit mask."""
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest(typing_context: Any, mask: Any) -> Any:
    """The place of the lowest one in a 64-bit mask; 64 if it has none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest(typing_context: Any, mask: Any) -> Any:
    """The place of the highest one in a 64-bit mask."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(63), builder.ctlz(args[0], cgutils.false_bit))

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
def borrowed(typing_context: Any, tables: Any) -> Any:
    """The same nested tuples, with arrays that count no references. Python must keep them alive."""

    def without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Buffer):  # an array, or bytes
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        for place, item_kind in enumerate(getattr(kind, "types", ())):
            item = without_owners(context, builder, item_kind, builder.extract_value(value, place))
            value = builder.insert_value(value, item, place)
        return value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return without_owners(context, builder, tables, args[0])

    return tables(tables), generate


@intrinsic
def select(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for a condition that no processor can predict."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return if_true(types.boolean, if_true, if_true), generate


@intrinsic
def sum_lanes(typing_context: Any, sums: Any, to: Any, table: Any, starts: Any, n: Any) -> Any:
    """Set LANES int16 `sums`, from item `to` on, to the sum of n rows of an int8 table.

    The rows start at the items starts[:n].
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        wide, narrow = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 8))
        kinds, total = signature.args, cgutils.alloca_once_value(builder, wide(None))
        with cgutils.for_range(builder, args[4]) as loop:
            start = _address(context, builder, kinds[3], args[3], loop.index, ir.IntType(64))
            item = builder.add(builder.load(start), args[1])
            row = builder.load(_address(context, builder, kinds[2], args[2], item, narrow), align=1)
            builder.store(builder.add(builder.load(total), builder.sext(row, wide)), total)
        target = _address(context, builder, kinds[0], args[0], args[1], wide)
        builder.store(builder.load(total), target, align=2)

    return types.void(sums, types.int64, table, starts, types.int64), generate


@intrinsic
def load_int64(typing_context: Any, data: Any, start: Any) -> Any:
    """The eight bytes from `start` on, as a little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature.args[0], args[0], args[1], ir.IntType(64))
        return builder.load(address, align=1)

    return types.int64(data, types.int64), generate


def _byte_comparison(operator: str, width: int) -> Any:
    """Compares the `width` bytes from `start` on with `limit`, and gives a bit for each."""

    @intrinsic
    def compare(typing_context: Any, data: Any, start: Any, limit: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector = ir.VectorType(cgutils.int8_t, width)
            address = _address(context, builder, signature.args[0], args[0], args[1], vector)
            first = builder.insert_element(vector(None), args[2], cgutils.int32_t(0))
            limits = builder.shuffle_vector(
                first, first, ir.VectorType(cgutils.int32_t, width)(None)
            )
            results = builder.icmp_unsigned(operator, builder.load(address, align=1), limits)
            return builder.zext(builder.bitcast(results, ir.IntType(width)), ir.IntType(64))

        return types.int64(data, types.int64, types.uint8), generate

    return compare


bytes_below = _byte_comparison("<", MASK_BYTES)
bytes_equal = _byte_comparison("==", MASK_BYTES)
eight_bytes_up_to = _byte_comparison("<=", 8)


@intrinsic
def copy_bytes(
    typing_context: Any, target: Any, to: Any, source: Any, start: Any, size: Any
) -> Any:
    """Copy `size` bytes from item `start` of an array on, to item `to` of another."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        into = _address(context, builder, signature.args[0], args[0], args[1], cgutils.int8_t)
        out_of = _address(context, builder, signature.args[2], args[2], args[3], cgutils.int8_t)
        cgutils.raw_memcpy(builder, into, out_of, args[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), generate
