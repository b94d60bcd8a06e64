"""What the layers in perspective have in common."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from irongall.core import color
from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.lines import Lines
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.solids import Solid
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_LINES_ACROSS = 320  # Of a board, at a fineness of 1.


class Engraving(Layer):
    """Solid bodies on a board, seen from the camera's place in its orbit."""

    is_in_perspective: ClassVar = True

    fineness: float = setting(
        1.0, "How close the hatching is.", ge=0.2, le=5, fixed=True, usual=(0.5, 2.5)
    )
    width: float = setting(1.0, "Line weight.", ge=0, le=5, usual=(0.5, 1.5))
    color: InkColor = setting("ink", "The ink of the engraving.")

    def engraver(self, scene: Scene, projection: Projection, board_radius: float) -> Engraver:
        pitch = 2 * board_radius / (_LINES_ACROSS * self.fineness)
        return Engraver(projection, pitch, self.width, color.is_dark(scene.paper_color))


def visible_marks(
    scene: Scene,
    projection: Projection,
    solids: Sequence[Solid],
    inkings: Iterable[tuple[Lines, str]],
) -> list[Mark]:
    """The marks for what the solids leave visible of some lines, each set in its ink."""
    seen = ((each.seen(projection.eye, solids), ink) for each, ink in inkings)
    return [
        scene.inks.lay_one(
            strokes(each.starts, projection.points(each.point), each.width, 1.0), ink
        )
        for each, ink in seen
        if len(each.point)
    ]
