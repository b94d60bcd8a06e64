"""The parameters of gravity, and the sizes that follow from them."""

import math
from typing import Literal

import numpy as np

from irongall.core.errors import SettingError
from irongall.core.settings import setting
from irongall.maps.uses import MapName
from irongall.sims.far_field import (
    MAX_COUNT,
    Accuracy,
    Core,
    FarField,
    check_cost,
    has_fixed_range,
    opening_angle_setting,
    scale_setting,
)
from irongall.sims.gravity.halos import Halos
from irongall.sims.shaping.keys import Obstacle, density_setting, obstacles_setting
from irongall.sims.shaping.system import Shaped

_PACKED_SPACING = 2.2  # Diameters. Hard discs then cover two thirds of a galaxy's center.


class GravitySettings(Shaped):
    """The keys of `[sim]` for gravity, with their checks. `Gravity` adds the physics."""

    count: int = setting(40_000, "How many stars. More make a larger world.", ge=1, le=MAX_COUNT)
    gravity: float = setting(0.0004, "How hard stars attract.", ge=0, le=1000, usual=(0, 0.002))
    core: Core = setting("plummer", "What close stars do: pull evenly, pull softly or collide.")
    clamp: float = setting(2.0, "The size of that core.", unit="scales", ge=0, le=1000)
    scale: float = scale_setting()
    cooling: float = setting(
        0.0,
        "The share of closing speed that neighbours lose each step.",
        ge=0,
        le=1,
        usual=(0, 0.03),
    )
    far_field: FarField = setting("tree", "Lump distant stars, sum all, lump crudely or ignore.")
    opening_angle: Accuracy = opening_angle_setting()
    approximation_range: Accuracy = setting(
        6.0, 'Where a "coarse" or "none" far field begins.', unit="spacings", ge=0.01, le=1000
    )

    start: Literal["disc", "collapse", "collision"] = setting(
        "disc", "A turning disc, a cold even cloud, or two discs that meet."
    )
    spin: float = setting(
        1.0, "A disc's turning: 1 balances it, -1 clockwise.", ge=-2, le=2, fixed=True
    )
    dispersion: float = setting(
        0.07, "The share of a disc star's speed that is random.", ge=0, le=1, fixed=True
    )
    arms: int = setting(2, "How many spiral arms a disc starts with.", ge=0, le=12)
    arm_contrast: float = setting(0.5, "How marked those arms are.", ge=0, le=1, fixed=True)
    halo: float = setting(
        7.0, "Unseen mass about a disc, over that of its stars.", ge=0, le=100, fixed=True
    )
    halo_size: float = setting(
        0.2, "The halo's core.", unit="disc radii", ge=0.01, le=10, fixed=True, usual=(0.05, 1)
    )
    swirl: float = setting(
        0.0, "A collapsing cloud's turning: 1 would hold it up.", ge=-2, le=2, fixed=True
    )
    companion: float = setting(
        0.7, "The second disc's radius over the first's.", ge=0.05, le=1, fixed=True
    )
    companion_spin: float = setting(1.0, "The second disc's spin.", ge=-2, le=2, fixed=True)
    impact: float = setting(
        0.7, "How far wide they aim: 0 is head on, 1 sideways.", ge=-1, le=1, fixed=True
    )
    approach: float = setting(
        0.6, "Their speed, over that at which they would escape.", ge=0, le=5, fixed=True
    )
    density: MapName | None = density_setting()
    obstacles: tuple[Obstacle, ...] = obstacles_setting()

    @property
    def starts_by_maps(self) -> bool:
        return self.density is not None or (bool(self.obstacles) and self.start == "collapse")

    def check(self) -> None:
        if self.start == "collision" and self.density is not None:
            cure = 'With sim.density, use "disc" or "collapse".'
            raise SettingError(("start",), f"a collision has two discs of its own. {cure}")
        if self.start == "collision" and self.count < 2:
            raise SettingError(("count",), "a collision takes at least 2 stars. Raise it.")
        for now in map(self.as_of, self.key_times()):
            fixed_range = now.approximation_range if has_fixed_range(self.far_field) else 0.0
            check_cost(self.count, self.far_field, near=max(now.core_size, fixed_range))

    @property
    def core_size(self) -> float:
        """The size of a star's core, in spacings."""
        return self.clamp * self.scale

    @property
    def disc_counts(self) -> list[int]:
        """How many stars each disc has. Both are equally dense."""
        if self.start != "collision":
            return [self.count]
        area = self.companion * self.companion
        second = max(int(self.count * area / (1 + area)), 1)
        return [self.count - second, second]

    def radius_of(self, count: int) -> float:
        """The radius of an even disc with one star to unit area, or more if hard discs need it."""
        spacing = _PACKED_SPACING * self.as_of(0).core_size if self.core == "collide" else 0
        return math.sqrt(count / math.pi) * max(spacing, 1) * self.spread

    def halos_of(self, counts: list[int]) -> Halos:
        """A halo for each disc of so many stars, or none if this run has no halos."""
        if self.start == "collapse" or not self.halo:
            counts = []
        radii = [self.radius_of(count) for count in counts]
        return Halos(self.halo * np.array(counts, float), self.halo_size * np.array(radii, float))
