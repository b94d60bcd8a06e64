"""How a job is carried out, which never changes what it makes."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import get_args

from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.jobs.execution.cluster import Cluster, connect
from irongall.jobs.execution.progress import Progress, ProgressBars
from irongall.kernels.device import DeviceChoice, device_for
from irongall.kernels.workers import MAX_THREADS, Workers


@dataclass(frozen=True)
class JobContext:
    """The threads and the cluster that a job may use, and where it reports its progress."""

    workers: Workers
    progress: Progress = field(default_factory=Progress)
    cluster: Cluster | None = None


@dataclass(frozen=True)
class JobOptions:
    """What a user asks of a JobContext. Raises InputError if that is out of range."""

    threads: int | None = None
    shows_progress: bool = False
    cluster: str | None = None  # its address
    device: DeviceChoice = "auto"

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads not in range(1, MAX_THREADS + 1):
            raise InputError(f"threads: {self.threads} is out of range. Use 1 to {MAX_THREADS}.")
        if self.device not in get_args(DeviceChoice):
            raise InputError(
                f"device: {self.device!r:.40} is not a choice. Use cpu, opencl or auto."
            )

    def workers(self) -> Workers:
        return Workers(self.threads, device_for(self.device))

    @contextmanager
    def start(self) -> Iterator[JobContext]:
        """Start the threads and join the cluster, for as long as the context is in use."""
        if self.cluster and self.device == "opencl":
            logger.info("A cluster's workers use their CPUs, whatever --device says.")
        with self.workers() as workers:
            joining = connect(self.cluster, workers.threads) if self.cluster else nullcontext()
            with joining as cluster:
                progress = ProgressBars() if self.shows_progress else Progress()
                yield JobContext(workers, progress, cluster)
