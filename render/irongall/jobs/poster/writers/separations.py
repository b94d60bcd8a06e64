"""A poster as a grayscale picture for each ink, in a folder with their proof or in one PDF."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from irongall.compose.crop_marks import cut_at_the_bleed, ink_labels, registration_marks
from irongall.core.log import logger
from irongall.core.marks import Mark, Shape
from irongall.core.medium import Surface
from irongall.core.page import Box, page_box
from irongall.formats import png
from irongall.formats.pdf.pages import write_separations
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.parts import in_one_piece, read_pieces, split_piece, write_pieces
from irongall.jobs.poster.writers.base import BandWriter
from irongall.lettering.fonts import garamond
from irongall.paint.brushes import Brushes, TileCache
from irongall.paint.separating.ink_set import InkSet
from irongall.paint.separating.separations import Separations, proof
from irongall.paint.tiles import Tile
from irongall.recipe.tables.recipe import Recipe

PROOF = "proof"


class SeparationsWriter(BandWriter):
    """Writes the separations. As a PNG, it writes only their proof."""

    pixel_bytes = 4.0

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        super().__init__(recipe, suffix, context)
        if any(each.is_a_press for each in self.leading.media):
            logger.info("The press will add its own screen and slip, so that medium is left out.")
        if suffix == ".png" and not recipe.poster.proof:
            logger.info(
                "This file is only the proof. For the separations, give -o FOLDER/ or a PDF."
            )
        self.depth = 8 if suffix == ".pdf" else recipe.poster.depth
        self.composer = self._composer(is_separated=True)

    def separations(
        self, marks: Sequence[Mark], inks: InkSet, window: Box, furniture: Sequence[Shape] = ()
    ) -> Separations:
        """Some marks, ready to be separated within a window of whole pixels."""
        sheet, recipe = self.sheet, self.recipe
        left, top, width, height = map(int, window)
        whole = Tile(left, top, width, height, float(min(sheet.trim)))
        surface = Surface(
            "smooth", self.leading.seed, min(sheet.millimeters), page_box(sheet.trim), None
        )
        brushes = Brushes(whole, recipe.painter, self.context.workers, TileCache())
        return Separations(marks, furniture, inks, recipe.poster.press(), surface, brushes)

    def packer(self, marks: Sequence[Mark]) -> Callable[[int], bytes]:
        sheet, inks = self.sheet, self.inks(marks)
        marks = [cut_at_the_bleed(marks, sheet)] if sheet.slug else marks
        furniture = self._furniture(inks) if sheet.slug else ()
        separations = self.separations(marks, inks, sheet.window, furniture)

        def pack(band: int) -> bytes:
            levels = separations.band(band, self.depth)
            pictures = [] if self.suffix == ".png" else list(np.invert(levels)[..., None])
            pictures += [] if self.suffix == ".pdf" else [proof(levels, inks)]
            return in_one_piece(png.deflate(each).to_bytes() for each in pictures)

        return pack

    def join(
        self, path: Path, bands: Iterator[bytes], marks: Sequence[Mark], record: Record
    ) -> None:
        sheet, names = self.sheet, self.inks(marks).names
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            spool = Path(scratch) / "bands"  # Each picture reads it in turn.
            write_pieces(spool, bands)

            def picture(index: int) -> Iterator[png.Deflated]:
                return (
                    png.Deflated.from_bytes(split_piece(each)[index])
                    for each in read_pieces([spool])
                )

            def write(file: Path, index: int, shows: str) -> None:
                own, channels = record._replace(shows=shows), 3 if shows == PROOF else 1
                png.write_png(
                    file,
                    sheet.size,
                    sheet.dpi,
                    own,
                    picture(index),
                    channels=channels,
                    depth=self.depth,
                )

            if self.suffix == ".pdf":
                pages = {name: picture(index) for index, name in enumerate(names)}
                write_separations(path, sheet, self.title, record, pages)
            elif self.suffix:
                write(path, 0, PROOF)
            else:
                path.mkdir()
                for index, name in enumerate(names):
                    write(path / _file_name(index + 1, name), index, f"separation {index + 1}")
                write(path / f"{PROOF}.png", len(names), PROOF)

    def _furniture(self, inks: InkSet) -> list[Shape]:
        """Registration marks in every ink, and each ink's name in that ink."""
        plate, amounts = self.recipe.plate, np.eye(len(inks))
        labels = [f"{number} {name}" for number, name in enumerate(inks.names, start=1)]
        fonts = [*(plate.fonts()[:1] if plate else ()), garamond()]
        named = ink_labels(labels, fonts, self.sheet)
        for label in (each for each in labels if all(font.lacks(each) for font in fonts)):
            logger.info(
                'The font cannot set "%s", so its mark is the number. See plate.font.', label
            )
        shapes = [Shape(each, np.ones(len(inks))) for each in registration_marks(self.sheet)]
        return shapes + [Shape(each, own) for each, own in zip(named, amounts, strict=True) if each]


def _file_name(number: int, ink: str) -> str:
    """A name that any system takes. Whatever is no letter or digit becomes a hyphen."""
    plain = re.sub(r"[\W_]+", "-", ink).strip("-")
    return f"{number}-{plain or 'ink'}.png"
