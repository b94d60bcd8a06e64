"""Tasks run on other processes or machines, through Dask distributed."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, TypeVar

from irongall.core.errors import InputError, WorkError
from irongall.core.log import logger

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_TIMEOUT = 10  # Seconds to wait for a scheduler.
_POLL, _LOOK_INTERVAL = 0.05, 1.0


class Cluster:
    """A connection to a Dask scheduler, which runs tasks on its workers."""

    def __init__(self, client: Any) -> None:
        self._client, self._next_look = client, 0.0
        self._last_obstacle: str | None = None

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield each task(item) with its item's number, as the results come.

        Only a few are out at once, so that results never pile up. Dask retries a lost one.
        """
        import distributed

        numbered, arriving = enumerate(items), distributed.as_completed(loop=self._client.loop)
        numbers: dict[Any, int] = {}
        try:
            while True:
                free = 2 * max(sum(self._client.nthreads().values()), 1) - len(numbers)
                for number, item in islice(numbered, max(free, 0)):
                    # Boxed, or Dask would look inside the tuple for tasks of its own.
                    future = self._client.submit(_make_call, _Call(task, item), pure=False)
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
        while not arriving.has_ready():
            if time.monotonic() > self._next_look:
                obstacle, self._next_look = self._obstacle(), time.monotonic() + _LOOK_INTERVAL
                if obstacle and obstacle != self._last_obstacle:
                    logger.warning(obstacle)
                self._last_obstacle = obstacle
            time.sleep(_POLL)

    def _obstacle(self) -> str | None:
        """Why no part can be made just now, if that is so."""
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        if not workers:
            return "The cluster has no workers. Start one, or press Ctrl-C to stop for now."
        if all(each["status"] == "paused" for each in workers):
            return (
                "Every worker has paused, since it is short of memory. Start workers with a higher "
                "--memory-limit, or fewer on each machine; or press Ctrl-C to stop for now."
            )
        return None


@contextmanager
def connect(address: str, processes: int) -> Iterator[Cluster]:
    """Connect to a scheduler, or to one started here if the address is "local"."""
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
                memory_limit=0,  # Or each would pause for ever at its share of the machine.
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",  # With None, it would still take port 8787.
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            target = stack.enter_context(local)
        try:
            client = distributed.Client(target, timeout=_CONNECT_TIMEOUT, set_as_default=False)
            stack.enter_context(client)
        except (OSError, ValueError):
            problem = "no Dask scheduler answers there. Give tcp://HOST:PORT, or local"
            raise InputError(f"--cluster {address}: {problem}.") from None
        yield Cluster(client)


class _Call:
    def __init__(self, task: Callable[[Any], Any], item: Any) -> None:
        self.task, self.item = task, item


def _make_call(call: _Call) -> Any:
    return call.task(call.item)
