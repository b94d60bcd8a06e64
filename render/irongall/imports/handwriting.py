"""A word as pen strokes, in a joined script."""

from itertools import pairwise

from irongall.core.errors import SettingError, describe
from irongall.imports.pen_strokes import PenStrokes, Vertex, rounded
from irongall.lettering.hershey import Unwritable, write_line

_LINE_HEIGHT = 34  # In the font's units.


def trace_word(text: str) -> PenStrokes:
    """The pen strokes of a text, with its lines centered.

    Raises SettingError for a character that the script cannot write.
    """
    strokes: list[list[Vertex]] = []
    for row, line in enumerate(text.strip().splitlines()):
        try:
            written, width = write_line(line.strip(), "scripts")
        except Unwritable as lacking:
            problem = f"the hand cannot write {describe(lacking.character)}"
            cure = "It knows A to Z, common accents, digits and punctuation. Draw this as an SVG."
            raise SettingError(("word",), f"{problem}. {cure}") from None
        strokes += [[(x - width / 2, y + row * _LINE_HEIGHT) for x, y in each] for each in written]
    if not strokes:
        raise SettingError(("word",), "this is blank. Give it something to write.")
    return rounded([_rounded_corners(stroke) for stroke in strokes])


def _rounded_corners(stroke: list[Vertex]) -> list[Vertex]:
    """Chaikin's corner cutting, since the font's curves are coarse polygons."""
    cuts = [
        (x + (next_x - x) * share, y + (next_y - y) * share)
        for (x, y), (next_x, next_y) in pairwise(stroke)
        for share in (0.2, 0.8)
    ]
    return [stroke[0], *cuts[1:-1], stroke[-1]]
