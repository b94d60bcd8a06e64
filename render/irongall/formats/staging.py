"""Writes files so that each takes its final name only when it is whole."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from irongall.core.errors import InputError, WorkError


@contextmanager
def scratch_beside(final: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `final`, removed afterward whatever happens.

    Entering it proves that the place can be written to, before any work is spent.
    """
    scratch = final.parent / f".irongall-{secrets.token_hex(8)}"
    make_folder(scratch, final)
    try:
        with explaining(final):
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
def explaining(final: Path) -> Iterator[None]:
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
