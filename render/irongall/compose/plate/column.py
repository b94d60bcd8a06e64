"""Type and rules, set down a column one after another."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from irongall.core.errors import Key, SettingError, describe
from irongall.core.marks import Outline
from irongall.core.page import Box
from irongall.lettering.shaping import Type
from irongall.recipe.tables.plate import Note

HAIRLINE = 0.0007  # Page units: 0.2 mm on A3.

_LEADING = 1.26  # From one baseline to the next, in ems.
_BASELINE = 0.93  # From the top of a line.


class Piece(NamedTuple):
    """One outline of the plate, such as a rule or a line of text, with its ink."""

    outline: Outline
    ink: str = "ink"
    note: Note | None = None  # which it fades in with


@dataclass
class Column:
    """Text and rules stacked downward from the origin. `placed` moves them where they belong."""

    width: float
    height: float = 0.0
    pieces: list[Piece] = field(default_factory=list)

    @staticmethod
    def height_of(lines: int, face: Type) -> float:
        return lines * _LEADING * face.size

    def skip(self, gap: float) -> None:
        """Leave a gap, unless this is the top."""
        self.height += gap if self.height else 0.0

    def rule(self, share: float = 1.0) -> None:
        """Add a hairline across the middle share of the column."""
        box = Box(self.width * (1 - share) / 2, self.height, self.width * share, HAIRLINE)
        self.pieces.append(Piece(Outline.of_box(box)))
        self.height += HAIRLINE

    def paragraph(
        self,
        text: str,
        face: Type,
        key: Key,
        *,
        align: float = 0.0,
        indent: float = 0.0,
        note: Note | None = None,
    ) -> None:
        """Wrap text to the column. `key` is blamed for what cannot be set."""
        require_glyphs(text, face, key)
        measure = self.width - indent
        faces = ((each, face.for_paragraph(each)) for each in text.splitlines())
        lines = [(line, own) for each, own in faces for line in own.wrap(each, measure) or [""]]
        for line, own in lines:
            if own.width(line) > measure:
                raise SettingError(
                    key,
                    f'"{line[:40]}" is too wide for its column. '
                    "Lower plate.text_size, raise plate.gutter, or use a shorter word.",
                )
            self.beside_next_line(line, own, indent + align * measure, align, note=note)
            self.height += _LEADING * face.size

    def beside_next_line(
        self,
        text: str,
        face: Type,
        x: float,
        align: float,
        ink: str = "ink",
        note: Note | None = None,
    ) -> None:
        """Add text on the next line's baseline, without moving down."""
        if outline := face.outline(text, x, self.height + _BASELINE * face.size, align):
            self.pieces.append(Piece(outline, ink, note))

    def placed(self, left: float, top: float) -> list[Piece]:
        """The pieces, moved so that the column starts at a point."""
        corner = np.array([left, top])
        return [
            piece._replace(outline=replace(piece.outline, point=piece.outline.point + corner))
            for piece in self.pieces
        ]

    def stack(self, other: "Column", gap: float) -> None:
        """Continue with another column, unless it is empty."""
        if other.height:
            self.skip(gap)
            self.pieces += other.placed(0.0, self.height)
            self.height += other.height

    def centered(self) -> "Column":
        """A column with equal space left and right of what this one holds."""
        if not self.pieces:
            return self
        x = np.concatenate([piece.outline.point[:, 0] for piece in self.pieces])
        shift = (self.width - x.min() - x.max()) / 2
        return Column(self.width, self.height, self.placed(shift, 0.0))


def require_glyphs(text: str, face: Type, key: Key) -> None:
    if missing := face.lacks(" ".join(text.splitlines())):
        raise SettingError(
            key,
            f"the font {face.font.name} has no {describe(missing)}. "
            "Take it out, or name a font that has it with plate.font.",
        )
