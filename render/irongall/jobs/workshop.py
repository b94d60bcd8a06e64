"""A hidden folder beside an output, where finished parts outlast an interruption."""

import functools
import hashlib
import importlib.metadata
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cairo
import filelock

from irongall.core.errors import BlowUp, InputError
from irongall.core.log import logger
from irongall.core.version import VERSION
from irongall.formats.staging import explaining, make_folder
from irongall.recipe.plugins import plugin_files
from irongall.recipe.schema import Recipe

_LIBRARIES = ("imageio-ffmpeg", "numba", "numpy", "pillow", "uharfbuzz", "zlib-ng")
_SEAL = ".sha256"


@functools.cache
def installation() -> str:
    """Differs between any two installs that might make different bytes."""
    digest = hashlib.sha256(f"{VERSION} {cairo.cairo_version()}".encode())
    digest.update(" ".join(map(importlib.metadata.version, _LIBRARIES)).encode())
    for path in [*sorted(Path(__file__).parent.parent.rglob("*.py")), *plugin_files()]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Workshop:
    """A part counts as finished only while it has the hash that it was sealed with."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def seal(self, name: str) -> None:
        (self.folder / (name + _SEAL)).write_text(file_hash(self.folder / name))

    def has(self, name: str) -> bool:
        try:
            seal = (self.folder / (name + _SEAL)).read_bytes()
            return seal == file_hash(self.folder / name).encode()
        except OSError:
            return False

    def sealed(self, prefix: str = "") -> list[str]:
        return [path.stem for path in self.folder.glob(f"{prefix}*{_SEAL}")]

    def discard(self, name: str) -> None:
        for each in (name + _SEAL, name):
            (self.folder / each).unlink(missing_ok=True)


@contextmanager
def workshop_for(
    final: Path, recipe: Recipe, *, lasting: bool, supersedes: bool
) -> Iterator[Workshop]:
    """If it is `lasting`, it stays after a failure that the same command could get past.

    Success clears away what other versions left of this job, and if it `supersedes` them, what
    other jobs left for the same name.
    """
    name = f".irongall-{_short_hash(final.name)}-"
    job = f"{name}{_short_hash(repr(recipe.table()))}-"
    folder = final.parent / (job + installation()[:12])
    make_folder(folder, final)
    workshop, lock, stays = Workshop(folder), _lock(folder), False
    try:
        lock.acquire()
    except filelock.Timeout:
        problem = f"Another irongall is already making {final}. Wait, or use another -o."
        raise InputError(problem) from None
    try:
        with explaining(final):
            yield workshop
    except BaseException as error:
        stays = lasting and not isinstance(error, BlowUp) and bool(workshop.sealed())
        if stays:
            notice = "Finished parts are kept. The same command, with seed %d, carries on."
            logger.warning(notice, recipe.seed)
        raise
    else:
        for stale in set(final.parent.glob(f"{name if supersedes else job}*")) - {folder}:
            with suppress(filelock.Timeout, OSError), _lock(stale):
                shutil.rmtree(stale)
    finally:
        if not stays:
            shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def _lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / "lock", timeout=0)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
