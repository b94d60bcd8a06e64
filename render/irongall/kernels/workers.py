"""Threads for pure tasks. No result may depend on how many there are."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Self, TypeVar

from irongall.kernels.device import Device

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256
_BYTES_AHEAD = 1 << 30


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """A thread pool, used as a context manager. With one thread, the caller does all the work."""

    def __init__(self, threads: int | None = None, device: Device | None = None) -> None:
        self.device = device  # that maps may be computed on
        self.threads = threads or min(available_cores(), MAX_THREADS)
        self._pool = self._new_pool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._pool = self._new_pool()  # It has no threads until it is used again.

    def another(self) -> "Workers":
        """A pool of its own with the same settings."""
        return Workers(self.threads, self.device)

    def _new_pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads, thread_name_prefix="irongall")

    def split(self, task: Callable[[int, int], None], count: int, chunk: int) -> None:
        """Run task(start, stop) over range(count), a chunk at a time, and wait.

        The caller takes chunks too, so this is safe when the pool is busy, and from inside it.
        """
        starts = deque(range(0, count, chunk))

        def take_chunks() -> None:
            while (start := _take(starts)) is not None:
                task(start, min(start + chunk, count))

        helpers = [
            self._pool.submit(take_chunks) for _ in range(min(self.threads, len(starts)) - 1)
        ]
        try:
            take_chunks()
        finally:
            starts.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()

    def stream(
        self, task: Callable[[Item], Result], items: Iterable[Item], result_bytes: int = 1
    ) -> Iterator[Result]:
        """Yield task(item) in order, working only a few items ahead so that memory is bounded."""
        if self.threads == 1:
            yield from map(task, items)
            return
        ahead = min(self.threads, max(_BYTES_AHEAD // result_bytes, 1))
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(task, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _take(queue: deque[int]) -> int | None:
    with suppress(IndexError):
        return queue.popleft()
    return None
