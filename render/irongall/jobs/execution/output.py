"""Where a job's file goes."""

import filecmp
import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from irongall.core.errors import InputError
from irongall.formats import png
from irongall.formats.embedded import frames_in
from irongall.formats.record import NoRecord
from irongall.formats.staging import scratch_beside
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.work_dir import WorkDir, work_dir_for
from irongall.recipe.tables.recipe import Recipe

FOLDER = Path("output")

Writer = Callable[[Recipe, Path, JobContext, WorkDir], None]


@dataclass
class Output:
    """The path of a job's file or folder of frames, which appears there only once it is whole."""

    path: Path
    is_default: bool = False
    is_folder: bool = False

    @classmethod
    def choose(cls, given: str | Path | None, stem: str, suffixes: tuple[str, ...]) -> "Output":
        """The path given, if it ends in one of the suffixes; or else the default name."""
        if given is None:
            return cls(FOLDER / f"{stem}{suffixes[0]}", is_default=True)
        path = Path(given)
        if "" in suffixes and str(given).endswith(("/", os.sep)):
            if path.name in ("", ".."):
                raise _in_use(given)
            return cls(path, is_folder=True)
        if not path.suffix or path.suffix.lower() not in suffixes:
            *others, last = (each or "/ for a folder of frames" for each in suffixes)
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
        with scratch_beside(self.path) as scratch:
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
        self._protect_soundtrack(recipe)
        supersedes = not self.is_default
        with work_dir_for(self.path, recipe, lasting=resumes, supersedes=supersedes) as work_dir:
            staged = work_dir.folder / f"staged{self.suffix}"
            shutil.rmtree(staged, ignore_errors=True)
            write(recipe, staged, context, work_dir)
            self._finish(staged)
        return self.path

    def free_pair(self, *suffixes: str) -> list[Path]:
        """Paths that differ only in suffix. Default ones replace nothing."""
        pairs = ([path.with_suffix(suffix) for suffix in suffixes] for path in self._names())
        if not self.is_default:
            return next(pairs)
        return next(pair for pair in pairs if not any(map(os.path.lexists, pair)))

    def _finish(self, staged: Path) -> None:
        if self.is_default:  # Decided last, since another run may have finished meanwhile.
            self.path = next(path for path in self._names() if _is_free(path, staged))
        if self.is_folder and self.path.exists():
            self._check_place()
            earlier = self.path.replace(staged.with_name("earlier"))
            try:
                staged.replace(self.path)
            except BaseException:
                earlier.replace(self.path)
                raise
        else:
            staged.replace(self.path)

    def _check_place(self) -> None:
        """Raise InputError if `path` may not be written.

        A folder is replaced only if it holds nothing but frames that irongall made.
        """
        is_there = os.path.isdir(self.path)  # noqa: PTH112 (pathlib's raises for a long name)
        if not self.is_folder:
            if is_there and not self.is_default:
                raise InputError(f"{self.path} is a folder. Give a file name with -o.")
        elif os.path.lexists(self.path):
            is_ours = is_there and not self.path.is_symlink() and _holds_only_frames(self.path)
            if not is_ours:
                raise _in_use(self.path)

    def _protect_soundtrack(self, recipe: Recipe) -> None:
        sound = recipe.video.soundtrack
        if sound and sound.is_at_hand and self.path.exists() and self.path.samefile(sound.path(())):
            raise InputError(f"{self.path} is the soundtrack, and would be lost. Use another -o.")

    def _names(self) -> Iterator[Path]:
        yield self.path
        for number in itertools.count(2):
            yield self.path.with_stem(f"{self.path.stem}-{number}")


def _in_use(folder: str | Path) -> InputError:
    return InputError(f"{folder} is in use for something else. Name a new folder with -o.")


def _is_free(path: Path, staged: Path) -> bool:
    """Whether a default name may be used: it is new, or holds the very same file.

    So no edit to an earlier output is lost.
    """
    return not os.path.lexists(path) or (
        path.is_file() and filecmp.cmp(path, staged, shallow=False)
    )


def _holds_only_frames(folder: Path) -> bool:
    try:
        shown = [png.read_record(frame).shows for frame in frames_in(folder)]
        return shown == [f"frame {number}" for number in range(len(list(folder.iterdir())))]
    except (OSError, NoRecord):
        return False
