"""What a recipe puts on the table: magnets, bobs and a swarm."""

import math
from typing import ClassVar, Literal

import numpy as np

from irongall.core.settings import MAX_TIME, Point, Section, ShortForm, setting
from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.sims.region import Region

MAX_SWARM = 200_000


class Magnet(Section):
    """One of `sim.magnets`, or for short [x, y]. A count may be written in place of the list."""

    short_form: ClassVar = ShortForm(list, "at")
    can_be_counted: ClassVar = True

    at: Point | None = setting(None, "Its place, if not the one that `layout` gives it.")
    strength: float = setting(1.0, "Negative repels.", ge=-1000, le=1000)


class Release(Section):
    """One of `sim.bobs`, or for short [x, y]. Each has a twin."""

    short_form: ClassVar = ShortForm(list, "at")

    at: Point | None = setting(None, "Where it is let go. By default the seed decides.", fixed=True)
    velocity: Point = setting((0.0, 0.0), "The push that it is given.", fixed=True)
    time: float = setting(0.0, "When.", unit="s", ge=0, le=MAX_TIME, fixed=True)


class Swarm(Section):
    """Many bobs, let go together from a patch."""

    count: int = setting(0, "How many.", ge=0, le=MAX_SWARM, usual=(0, 5000))
    at: Point = setting((0.0, 0.0), "The middle of the patch.", fixed=True)
    radius: float = setting(2.5, "Its radius.", ge=0, le=1000, fixed=True)
    shape: Literal["ring", "disc"] = setting("ring", "Evenly on its edge, or scattered over it.")
    swirl: float = setting(
        0.0, "How fast it circles the pivot.", unit="radians per s", ge=-10, le=10, fixed=True
    )

    def releases(self, seed: int) -> Floats:
        """The bobs at their release, as (4, count): x, y and their two velocities."""
        if self.shape == "disc":
            offset = Region(self.radius, self.radius, True).scatter(seed, self.count)
        else:
            offset = self.radius * ring(self.count)
        x, y = (offset + np.array(self.at)).T
        return np.stack([x, y, -self.swirl * y, self.swirl * x])


def ring(count: int) -> Floats:
    """(count, 2) points on the unit circle, anticlockwise from the top."""
    cosine, sine = exact.unit_vectors(2 * math.pi * np.arange(count) / count).T
    return np.stack([0 - sine, cosine], axis=1)
