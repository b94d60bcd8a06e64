"""SVG's lengths, transforms and viewports, as numbers and 3 by 3 matrices."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from irongall.core.page import Box
from irongall.kernels.arrays import Floats

NUMBER = r"[-+]?(?:\d++(?:\.\d*+)?|\.\d+)(?:[eE][-+]?\d+)?"
_QUANTITY = re.compile(rf"({NUMBER})(%|[a-zA-Z]*)")
_PIXELS = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3, "pc": 16}
_PIXELS |= {"q": 96 / 101.6, "rem": 16}
_EMS = {"em": 1.0, "ex": 0.5, "ch": 0.5}
_RADIANS = {"": math.pi / 180, "deg": math.pi / 180, "rad": 1.0, "grad": math.pi / 200}
_RADIANS |= {"turn": math.tau}
_ACROSS, _DOWN = {"left": "0%", "right": "100%"}, {"top": "0%", "bottom": "100%"}


class Units(NamedTuple):
    """What relative lengths are measured against. Its methods raise ValueError for a bad value."""

    width: float
    height: float
    em: float = 16.0

    def x(self, written: str) -> float:
        return self._length(written, self.width)

    def y(self, written: str) -> float:
        return self._length(written, self.height)

    def size(self, written: str) -> float:
        """A length in no one direction, such as a radius."""
        return self._length(written, math.hypot(self.width, self.height) / math.sqrt(2))

    def font_size(self, written: str) -> float:
        return self._length(written, self.em)

    def transform(self, written: str) -> Floats:
        """The matrix of a list of transforms, as an attribute or as CSS writes them."""
        matrix = np.eye(3)
        if not re.fullmatch(r"none|(\w+\s*\([^()]*\)[\s,]*)*", written):
            raise ValueError(written)
        for name, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", written):
            values = [found[0] for found in _QUANTITY.finditer(arguments)]
            matrix = matrix @ self._one_transform(name.lower(), values)
        return matrix

    def origin(self, written: str) -> tuple[float, float]:
        """The point that a transform-origin names."""
        x, y = [*written.lower().replace("center", "50%").split(), "50%"][:2]
        x, y = (y, x) if x in _DOWN or y in _ACROSS else (x, y)
        return self.x(_ACROSS.get(x, x)), self.y(_DOWN.get(y, y))

    def _one_transform(self, name: str, values: list[str]) -> Floats:
        match name, values:
            case "matrix", [_, _, _, _, _, _]:
                return affine(*map(float, values))
            case (("translate" | "translatex" | "translate3d"), [x, *rest]):
                return shift(self.x(x), self.y(rest[0]) if rest else 0.0)
            case "translatey", [y]:
                return shift(0.0, self.y(y))
            case (("scale" | "scale3d"), [x, *rest]):
                return affine(share(x), 0, 0, share(rest[0] if rest else x))
            case "scalex", [x]:
                return affine(share(x), 0, 0, 1)
            case "scaley", [y]:
                return affine(1, 0, 0, share(y))
            case (("rotate" | "rotatez"), [turn]):
                return rotation(angle(turn))
            case "rotate", [turn, x, y]:
                return about(rotation(angle(turn)), float(x), float(y))
            case (("skew" | "skewx"), [x, *rest]):
                return affine(1, math.tan(angle(rest[0])) if rest else 0, math.tan(angle(x)), 1)
            case "skewy", [y]:
                return affine(1, math.tan(angle(y)), 0, 1)
        raise ValueError(name)

    def _length(self, written: str, whole: float) -> float:
        relative = {name: ems * self.em for name, ems in _EMS.items()}
        window = {"%": whole / 100, "vw": self.width / 100, "vh": self.height / 100}
        return _quantity(written, (_PIXELS | relative | window).get)


def angle(written: str) -> float:
    """An angle in radians."""
    return _quantity(written, _RADIANS.get)


def share(written: str) -> float:
    """A number, or a percentage as a number."""
    return _quantity(written, {"": 1.0, "%": 0.01}.get)


def _quantity(written: str, worth: Callable[[str], float | None]) -> float:
    found = _QUANTITY.fullmatch(written.strip())
    if not found or (unit := worth(found[2].lower())) is None:
        raise ValueError(written)
    return float(found[1]) * unit


def affine(a: float, b: float, c: float, d: float, e: float = 0.0, f: float = 0.0) -> Floats:
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def shift(x: float, y: float) -> Floats:
    return affine(1, 0, 0, 1, x, y)


def rotation(radians: float) -> Floats:
    return affine(math.cos(radians), math.sin(radians), -math.sin(radians), math.cos(radians))


def about(matrix: Floats, x: float, y: float) -> Floats:
    """The same transform with its origin at a point."""
    return shift(x, y) @ matrix @ shift(-x, -y)


def onto(box: Box) -> Floats:
    """The transform that takes the unit square onto a box."""
    return affine(box.width, 0, 0, box.height, box.left, box.top)


def transformed(matrix: Floats, points: Floats) -> Floats:
    return points[:, :1] * matrix[:2, 0] + points[:, 1:] * matrix[:2, 1] + matrix[:2, 2]


def view_box(written: str) -> Box | None:
    """The box of a viewBox attribute, or None if it has none that can be used."""
    numbers = [float(each) for each in re.findall(NUMBER, written)]
    return Box(*numbers) if len(numbers) == 4 and min(numbers[2:]) > 0 else None


def fitting(view: Box, port: Box, aspect: str) -> Floats:
    """The transform that fits a viewBox into a viewport, as a preserveAspectRatio asks."""
    across, down = port.width / view.width, port.height / view.height
    if "none" not in aspect:
        across = down = (max if "slice" in aspect else min)(across, down)
    x, y = ({"in": 0.0, "ax": 1.0}.get(aspect.partition(axis)[2][:2], 0.5) for axis in ("xM", "YM"))
    left = port.left + x * (port.width - view.width * across) - view.left * across
    top = port.top + y * (port.height - view.height * down) - view.top * down
    return affine(across, 0, 0, down, left, top)
