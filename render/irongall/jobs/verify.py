"""Whether a file is what its own recipe gives."""

import filecmp
import re
import tempfile
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irongall.core.errors import InputError
from irongall.core.settings import MAX_TIME
from irongall.core.version import VERSION
from irongall.formats import embedded, ffmpeg, png
from irongall.formats.contents import DAMAGE, Content, contents, film_contents
from irongall.formats.record import Record
from irongall.jobs.data import write_data
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.work_dir import WorkDir
from irongall.jobs.film.job import FILM_SUFFIXES, FilmJob, write_film
from irongall.jobs.poster.job import write_poster
from irongall.jobs.simulating import record_at, timeline_at
from irongall.kernels.arrays import Array
from irongall.recipe.tables.recipe import Recipe

_TABLES = (".npz", ".csv")
_LOSSY = (*embedded.FILMS, ".jpg")


class Rounding(NamedTuple):
    """How far two versions of cairo or of an encoder may differ, in levels of 255."""

    block: int  # pixels a side, whose mean is compared
    worst: float
    mean: float


_LOSSLESS_ROUNDING, _LOSSY_ROUNDING = Rounding(1, 8, 0.25), Rounding(8, 8, 1.0)
_WORST_SPREAD, _MEAN_SPREAD = 1.5, 1.1  # How much one encoding's errors may exceed another's.
_LASTING_SHARE = 0.5  # Of an encoder's mean error, the most that may stay through a whole film.


class Finding(NamedTuple):
    """The result of one comparison, with the words that report it."""

    matches: bool
    words: str


def verify(path: Path, recipe: Recipe, context: JobContext) -> dict[str, Finding]:
    """Make a file again, and compare its state and its picture or numbers with the original's."""
    read_record = path.exists() and embedded.record_reader(path)
    if not read_record:
        raise InputError(f"{path} is a recipe, not an output. Give a file that irongall made.")
    record, suffix = read_record(path), embedded.suffix_of(path) or ""
    frame = _frame_shown(record)
    if not 0 <= record.time <= MAX_TIME or (frame or 0) >= recipe.video.frame_count:
        raise InputError(f"{path} records an impossible time. Use the original file.")
    is_still = frame is None and (suffix not in FILM_SUFFIXES or record.shows != "artwork")
    state = _check_state(recipe, record, context, is_still=is_still)
    if record.shows == "sweep":
        unchecked = Finding(True, "not checked: the file records only its first run")
        return {"State": state, "Sweep": unchecked}
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        again = Path(folder) / f"again{suffix}"
        if record.shows.startswith("separation"):
            again = _remake_separations(again.with_suffix(""), suffix, record, recipe, context)
        else:
            _remake(again, recipe, frame, context)
        content = _compare(path, again, recipe, context)
    if not content.matches and record.version != VERSION:
        content = Finding(False, f"{content.words} It was made by another version of irongall.")
    return {"State": state, "Numbers" if suffix in _TABLES else "Picture": content}


def _frame_shown(record: Record) -> int | None:
    frame = re.fullmatch(r"frame (\d{1,9})", record.shows)
    return int(frame[1]) if frame else None


def _check_state(recipe: Recipe, record: Record, context: JobContext, *, is_still: bool) -> Finding:
    timeline = timeline_at(recipe, record.time, context, is_still=is_still, drawn=False)
    found = record_at(recipe, timeline, record.time)
    at = f"at {found.time:g} s"
    if found.state_hash == record.state_hash:
        return Finding(True, f"matches {at} ({found.state_hash})")
    return Finding(False, f"differs {at}: the recipe gives {found.state_hash}, the file another")


def _remake(path: Path, recipe: Recipe, frame: int | None, context: JobContext) -> None:
    work_dir = WorkDir(path.parent)
    if frame is not None and path.suffix == ".png":
        path.write_bytes(next(FilmJob(recipe, "", context).stills([frame])))
    elif path.suffix in FILM_SUFFIXES:
        if recipe.video.soundtrack and not recipe.video.soundtrack.is_available:
            silent = recipe.video.model_copy(update={"soundtrack": None})
            recipe = recipe.model_copy(update={"video": silent})
        write_film(recipe, path, context, work_dir)
    elif path.suffix in _TABLES:
        write_data(recipe, path, context)
    else:
        write_poster(recipe, path, context, work_dir)


def _remake_separations(
    folder: Path, suffix: str, record: Record, recipe: Recipe, context: JobContext
) -> Path:
    """Make a folder of separations again. Returns it, or if there is a suffix, the record's one."""
    if not recipe.poster.separations:
        raise InputError("This is a separation, but its recipe makes none. Use the original file.")
    write_poster(recipe, folder, context, WorkDir(folder.parent))
    same = (
        each for each in embedded.pictures_in(folder) if png.read_record(each).shows == record.shows
    )
    return next(same, folder / "proof.png") if suffix else folder


