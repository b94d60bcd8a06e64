"""Where a job's file goes."""

import filecmp
import itertools
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from irongall.core.errors import InputError
from irongall.formats import png
from irongall.formats.embedded import pictures_in
from irongall.formats.record import NoRecord
from irongall.formats.staging import put_in_place, scratch_beside, through_links
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.work_dir import WorkDir, work_dir_for
from irongall.recipe.tables.recipe import Recipe

FOLDER = Path("output")
_OF_FILE_BROWSERS = re.compile(r"(?i)\.DS_Store|\._.*|(eh)?thumbs\.db|desktop\.ini|\.directory")

Writer = Callable[[Recipe, Path, JobContext, WorkDir], None]


@dataclass
class Output:
    """The path of a job's file or folder of pictures, which appears there only once it is whole."""

    path: Path
    is_default: bool = False
    is_folder: bool = False

    @classmethod
    def choose(cls, given: str | Path | None, stem: str, suffixes: tuple[str, ...]) -> "Output":
        """The path given, if it ends in one of the suffixes; or else the default name."""
        if given is None:
            return cls(FOLDER / f"{stem}{suffixes[0]}", is_default=True, is_folder=not suffixes[0])
        path = Path(given)
        if "" in suffixes and str(given).endswith(("/", os.sep)):
            if path.name in ("", ".."):
                raise _in_use(given)
            return cls(path, is_folder=True)
        if not path.suffix or path.suffix.lower() not in suffixes:
            *others, last = (each or "/ for a folder" for each in suffixes)
            endings = f"{', '.join(others)} or {last}" if others else last
            raise InputError(
                f"Cannot write {given}: the extension picks the format. "
                f"End the name with {endings}."
            )
        return cls(path)

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else self.path.suffix.lower()

    @property
    def stem(self) -> str:
        return self.path.name if self.is_folder else self.path.stem

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A path in a scratch folder. If all goes well, what is written there moves to `path`."""
        self._check_place()
        with scratch_beside(self._place) as scratch:
            staged = scratch / f"staged{self.suffix}"
            yield staged
            self._finish(staged)

    def make(
        self, recipe: Recipe, write: Writer, context: JobContext, *, resumes: bool = True
    ) -> Path:
        """Write a job's file in a work folder, move it into place, and return its path.

        If it `resumes`, it carries on from an earlier attempt.
        """
        self._check_place()
        supersedes = not self.is_default
        with work_dir_for(self._place, recipe, lasting=resumes, supersedes=supersedes) as work_dir:
            staged = work_dir.folder / f"staged{self.suffix}"
            shutil.rmtree(staged, ignore_errors=True)
            try:
                write(recipe, staged, context, work_dir)
            except BaseException:
                with suppress(OSError):  # Only its parts can be carried on from.
                    staged.unlink()
                raise
            self._finish(staged)
        return self.path

    def free_pair(self, *suffixes: str) -> list[Path]:
        """Paths that differ only in suffix. Default ones replace nothing."""
        pairs = ([path.with_suffix(suffix) for suffix in suffixes] for path in self._names())
        if not self.is_default:
            return next(pairs)
        return next(pair for pair in pairs if not any(map(os.path.lexists, pair)))

    @property
    def _place(self) -> Path:
        """The file beside which to work, so that the result can be renamed into place."""
        return self.path if self.is_default else through_links(self.path)

    def _finish(self, staged: Path) -> None:
        if self.is_default:  # Decided last, since another run may have finished meanwhile.
            self.path = next(path for path in self._names() if _is_free(path, staged))
        if self.is_folder and self.path.exists():
            self._check_place()
            folder = through_links(self.path)
            shutil.copymode(folder, staged)
            earlier = folder.replace(staged.with_name("earlier"))
            try:
                staged.replace(folder)
            except BaseException:
                earlier.replace(folder)
                raise
        elif not (self.is_default and self.path.is_symlink()):  # If so, it is this very file.
            put_in_place(staged, self.path)

    def _check_place(self) -> None:
        """Raise InputError if `path` may not be written.

        A folder is replaced only if it holds nothing but frames or separations that irongall made.
        """
        is_there = os.path.isdir(self.path)  # noqa: PTH112 (pathlib's raises for a long name)
        if not self.is_folder:
            if is_there and not self.is_default:
                raise InputError(f"{self.path} is a folder. Give a file name with -o.")
            target = through_links(self.path)
            if os.path.lexists(target) and not target.is_file() and not self.is_default:
                raise InputError(f"{self.path} is not an ordinary file. Give another name with -o.")
        elif os.path.lexists(self.path) and not (
            self.is_default or (is_there and _is_ours(self.path))
        ):
            raise _in_use(self.path)

    def _names(self) -> Iterator[Path]:
        yield self.path
        for number in itertools.count(2):
            yield self.path.with_name(
                f"{self.stem}-{number}{'' if self.is_folder else self.path.suffix}"
            )


def _in_use(folder: str | Path) -> InputError:
    return InputError(f"{folder} is in use for something else. Name a new folder with -o.")


def _is_free(path: Path, staged: Path) -> bool:
    """Whether a default name may be used: it is new, or holds the very same file.

    So no edit to an earlier output is lost.
    """
    return not os.path.lexists(path) or (
        path.is_file() and filecmp.cmp(path, staged, shallow=False)
    )


def _is_ours(folder: Path) -> bool:
    """Whether a folder holds a whole film or set of separations, and nothing else."""
    try:
        shown = [png.read_record(frame).shows for frame in pictures_in(folder)]
        count = sum(not _OF_FILE_BROWSERS.fullmatch(path.name) for path in folder.iterdir())
        frames = [f"frame {number}" for number in range(count)]
        return shown in (frames, [*(f"separation {n}" for n in range(1, count)), "proof"])
    except (OSError, NoRecord):
        return False
