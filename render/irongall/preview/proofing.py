"""What the loupe shows of one ink at a time."""

import io

import numpy as np
from PIL import Image

from irongall.core.log import muted
from irongall.core.page import Box
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers.separations import SeparationsWriter
from irongall.kernels.workers import Workers
from irongall.paint.separating.separations import proof
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment


class InkProof:
    """A moment's separations, as `--separations` would make them."""

    def __init__(self, recipe: Recipe, moment: Moment, workers: Workers) -> None:
        self.recipe, self.moment = recipe, moment
        with muted():
            self._writer = SeparationsWriter(recipe, "", JobContext(workers))
            self._marks = self._writer.composer.marks(moment)
        self._inks = self._writer.inks(self._marks)

    @property
    def names(self) -> tuple[str, ...]:
        return self._inks.names

    def picture(self, crop: Box, name: str) -> bytes:
        """A region of the poster as a PNG, with only one of its inks."""
        separations = self._writer.separations(self._marks, self._inks, crop)
        bands = range(-(-int(crop.height) // BAND_HEIGHT))
        levels = np.concatenate([separations.band(each, 8) for each in bands], axis=1)
        levels[np.array(self.names) != name] = 0
        file = io.BytesIO()
        Image.fromarray(proof(levels, self._inks)).save(file, "PNG", compress_level=1)
        return file.getvalue()
