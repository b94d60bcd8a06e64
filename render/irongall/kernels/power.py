"""x to any power, in lanes and from exact arithmetic alone, as `exact` does for one number."""

import math
from typing import Any

from llvmlite import ir
from numba import types

from irongall.kernels.exact import ARTANH, EXPONENTIAL, polynomial
from irongall.kernels.jit import inline
from irongall.kernels.lanes import LANES, Lanes, intrinsic, maximum, minimum

# Single precision needs only the lowest powers of each series.
_SINGLE_ARTANH, _SINGLE_EXPONENTIAL = ARTANH[-5:], EXPONENTIAL[-8:]
LN2 = 0.6931471805599453
_LAYOUTS = {32: (23, 127), 64: (52, 1023)}  # IEEE 754: bits of the mantissa, and exponent bias.


@inline
def power(x: Lanes, exponent: float) -> Lanes:
    """x to a power, for normal positive x. Results are kept between 2^-120 and 2^120."""
    doublings = _exponent(x * math.sqrt(2))
    mantissa = x * _two_to(0 - doublings)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    series = polynomial(ARTANH, square) if _is_double(x) else polynomial(_SINGLE_ARTANH, square)
    log2 = minimum(maximum((doublings + ratio * series * (2 / LN2)) * exponent, -120), 120)

    # Adding a large number and taking it away again rounds to a whole one.
    large = 1.5 * (1 << 52 if _is_double(x) else 1 << 23)
    whole = (log2 + large) - large
    rest = (log2 - whole) * LN2
    series = (
        polynomial(EXPONENTIAL, rest) if _is_double(x) else polynomial(_SINGLE_EXPONENTIAL, rest)
    )
    return series * _two_to(whole)


@intrinsic
def _is_double(_: Any, lanes: Any) -> Any:
    return types.boolean(lanes), lambda *_: ir.IntType(1)(lanes.dtype.bitwidth == 64)


def _bit_layout(lanes: Any) -> tuple[Any, Any, Any]:
    integers = ir.VectorType(ir.IntType(lanes.dtype.bitwidth), LANES)
    mantissa_bits, bias = _LAYOUTS[lanes.dtype.bitwidth]
    return integers, integers([mantissa_bits] * LANES), integers([bias] * LANES)


_SMALL_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


@intrinsic
def _exponent(_: Any, lanes: Any) -> Any:
    """floor(log2 x), read from the bits."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers, mantissa_bits, bias = _bit_layout(lanes)
        whole = builder.sub(builder.lshr(builder.bitcast(values[0], integers), mantissa_bits), bias)
        return builder.sitofp(builder.trunc(whole, _SMALL_INTEGERS), values[0].type)

    return lanes(lanes), lower


@intrinsic
def _two_to(_: Any, lanes: Any) -> Any:
    """2^n for whole n, written into the bits."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers, mantissa_bits, bias = _bit_layout(lanes)
        whole = builder.sext(builder.fptosi(values[0], _SMALL_INTEGERS), integers)
        return builder.bitcast(builder.shl(builder.add(whole, bias), mantissa_bits), values[0].type)

    return lanes(lanes), lower
