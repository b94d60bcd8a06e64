"""How a job is carried out, which never changes what it makes."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from irongall.core.errors import InputError
from irongall.jobs.execution.cluster import Cluster, connect
from irongall.jobs.execution.progress import Progress, ProgressBars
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

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads not in range(1, MAX_THREADS + 1):
            raise InputError(f"threads: {self.threads} is out of range. Use 1 to {MAX_THREADS}.")

    @contextmanager
    def start(self) -> Iterator[JobContext]:
        """Start the threads and join the cluster, for as long as the context is in use."""
        with Workers(self.threads) as workers:
            joining = connect(self.cluster, workers.threads) if self.cluster else nullcontext()
            with joining as cluster:
                progress = ProgressBars() if self.shows_progress else Progress()
                yield JobContext(workers, progress, cluster)
