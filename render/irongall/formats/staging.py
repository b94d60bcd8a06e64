"""Writes files so that each takes its final name only when it is whole."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from irongall.core.errors import InputError, WorkError

_SCRATCH, _LOCK, _IN_USE = ".irongall-scratch-", "lock", "locked"


@contextmanager
def scratch_beside(final: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `final`, removed afterward; or after a kill, next time.

    Entering it proves that the place can be written to, before any work is spent.
    """
    scratch = final.parent / f"{_SCRATCH}{secrets.token_hex(8)}"
    make_folder(scratch, final)
    try:
        with naming_the_file(final), lock_of(scratch):
            (scratch / _IN_USE).touch()
            for marker in final.parent.glob(f"{_SCRATCH}*/{_IN_USE}"):
                if marker.parent != scratch:
                    remove_if_abandoned(marker.parent)
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def lock_of(folder: Path) -> filelock.BaseFileLock:
    """The lock that says a hidden folder is in use. Taking it never waits."""
    return filelock.FileLock(folder / _LOCK, timeout=0)


def remove_if_abandoned(folder: Path) -> None:
    """Remove a hidden folder, unless a running job holds its lock."""
    with suppress(filelock.Timeout, OSError):
        with lock_of(folder):
            for path in folder.iterdir():
                if path.name != _LOCK:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        # Windows cannot remove a lock that is held, nor one that another job has just taken.
        (folder / _LOCK).unlink(missing_ok=True)
        folder.rmdir()


def through_links(path: Path) -> Path:
    """The file that a path stands for, which is another if it is a symbolic link."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114 (long names)


def put_in_place(staged: Path, final: Path) -> None:
    """Give a whole file its name. A link there stays a link, and a file there keeps its mode."""
    final = through_links(final)
    with suppress(OSError):  # There may be none, and some disks have no modes.
        shutil.copymode(final, staged)
    staged.replace(final)


def make_folder(folder: Path, final: Path) -> None:
    """Make a folder for work on `final`. Raises InputError if that place cannot be written to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            final.lstat()  # Its name may be too long.
    except OSError as error:
        with suppress(OSError):
            folder.rmdir()
        in_the_way = isinstance(error, FileExistsError | NotADirectoryError)
        cause = "a file stands where a folder should" if in_the_way else error.strerror
        raise InputError(
            f"Cannot write {final.name} in the folder {final.parent}: {cause}. "
            "Choose a folder that you can write to with -o."
        ) from None


@contextmanager
def naming_the_file(final: Path) -> Iterator[None]:
    """Turn an OSError into a WorkError that names the file being made."""
    try:
        yield
    except OSError as error:
        problem = f"Could not finish {final}: {error.strerror or error}."
        raise WorkError(problem) from None


def replace_content(path: Path, expected: bytes, content: bytes) -> bool:
    """Rewrite a file all at once, keeping its mode and any link to it, unless it has changed."""
    path = path.resolve()
    handle, name = tempfile.mkstemp(prefix=".irongall-", dir=path.parent)
    staged = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        shutil.copymode(path, staged)
        if is_as_expected := path.read_bytes() == expected:
            staged.replace(path)
        return is_as_expected
    finally:
        staged.unlink(missing_ok=True)
