"""What the systems that maps can shape have in common."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import PrivateAttr

from irongall.core.errors import Key, SettingError
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.workers import Workers
from irongall.maps.edges import EDGE, distances
from irongall.maps.placing import Maps
from irongall.sims.lattice import Lattice
from irongall.sims.region import Region
from irongall.sims.shaping.axes import Hug, SteeredField, Steering
from irongall.sims.shaping.density import as_weights, cell_centers, gathered, is_within
from irongall.sims.shaping.keys import Guide, HuggedObstacle, Obstacle
from irongall.sims.shaping.obstacles import Solid, keep_out
from irongall.sims.system import System

_LEAST_COVERED = 1e-4
_FASTEST_OBSTACLE = 0.25  # Spacings in a step.


class Shaped(System):
    """A system whose particles may start as dense as a map, and keep out of others.

    It declares the keys itself, where they belong among its own.
    """

    if TYPE_CHECKING:
        density: str | None
        obstacles: tuple[Obstacle, ...]

    _covered: float = PrivateAttr(1.0)  # The share of the start that they would fill evenly.

    @property
    @abstractmethod
    def starts_by_maps(self) -> bool:
        """Whether its particles are scattered by `scattered`."""

    @property
    def hole_share(self) -> float:
        """How much of the start region's radius is left empty."""
        return 0.0

    def named_maps(self) -> dict[Key, str]:
        own: dict[Key, str] = {} if self.density is None else {("density",): self.density}
        return super().named_maps() | own

    def given_maps(self, maps: Maps) -> Self:
        bound = super().given_maps(maps)
        bound._covered = 1.0
        if self.starts_by_maps or self.obstacles:
            weights, whole = bound._weights(has_margins=False)
            covered = int(weights.sum()) / max(int(weights.max()), 1) / whole
            bound._covered = covered if self.starts_by_maps else 1.0
            if covered < _LEAST_COVERED:
                key = ("obstacles",) if self.density is None else ("density",)
                cure = "Check the map's scale and place, or invert it."
                raise SettingError(key, f"this leaves them nowhere to start. {cure}")
        return bound

    def physics_table(self) -> dict[str, Any]:
        by_light = self.density is not None and self._maps.is_on_dark
        return super().physics_table() | {"by_light": by_light}

    def scattered(self, seed: int, count: int) -> Floats:
        """(count, 2) positions over the start, as dense as the maps let them be."""
        region, weights = self.start_region(), self._weights(has_margins=True)[0]
        weights = weights if weights.any() else self._weights(has_margins=False)[0]
        even = Lattice(2 * region.half_width, 2 * region.half_height, count).scatter(seed)
        return gathered(even, weights, region)

    def avoid_obstacles(
        self, position: Floats, velocity: Floats, time: float, wall: Region | None, workers: Workers
    ) -> None:
        """Resolve, in place, the contacts of a move that ended at a time."""
        if solids := self.solids(time):
            keep_out(position, velocity, solids, wall, workers)

    def solids(self, time: float) -> list[Solid]:
        return [self.solid(each.map, each.margin, time) for each in self.as_of(time).obstacles]

    def solid(self, name: str, margin: float, time: float) -> Solid:
        """A map as an obstacle at a time, with a margin in spacings."""
        maps, spacing = self.placed_maps(), self.extent().spacing
        times = time, max(time - 1 / self.steps_per_second, 0)
        edges, earlier = (maps.placed(name, each).edges() for each in times)
        margin = max(margin * spacing, edges.cell)  # A stroke may be finer than a cell.
        return Solid(edges, earlier, margin, _FASTEST_OBSTACLE * spacing)

    @property
    def spread(self) -> float:
        """How much wider the start must be, for its densest part to have the usual spacing."""
        return math.sqrt(1 / self._covered)

    def _weights(self, *, has_margins: bool) -> tuple[Integers, int]:
        """The density on cells over the start, and how many of them lie in it."""
        now, maps, region = self.as_of(0), self.placed_maps(), self.start_region()
        centers = cell_centers(region)
        points = centers.reshape(-1, 2)
        share = is_within(region, points, now.hole_share) * 1.0
        whole = int(np.count_nonzero(share))
        if self.density is not None:
            share *= maps.placed(self.density, 0).values().at(points)[:, 0]
        if has_margins:
            for solid in self.solids(0):
                share *= distances(solid.edges, points) > solid.margin
        else:
            for each in self.obstacles:
                share *= maps.placed(each.map, 0).values(as_ink=False).at(points)[:, 0] <= EDGE
        return as_weights(share).reshape(centers.shape[:2]), max(whole, 1)


class Steered(Shaped):
    """A shaped system whose particles have a direction, which maps can turn."""

    if TYPE_CHECKING:
        guide: Guide | None
        obstacles: tuple[HuggedObstacle, ...]
        shape: str | None

    @abstractmethod
    def with_aspect(self, aspect: float) -> dict[str, Any]:
        """New values for keys, with which the start has some width over height."""

    def named_maps(self) -> dict[Key, str]:
        return super().named_maps() | ({} if self.shape is None else {("shape",): self.shape})

    def given_maps(self, maps: Maps) -> Self:
        if self.shape is None:
            return super().given_maps(maps)
        values = self.with_aspect(min(max(maps.aspect(self.shape), 0.02), 50.0))
        return super(Steered, self.model_copy(update=values)).given_maps(maps)

    @property
    def is_steered(self) -> bool:
        return bool(self.guide or self.obstacles)

    def steering(self, time: float) -> Steering:
        now, spacing, guides = self.as_of(time), self.extent().spacing, []
        if guide := now.guide:
            contours = self.placed_maps().placed(guide.map, time).contours(guide.smoothing)
            guides.append((contours, -guide.strength if guide.across else guide.strength))
        hugs = [
            Hug(solid.edges, solid.margin, each.hug, each.reach * spacing)
            for each in now.obstacles
            for solid in [self.solid(each.map, each.margin, time)]
        ]
        return Steering(guides, hugs)

    def steered(self, field: Callable[[Floats], Floats], time: float) -> Callable[[Floats], Floats]:
        """A sampler of the field, as the maps turn it at a time."""
        return SteeredField(field, self.steering(time)) if self.is_steered else field
