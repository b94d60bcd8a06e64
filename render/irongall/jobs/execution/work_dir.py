"""A hidden folder beside an output, where finished parts outlast an interruption."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from irongall.core.errors import BlowUp, InputError
from irongall.core.log import logger
from irongall.formats.staging import (
    lock_of,
    make_folder,
    naming_the_file,
    remove_if_abandoned,
)
from irongall.jobs.execution.installation import installation_hash
from irongall.recipe.tables.recipe import Recipe

_HASH_SUFFIX = ".sha256"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class WorkDir:
    """The folder that holds a job's parts and checkpoints.

    A file counts as finished only while it has the hash that `mark_done` recorded.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def mark_done(self, name: str) -> None:
        (self.folder / (name + _HASH_SUFFIX)).write_text(file_hash(self.folder / name))

    def has(self, name: str) -> bool:
        """Whether a file is finished, and unchanged since."""
        try:
            recorded = (self.folder / (name + _HASH_SUFFIX)).read_bytes()
            return recorded == file_hash(self.folder / name).encode()
        except OSError:
            return False

    def done_names(self, prefix: str = "") -> list[str]:
        return [path.stem for path in self.folder.glob(f"{prefix}*{_HASH_SUFFIX}")]

    def discard(self, name: str) -> None:
        for each in (name + _HASH_SUFFIX, name):
            (self.folder / each).unlink(missing_ok=True)


@contextmanager
def work_dir_for(
    final: Path, recipe: Recipe, *, lasting: bool, supersedes: bool
) -> Iterator[WorkDir]:
    """Open and lock the work folder for an output, and remove it afterwards.

    If it is `lasting`, it stays after a failure that the same command could get past. Success
    clears away what other versions left of this job, and if it `supersedes` them, what other jobs
    left for the same name.
    """
    name = f".irongall-{_short_hash(final.name)}-"
    job = f"{name}{_short_hash(repr(recipe.table()))}-"
    folder = final.parent / (job + installation_hash(recipe)[:12])
    make_folder(folder, final)
    work_dir, lock, stays = WorkDir(folder), lock_of(folder), False
    try:
        lock.acquire()
    except filelock.Timeout:
        problem = f"Another irongall is already making {final}. Wait, or use another -o."
        raise InputError(problem) from None
    try:
        with naming_the_file(final):
            yield work_dir
    except BaseException as error:
        stays = lasting and not isinstance(error, BlowUp) and bool(work_dir.done_names())
        if stays:
            notice = "Finished parts are kept. The same command, with seed %d, carries on."
            logger.warning(notice, recipe.seed)
        raise
    else:
        for stale in set(final.parent.glob(f"{name if supersedes else job}*")) - {folder}:
            remove_if_abandoned(stale)
    finally:
        lock.release()
        if not stays:
            remove_if_abandoned(folder)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
