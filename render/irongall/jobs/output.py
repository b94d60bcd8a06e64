"""Where a job's file goes."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from irongall.core.errors import InputError
from irongall.formats.embedded import record_reader
from irongall.formats.record import NoRecord
from irongall.formats.staging import scratch_beside
from irongall.recipe.schema import Recipe

FOLDER = Path("output")


@dataclass
class Output:
    path: Path
    is_default: bool = False

    @classmethod
    def choose(cls, given: str | Path | None, stem: str, suffixes: tuple[str, ...]) -> "Output":
        """The path given, if it ends in one of the suffixes; or else the default name."""
        if given is None:
            return cls(FOLDER / f"{stem}{suffixes[0]}", is_default=True)
        if Path(given).suffix.lower() not in suffixes:
            raise InputError(
                f"Cannot write {given}: the extension picks the format. "
                f"End the name with {' or '.join(suffixes)}."
            )
        return cls(Path(given))

    @contextmanager
    def draft(self, recipe: Recipe) -> Iterator[Path]:
        """A path in a scratch folder. If all goes well, what is written there moves to `path`."""
        with scratch_beside(self.path) as scratch:
            draft = scratch / f"draft{self.path.suffix.lower()}"
            yield draft
            if self.is_default:  # Decided last, since another run may have finished meanwhile.
                self.path = next(path for path in self._names() if _is_free(path, recipe))
            draft.replace(self.path)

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
