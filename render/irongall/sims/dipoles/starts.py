"""Where the magnets begin, one to a unit of area, and how they first point."""

import math
from typing import Literal, NamedTuple

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.sims.mask import Mask
from irongall.sims.region import Region
from irongall.sims.vectors import farthest_candidate

Shape = Literal["disc", "ring", "box", "clusters", "word", "image"]
Moments = Literal["random", "aligned", "radial", "circling"]

_CLUSTERED = 0.3  # The share of their region that clusters cover.
_CANDIDATES = 24


class Start(NamedTuple):
    """The settings that say where the magnets begin."""

    shape: Shape
    count: int  # type: ignore[assignment]
    aspect: float
    hole: float
    clusters: int
    mask: str
    spread: float = 1.0  # how much wider maps make it

    def region(self) -> Region:
        """The ellipse or box that holds all the magnets."""
        if self.shape in ("word", "image"):
            return Mask.read(self.mask).region(self.count)
        covered = {"ring": 1 - self.hole * self.hole, "clusters": _CLUSTERED}.get(self.shape, 1)
        area = self.count / covered * self.spread * self.spread
        return Region.of_area(area, self.aspect, is_round=self.shape != "box")

    def scatter(self, seed: int) -> tuple[Floats, Floats]:
        """(count, 2) positions, and the center that each has: the origin, or its cluster's."""
        region, origin = self.region(), np.zeros((1, 2))
        if self.shape in ("word", "image"):
            return Mask.read(self.mask).scatter(seed, self.count), origin
        if self.shape == "clusters":
            return self._clustered(seed, region)
        return region.scatter(seed, self.count, self.hole if self.shape == "ring" else 0.0), origin

    def _clustered(self, seed: int, region: Region) -> tuple[Floats, Floats]:
        """Scatter over discs of unlike sizes, largest first, each in the emptiest spot tried."""
        draws = np.sort(chance.uniform(seed, "cluster size", self.clusters))[::-1]
        shares = (0.12 + draws * draws).cumsum()
        ends = np.floor(self.count * (shares / shares[-1])).astype(np.int64)
        members = np.diff(ends, prepend=0)
        radius, centers = np.sqrt(members / math.pi), np.empty((self.clusters, 2))
        places = Region(1, 1, True).scatter(seed, self.clusters * _CANDIDATES)
        for index, candidates in enumerate(places.reshape(-1, _CANDIDATES, 2)):
            candidates = candidates * np.maximum(np.array(region[:2]) - radius[index], 0)
            centers[index] = farthest_candidate(candidates, centers[:index], radius[:index])
        own = np.repeat(centers, members, axis=0)
        offset = Region(1, 1, True).scatter(seed, self.count) * np.repeat(radius, members)[:, None]
        return own + offset, own


def first_moments(moments: Moments, offset: Floats, seed: int) -> Floats:
    """The starting directions of magnets at (count, 2) offsets from their centers."""
    if moments == "random":
        return chance.directions(seed, "moment", len(offset))
    if moments == "aligned":
        return np.tile([1.0, 0.0], (len(offset), 1))
    x, y = offset.T
    x = np.where((x == 0) & (y == 0), 1.0, x)
    along = np.stack([x, y] if moments == "radial" else [0 - y, x], axis=1)
    return along / np.sqrt(x * x + y * y)[:, None]
