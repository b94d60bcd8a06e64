"""A slime's trail, drawn as a smooth grid."""

from typing import ClassVar

import numpy as np

from irongall import plugin
from irongall.plugin import Array, setting
from irongall.slime.dish import MOST_SPECIES

_STOPS = np.linspace(0, 1, 257)


class Veins(plugin.Layer):
    """The trail of a slime, as veins with a clean edge in a thin wash, and its food."""

    needs: ClassVar = ("trail", "food", "grid")

    level: float = setting(
        1.0,
        "The strength of the trail at a vein's edge. An even trail is 1.",
        ge=0.01,
        le=1000,
        usual=(0.2, 12),
    )
    softness: float = setting(0.02, "How soft a vein's edge is. At 0 it is sharp.", ge=0, le=1)
    opacity: float = setting(0.95, "How much a vein hides.", ge=0, le=1)
    halo: float = setting(0.25, "How much the faint trail around it hides.", ge=0, le=1)
    color: plugin.InkColor = setting("ink", "The ink of the strongest trail.")
    faint_color: plugin.InkColor = setting("wash", "The ink of the faintest trail.")
    palette: tuple[plugin.InkColor, ...] = setting(
        (), "An ink for each of several species, in place of the theme's.", max_length=MOST_SPECIES
    )
    food_color: plugin.InkColor = setting("accent", "The ink of a morsel.")
    food_size: float = setting(0.45, "A morsel's dot, as a share of its radius.", ge=0, le=2)

    def draw(self, scene: plugin.Scene) -> list[plugin.Mark]:
        trails, food, view = scene.snapshot["trail"], scene.snapshot["food"], scene.view
        marks = [
            plugin.image(
                trail / (trail + np.float32(self.level)),  # One half at the edge, and never 1.
                view,
                scene.snapshot["grid"],
                color=self._colors(*inks),
                opacity=self._opacities(),
            )
            for trail, inks in zip(trails, self._inks(scene, len(trails)), strict=True)
            if self.opacity or self.halo
        ]
        diameter = 2 * self.food_size * food[:, 2] * view.scale
        ink = scene.inks.rgb(self.food_color)
        return [*marks, plugin.dots(view.points(food[:, :2]), diameter, color=ink)]

    def _inks(self, scene: plugin.Scene, count: int) -> list[tuple[Array, Array]]:
        """The faint ink and the full one of each species."""
        if count == 1:
            return [(scene.inks.rgb(self.faint_color), scene.inks.rgb(self.color))]
        return [(ink, ink) for ink in species_inks(scene, self.palette, count)]

    def _colors(self, faint: Array, full: Array) -> Array:
        return faint + (full - faint) * _smooth_step(0.4, 0.8)[:, None]

    def _opacities(self) -> Array:
        around = self.halo * np.minimum(2 * _STOPS, 1)
        within = _smooth_step(0.5 - self.softness / 2 - 1e-3, 0.5 + self.softness / 2 + 1e-3)
        return (around + (self.opacity - around) * within).clip(0, 1)


def species_inks(scene: plugin.Scene, own: tuple[str, ...], count: int) -> Array:
    """(count, 3) colors, from a layer's own palette or else from the theme's."""
    palette = own or scene.inks.palette
    return np.array([scene.inks.rgb(palette[index % len(palette)]) for index in range(count)])


def _smooth_step(low: float, high: float) -> Array:
    share = ((_STOPS - low) / (high - low)).clip(0, 1)
    return share * share * (3 - 2 * share)
