"""Whether a file is what its own recipe gives."""

import filecmp
import math
import re
import tempfile
import warnings
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from irongall.core.arrays import Array
from irongall.core.errors import InputError
from irongall.core.settings import MAX_TIME
from irongall.core.version import VERSION
from irongall.formats import embedded, ffmpeg
from irongall.formats.record import NoRecord, Record
from irongall.jobs.data import write_data
from irongall.jobs.film import Film, write_film
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.jobs.still import write_poster
from irongall.jobs.workshop import Workshop
from irongall.recipe.schema import Recipe

_FILMS = (".mp4", ".mov", ".webm", ".gif", "")
_LOSSY = (".mp4", ".mov", ".webm", ".gif", ".jpg")
_ROUNDING = 8  # Levels, by which two versions of cairo or of an encoder may differ.
_BLOCK = 8  # Pixels a side. Lossy pictures are compared by the means of blocks.
_STRIP = 256


class Finding(NamedTuple):
    matches: bool
    words: str


def verify(path: Path, recipe: Recipe, studio: Studio) -> dict[str, Finding]:
    """What was found of the state, and of the picture or the numbers."""
    read_record, suffix = embedded.record_reader(path), embedded.suffix_of(path)
    if read_record is None or suffix is None:
        raise InputError(f"{path} is a recipe, not an output. Give a file that irongall made.")
    record = read_record(path)
    if not 0 <= record.time <= MAX_TIME:
        raise InputError(f"{path} records an impossible time. Use the original file.")
    found = record_at(recipe, timeline_at(recipe, record.time, studio, drawn=False), record.time)
    at = f"at {found.time:g} s"
    state = Finding(True, f"matches {at} ({found.state_hash})")
    if found.state_hash != record.state_hash:
        state = Finding(
            False,
            f"differs {at}: the recipe gives {found.state_hash}, and the file records another",
        )
    if record.shows == "sweep":
        return {
            "State": state,
            "Sweep": Finding(True, "not checked: the file records only its first run"),
        }
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        again = _remade(Path(folder), suffix, recipe, record, studio)
        content = _compare(path, again, suffix, recipe)
    if not content.matches and record.version != VERSION:
        content = content._replace(
            words=f"{content.words} It was made by another version of irongall."
        )
    return {"State": state, "Numbers" if suffix in (".npz", ".csv") else "Picture": content}


def _remade(folder: Path, suffix: str, recipe: Recipe, record: Record, studio: Studio) -> Path:
    path, frame = folder / f"again{suffix}", re.fullmatch(r"frame (\d{1,7})", record.shows)
    if frame and suffix == ".png":
        path.write_bytes(next(Film(recipe, "", studio).stills([int(frame[1])])))
    elif suffix in _FILMS:
        if recipe.video.soundtrack and not recipe.video.soundtrack.is_at_hand:
            recipe = recipe.model_copy(
                update={"video": recipe.video.model_copy(update={"soundtrack": None})}
            )
        write_film(recipe, path, studio, Workshop(folder))
    elif suffix in (".npz", ".csv"):
        write_data(recipe, path, studio)
    else:
        write_poster(recipe, path, studio, Workshop(folder))
    return path


def _compare(path: Path, again: Path, suffix: str, recipe: Recipe) -> Finding:
    if suffix and filecmp.cmp(path, again, shallow=False):
        return Finding(True, "matches, byte for byte")
    if suffix in (".pdf", ".svg", ".npz", ".csv"):
        is_short = path.stat().st_size < again.stat().st_size and _begins(again, path)
        cause = (
            "The file is cut short." if is_short else "It was edited, or made on another install."
        )
        return Finding(False, f"differs. {cause}")
    worst = 0.0
    try:
        for theirs, ours in zip_longest(
            _pixels(path, suffix, recipe), _pixels(again, suffix, recipe)
        ):
            if theirs is None or ours is None or theirs.shape != ours.shape:
                return Finding(
                    False, "differs in size or length. The file was cut short or edited."
                )
            worst = max(worst, _difference(theirs, ours, _BLOCK if suffix in _LOSSY else 1))
    except (OSError, ValueError, SyntaxError, NoRecord):
        return Finding(False, "cannot be read to the end. The file is cut short or damaged.")
    if worst > _ROUNDING:
        return Finding(False, f"differs, by up to {worst:.0f} levels of 255. The file was edited.")
    return Finding(
        True, f"matches within {worst:.1f} levels of 255" if worst else "matches, pixel for pixel"
    )


def _begins(whole: Path, part: Path) -> bool:
    with whole.open("rb") as long, part.open("rb") as short:
        return all(
            chunk == long.read(len(chunk)) for chunk in iter(lambda: short.read(1 << 20), b"")
        )


def _pixels(path: Path, suffix: str, recipe: Recipe) -> Iterator[Array]:
    """Frame by frame, or strip by strip."""
    if suffix and suffix in _FILMS:
        yield from ffmpeg.decode(path, embedded.CONTAINERS[suffix], recipe.video.size)
        return
    most = max(map(math.prod, (recipe.video.size, recipe.poster.sheet(recipe.sim.extent()).size)))
    for each in [path] if suffix else embedded.frames_in(path):
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, most
        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(each)
                image.load()
        except Image.DecompressionBombError:
            raise ValueError("It is larger than its recipe says.") from None
        finally:
            Image.MAX_IMAGE_PIXELS = usual
        for top in range(0, image.height, _STRIP):
            yield np.array(image.crop((0, top, image.width, min(top + _STRIP, image.height))))


def _difference(first: Array, second: Array, block: int) -> float:
    gap: Array = first.astype(np.float32) - second
    for axis in range(2) if block > 1 else ():
        gap = np.add.reduceat(gap, np.arange(0, gap.shape[axis], block), axis) / block
    return float(np.abs(gap).max())
