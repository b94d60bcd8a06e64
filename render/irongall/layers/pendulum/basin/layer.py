"""The basin layer's parameters, and its field."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from irongall.core import color
from irongall.core.cache import SharedCache
from irongall.core.marks import Field, Mark
from irongall.core.page import Box, View
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.layer import Layer, Scene
from irongall.layers.pendulum.basin.areas import KEPT, Areas
from irongall.layers.pendulum.basin.looks import Look
from irongall.layers.pendulum.basin.pyramid import blocks_for, resample
from irongall.layers.pendulum.basin.sampling import BasinShader

_KEYLINE, _MARGIN = 0.0007, 0.02  # Page units.


class Basin(Layer):
    """Each point in the ink of the magnet where a bob let go there ends, brighter if sooner."""

    needs: ClassVar[tuple[str, ...]] = ()
    needs_samplers: ClassVar = ("basins",)
    is_map: ClassVar = True

    look: Literal["inks", "engraved"] = setting("inks", "Shaded flat inks, or hatched lines.")
    shading: float = setting(1.0, "From flat (0) to fully shaded by settling time.", ge=0, le=1)
    exposure: float = setting(
        0.0, "Higher brightens; a deep zoom may want 0.5.", ge=-20, le=20, usual=(-1, 1)
    )
    opacity: float = setting(1.0, "Lower lets the paper through.", ge=0, le=1)
    gap: float = setting(
        4.5, "From one hatched line to the next.", unit="thousandths of the page", ge=0.2, le=100
    )
    outline: float = setting(1.0, "The weight of an engraving's line between basins.", ge=0, le=5)
    samples: int = setting(
        16, "The most for a pixel on a boundary. 1 is quick and coarse.", ge=1, le=64
    )

    def sample_cache_size(self, pixels: int) -> int:
        return blocks_for(pixels)

    def draw(self, scene: Scene) -> list[Mark]:
        shader = self.shader(scene)
        if not shader:
            return []
        # Hatching belongs to the page, so it cannot be fixed in the world.
        is_fixed = not (shader.look.pitch or self.is_animated)
        return [_Map(shader, scene.view, scene.sample_cache if is_fixed else None, scene.bleed)]

    def shader(self, scene: Scene) -> BasinShader | None:
        """The shader of the scene's basin map, or None if there are no magnets, and so no map."""
        basins = scene.snapshot.samplers["basins"]
        if not basins.count:
            return None
        pitch = self.gap / 1000 if self.look == "engraved" else 0.0
        keyline = self.outline * _KEYLINE if pitch else 0.0
        inks = scene.inks.series(basins.count)
        look = Look(
            inks=inks,
            light=scene.inks.light,
            shading=self.shading,
            exposure=self.exposure,
            opacity=self.opacity,
            pitch=pitch,
            keyline=keyline,
            keyline_ink=scene.inks.color,
            # Only an engraving shows the paper, so only it need be redrawn if that changes.
            is_on_dark=bool(pitch and color.is_dark(scene.paper_color)),
        )
        return BasinShader(basins, look, self.samples, scene.is_deep)


@dataclass(frozen=True)
class _Map(Field):
    shader: BasinShader
    view: View
    blocks: SharedCache | None
    bleed: float
    areas: SharedCache = field(default_factory=lambda: SharedCache(KEPT), compare=False)

    def coarse(self) -> Field:
        return replace(self, shader=replace(self.shader, samples=1))

    def unhatched(self) -> Field:
        look = replace(self.shader.look, pitch=0.0, keyline=0.0)
        return replace(self, shader=replace(self.shader, look=look))

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        if self.blocks:
            page = np.stack(np.meshgrid(x, y), axis=-1)
            world = self.view.world(page.reshape(-1, 2)).reshape(page.shape)
            return resample(self.shader, world, pixel / self.view.scale, self.blocks)
        columns, rows = (np.rint(each / pixel - 0.5) for each in (x, y))
        grid = partial(self.shader.grid, pixel=pixel, to_world=self.view.world)
        # A medium reads a little way past the frame.
        shown = Box(*(round(side / pixel) for side in self.view.frame.outset(self.bleed + _MARGIN)))
        asked = Box(columns[0], rows[0], len(columns), len(rows))
        if self.shader.wants_large_batches and asked.overlap(shown) == asked:
            areas = Areas.covering(*map(int, shown))
            return areas.cut(grid, columns, rows, self.areas, (self.shader, pixel))
        return grid(columns, rows)
