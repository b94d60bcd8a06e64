"""Grids of small pictures to pick from: recipes, styles, seeds and variations."""

import io
import secrets
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PIL import Image

from irongall.compose.composer import Composer
from irongall.core.errors import IrongallError, SettingError
from irongall.core.log import muted
from irongall.core.page import Box, Size
from irongall.kernels.workers import Workers
from irongall.preview.screen import Publish
from irongall.preview.wording import for_the_page
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sizes import shrunk
from irongall.registry.files import fault_in_plugin
from irongall.timeline.timeline import Timeline

SIDE = 320  # Pixels along a picture's longer side.
_CLOSE_UP, _CLOSE_UP_PAGE = Size(320, 214), 2600


class Subject(NamedTuple):
    """What one cell shows."""

    recipe: Recipe
    timeline: Timeline
    time: float
    size: Size  # of the whole page, at full resolution
    is_close_up: bool = False
    note: str = ""


@dataclass
class Cell:
    """One choice on a sheet."""

    label: str
    take: Callable[[], object]
    source: Path | Callable[[], Subject]  # of its picture: a JPEG, or what is to be painted
    note: str = ""
    group: str = ""
    is_picked: bool = False
    painted: bytes | None = None  # It is empty if it could not be.

    @property
    def state(self) -> Literal["waiting", "ready", "none"]:
        if isinstance(self.source, Path) or self.painted:
            return "ready"
        return "waiting" if self.painted is None else "none"


@dataclass
class Sheet:
    """Some choices, whose pictures are painted one after another."""

    topic: str
    title: str
    cells: Sequence[Cell]
    page: int = 0  # of seeds or variations, which never end
    resumes: bool = False  # whether the film was playing when it was opened
    warm_up: Callable[[], Subject] | None = None  # painted unseen, to load its kernels
    name: str = field(default_factory=lambda: secrets.token_hex(4))

    def work(self, workers: Workers, publish: Publish) -> Iterator[float]:
        """Paint the pictures that are lacking, in short pieces. The page is told of each."""
        publish("sheet", self._describe())
        for cell in self.cells:
            if callable(make := cell.source) and cell.state == "waiting":
                yield 0.0
                try:
                    with muted():
                        subject = make()
                    cell.note = subject.note or cell.note
                    cell.painted = yield from _painted(subject, workers)
                except (IrongallError, SettingError) as error:
                    cell.painted, cell.note = b"", for_the_page(str(error))
                except Exception as error:  # The other cells are still worth painting.
                    cell.painted, cell.note = b"", fault_in_plugin(error) or repr(error)
                publish("sheet", self._describe())
        if self.warm_up:
            yield from _painted(self.warm_up(), workers)

    def picture(self, name: str, index: int) -> bytes | None:
        """A cell's JPEG, if it has one by now."""
        if name != self.name or index >= len(self.cells):
            return None
        cell = self.cells[index]
        return cell.source.read_bytes() if isinstance(cell.source, Path) else cell.painted or None

    def _describe(self) -> dict[str, Any]:
        cells = [
            {
                "label": each.label,
                "note": each.note,
                "group": each.group,
                "picked": each.is_picked,
                "state": each.state,
            }
            for each in self.cells
        ]
        about = {"topic": self.topic, "title": self.title, "page": self.page, "name": self.name}
        return about | {"cells": cells}


def _painted(subject: Subject, workers: Workers) -> Generator[float, None, bytes]:
    recipe, timeline, time, page, is_close_up, _ = subject
    yield from (0.0 for _ in timeline.approach(time))
    size = shrunk(page, _CLOSE_UP_PAGE if is_close_up else SIDE)
    width, height = map(min, size, _CLOSE_UP) if is_close_up else size
    crop = Box((size.width - width) * 2 // 5, (size.height - height) * 2 // 5, width, height)
    with muted():
        composer = Composer(recipe, size, is_opaque=True)
        pixels = composer.raster(composer.marks(timeline.moment(time)), workers).crop(crop)
    file = io.BytesIO()
    Image.fromarray(composer.channels(pixels)).save(file, "JPEG", quality=88)
    return file.getvalue()
