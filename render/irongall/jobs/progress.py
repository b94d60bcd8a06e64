"""Progress bars with the time left. They go to stderr, and only once work proves to be long."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from irongall.core.workers import Workers

if TYPE_CHECKING:
    from irongall.jobs.cluster import Cluster

Item = TypeVar("Item")

_PATIENCE = 1.0  # Seconds of work before a bar appears.
_LAYOUT = "{desc:<10} {percentage:3.0f}% |{bar:24}| {n_fmt}/{total_fmt} {unit}, {remaining} left"


@dataclass(frozen=True)
class Studio:
    """How a job is carried out, which never changes what it makes."""

    workers: Workers
    shows_progress: bool = False
    cluster: "Cluster | None" = None

    def track(self, items: Iterable[Item], total: int, doing: str, unit: str) -> Iterator[Item]:
        if not self.shows_progress:
            yield from items
            return
        items = iter(items)
        yield from islice(items, 1)  # The first may compile kernels, and would spoil the estimate.
        with tqdm(
            initial=min(total, 1),
            desc=doing,
            total=total,
            unit=unit,
            delay=_PATIENCE,
            bar_format=_LAYOUT,
            mininterval=0.2 if sys.stderr.isatty() else 5.0,  # A log keeps every update.
        ) as bar:
            for item in items:
                bar.update()
                yield item
