"""The field lines' parameters, and the grid on which they know the field."""

import math
from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.field_lines.tracing import SAMPLES_PER_GAP, trace
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_MARGIN = 5  # Gaps beyond the frame, so that lines run off it at their full weight.
_MOST_GAPS = 1000  # Along the frame. It bounds the grid on a very long page.
_LEAST_WIDTH_SHARE = 0.22  # So that a weak field can still be read.
_WIDTH = 0.3  # Gaps that a line tends to in a strong field, at a weight of 1.


class FieldLines(Layer):
    """Evenly spaced lines along the magnetic field, heavier where it is strong."""

    needs: ClassVar = ()
    needs_samplers: ClassVar = ("field",)  # from (n, 2) positions to (n, 2) vectors

    gap: float = setting(
        12.0, "From line to line.", unit="thousandths of the page", ge=3, le=200, usual=(4, 40)
    )
    width: float = setting(1.0, "Line weight. Lines scale with the gap.", ge=0, le=50)
    strong: float = setting(
        4.0, "The field at which a line nears its full weight.", ge=1e-6, le=1e6, usual=(0.1, 20)
    )
    blur: int = setting(2, "Passes of blur that calm a grainy field.", ge=0, le=50)
    color: InkColor = setting("ink", "The ink where the field is strong.")
    weak_color: InkColor = setting("wash", "The ink where it is weak.")
    opacity: float = setting(0.92, "How much one line hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        left, top, width, height = scene.view.frame.outset(scene.bleed)
        gap = max(self.gap / 1000, max(width, height) / _MOST_GAPS)
        corner = np.array([left, top]) - _MARGIN * gap
        x, y = (
            np.arange(math.ceil((side / gap + 2 * _MARGIN) * SAMPLES_PER_GAP) + 1)
            for side in (width, height)
        )
        grid = corner + np.stack(np.meshgrid(x, y), axis=2) * (gap / SAMPLES_PER_GAP)
        field = scene.snapshot.samplers["field"](scene.view.world(grid.reshape(-1, 2)))
        field = scene.view.vectors(field).reshape(grid.shape) / scene.view.scale
        traced = trace(_blurred(field, self.blur))

        share = np.sqrt(traced.strength / (traced.strength + self.strong))
        width_share = np.where(share > 0, _LEAST_WIDTH_SHARE + (1 - _LEAST_WIDTH_SHARE) * share, 0)
        weight = traced.weight * width_share * (self.width * _WIDTH * gap)
        lines = strokes(traced.starts, corner + traced.point * gap, weight, self.opacity)
        return scene.inks.lay(lines, self.weak_color, self.color, 2 * width_share)


def _blurred(field: Floats, passes: int) -> Floats:
    """Blur a field in place, and return it. The rim, which is out of sight, stays as it is."""
    for _ in range(passes):
        for rows in (field, field.swapaxes(0, 1)):
            rows[1:-1] = (rows[:-2] + rows[2:]) / 4 + rows[1:-1] / 2
    return field
