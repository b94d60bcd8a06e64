"""Where a job's file goes."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from irongall.core.errors import InputError
from irongall.formats import png
from irongall.formats.embedded import frames_in, record_reader
from irongall.formats.record import NoRecord
from irongall.formats.staging import scratch_beside
from irongall.jobs.progress import Studio
from irongall.jobs.workshop import Workshop, workshop_for
from irongall.recipe.schema import Recipe

FOLDER = Path("output")


@dataclass
class Output:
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

    @contextmanager
    def draft(self, recipe: Recipe) -> Iterator[Path]:
        """A path in a scratch folder. If all goes well, what is written there moves to `path`."""
        self._check_place()
        with scratch_beside(self.path) as scratch:
            yield (draft := scratch / f"draft{self.suffix}")
            self._finish(draft, recipe)

    def make(
        self,
        recipe: Recipe,
        write: Callable[[Recipe, Path, Studio, Workshop], None],
        studio: Studio,
        *,
        resumes: bool = True,
    ) -> Path:
        """The same for a job in parts, which if it `resumes` carries on from an earlier attempt."""
        self._check_place()
        with workshop_for(self.path, recipe, lasting=resumes) as workshop:
            draft = workshop.folder / f"draft{self.suffix}"
            shutil.rmtree(draft, ignore_errors=True)
            write(recipe, draft, studio, workshop)
            self._finish(draft, recipe)
        return self.path

    def free_pair(self, *suffixes: str) -> list[Path]:
        """Paths that differ only in suffix. Default ones replace nothing."""
        pairs = ([path.with_suffix(suffix) for suffix in suffixes] for path in self._names())
        return next(
            pair for pair in pairs if not self.is_default or not any(map(os.path.lexists, pair))
        )

    def _finish(self, draft: Path, recipe: Recipe) -> None:
        if self.is_default:  # Decided last, since another run may have finished meanwhile.
            self.path = next(path for path in self._names() if _is_free(path, recipe))
        if self.is_folder and self.path.exists():
            self._check_place()
            self.path.replace(draft.with_name("earlier"))
        draft.replace(self.path)

    def _check_place(self) -> None:
        """A folder is replaced only if it holds nothing but frames that irongall made."""
        is_there = os.path.isdir(self.path)  # noqa: PTH112 (pathlib's raises for a long name)
        if not self.is_folder:
            if is_there and not self.is_default:
                raise InputError(f"{self.path} is a folder. Give a file name with -o.")
        elif (
            self.path.name in ("", "..")
            or self.path.is_symlink()
            or (os.path.lexists(self.path) and not (is_there and _holds_only_frames(self.path)))
        ):
            raise InputError(
                f"{self.path} is in use for something else. Name a new folder with -o."
            )

    def _names(self) -> Iterator[Path]:
        yield self.path
        for number in itertools.count(2):
            yield self.path.with_stem(f"{self.path.stem}-{number}")


def _is_free(path: Path, recipe: Recipe) -> bool:
    """A default name may replace only the same artwork."""
    if not path.exists():
        return True
    try:
        read_record = record_reader(path)
        # Compared as text, because the order of layers matters.
        return read_record is not None and repr(read_record(path).recipe) == repr(recipe.table())
    except (OSError, NoRecord):
        return False


def _holds_only_frames(folder: Path) -> bool:
    frames = frames_in(folder)
    try:
        return len(frames) == len(list(folder.iterdir())) and all(map(png.read_record, frames))
    except (OSError, NoRecord):
        return False
