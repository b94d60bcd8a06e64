"""Pictures worth keeping. Each is a small PNG in the output folder, and so also its own recipe."""

import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from irongall.compose.composer import Composer
from irongall.core.errors import InputError
from irongall.formats import png
from irongall.formats.record import NoRecord
from irongall.jobs.execution.output import FOLDER, Output
from irongall.jobs.simulating import record_at
from irongall.kernels.workers import Workers
from irongall.preview.draft import DraftVersion
from irongall.preview.player import Player
from irongall.preview.renderer import full_size
from irongall.recipe.tables.sizes import shrunk

_FOLDER = FOLDER / "favorites"
_LONG_SIDE = 240
_PLAIN_SHEET = {"orientation": "auto", "bleed": 0, "marks": False, "crop": False}


class Favorite(NamedTuple):
    """One favorite's file, with the seed and the time that it shows."""

    stamp: int  # when it was written
    path: Path
    seed: int
    time: float

    def describe(self) -> dict[str, Any]:
        # Text, since a browser's numbers cannot hold every seed.
        return {
            "stamp": str(self.stamp),
            "path": str(self.path),
            "seed": str(self.seed),
            "time": self.time,
        }


def keep(version: DraftVersion, player: Player, name: str, workers: Workers) -> None:
    """Save the playhead's picture as a favorite."""
    size = shrunk(full_size(player.recipe, player.screen.page), _LONG_SIDE)
    recipe = version.with_poster(**_PLAIN_SHEET, at=player.time, size=list(size))
    composer = Composer(recipe, size)
    band = png.deflate(composer.picture(composer.marks(player.moment()), workers))
    record = record_at(recipe, player.timeline(), player.time)
    with Output(_FOLDER / f"{name}-{recipe.seed}.png", is_default=True).staging() as staged:
        png.write_png(staged, size, recipe.poster.dpi, record, [band], alpha=composer.has_alpha)


def favorites_of(name: str) -> list[Favorite]:
    """The favorites of a recipe, oldest first."""
    found = []
    for path in _FOLDER.glob("*.png"):
        if re.fullmatch(rf"{re.escape(name)}-\d+(-\d+)?", path.stem):
            try:
                recipe = png.read_record(path).recipe
                seed, time = int(recipe["seed"]), float(recipe["poster"]["at"])
                found.append(Favorite(path.stat().st_mtime_ns, path, seed, time))
            except (OSError, NoRecord, LookupError, TypeError, ValueError):
                continue
    return sorted(found)


def find(name: str, path: str) -> Favorite:
    for favorite in favorites_of(name):
        if str(favorite.path) == path:
            return favorite
    raise InputError("That favorite is no longer there.")


def copy(name: str, new_name: str) -> None:
    """Copy a recipe's favorites, for when it is saved under a new name."""
    for favorite in favorites_of(name):
        path = favorite.path.with_name(new_name + favorite.path.name.removeprefix(name))
        if not path.exists():
            shutil.copy2(favorite.path, path)
