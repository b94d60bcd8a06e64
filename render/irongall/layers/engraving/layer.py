"""What the layers in perspective have in common."""

from collections.abc import Iterable, Sequence

from irongall.core import color
from irongall.core.marks import Mark, strokes
from irongall.core.orbit import Orbit
from irongall.core.page import Pair, View
from irongall.core.settings import setting
from irongall.layers.engraving.burin import Burin
from irongall.layers.engraving.lens import Lens
from irongall.layers.engraving.lines import Lines
from irongall.layers.engraving.solids import Solid
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_LINES_ACROSS = 320  # Of a board, at a fineness of 1.


class Engraving(Layer):
    """Solid bodies on a board, seen from the camera's place in its orbit."""

    fineness: float = setting(
        1.0, "How close the hatching is.", ge=0.2, le=5, fixed=True, usual=(0.5, 2.5)
    )
    width: float = setting(1.0, "Line weight.", ge=0, le=5, usual=(0.5, 1.5))
    color: InkColor = setting("ink", "The ink of the engraving.")

    def pointed_at(self, point: Pair, view: View, orbit: Orbit, spacing: float) -> Pair | None:
        """The place in the system's world under a page point, if it has one."""
        return None

    def burin(self, scene: Scene, lens: Lens, board_radius: float) -> Burin:
        pitch = 2 * board_radius / (_LINES_ACROSS * self.fineness)
        return Burin(lens, pitch, self.width, color.is_dark(scene.paper_color))


def printed(
    scene: Scene, lens: Lens, solids: Sequence[Solid], plates: Iterable[tuple[Lines, str]]
) -> list[Mark]:
    """What can be seen of some lines, each set in its ink."""
    seen = ((each.seen(lens.eye, solids), ink) for each, ink in plates)
    return [
        scene.inks.plate(strokes(each.starts, lens.points(each.point), each.width, 1.0), ink)
        for each, ink in seen
        if len(each.point)
    ]
