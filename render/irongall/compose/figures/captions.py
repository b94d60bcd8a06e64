"""A figure's number and caption, in the plate's type."""

from irongall.compose.plate.column import Column, require_glyphs
from irongall.core.errors import Key, SettingError
from irongall.core.marks import Outline
from irongall.lettering.shaping import Type
from irongall.recipe.tables.parts import Grid
from irongall.recipe.tables.plate import Plate

_EM = 0.0185  # Page units: 16 pt on A3.
_ABOVE, _AFTER_NUMBER = 0.5, 0.45  # In ems.


class Captions:
    """Sets the captions of one page."""

    def __init__(self, grid: Grid, plate: Plate | None) -> None:
        plate = plate or Plate()
        upright, italic = plate.fonts()
        self.em, self._label = _EM * grid.text_size * plate.text_size, grid.label
        self._number = Type(upright, self.em, small_caps=True, tracking=0.05)
        self._words = Type(italic, self.em, old_style=True)
        require_glyphs(grid.label, self._number, ("grid", "label"))

    def height(self, number: int | None, text: str, width: float) -> float:
        """The room that a caption takes below its figure."""
        if not (number or text):
            return 0.0
        lines = self._words.wrap(text, width - self._indent(number))
        return _ABOVE * self.em + Column.height_of(max(len(lines), 1), self._words)

    def column(self, number: int | None, text: str, width: float, key: Key) -> Column:
        """A caption, centered in a width. Its lines hang clear of its number."""
        column = Column(width, _ABOVE * self.em)
        require_glyphs(text, self._words, key)
        if number:
            column.beside_next_line(self._numbered(number), self._number, 0.0, 0.0)
        try:
            column.paragraph(
                text, self._words, key, indent=self._indent(number), align=0.5 * (not number)
            )
        except SettingError:
            cure = "Lower grid.text_size, use shorter words, or give the figure more room."
            raise SettingError(key, f"a word is too wide for its figure. {cure}") from None
        return column.centered()

    def numeral(self, number: int, x: float, y: float) -> Outline | None:
        """A number by itself, with its middle at a point."""
        return self._number.outline(str(number), x, y + 0.32 * self.em, 0.5)

    def _numbered(self, number: int) -> str:
        return f"{self._label} {number}.".strip()

    def _indent(self, number: int | None) -> float:
        return self._number.width(self._numbered(number)) + _AFTER_NUMBER * self.em if number else 0
