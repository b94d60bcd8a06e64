"""Eight numbers that a kernel treats as one: SIMD that reads like scalar code.

Each lane holds an independent target (a particle, a pixel) and lanes never mix, so results do not
depend on how wide the CPU's registers are. A plain number in an expression is rounded to the
lanes' precision and given to every lane. Unlike numba's loop vectorizer, this cannot silently fall
back to scalar code, and sums stay in registers.

Apart from `table`, the functions here work only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from irongall.kernels.arrays import Floats

LANES = 8

Lanes = Any
"""The annotation for a value of eight lanes."""

intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


def table(*rows: Floats, dtype: Any = np.float32) -> Floats:
    """Stack rows of equal length, and pad them to whole lanes by repeating the last column."""
    stacked = np.vstack(rows).astype(dtype, order="C")
    return np.pad(stacked, ((0, 0), (0, -stacked.shape[1] % LANES)), mode="edge")


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _lanes_among(*operands: Any) -> _Lanes | None:
    """The type of an operation on lanes of one precision and plain numbers."""
    kinds = {operand for operand in operands if not isinstance(operand, types.Number)}
    kind = kinds.pop() if len(kinds) == 1 else None
    return kind if isinstance(kind, _Lanes) else None


def _widen(context: Any, builder: Any, value: Any, kind: Any, lanes: Any) -> Any:
    if isinstance(kind, _Lanes):
        return value
    vector = context.get_value_type(lanes)(ir.Undefined)
    number = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(vector, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(operation: Any, emit: Callable[..., Any], result: _Lanes | None = None) -> None:
    """Teach numba a binary operation. `emit(builder, left, right)` writes its instructions."""

    def result_type(left: Any, right: Any) -> _Lanes | None:
        lanes = _lanes_among(left, right)
        return lanes and (result or lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _lanes_among(*signature.args)
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *each, lanes) for each in operands))

    type_callable(operation)(lambda _: result_type)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *kinds)(lower)


def minimum(left: Lanes, right: Lanes) -> Lanes:
    """The lesser in each lane; `right` if either is NaN."""


def maximum(left: Lanes, right: Lanes) -> Lanes:
    """The greater in each lane; `right` if either is NaN."""


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


def _choice(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _plain, _in_place, _instruction in (
    (operator.add, operator.iadd, ir.IRBuilder.fadd),
    (operator.sub, operator.isub, ir.IRBuilder.fsub),
    (operator.mul, operator.imul, ir.IRBuilder.fmul),
    (operator.truediv, operator.itruediv, ir.IRBuilder.fdiv),
    (operator.and_, operator.iand, ir.IRBuilder.and_),
):
    _define(_plain, _instruction)
    _define(_in_place, _instruction)
_define(operator.lt, _comparison("<"), _Lanes(types.boolean))
_define(operator.gt, _comparison(">"), _Lanes(types.boolean))
_define(minimum, _choice("<"))
_define(maximum, _choice(">"))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes where a comparison held, `otherwise` in the rest."""
    lanes: Any = _lanes_among(chosen, otherwise)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        options = (_widen(context, builder, values[i], signature.args[i], lanes) for i in (1, 2))
        return builder.select(values[0], *options)

    return lanes(mask, chosen, otherwise), lower


@intrinsic
def anywhere(_: Any, mask: Any) -> Any:
    """Whether a comparison held in any lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), lower


def _in_each_lane(operation: str, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        name = f"llvm.{operation}.v{LANES}f{lanes.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return lanes(lanes), lower


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    """The correctly rounded square root of each lane."""
    return _in_each_lane("sqrt", lanes)


@intrinsic
def floor(_: Any, lanes: Any) -> Any:
    """Each lane, rounded down."""
    return _in_each_lane("floor", lanes)


@intrinsic
def absolute(_: Any, lanes: Any) -> Any:
    """Each lane, without its sign."""
    return _in_each_lane("fabs", lanes)


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One float in every lane, at that float's precision."""
    lanes = _Lanes(number)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _widen(context, builder, values[0], number, lanes)

    return lanes(number), lower


@intrinsic
def in_double(_: Any, lanes: Any) -> Any:
    """Lanes of single precision, in double."""
    double = _Lanes(types.float64)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(values[0], context.get_value_type(double))

    return double(lanes), lower


@intrinsic
def lane(_: Any, lanes: Any, number: Any) -> Any:
    """The value in one lane."""
    return lanes.dtype(lanes, number), lambda _, builder, __, values: builder.extract_element(
        *values
    )


@intrinsic
def pick(_: Any, options: Any, numbers: Any) -> Any:
    """In each lane, the lane of `options` that `numbers` names, counting round from 0 to 7."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.VectorType(ir.IntType(32), LANES)
        index = builder.and_(builder.fptosi(values[1], whole), whole([LANES - 1] * LANES))
        picked = values[0]
        # One instruction does it, which LLVM does not find by itself.
        if options.dtype == types.float32 and "+avx2" in context.codegen().magic_tuple()[2]:
            kind = ir.FunctionType(picked.type, [picked.type, whole])
            permute = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.permps")
            return builder.call(permute, [picked, index])
        for each in map(ir.IntType(32), range(LANES)):
            option = builder.extract_element(values[0], builder.extract_element(index, each))
            picked = builder.insert_element(picked, option, each)
        return picked

    return options(options, numbers), lower


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, ... 7 in single precision."""
    numbers = ir.VectorType(ir.FloatType(), LANES)([*map(float, range(LANES))])
    return _Lanes(types.float32)(), lambda *_: numbers


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = [
        context.cast(builder, value, each, types.intp)
        for value, each in zip(cgutils.unpack_tuple(builder, values[1]), index_kind, strict=True)
    ]
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(first, context.get_value_type(_Lanes(kind.dtype)).as_pointer())


def _lanes_of(array: Any) -> _Lanes:
    return _Lanes(types.float32 if array.dtype == types.uint8 else array.dtype)


@intrinsic
def holds_bytes(_: Any, array: Any) -> Any:
    """Whether it is an array of bytes. The compiler knows, so a branch on this costs nothing."""
    return types.boolean(array), lambda *_: ir.IntType(1)(int(array.dtype == types.uint8))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The eight values from an index tuple onward, along the last axis. Bounds are not checked.

    Bytes are read as single-precision numbers from 0 to 255.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        if array.dtype != types.uint8:
            return builder.load(address, align=4)
        return builder.uitofp(
            builder.load(address, align=1), context.get_value_type(signature.return_type)
        )

    return (_lanes_of(array)(array, index), lower) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write eight values from an index tuple onward, in the array's type: the reverse of `load`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, stored = _address(context, builder, signature, values), values[2]
        if isinstance(array.dtype, types.Integer):
            whole = builder.fptosi(stored, ir.VectorType(ir.IntType(32), LANES))
            stored = builder.trunc(whole, address.type.pointee)
        elif array.dtype != lanes.dtype:
            stored = builder.fptrunc(stored, address.type.pointee)
        builder.store(stored, address, align=min(array.dtype.bitwidth // 8, 4))
        return context.get_dummy_value()

    fits = array.layout == "C" and array.dtype.bitwidth <= lanes.dtype.bitwidth
    return (types.none(array, index, lanes), lower) if fits else None


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring a place in an array into the cache. It may lie out of bounds."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, whole = _address(context, builder, signature, values), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [builder.bitcast(address, cgutils.voidptr_t), *map(whole, (0, 3, 1))])
        return context.get_dummy_value()

    return types.none(array, index), lower
