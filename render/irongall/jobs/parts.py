"""Jobs that come in parts. Each part is a file, and does not depend on where or when it is made."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from irongall.core.log import logger
from irongall.jobs.progress import Studio
from irongall.jobs.workshop import Workshop
from irongall.recipe.schema import Recipe

_LENGTH = struct.Struct(">Q")


class Job(ABC):
    """Making one is cheap, and refuses what cannot be done. Another machine makes its own."""

    def __init__(self, recipe: Recipe, suffix: str, studio: Studio) -> None:
        self.recipe, self.suffix, self.studio = recipe, suffix, studio

    @abstractmethod
    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        """Write some parts in rising order, named by `part_name`, and yield each when whole."""


def in_runs(numbers: range, length: int) -> list[range]:
    return [numbers[first : first + length] for first in range(0, len(numbers), length)]


def part_name(part: int) -> str:
    return f"part-{part}"


def gather(job: Job, count: int, workshop: Workshop) -> list[Path]:
    """All of a job's parts. Only those that the workshop lacks are made."""
    wanted = [part for part in range(count) if not workshop.has(part_name(part))]
    if len(wanted) < count:
        notice = "Carrying on: %d of %d parts are already done."
        logger.info(notice, count - len(wanted), count)
    if cluster := job.studio.cluster:
        arriving = cluster.make(job, wanted, workshop.folder)
        made = job.studio.track(arriving, len(wanted), "Gathering", "parts")
    else:
        made = job.make(wanted, workshop.folder) if wanted else iter(())
    for part in made:
        workshop.seal(part_name(part))
    return [workshop.folder / part_name(part) for part in range(count)]


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        for piece in pieces:
            file.writelines([_LENGTH.pack(len(piece)), piece])


def read_pieces(paths: Iterable[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            while header := file.read(_LENGTH.size):
                yield file.read(*_LENGTH.unpack(header))
