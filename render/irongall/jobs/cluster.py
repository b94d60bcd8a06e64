"""Parts made on Dask distributed. Workers get the recipe and return bytes."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from irongall.core.attachment import Attachment
from irongall.core.errors import InputError, Key, WorkError
from irongall.core.log import logger
from irongall.core.settings import Section, sections_in
from irongall.core.workers import Workers
from irongall.jobs.parts import Job, part_name
from irongall.jobs.progress import Studio
from irongall.jobs.workshop import installation
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import resolve
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import Source

Result = TypeVar("Result")

_PATIENCE = 10  # Seconds to wait for a scheduler.
_POLL = 0.05

_here = threading.local()  # On a worker: the job that this thread last worked on.


class Parcel(NamedTuple):
    """A recipe as another machine needs it."""

    table: dict[str, Any]
    files: dict[str, bytes]  # its fonts and color profile, by hash
    installation: str

    @classmethod
    def of(cls, recipe: Recipe) -> "Parcel":
        files = {
            each.sha256: each.path(key).read_bytes()
            for key, each in _attachments(recipe)
            if each.is_at_hand
        }
        return cls(recipe.table(), files, installation())

    def unpack(self, folder: Path) -> Recipe:
        if self.installation != installation():
            raise WorkError(
                "A worker has another version of irongall or of its libraries, and might draw "
                "differently. Install the same on every machine."
            )
        recipe = resolve(Stack(Source("the recipe", self.table)))
        for _, each in _attachments(recipe):
            if each.sha256 in self.files:
                each.restore(self.files[each.sha256], folder)
        return recipe


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def make(self, job: Job, parts: Sequence[int], folder: Path) -> Iterator[int]:
        parcel = Parcel.of(job.recipe)
        orders = ((type(job), parcel, job.suffix, part) for part in parts)
        for index, content in self._run(_make_part, orders):
            (folder / part_name(parts[index])).write_bytes(content)
            yield parts[index]

    def map(
        self, task: Callable[[Recipe], Result], recipes: Iterable[Recipe]
    ) -> Iterator[tuple[int, Result]]:
        """Each result with its recipe's number, as they come."""
        return self._run(_apply, ((task, Parcel.of(recipe)) for recipe in recipes))

    def _run(self, task: Callable[[Any], Any], orders: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        """Only a few are out at once, so that results never pile up. Dask retries a lost one."""
        import distributed

        numbered, arriving = enumerate(orders), distributed.as_completed(loop=self._client.loop)
        numbers: dict[Any, int] = {}
        try:
            while True:
                room = 2 * max(sum(self._client.nthreads().values()), 1) - len(numbers)
                for number, order in islice(numbered, max(room, 0)):
                    # Boxed, or Dask would look inside the tuple for tasks of its own.
                    future = self._client.submit(_open, _Box(task, order), pure=False)
                    numbers[future] = number
                    arriving.add(future)
                if not numbers:
                    return
                self._wait_for(arriving)
                future = next(arriving)
                yield numbers.pop(future), future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            if getattr(error, "errno", None):  # This machine's own disk.
                raise
            raise WorkError(f"The cluster gave up: {error}") from None

    def _wait_for(self, arriving: Any) -> None:
        has_said = False
        while not arriving.has_ready():
            if not has_said and not self._client.nthreads():
                has_said = True
                notice = "The cluster has no workers. Start one, or press Ctrl-C to stop for now."
                logger.warning(notice)
            time.sleep(_POLL)


@contextmanager
def connect(address: str, processes: int) -> Iterator[Cluster]:
    """To a scheduler, or to one started here if the address is "local"."""
    try:
        import distributed
    except ImportError:
        command = 'pip install ".[cluster]"'
        raise InputError(f"--cluster needs Dask. In irongall's folder, run: {command}") from None
    with ExitStack() as stack:
        # It logs tracebacks for what is reported here in a line.
        stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL))
        target: Any = address
        if address == "local":
            local = distributed.LocalCluster(
                n_workers=processes,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",  # With None, it would still take port 8787.
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            target = stack.enter_context(local)
        try:
            client = distributed.Client(target, timeout=_PATIENCE, set_as_default=False)
            stack.enter_context(client)
        except (OSError, ValueError):
            problem = "no Dask scheduler answers there. Give tcp://HOST:PORT, or local"
            raise InputError(f"--cluster {address}: {problem}.") from None
        yield Cluster(client)


class _Box:
    def __init__(self, task: Callable[[Any], Any], order: Any) -> None:
        self.task, self.order = task, order


def _open(box: _Box) -> Any:
    return box.task(box.order)


def _apply(order: tuple[Callable[[Recipe], Result], Parcel]) -> Result:
    task, parcel = order
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        return task(parcel.unpack(Path(folder)))


def _make_part(order: tuple[type[Job], Parcel, str, int]) -> bytes:
    """The job is kept, so that its next part need not simulate from the start."""
    kind, parcel, suffix, part = order
    wanted = (kind, repr(parcel), suffix)
    if getattr(_here, "order", None) != wanted:
        _here.order, _here.folder = None, tempfile.TemporaryDirectory(prefix="irongall-")
        _here.job = kind(parcel.unpack(Path(_here.folder.name)), suffix, Studio(Workers(1)))
        _here.order = wanted
    path = Path(_here.folder.name) / part_name(part)
    list(_here.job.make([part], path.parent))
    content = path.read_bytes()
    path.unlink()
    return content


def _attachments(section: Section, key: Key = ()) -> Iterator[tuple[Key, Attachment]]:
    for name, value in section:
        for inner in sections_in(value).values():
            if not isinstance(inner, Attachment):
                yield from _attachments(inner, (*key, name))
            elif inner.goes_to_workers:
                yield (*key, name), inner
