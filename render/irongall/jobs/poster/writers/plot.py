"""A poster as an SVG of plain lines, for a pen plotter, or as a PNG that proves it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from irongall.compose.paper import paper_field
from irongall.core import color
from irongall.core.log import logger
from irongall.core.marks import Clipped, Field, Mark, strokes
from irongall.core.page import Box, page_box
from irongall.formats import png, svg
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers.base import PosterWriter
from irongall.kernels.arrays import Floats
from irongall.paint.pixels import to_rgb
from irongall.paint.separating.choosing import Colors
from irongall.paint.separating.ink_set import InkSet
from irongall.recipe.tables.recipe import Recipe

_LEFT_OUT = "A pen cannot draw %s, so that is left out. To hatch it, add --hatch."
_TOO_DARK, _CROWDED = 3.0, 0.08  # The second is an area, in page units.
_OFF_BALANCE = 0.08  # The share of all the ink that one pen must lose, to be worth a notice.
_Pen = tuple[str, str, list[Floats]]  # Its name, its color and its lines.


class PlotWriter(PosterWriter):
    """Writes a layer of lines for each pen, or their proof, and says how long they will take."""

    pixel_bytes = 0.0
    mixes_inks = False

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        super().__init__(recipe, suffix, context)
        shown, plot = self.leading, recipe.poster.plot
        if self.sheet.bleed or self.sheet.slug:
            logger.info("A plot has no bleed or crop marks, so those are left out.")
            self.sheet = self.sheet._replace(bleed=0, slug=0)
        if shown.media:
            logger.info("This file has paths, so the medium is left out.")
        if shown.has_map and not plot.hatch:
            logger.warning(_LEFT_OUT, "a map")
        if color.is_dark(self.paper.color):
            logger.info("These pens are for dark paper. For white, add --style ink.")
        self._is_first_revision = plot.revision == 1 and not (
            plot.has_choices or recipe.poster.inks or recipe.poster.unmixed
        )
        # Inks that overprint would draw a line between them once in each.
        self.composer = self._composer(
            has_media=False, is_separated=True, overprints=self._is_first_revision
        )

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, poster = self.sheet, self.recipe.poster
        page = Box(*(side / min(sheet.trim) for side in sheet.window))
        width = poster.pen / min(sheet.millimeters)
        if _has_image(marks) and not (poster.plot.hatch or self.leading.has_map):
            logger.warning(_LEFT_OUT, "an image")
        pens = (self._first_pens if self._is_first_revision else self._pens)(marks, page, width)
        if self.suffix == ".svg":
            svg.write_plot(path, sheet, self.title, record, poster.pen, pens)
        else:
            self._write_proof(path, pens, width, record)
        self._report([pen for pen in pens if pen[2]], self._colors(marks).area, width)

    def _write_proof(self, path: Path, pens: Sequence[_Pen], width: float, record: Record) -> None:
        """Paint each pen's lines in turn, on white unless the pens are lighter than the paper."""
        sheet, ground = self.sheet, self.composer.ground(self.recipe.poster.at)
        paper = self.paper.flat(ground.paper if ground.limit else "#ffffff")
        marks: list[Mark] = [paper_field(paper, page_box(sheet.trim))]
        for _, ink, lines in (pen for pen in pens if pen[2]):
            starts = np.cumsum([0, *map(len, lines)])
            marks.append(strokes(starts, np.concatenate(lines), width, 1.0, color.rgb(ink)))
        raster = self.composer.raster(marks, self.context.workers, window=sheet.window)
        bands = self.stream(lambda band: png.deflate(to_rgb(raster.band(band))), self.bands)
        png.write_png(
            path, sheet.size, sheet.dpi, record._replace(shows="proof"), bands, channels=3
        )

    def _colors(self, marks: Sequence[Mark]) -> Colors:
        return super()._colors(marks if self.recipe.poster.plot.hatch else _without_maps(marks))

    def _pens(self, marks: Sequence[Mark], page: Box, width: float) -> list[_Pen]:
        # shapely is slow to import, and only a plot needs it.
        from irongall.paint.plotting.plan import Distances, plan
        from irongall.paint.plotting.tracing import Manner, Tracer

        inks, poster, plot = self.inks(marks), self.recipe.poster, self.recipe.poster.plot
        inks_hide = not self.leading.style.ink.overprint
        manner = Manner(
            width, plot.weight, plot.hatch, plot.single_stroke, inks_hide, poster.unmixed
        )
        traced = Tracer(inks, manner, self.context.workers)
        traced.add(marks, page)
        if traced.unwritten:
            notice = 'The single-stroke font has only Latin letters, so "%s" is outlined.'
            logger.info(notice, traced.unwritten[0])
        planned = plan(traced, len(inks), width)
        self._mention_lost_balance(marks, inks, [Distances.of([own]).drawn for own in planned])
        pens = zip(inks.names, inks.colors, planned, strict=True)
        return [pen for pen in pens if pen[2] or poster.inks]

    def _mention_lost_balance(
        self, marks: Sequence[Mark], inks: InkSet, lengths: Sequence[float]
    ) -> None:
        """Say so if the pens share the plot very differently from how they share the picture."""
        colors, poster = self._colors(marks), self.recipe.poster
        if poster.crop or not (sum(lengths) and len(colors.share)):  # Those are of the whole.
            return
        wanted = np.bincount(inks.nearest(colors.srgb)[0], colors.share, len(inks))
        drawn = np.array(lengths) / sum(lengths)
        if (lost := wanted - drawn).max() < _OFF_BALANCE:
            return
        pen = int(lost.argmax())
        helps = {"--unmixed": poster.unmixed, "--weight": poster.plot.weight}
        untried = " and ".join(option for option, is_taken in helps.items() if not is_taken)
        logger.info(
            "The %s pen draws %.0f%% of the plot, but has about %.0f%% of the picture's ink, since "
            "a pen has one width and one tone. Try %s.",
            inks.names[pen],
            100 * drawn[pen],
            100 * wanted[pen],
            untried or "a finer pen or larger paper",
        )

    def _first_pens(self, marks: Sequence[Mark], page: Box, width: float) -> list[_Pen]:
        from irongall.paint.plotting.first_revision import plot

        paper = self.composer.ground(self.recipe.poster.at).paper
        return [(ink, ink, list(lines)) for ink, lines in plot(marks, page, paper, width).items()]

    def _report(self, pens: Sequence[_Pen], inked: float, width: float) -> None:
        """Say what the plot takes. `inked` is the picture's own area of ink, in page units."""
        from irongall.paint.plotting.plan import Distances

        plot, millimeters = self.recipe.poster.plot, min(self.sheet.millimeters)
        drawn, travelled, lifts = Distances.of([lines for _, _, lines in pens])
        if drawn * width > max(_TOO_DARK * inked, _CROWDED):
            notice = "The pen lays %.0f times the picture's ink, so the plot will be far darker. %s"
            logger.warning(notice, drawn * width / inked, "Use larger paper or a finer pen.")
        seconds = (
            millimeters * (drawn / plot.speed + travelled / plot.travel_speed) + lifts * plot.lift
        )
        hours, minutes = divmod(max(round(seconds / 60), 1), 60)
        logger.info(
            "The plot draws %.2f m and travels %.2f m, in %s strokes with %d %s. "
            "Its time is about %s at %g mm/s.",
            drawn * millimeters / 1000,
            travelled * millimeters / 1000,
            f"{lifts:,}",
            len(pens),
            "pen" if len(pens) == 1 else "pens",
            f"{hours} h {minutes} min" if hours else f"{minutes} min",
            plot.speed,
        )


def _has_image(marks: Sequence[Mark]) -> bool:
    clipped = (each.marks for each in marks if isinstance(each, Clipped))
    return any(isinstance(each, Field) for each in marks) or any(map(_has_image, clipped))


def _without_maps(marks: Sequence[Mark]) -> list[Mark]:
    return [
        Clipped(mark.box, _without_maps(mark.marks)) if isinstance(mark, Clipped) else mark
        for mark in marks
        if not isinstance(mark, Field)
    ]
