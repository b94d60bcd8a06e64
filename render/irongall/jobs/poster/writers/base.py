"""What the writers of posters share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from irongall.compose.composer import Composer
from irongall.compose.schedule import Schedule
from irongall.core.log import logger
from irongall.core.marks import Mark
from irongall.core.page import page_box
from irongall.formats import profiles
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.paint.separating import choosing
from irongall.paint.separating.ink_set import InkSet
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.tables.recipe import Recipe

Packed = TypeVar("Packed")

TIFF, JPEG, VECTOR = (".tif", ".tiff"), (".jpg", ".jpeg"), (".pdf", ".svg")


class PosterWriter(ABC):
    """Writes marks on a recipe's sheet in one format. What does not suit it is refused at once."""

    composer: Composer
    cmyk: profiles.CmykConverter | None = None
    depth = 8
    mixes_inks = True
    pixel_bytes = 1.3  # About how much disk a pixel takes while the file is made.

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        self.recipe, self.suffix, self.context = recipe, suffix, context
        # Of the page at its moment, which in a film of shots is that of one of them.
        self.leading, own_time = Schedule(recipe).leading(recipe.poster.at)
        self.paper = self.leading.style.paper.as_of(own_time)
        self.sheet = recipe.poster.sheet(recipe.sim.extent())

    @abstractmethod
    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None: ...

    @property
    def title(self) -> str:
        return " ".join(self.leading.plate.title.split()) if self.leading.plate else ""

    @property
    def bands(self) -> range:
        return range(-(-self.sheet.size.height // BAND_HEIGHT))

    def inks(self, marks: Sequence[Mark]) -> InkSet:
        """The inks that are named, or else those of the theme that print some marks."""
        if named := self.recipe.poster.inks:
            ground = self.composer.ground(self.recipe.poster.at)
            return InkSet(tuple(named), tuple(named.values()), ground, self.recipe.poster.unmixed)
        return choosing.inks_for(self._colors(marks), self.composer.ground(self.recipe.poster.at))

    def warn_of_missed_colors(self, marks: Sequence[Mark]) -> None:
        """Warn if the inks cannot make some of the colors of marks that are to be separated."""
        inks = self.inks(marks)
        if inks.is_unmixed:  # Other colors were asked for.
            return
        colors = self._colors(marks)
        if miss := choosing.missed(inks, colors, mixes=self.mixes_inks):
            logger.warning(
                "The inks (%s) cannot make %s, which prints as %s. Such colors are %.1f%% of the "
                "picture's ink. Add an ink to poster.inks, or change those colors in style.ink.",
                ", ".join(inks.names),
                miss.wanted,
                miss.printed,
                100 * miss.share,
            )
        if self.recipe.poster.inks and self.mixes_inks and (mix := choosing.mixture(inks, colors)):
            logger.info(
                "The theme's %s is mixed from %s, so any slip will fringe its lines. "
                "To draw in the inks themselves, add --unmixed.",
                mix.wanted,
                " and ".join(mix.inks),
            )

    def _colors(self, marks: Sequence[Mark]) -> choosing.Colors:
        ground = self.composer.ground(self.recipe.poster.at)
        return choosing.colors_of(marks, page_box(self.sheet.trim), ground)

    def _composer(self, **options: Any) -> Composer:
        bleed = self.sheet.bleed / min(self.sheet.trim)
        return Composer(self.recipe, self.sheet.trim, bleed=bleed, **options)

    def _converter(self) -> profiles.CmykConverter | None:
        poster, paper = self.recipe.poster, self.paper
        if not poster.profile:
            return None
        under = "#ffffff" if paper.transparent else paper.color
        return profiles.CmykConverter(
            poster.profile.path(("poster", "profile")),
            k_only_on=under if poster.k_only else None,
            ink_limit=poster.ink_limit,
        )

    def stream(self, task: Callable[[int], Packed], bands: Sequence[int]) -> Iterator[Packed]:
        """The results of a task for some bands, in order, with a progress bar."""
        return self.context.progress.track(
            self.context.workers.stream(task, bands), len(bands), "Painting", "bands"
        )


class BandWriter(PosterWriter):
    """A writer whose file is joined from bands, each of which can be painted anywhere."""

    @abstractmethod
    def packer(self, marks: Sequence[Mark]) -> Callable[[int], bytes]:
        """What paints and compresses a band, by its number."""

    @abstractmethod
    def join(
        self, path: Path, bands: Iterator[bytes], marks: Sequence[Mark], record: Record
    ) -> None:
        """Write a file from all of the packed bands."""

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        self.join(path, self.stream(self.packer(marks), self.bands), marks, record)