def _compare(path: Path, again: Path, recipe: Recipe, context: JobContext) -> Finding:
    suffix = again.suffix
    if suffix and filecmp.cmp(path, again, shallow=False):
        return Finding(True, "matches, byte for byte")
    if suffix and _is_cut_from(again, path):
        return Finding(False, "differs. The file is cut short.")
    if _lost_its_sound(path, suffix, recipe):
        return Finding(False, "has no sound, and its recipe has. The file was edited.")
    try:
        pairs = zip_longest(*(_contents(each, suffix, recipe) for each in (path, again)))
        found = _compare_contents(
            pairs, _LOSSY_ROUNDING if suffix in _LOSSY else _LOSSLESS_ROUNDING
        )
        is_encoded = suffix in embedded.FILMS
        if not found.matches and is_encoded and _is_as_faithful(path, again, recipe, context):
            return Finding(True, "matches: it is as near to the painted frames as the encoder gets")
        return found
    except DAMAGE:
        return Finding(False, "cannot be read to the end. The file is cut short or damaged.")


def _compare_contents(pairs: Iterator[tuple[Content | None, ...]], allowed: Rounding) -> Finding:
    worst = total = count = 0.0
    for theirs, ours in pairs:
        if theirs is None or ours is None or np.shape(theirs) != np.shape(ours):
            return Finding(False, "differs in size or length. The file was cut short or edited.")
        if isinstance(theirs, bytes) or isinstance(ours, bytes):
            if theirs != ours:
                return Finding(False, "differs in its lines or numbers. The file was edited.")
        else:
            gap = _gap(theirs, ours, allowed.block)
            worst, total, count = max(worst, gap.max()), total + gap.sum(), count + gap.size
    if worst > allowed.worst or total > allowed.mean * count:
        return Finding(False, f"differs, by up to {worst:.0f} levels of 255. The file was edited.")
    if worst:
        return Finding(True, f"matches to rounding: within {worst:.1f} levels of 255")
    return Finding(True, "matches, pixel for pixel" if count else "matches exactly")


def _is_as_faithful(path: Path, again: Path, recipe: Recipe, context: JobContext) -> bool:
    """Whether a film is about as near to the unencoded frames as the one just made is.

    An encoder's choices are chaotic. One level's difference in a few pixels gives other errors
    everywhere, and the coarser the encoding, the further apart two honest copies are.
    """
    job = FilmJob(recipe, again.suffix, context)
    films = (_contents(each, again.suffix, recipe) for each in (path, again))
    worst, total, count, lasting = np.zeros(2), np.zeros(2), 0, np.zeros((1, 1, 1))
    frames: Iterator[Any] = zip_longest(job.painted_frames(), *films)
    for painted, *decoded in frames:
        if painted is None or any(np.shape(each) != painted.shape for each in decoded):
            return False
        gaps = [_gap(each, painted, _LOSSY_ROUNDING.block) for each in decoded]
        worst = np.maximum(worst, [gap.max() for gap in gaps])
        total, count = total + [gap.sum() for gap in gaps], count + gaps[0].size
        lasting = lasting + (decoded[0].astype(np.float32) - decoded[1]) / recipe.video.frame_count
    mean = total / count
    # The encoder's noise could hide a tint or a faint mark, but most of the noise averages out.
    tint = np.abs(lasting.mean(axis=(0, 1))).max()
    mark = _gap(lasting, np.zeros(1), 2 * _LOSSY_ROUNDING.block).max()
    return bool(
        worst[0] <= _WORST_SPREAD * worst[1] + 2
        and mean[0] <= _MEAN_SPREAD * mean[1] + 0.1
        and tint <= _LOSSY_ROUNDING.mean + _LASTING_SHARE * mean[1]
        and mark <= _LOSSY_ROUNDING.worst + _LASTING_SHARE * mean[1]
    )


def _contents(path: Path, suffix: str, recipe: Recipe) -> Iterator[Content]:
    if suffix in embedded.FILMS:
        return film_contents(path, suffix, recipe.video.size, recipe.video.rate)
    sizes = recipe.video.size, recipe.poster.sheet(recipe.sim.extent()).size
    return contents(path, suffix, max(sizes, key=lambda size: size.width * size.height))


def _lost_its_sound(path: Path, suffix: str, recipe: Recipe) -> bool:
    should_sound = recipe.video.soundtrack and suffix in embedded.CONTAINERS and suffix != ".gif"
    return bool(should_sound) and not ffmpeg.has_sound(path, embedded.CONTAINERS[suffix])


def _is_cut_from(whole: Path, part: Path) -> bool:
    """Whether one file is another cut short, by more than the last line end, which editors drop."""
    with whole.open("rb") as long, part.open("rb") as short:
        chunks = iter(lambda: short.read(1 << 20), b"")
        begins = all(chunk == long.read(len(chunk)) for chunk in chunks)
        return begins and long.read(3) not in (b"\n", b"\r\n")


def _gap(first: Array, second: Array, block: int) -> Array:
    gap: Array = first.astype(np.float32) - second
    for axis in range(2) if block > 1 else ():
        gap = np.add.reduceat(gap, np.arange(0, gap.shape[axis], block), axis) / block
    return np.abs(gap)
