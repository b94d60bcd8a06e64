"""How a job reports its progress."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
_DELAY = 1.0  # Seconds of work before a bar appears.
_LAYOUT = "{desc:<10} {percentage:3.0f}% |{bar:24}| {n_fmt}/{total_fmt} {unit}, {remaining} left"


def is_in_a_notebook() -> bool:
    return "ipykernel" in sys.modules


class Progress:
    """Progress that is shown nowhere. Subclasses show it."""

    def track(self, items: Iterable[Item], total: int, doing: str, unit: str) -> Iterator[Item]:
        """Yield the items, counting each as one of `total` units of work."""
        yield from items


class ProgressBars(Progress):
    """Bars on stderr with the time left, which appear only once the work proves to be long."""

    def track(self, items: Iterable[Item], total: int, doing: str, unit: str) -> Iterator[Item]:
        items = iter(items)
        yield from islice(items, 1)  # The first may compile kernels, and would spoil the estimate.
        with tqdm(
            initial=min(total, 1),
            desc=doing,
            total=total,
            unit=unit,
            delay=_DELAY,
            bar_format=_LAYOUT,
            # A log keeps every update.
            mininterval=0.2 if sys.stderr.isatty() or is_in_a_notebook() else 5.0,
        ) as bar:
            for item in items:
                bar.update()
                yield item
