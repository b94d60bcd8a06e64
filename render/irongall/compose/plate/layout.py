"""Where the picture, its border and its text go on a page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from irongall.compose.plate.column import HAIRLINE, Column, Piece, require_glyphs
from irongall.core.errors import SettingError
from irongall.core.marks import Mark, Outline, Shape
from irongall.core.page import Box
from irongall.core.snapshot import Threshold
from irongall.layers.inks import Inks
from irongall.lettering.shaping import Type
from irongall.recipe.tables.plate import Plate

_EM = 0.0235  # The notes' size in page units: 25 px at 1080p, 20 pt on A3.
_GAP = 0.042  # Between the border and the text.
_LANDSCAPE = 1.2  # A page this much wider than tall has room for a gutter.
_LEAST_PICTURE = 0.4  # The share of the space within the margins that the picture must keep.
# Each border's rules, as (inset, thickness), and then the picture's inset.
_BORDERS = {
    "double": (((0.0, 0.0019), (0.0062, HAIRLINE)), 0.016),
    "single": (((0.0, 0.0011),), 0.011),
    "none": ((), 0.0),
}


class Layout(NamedTuple):
    """A plate as laid out on a page: the picture's frame, and the border and text around it."""

    frame: Box  # the picture's place
    pieces: Sequence[Piece]

    def marks(
        self, inks: Inks, time: float, crossings: Mapping[Threshold, float], speed: float
    ) -> list[Mark]:
        shapes = (
            Shape(outline, inks.rgb(ink), note.opacity(time, crossings, speed) if note else 1.0)
            for outline, ink, note in self.pieces
        )
        return [shape for shape in shapes if shape.opacity]


def lay_out(plate: Plate, page: Box, aspect: float | None, colophon: str) -> Layout:
    """Lay out a plate. Given an `aspect`, the border fits closely around a picture of that shape.

    Every note has its place from the start, so nothing moves when one appears.
    """
    space = _inset(page, plate.margin)
    rules, inset = _BORDERS[plate.border]
    text: list[Piece] = []
    if not (plate.number or plate.title or plate.notes or colophon):
        border = _fit_border(space, aspect, inset)
    elif page.width >= _LANDSCAPE * page.height:
        border, text = _with_gutter(_Typesetter(plate, colophon), space, aspect, inset)
    else:
        border, text = _with_foot(_Typesetter(plate, colophon), space, aspect, inset)
    sides = [side for offset, weight in rules for side in _sides(_inset(border, offset), weight)]
    return Layout(_inset(border, inset), [*sides, *text])


class _Typesetter:
    """Sets the three parts of a plate's text, each as a column."""

    def __init__(self, plate: Plate, colophon: str) -> None:
        self.plate, self._colophon = plate, colophon
        self.em = _EM * plate.text_size
        self._upright, self._italic = plate.fonts()

    def label(self, width: float, align: float) -> Column:
        column, em = Column(width), self.em
        number = Type(self._upright, 1.4 * em, small_caps=True, tracking=0.14)
        title = Type(self._upright, 1.02 * em, small_caps=True, tracking=0.06)
        require_glyphs(self.plate.label if self.plate.number else "", number, ("plate", "label"))
        column.paragraph(self.plate.heading(), number, ("plate", "number"), align=align)
        if self.plate.title:
            column.skip(0.1 * em)
            column.paragraph(self.plate.title, title, ("plate", "title"), align=align)
        if column.height:
            for gap in (0.55 * em, 0.17 * em):
                column.skip(gap)
                column.rule(min(16 * em / width, 1.0) if align else 1.0)
        return column

    def notes(self, width: float, which: range) -> Column:
        column, face = Column(width), Type(self._italic, self.em, old_style=True)
        numerals = self.plate.numerals()
        indent = max((face.width(each) + 0.5 * self.em for each in numerals if each), default=0.0)
        for index in which:
            note, key = self.plate.notes[index], ("plate", "notes", index)
            column.skip(0.75 * self.em)
            require_glyphs(numerals[index], face, key)
            right = indent - 0.5 * self.em
            column.beside_next_line(numerals[index], face, right, 1.0, "wash", note)
            column.paragraph(note.text, face, key, indent=indent, note=note)
        return column

    def colophon(self, width: float, align: float) -> Column:
        column = Column(width)
        face = Type(self._upright, 0.74 * self.em, tracking=0.03)
        column.paragraph(self._colophon, face, ("plate", "colophon"), align=align)
        return column


