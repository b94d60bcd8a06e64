"""The instrument's parts and proportions."""

from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.layers.engraving import stand
from irongall.layers.engraving.solids import Solid, ball, bead, ellipsoid, rod

# In ring radii.
MAP, SCALE, BOARD = 3.0, 3.16, 3.78  # The outer edge of each.
_BOB = 0.26
_COLUMN = 3.46  # From the middle.
_MAGNET, _MAGNET_HEIGHT = 0.21, 0.13
_REST = 0.58  # The height of a bob's center when it hangs straight.
_HANGER = 0.42  # From the pivot up to the beam.
_WIDEST_SWING = 0.98  # The sine of the string's angle. The flat model knows no such limit.
_WOOD, _BRASS = 0.5, 0.2


@dataclass(frozen=True)
class Instrument:
    """The solids of the pendulum's frame, bobs and magnets, for one size and length of string."""

    unit: float  # the ring radius
    string: float  # from the pivot to a bob's center, in ring radii

    @property
    def pivot(self) -> Floats:
        return self.unit * np.array([0, 0, _REST + self.string])

    def profile(self) -> Floats:
        """(n, 2) level rings that hold the whole instrument, for `Projection.framing`."""
        top = _REST + self.string + _HANGER + 0.6
        return self.unit * np.vstack([BOARD * stand.PROFILE, [_COLUMN, top]])

    def lifted(self, place: Floats) -> Floats:
        """(n, 2) places of the flat model, raised straight up to the sphere of the string."""
        length = self.unit * self.string
        out = np.hypot(*place.T)[:, None]
        held = place / np.maximum(out / (_WIDEST_SWING * length), 1)
        drop = np.sqrt(length**2 - (held * held).sum(axis=1))
        return np.column_stack([held, self.pivot[2] - drop])

    def bob(self, center: Floats) -> Solid:
        """The solid of a bob, which leans with its string and does not twist."""
        halfway = (self.pivot - center) / (self.unit * self.string) + (0, 0, 1)
        # Two mirrorings, in the level and across `halfway`, make the least turn that will do.
        mirror = np.eye(3) - 2 * np.outer(halfway, halfway) / (halfway @ halfway)
        return ellipsoid(center, self.unit * _BOB * np.diag([1, 1, -1]) @ mirror, tone=1.0)

    def magnets(self, magnets: Floats) -> dict[int, Solid]:
        """The solids of the magnets that are on the map, by number. A stronger one is wider."""
        radii = self.unit * _MAGNET * np.abs(magnets[:, 2]).clip(0.03, 8) ** (1 / 3)
        return {
            index: rod((x, y, 0), (x, y, self.unit * _MAGNET_HEIGHT), radii[index], tone=0.3)
            for index, (x, y, _) in enumerate(magnets.tolist())
            if np.hypot(x, y) <= self.unit * MAP
        }

    def frame(self) -> list[Solid]:
        """Two turned columns, and a beam from which the string hangs."""
        unit, top = self.unit, _REST + self.string + _HANGER
        east, up = np.array([unit, 0, 0]), np.array([0, 0, unit])
        beam, pivot = top * up, self.pivot
        parts = [
            rod(beam - (_COLUMN - 0.18) * east, beam + (_COLUMN - 0.18) * east, 0.08 * unit, _WOOD),
            bead(beam, 0.2 * east, 0.17 * unit, 0.08 * unit, _BRASS),
            rod(pivot + 0.06 * up, beam - 0.16 * up, 0.04 * unit, _BRASS),
            ball(pivot + 0.07 * up, 0.07 * unit, _BRASS),
        ]
        for side in (-east, east):
            parts += self._column(_COLUMN * side, top)
            for place in (0.3, _COLUMN - 0.3):
                parts.append(bead(beam + place * side, 0.04 * east, 0.125 * unit, 0.08 * unit, 0))
        return parts

    def _column(self, foot: Floats, top: float) -> list[Solid]:
        unit, up = self.unit, np.array([0, 0, self.unit])

        def drum(low: float, high: float, radius: float, tone: float = _WOOD) -> Solid:
            return rod(foot + low * up, foot + high * up, radius * unit, tone)

        def swell(low: float, high: float, radius: float, bore: float = 0.1) -> Solid:
            middle, half = foot + (low + high) / 2 * up, (high - low) / 2 * up
            return bead(middle, half, radius * unit, bore * unit, _WOOD)

        return [
            drum(0, 0.12, 0.27),
            swell(0.12, 0.26, 0.23, 0.17),
            drum(0.26, 0.4, 0.12),
            swell(0.4, 1.25, 0.21, 0.11),
            swell(1.25, 1.37, 0.165),
            drum(1.37, top - 0.42, 0.1),
            swell(top - 0.42, top - 0.32, 0.16),
            drum(top - 0.32, top - 0.18, 0.1),
            swell(top - 0.18, top + 0.18, 0.21),
            drum(top + 0.18, top + 0.29, 0.06),
            swell(top + 0.29, top + 0.58, 0.1, 0.02),
        ]
