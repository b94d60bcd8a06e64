"""How a cloud of particles deals with those that are far away, and with those that are too near."""

import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from irongall.core.errors import SettingError
from irongall.core.settings import IS_ACCURACY, setting
from irongall.kernels.jit import inline
from irongall.kernels.quadtree import Opening

MAX_COUNT = 10_000_000
MAX_EXACT_COUNT = 200_000

Core = Literal["clamp", "plummer", "collide"]
"""r = max(distance, clamp); or r^2 = distance^2 + clamp^2; or hard discs, a clamp across."""

FarField = Literal["tree", "exact", "coarse", "none"]
Accuracy = Annotated[float, IS_ACCURACY]


def scale_setting() -> Any:
    """The declaration of `sim.scale`, which dipoles and gravity share."""
    return setting(1.0, "The distance that the law counts as 1.", unit="spacings", ge=0.01, le=100)


def opening_angle_setting() -> Any:
    """The declaration of `sim.opening_angle`, which dipoles and gravity share."""
    return setting(0.5, "Lower makes the tree slower and truer.", ge=0.05, le=1)


def has_fixed_range(far_field: FarField) -> bool:
    return far_field in ("coarse", "none")


class Reach(NamedTuple):
    """How a kernel sums the far field through the tree. Lengths are in the law's own units."""

    opening_angle: float
    fixed_range: float = 0.0  # if above 0, any cell beyond this is far, however large
    terms: int = 2  # of a far cell: none, its sum alone, or its shape too

    @classmethod
    def of(cls, far_field: FarField, opening_angle: float, fixed_range: float) -> "Reach":
        if has_fixed_range(far_field):
            return cls(opening_angle, fixed_range, 1 if far_field == "coarse" else 0)
        return cls(opening_angle)


@inline
def opening(reach: Reach, least: float, margin: float, setback: float) -> Opening:
    """The conditions under which a cell counts as far.

    No cell within `least` is ever far. The margin and the setback only serve accuracy.
    """
    if reach.fixed_range:
        return Opening(max(least, reach.fixed_range), np.inf, 0.0)
    return Opening(max(least, margin), reach.opening_angle, setback)


def check_cost(count: int, far_field: FarField, near: float) -> None:
    """Raise a SettingError if a step would sum too many pairs.

    `near` is the distance, in spacings, within which every pair is summed.
    """
    if far_field == "exact" and count > MAX_EXACT_COUNT:
        problem = f'"exact" sums all pairs, and takes at most {MAX_EXACT_COUNT:,} particles'
        raise SettingError(("far_field",), f'{problem}. Use "tree", or lower sim.count.')
    if count * min(math.pi * near * near, count) > MAX_EXACT_COUNT * MAX_EXACT_COUNT:
        problem = "so many particles with so wide a reach would take minutes a step"
        cure = "Lower it, or sim.clamp, sim.scale or the ranges."
        raise SettingError(("count",), f"{problem}. {cure}")