def _with_gutter(
    typesetter: _Typesetter, space: Box, aspect: float | None, inset: float
) -> tuple[Box, list[Piece]]:
    width = typesetter.plate.gutter
    available = space._replace(width=space.width - width - _GAP)
    if available.width < _LEAST_PICTURE * space.width:
        cure = "Lower it, or plate.margin."
        raise SettingError(("plate", "gutter"), f"this leaves too little for the picture. {cure}")
    column, colophon = typesetter.label(width, 0.0), typesetter.colophon(width, 0.0)
    notes = typesetter.notes(width, range(len(typesetter.plate.notes)))
    column.stack(notes, 1.1 * typesetter.em)
    needed = column.height + (typesetter.em + colophon.height if colophon.height else 0.0)
    _require_fit(needed, space.height)

    border = _fit_border(available, aspect, inset)
    # The text runs from the border's top to its foot, or beyond them equally if it must.
    height = max(border.height, needed)
    top, left = space.top + (space.height - height) / 2, border.left + border.width + _GAP
    return border, column.placed(left, top) + colophon.placed(left, top + height - colophon.height)


def _with_foot(
    typesetter: _Typesetter, space: Box, aspect: float | None, inset: float
) -> tuple[Box, list[Piece]]:
    column, count = typesetter.label(space.width, 0.5), len(typesetter.plate.notes)
    across = _columns_of_notes(typesetter.plate)
    down = -(-count // across)
    width = (space.width - (across - 1) * _GAP) / across
    notes = Column(space.width)
    for place in range(across):
        part = typesetter.notes(width, range(count)[place * down : (place + 1) * down])
        notes.pieces += part.placed(place * (width + _GAP), 0.0)
        notes.height = max(notes.height, part.height)
    column.stack(notes.centered(), typesetter.em)
    column.stack(typesetter.colophon(space.width, 0.5), typesetter.em)
    gap = 0.7 * _GAP
    _require_fit(column.height + gap, (1 - _LEAST_PICTURE) * space.height)

    border = _fit_border(space._replace(height=space.height - column.height - gap), aspect, inset)
    return border, column.placed(space.left, border.top + border.height + gap)


def _columns_of_notes(plate: Plate) -> int:
    if len(plate.notes) == 1:
        return 1
    return 3 if len(plate.notes) % 3 == 0 and plate.text_size <= 1 else 2


def _require_fit(needed: float, available: float) -> None:
    if needed > available:
        raise SettingError(
            ("plate",),
            f"the text needs {needed / available:.0%} of the height that this page has for it. "
            "Shorten the notes, or lower plate.text_size or plate.margin.",
        )


def _inset(box: Box, by: float) -> Box:
    return box.outset(-by)


def _fit_border(available: Box, aspect: float | None, inset: float) -> Box:
    """The largest border centered in a box, whose picture has the aspect if one is given."""
    if aspect is None:
        return available
    inner = _inset(available, inset)
    height = min(inner.height, inner.width / aspect)
    width = height * aspect
    left, top = inner.left + (inner.width - width) / 2, inner.top + (inner.height - height) / 2
    return _inset(Box(left, top, width, height), -inset)


def _sides(box: Box, weight: float) -> list[Piece]:
    left, top, width, height = box
    sides = (
        Box(left, top, width, weight),
        Box(left, top + height - weight, width, weight),
        Box(left, top, weight, height),
        Box(left + width - weight, top, weight, height),
    )
    return [Piece(Outline.of_box(side)) for side in sides]
