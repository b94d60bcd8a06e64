"""A map, as users' code reads it."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from irongall.core import checks
from irongall.kernels.arrays import Floats
from irongall.maps.edges import distances
from irongall.maps.placing import PlacedMap


@dataclass(frozen=True, repr=False)
class MapReader:
    """One of a recipe's maps at one time, to be read at (n, 2) points. Equal ones hash alike."""

    _map: PlacedMap
    _as_ink: bool  # whether a photograph's lights count as its darks under a dark theme

    def values(self, point: ArrayLike) -> Floats:
        """How dark it is at each point, from 0 to 1."""
        return self._map.values(as_ink=self._as_ink).at(checks.points(point, "point"))[:, 0]

    def distances(self, point: ArrayLike) -> Floats:
        """How far each point lies outside its darker half. That is negative within it."""
        return distances(self._map.edges(), checks.points(point, "point"))

    def colors(self, point: ArrayLike) -> Floats:
        """Its (n, 3) sRGB colors."""
        return self._map.colors(checks.points(point, "point"))
