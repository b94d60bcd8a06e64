"""Three-vectors with ordinary operators, which a kernel keeps in registers."""

import math
import operator
from typing import Any, NamedTuple

from numba.extending import overload

from irongall.kernels.jit import inline


class Vector(NamedTuple):
    """A three-vector that can be added, subtracted and scaled."""

    x: float
    y: float
    z: float

    def __add__(self, other: "Vector") -> "Vector":  # type: ignore[override]
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vector":  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor, self.z * factor)


def _compile_operator(operation: Any, method: Any) -> None:
    def choose(self: Any, other: Any) -> Any:
        return method if getattr(self, "instance_class", None) is Vector else None

    overload(operation, strict=False, jit_options={"forceinline": True})(choose)


_compile_operator(operator.add, Vector.__add__)
_compile_operator(operator.sub, Vector.__sub__)
_compile_operator(operator.mul, Vector.__mul__)

ZERO = Vector(0.0, 0.0, 0.0)
Matrix = tuple[Vector, Vector, Vector]  # by rows


@inline
def dot(a: Vector, b: Vector) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inline
def each_times(a: Vector, b: Vector) -> Vector:
    """The product of two vectors, component by component."""
    return Vector(a.x * b.x, a.y * b.y, a.z * b.z)


@inline
def times(matrix: Matrix, a: Vector) -> Vector:
    return Vector(dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a))


@inline
def inverse(symmetric: Matrix) -> Matrix:
    a, b, c = symmetric
    scale = 1 / dot(a, cross(b, c))
    return cross(b, c) * scale, cross(c, a) * scale, cross(a, b) * scale


@inline
def rotation(scalar: float, vector: Vector) -> Matrix:
    """The rotation matrix of a unit quaternion."""
    x, y, z = vector
    return (
        Vector(0.5 - y * y - z * z, x * y - scalar * z, x * z + scalar * y) * 2.0,
        Vector(x * y + scalar * z, 0.5 - x * x - z * z, y * z - scalar * x) * 2.0,
        Vector(x * z - scalar * y, y * z + scalar * x, 0.5 - x * x - y * y) * 2.0,
    )
