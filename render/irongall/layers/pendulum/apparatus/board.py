"""The basin map as it lies on the board, with the magnets tinted in their inks."""

from dataclasses import dataclass, replace

import numpy as np

from irongall.core import color
from irongall.core.marks import Field
from irongall.core.page import Pair
from irongall.kernels.arrays import Floats
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.sight import first_hiding
from irongall.layers.engraving.solids import Solid, table
from irongall.layers.pendulum.basin.sampling import BasinShader

_OVERRUN = 1.05  # The map is sampled a little past its edge, for the pixels that straddle that.


@dataclass(frozen=True)
class Board(Field):
    """The basin map on the board, in perspective, as a field of color.

    It knows only of what stands still, so that a film from one place can keep its tiles.
    """

    shader: BasinShader
    projection: Projection
    radius: float
    frame: tuple[Solid, ...]
    magnets: tuple[tuple[Solid, str], ...]  # each with its ink
    calm: Pair  # a place where a bob is soon at rest

    def coarse(self) -> Field:
        return replace(self, shader=replace(self.shader, samples=1))

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        # What shows is found at the pixels' corners, and their mean softens its edges.
        edges = (np.append(each, each[-1] + pixel) - pixel / 2 for each in (x, y))
        corners = np.stack(np.meshgrid(*edges), axis=-1)
        shares = self._shares(corners.reshape(-1, 2)).reshape(len(y) + 1, len(x) + 1, -1)
        shares = (shares[1:, 1:] + shares[1:, :-1] + shares[:-1, 1:] + shares[:-1, :-1]) / 4
        colors, bare = shares[..., :4].copy(), shares[..., 4:]
        if bare.any():
            rows, columns = (slice(each.min(), each.max() + 1) for each in np.nonzero(bare)[:2])
            across, down = (np.rint(each / pixel - 0.5) for each in (x[columns], y[rows]))
            inks = self.shader.grid(across, down, pixel, self._release)
            colors[rows, columns] += bare[rows, columns] * inks
        return colors

    def _shares(self, point: Floats) -> Floats:
        """(n, 5) rows: the color of any magnet at a page point, then 1 if the map shows there."""
        place = self.projection.on_table(point)
        out = np.hypot(*place.T) / self.radius
        near = np.flatnonzero(out < 2)  # From low down, a magnet stands against what lies beyond.
        solids = table([*self.frame, *(solid for solid, _ in self.magnets)])
        found = first_hiding(np.pad(place[near], ((0, 0), (0, 1))), self.projection.eye, solids)
        tints = np.zeros((len(solids) + 1, 5), np.float32)
        for index, (_, ink) in enumerate(self.magnets, len(self.frame)):
            tints[index, :4] = (*color.rgb(ink), 1)
        shares = np.zeros((len(point), 5), np.float32)
        shares[near] = tints[found]
        shares[near, 4] = (found < 0) & (out[near] < 1)
        return shares

    def _release(self, point: Floats) -> Floats:
        """The place on the table where a bob is let go, for each page point.

        Points off the map are all sent to one place, where they cost next to nothing.
        """
        place = self.projection.on_table(point)
        place[np.hypot(*place.T) > _OVERRUN * self.radius] = self.calm
        return place
