"""The gentle step that kernels fade things in and out with."""

from irongall.kernels.jit import inline


@inline
def smoothstep(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)
