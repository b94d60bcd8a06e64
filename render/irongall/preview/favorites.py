"""Pictures worth keeping. Each is a small PNG in the output folder, and so also its own recipe.

Beside it lies the draft as it was written, with its seeded values, styles and file names.
"""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.compose.composer import Composer
from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.formats import png
from irongall.formats.record import NoRecord
from irongall.jobs.execution.output import FOLDER, Output
from irongall.jobs.simulating import record_at
from irongall.kernels.workers import Workers
from irongall.preview.draft import Reversible
from irongall.preview.player import Player
from irongall.preview.renderer import Page, full_size
from irongall.preview.version import DraftVersion
from irongall.recipe.loading.sources import read_file, tidied
from irongall.recipe.tables.sizes import shrunk

_FOLDER = FOLDER / "favorites"
_DELETED = _FOLDER / "deleted"
_DRAFT = ".draft.json"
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

    @property
    def page(self) -> Page | None:
        """The page that was being looked at, if that is known."""
        pages: dict[str, Page] = {"film": "film", "poster": "poster"}
        return pages.get(str(_draft_of(self.path).get("page")))


def keep(version: DraftVersion, player: Player, name: str, workers: Workers) -> None:
    """Save the playhead's picture as a favorite."""
    size = shrunk(full_size(player.recipe, player.screen.page), _LONG_SIDE)
    at = {} if player.shows_own_moments else {"at": player.time}
    recipe = version.with_poster(**_PLAIN_SHEET, **at, size=list(size))
    composer = Composer(recipe, size)
    band = png.deflate(composer.picture(composer.marks(player.moment()), workers))
    record = record_at(recipe, player.timeline(), player.time)
    draft = {"name": name, "page": player.screen.page, "table": version.table}
    if any(each.time == player.time and _is_same(each.path, draft) for each in favorites_of(name)):
        return
    path = _free_path(_FOLDER, name, recipe.seed)
    with Output(path).staging() as staged:
        png.write_png(
            staged, size, recipe.poster.dpi, record, [band], channels=3 + composer.has_alpha
        )
        _write_draft(path, draft)


def recalled(favorite: Favorite, now: DraftVersion) -> DraftVersion:
    """The draft as it was. If a file that it names has changed, the picture is what counts."""
    resolved = DraftVersion.of(read_file(favorite.path)).recipe.table()
    if isinstance(table := _draft_of(favorite.path).get("table"), dict):
        with suppress(InputError):
            now = now.with_table(tidied(replace(now.source, table=table)).table)
        if repr(now.recipe.table() | {"poster": None}) == repr(resolved | {"poster": None}):
            return now
        logger.warning("A file that this favorite used has changed. Its old values are written in.")
    return now.resembling(resolved)


def favorites_of(name: str) -> list[Favorite]:
    """The favorites of a recipe, oldest first."""
    found = []
    for path in _FOLDER.glob("*.png"):
        if path.name.startswith(f"{name}-") and _draft_of(path).get("name", name) == name:
            with suppress(OSError, NoRecord, LookupError, TypeError, ValueError):
                recipe = png.read_record(path).recipe
                seed, time = int(recipe["seed"]), float(recipe["poster"]["at"])
                if re.fullmatch(rf"{re.escape(name)}-{seed}(-\d+)?", path.stem):
                    found.append(Favorite(path.stat().st_mtime_ns, path, seed, time))
    return sorted(found)


def find(name: str, path: str) -> Favorite:
    for favorite in favorites_of(name):
        if str(favorite.path) == path:
            return favorite
    raise InputError("That favorite is no longer there.")


def delete(favorite: Favorite, name: str) -> Reversible:
    """Move a favorite into the folder of deleted ones."""
    path = favorite.path

    def move_to(folder: Path) -> None:
        nonlocal path
        folder.mkdir(exist_ok=True)
        moved = _free_path(folder, name, favorite.seed)
        with suppress(FileNotFoundError):
            path.with_suffix(_DRAFT).rename(moved.with_suffix(_DRAFT))
        path = path.rename(moved)

    move_to(_DELETED)
    return Reversible(undo=lambda: move_to(_FOLDER), redo=lambda: move_to(_DELETED))


def copy(name: str, new_name: str) -> None:
    """Copy a recipe's favorites, for when it is saved under a new name."""
    for favorite in favorites_of(name) if name != new_name else ():
        path = _free_path(_FOLDER, new_name, favorite.seed)
        _write_draft(path, _draft_of(favorite.path) | {"name": new_name})
        shutil.copy2(favorite.path, path)


def _free_path(folder: Path, name: str, seed: int) -> Path:
    return Output(folder / f"{name}-{seed}.png", is_default=True).free_pair(".png")[0]


def _draft_of(path: Path) -> dict[str, Any]:
    """What is kept beside a favorite; nothing, if that is missing or damaged."""
    try:
        return dict(json.loads(path.with_suffix(_DRAFT).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _is_same(path: Path, draft: dict[str, Any]) -> bool:
    return json.dumps(_draft_of(path)) == json.dumps(draft)  # As text, for the order of layers.


def _write_draft(path: Path, draft: dict[str, Any]) -> None:
    path.with_suffix(_DRAFT).write_text(json.dumps(draft), encoding="utf-8")
