"""Jobs that come in parts. Each part is a file, and does not depend on where or when it is made."""

import io
import struct
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from irongall.core.log import logger
from irongall.jobs.execution.cluster import Cluster
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.portable import PortableRecipe
from irongall.jobs.execution.work_dir import WorkDir
from irongall.kernels.workers import Workers
from irongall.recipe.tables.recipe import Recipe

_LENGTH = struct.Struct(">Q")
_worker = threading.local()  # On a cluster: the job that this thread last worked on.


class Job(ABC):
    """Work that is made in parts, here or on a cluster.

    Creating one is cheap, and refuses what cannot be done. Another machine creates its own.
    """

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        self.recipe, self.suffix, self.context = recipe, suffix, context

    @abstractmethod
    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        """Write some parts in rising order, named by `part_name`, and yield each when whole."""


def in_ranges(numbers: range, length: int) -> list[range]:
    """Split a range into consecutive ranges of a length. The last may be shorter."""
    return [numbers[first : first + length] for first in range(0, len(numbers), length)]


def part_name(part: int) -> str:
    return f"part-{part}"


def gather(job: Job, count: int, work_dir: WorkDir) -> Iterator[Path]:
    """Make the parts that the work folder lacks, and yield the paths of all a job's parts in order.

    Each comes as soon as it can, so that the first may be joined while the rest are made.
    """
    wanted = [part for part in range(count) if not work_dir.has(part_name(part))]
    if len(wanted) < count:
        notice = "Carrying on: %d of %d parts are already done."
        logger.info(notice, count - len(wanted), count)
    if cluster := job.context.cluster:
        arriving = _make_on(cluster, job, wanted, work_dir.folder)
        made = job.context.progress.track(arriving, len(wanted), "Gathering", "parts")
    else:
        made = job.make(wanted, work_dir.folder) if wanted else iter(())
    lacking = set(wanted)
    for part in range(count):
        while part in lacking:
            finished = next(made)
            work_dir.mark_done(part_name(finished))
            lacking.remove(finished)
            if not lacking:
                next(made, None)  # Ends the progress bar.
        yield work_dir.folder / part_name(part)


class _Request(NamedTuple):
    """All that a cluster's worker needs in order to build a job of its own."""

    kind: type[Job]
    recipe: PortableRecipe
    suffix: str


def _make_on(cluster: Cluster, job: Job, parts: Sequence[int], folder: Path) -> Iterator[int]:
    request = _Request(type(job), PortableRecipe.of(job.recipe), job.suffix)
    for index, content in cluster.map(partial(_make_as_worker, request), parts):
        (folder / part_name(parts[index])).write_bytes(content)
        yield parts[index]


def _make_as_worker(request: _Request, part: int) -> bytes:
    """Make one part on a cluster's worker, and return its content.

    The job is kept, so that its next part need not simulate from the start.
    """
    wanted = repr(request)
    if getattr(_worker, "request", None) != wanted:
        _worker.request, _worker.folder = None, tempfile.TemporaryDirectory(prefix="irongall-")
        recipe = request.recipe.unpack(Path(_worker.folder.name))
        _worker.job = request.kind(recipe, request.suffix, JobContext(Workers(1)))
        _worker.request = wanted
    path = Path(_worker.folder.name) / part_name(part)
    list(_worker.job.make([part], path.parent))
    content = path.read_bytes()
    path.unlink()
    return content


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    """Write byte strings to one file, each after its length, for `read_pieces`."""
    with path.open("wb") as file:
        file.writelines(in_one_piece([piece]) for piece in pieces)


def read_pieces(paths: Iterable[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            yield from _pieces_in(file)


def in_one_piece(pieces: Iterable[bytes]) -> bytes:
    """Byte strings as one, for `split_piece`."""
    return b"".join(_LENGTH.pack(len(piece)) + piece for piece in pieces)


def split_piece(joined: bytes) -> list[bytes]:
    return list(_pieces_in(io.BytesIO(joined)))


def _pieces_in(file: BinaryIO) -> Iterator[bytes]:
    while header := file.read(_LENGTH.size):
        yield file.read(*_LENGTH.unpack(header))
