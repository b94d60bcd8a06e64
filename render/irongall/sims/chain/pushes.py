"""What pushes the chain without holding it: taps, and puffs of air."""

import math
from typing import Any, ClassVar, Self

import numpy as np

from irongall.core.settings import MAX_TIME, Point, Section, ShortForm, setting
from irongall.kernels import chance, exact
from irongall.kernels.arrays import Floats
from irongall.sims.vectors import mean


class Poke(Section):
    """One of `sim.pokes`, or for short [x, y]: a tap on the part of the chain nearest a point."""

    short_form: ClassVar = ShortForm(list, "at")

    at: Point | None = setting(
        None, "That point. Without one, the seed designs the poke.", fixed=True
    )
    time: float = setting(0.0, "When.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    strength: float = setting(
        0.05, "The momentum that it gives.", ge=-10, le=10, fixed=True, usual=(-0.2, 0.2)
    )
    slant: float | None = setting(
        None,
        "Its aim, anticlockwise of inward: 0, or the seed's.",
        unit="degrees",
        ge=-180,
        le=180,
        fixed=True,
    )
    width: float = setting(
        4.0, "Its spread along the ring.", unit="degrees", ge=0, le=90, fixed=True, usual=(1, 30)
    )
    copies: int | None = setting(
        None, "So many, evenly round the ring: 1, or the seed's. 2 are opposite.", ge=1, le=24
    )

    def designed(self, seed: int, index: int) -> Self:
        """This poke with all that was left open filled in. A seed's pokes share one symmetry."""
        design: dict[str, Any] = {"slant": 0.0, "copies": 1}
        if self.at is None:
            x, y = chance.directions(seed, "poke", index + 1)[-1].tolist()
            design = {
                "at": (round(x, 4), round(y, 4)),
                "slant": round(10 + 25 * float(chance.uniform(seed, "slant", index + 1)[-1]), 1),
                "copies": 3 + int(4 * chance.uniform(seed, "symmetry", 1)[0]),
            }
        open_keys = (name for name in design if getattr(self, name) is None)
        return self.model_copy(update={name: design[name] for name in open_keys})

    def kick(self, position: Floats) -> Floats:
        """The change in each bead's velocity."""
        assert self.copies and self.slant is not None  # It has been designed.
        count = len(position)
        dx, dy = (position - np.array(self.at)).T
        nearest = int(np.argmin(dx * dx + dy * dy))
        x, y = (mean(position) - position[nearest]).tolist()
        aim = exact.atan2(y, x) + math.pi / 180 * self.slant
        kick = np.zeros_like(position)
        for copy in range(self.copies):
            shares = self._shares(nearest + copy * count / self.copies, count)
            direction = np.array(exact.cos_sin(aim + 2 * math.pi * copy / self.copies))
            kick += self.strength * count * shares[:, None] * direction
        return kick

    def _shares(self, middle: float, count: int) -> Floats:
        """A bell curve over the beads, which adds up to 1."""
        apart = (np.arange(count) - middle + count / 2) % count - count / 2
        apart /= max(self.width / 360 * count, 0.05)
        bell = np.array([exact.exp(-each * each / 2) for each in apart.tolist()])
        return bell / exact.ordered_sum(bell)


class Puff(Section):
    """One of `sim.puffs`: a jet of air, which swells and dies away."""

    at: Point = setting((0.0, -1.0), "Where it blows hardest.")
    push: Point = setting((0.5, 0.0), "The acceleration there.", unit="radii per s²")
    radius: float = setting(0.4, "How far it is felt.", ge=0.001, le=1000, usual=(0.1, 1))
    time: float = setting(0.0, "When it starts.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    duration: float = setting(
        1.0, "How long it lasts.", unit="s", ge=0.02, le=MAX_TIME, fixed=True, usual=(0.1, 10)
    )

    def acceleration(self, position: Floats, time: float) -> Floats:
        dx, dy = ((position - np.array(self.at)) / self.radius).T
        phase = 2 * (time - self.time) / self.duration - 1
        strength = np.maximum(1 - dx * dx - dy * dy, 0) * max(1 - phase * phase, 0)
        return (strength * strength)[:, None] * np.array(self.push)
