"""What acts on the cloud from outside it: large magnets, and a uniform field."""

import math
from typing import Any, ClassVar

import numpy as np

from irongall.core.settings import Point, Section, ShortForm, setting
from irongall.kernels.arrays import Floats
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import kernel


def _heading(degrees: float) -> tuple[float, float]:
    return cos_sin(math.pi / 180 * (degrees % 360))


def _rate(help: str) -> Any:
    return setting(0.0, help, unit="degrees per s", ge=-1e4, le=1e4, fixed=True, usual=(-180, 180))


class UniformField(Section):
    """A field that is the same everywhere. It turns the magnets, and pulls on none."""

    strength: float = setting(0.0, "A neighbour's, one scale away, is 1 to 2.", ge=-1e3, le=1e3)
    angle: float = setting(0.0, "Where it first points.", unit="degrees", ge=-1e6, le=1e6)
    turn: float = _rate("How fast it turns, anticlockwise.")

    def vector(self, time: float) -> Floats:
        return self.strength * np.array(_heading(self.angle + self.turn * time))


class Magnet(Section):
    """One of `sim.magnets`, or for short [x, y]: a large dipole that nothing pushes back."""

    short_form: ClassVar = ShortForm(list, "at")

    at: Point = setting((0.0, 0.0), "Its place.", unit="spacings")
    angle: float = setting(0.0, "Where it first points.", unit="degrees", ge=-1e6, le=1e6)
    strength: float = setting(4.0, "The field at its heart.", ge=-1e4, le=1e4, usual=(0, 30))
    size: float = setting(12.0, "Its field fades beyond this.", unit="spacings", ge=0.01, le=1e5)
    turn: float = _rate("How fast it turns, anticlockwise.")
    orbit: float = _rate("How fast it circles the origin.")

    def row(self, time: float) -> tuple[float, ...]:
        """The magnet at a time, as x, y, its moment's x and y, and its size."""
        (cosine, sine), (x, y) = _heading(self.orbit * time), self.at
        along_x, along_y = _heading(self.angle + self.turn * time)
        moment = self.strength * self.size * self.size * self.size
        place = (cosine * x - sine * y, sine * x + cosine * y)
        return (*place, moment * along_x, moment * along_y, self.size)


@kernel
def add_magnets(
    position: Floats, moment: Floats, magnets: Floats, scale: float, field: Floats, force: Floats
) -> None:
    """Add the large magnets' field and force, by the dipole law with a Plummer core.

    The force is per `scale`, as the cloud's own is.
    """
    for i in range(len(position)):
        mx, my = moment[i, 0], moment[i, 1]
        for row in range(len(magnets)):
            dx, dy = position[i, 0] - magnets[row, 0], position[i, 1] - magnets[row, 1]
            sx, sy, size = magnets[row, 2], magnets[row, 3], magnets[row, 4]
            per_r = 1 / math.sqrt(dx * dx + dy * dy + size * size)
            ux, uy, per_r3 = dx * per_r, dy * per_r, per_r * per_r * per_r
            s_u, m_u = sx * ux + sy * uy, mx * ux + my * uy
            radial = mx * sx + my * sy - 5 * m_u * s_u
            field[i, 0] += (3 * s_u * ux - sx) * per_r3
            field[i, 1] += (3 * s_u * uy - sy) * per_r3
            force[i, 0] += 3 * scale * (s_u * mx + m_u * sx + radial * ux) * per_r3 * per_r
            force[i, 1] += 3 * scale * (s_u * my + m_u * sy + radial * uy) * per_r3 * per_r
