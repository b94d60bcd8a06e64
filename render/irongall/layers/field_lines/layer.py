"""The field lines' parameters, and the grid on which they know the field."""

import math
from typing import ClassVar, Literal

import numpy as np

from irongall.core.marks import Mark, Strokes, strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.field_lines.evening import evenly_inked, with_full_tone, without_scraps
from irongall.layers.field_lines.tracing import SAMPLES_PER_GAP, trace
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.pulses import Pulsing

_MARGIN = 5  # Gaps beyond the frame, so that lines run off it at their full weight.
_WELL_APART = 8  # Pixels from line to line.
_MOST_GAPS = 1000  # Along the frame. It bounds the grid on a very long page.
_LEAST_WIDTH_SHARE = 0.22  # So that a weak field can still be read.
_WIDTH = 0.3  # Gaps that a line tends to in a strong field, at a weight of 1.


class FieldLines(Pulsing):
    """Evenly spaced lines along the magnetic field, heavier where it is strong."""

    needs: ClassVar = ()
    needs_samplers: ClassVar = ("field",)  # from (n, 2) positions to (n, 2) vectors

    of: Literal["field", "magnetization"] = setting(
        "field", "What they follow: the field, or the way that dipoles point, which makes whorls."
    )
    gap: float = setting(
        12.0, "From line to line.", unit="thousandths of the page", ge=1.5, le=200, usual=(4, 40)
    )
    width: float = setting(1.0, "Line weight. Lines scale with the gap.", ge=0, le=50)
    strong: float = setting(
        4.0, "The field at which a line nears its full weight.", ge=1e-6, le=1e6, usual=(0.1, 20)
    )
    blur: int = setting(2, "Passes of blur that calm a grainy field.", ge=0, le=50)
    even: float = setting(
        0.0, "From weight by the field (0) to the same ink everywhere (1).", ge=0, le=1
    )
    angle: float = setting(
        0.0, "To the field: 90 draws equipotentials.", unit="degrees", ge=-180, le=180
    )
    shortest: float = setting(
        0.0, "Shorter lines fade away.", unit="gaps", ge=0, le=1000, usual=(0, 20)
    )
    color: InkColor = setting("ink", "The ink where the field is strong.")
    weak_color: InkColor = setting("wash", "The ink where it is weak.")
    opacity: float = setting(0.92, "How much one line hides.", ge=0, le=1)

    def chosen_samplers(self) -> dict[str, str]:
        return {self.of: "of"}

    def draw_finished(self, scene: Scene) -> list[Mark]:
        marks, gap = super().draw_finished(scene), self.gap / 1000
        if not self.even or gap > _WELL_APART * scene.pixel:
            return marks
        lines = (each for each in marks if isinstance(each, Strokes))
        return [with_full_tone(each, gap, scene.pixel, self.even) for each in lines]

    def draw(self, scene: Scene) -> list[Mark]:
        left, top, width, height = scene.view.frame.outset(scene.bleed)
        gap = max(self.gap / 1000, max(width, height) / _MOST_GAPS)
        corner = np.array([left, top]) - _MARGIN * gap
        x, y = (
            np.arange(math.ceil((side / gap + 2 * _MARGIN) * SAMPLES_PER_GAP) + 1)
            for side in (width, height)
        )
        grid = corner + np.stack(np.meshgrid(x, y), axis=2) * (gap / SAMPLES_PER_GAP)
        sampler = scene.snapshot.samplers[self.of]
        field = sampler(scene.view.world(grid.reshape(-1, 2)))
        field = scene.view.vectors(field).reshape(grid.shape) / scene.view.scale
        is_headless = getattr(sampler, "is_headless", False)
        field = _turned(field, self.angle, is_doubled=is_headless)
        is_open = field.any(axis=2, keepdims=True) if is_headless else True  # Of obstacles.
        field = _blurred(field, self.blur) * is_open
        traced = trace(field, is_headless=is_headless, is_firm=bool(self.even))
        if self.shortest:
            traced = without_scraps(traced, self.shortest)

        strength = np.maximum(traced.strength, 0)  # Past the grid's rim it is extrapolated.
        share = np.sqrt(strength / (strength + self.strong))
        width_share = np.where(share > 0, _LEAST_WIDTH_SHARE + (1 - _LEAST_WIDTH_SHARE) * share, 0)
        weight = traced.weight * width_share
        if self.even:
            weight += self.even * (evenly_inked(traced, grid.shape[:2]) - weight)
            width_share += self.even * (1 - width_share)
        weight *= self.width * _WIDTH * gap
        lines = strokes(traced.starts, corner + traced.point * gap, weight, self.opacity)
        return scene.inks.lay(lines, self.weak_color, self.color, 2 * width_share)


def _turned(field: Floats, degrees: float, *, is_doubled: bool) -> Floats:
    """Page vectors turned anticlockwise, and if so asked, taken to twice their angles."""
    if not (degrees or is_doubled):
        return field
    vector = (field[..., 0] + 1j * field[..., 1]) * np.exp(-1j * math.radians(degrees))
    if is_doubled:
        vector *= vector / np.maximum(np.abs(vector), 1e-300)
    return np.dstack([vector.real, vector.imag])


def _blurred(field: Floats, passes: int) -> Floats:
    """Blur a field in place, and return it. The rim, which is out of sight, stays as it is."""
    for _ in range(passes):
        for rows in (field, field.swapaxes(0, 1)):
            rows[1:-1] = (rows[:-2] + rows[2:]) / 4 + rows[1:-1] / 2
    return field
