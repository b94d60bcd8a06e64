"""Posters and films estimated and made for the page, each on a thread of its own."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from irongall.jobs.estimate import in_time
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.disk import in_bytes
from irongall.jobs.execution.progress import Item, Progress
from irongall.kernels.workers import Workers
from irongall.preview.export_request import Request
from irongall.preview.screen import Publish
from irongall.preview.wording import UNFORESEEN, explanation
from irongall.recipe.loading.stack import SourceStack

_UNFORESEEN = {"problem": UNFORESEEN}


class _Cancelled(Exception):
    pass


@dataclass(frozen=True)
class _ProgressOnPage(Progress):
    report: Callable[[str, float], None]

    def track(self, items: Iterable[Item], total: int, doing: str, unit: str) -> Iterator[Item]:
        self.report(doing, 0.0)
        for done, item in enumerate(items, start=1):
            self.report(doing, done / max(total, 1))
            yield item


class Estimator:
    """Estimates the cost of the latest request, on a thread of its own."""

    def __init__(self, workers: Workers, publish: Publish) -> None:
        self._workers, self._publish = workers, publish
        self._latest: Request | None = None
        self._turn = threading.Lock()

    def ask(self, request: Request) -> None:
        self._latest = request
        self._publish("estimate", request.describe())
        threading.Thread(target=self._estimate, args=(request,), daemon=True).start()

    def drop(self) -> None:
        self._latest = None
        self._publish("estimate", {})  # Or the same request, made again, would not be sent.

    def _estimate(self, request: Request) -> None:
        def report(*_: object) -> None:
            if request is not self._latest:
                raise _Cancelled

        found = request.describe()
        with self._turn, suppress(_Cancelled):
            report()
            try:
                with _noting_failure(found, request.stack), self._workers.another() as workers:
                    context = JobContext(workers, _ProgressOnPage(report))
                    cost = request.maker.estimate(request.recipe, request.output.suffix, context)
                    found |= {"time": in_time(cost.seconds), "size": in_bytes(cost.file_bytes)}
            finally:
                if request is self._latest:
                    self._publish("estimate", ({} if "time" in found else _UNFORESEEN) | found)


class Export:
    """One file in the making, on its own thread."""

    def __init__(self, request: Request, workers: Workers, publish: Publish) -> None:
        self.path: Path | None = None  # once it is whole
        self._about = {"product": request.product, "command": request.command_line()}
        self._publish, self._reported_at = publish, 0.0
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._make, args=(request, workers.another()))
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        self._thread.join()

    def _make(self, request: Request, workers: Workers) -> None:
        output, write = request.output, request.maker.write
        ending: dict[str, Any] = {"state": "failed"} | _UNFORESEEN
        try:
            with _noting_failure(ending, request.stack), workers:
                self._report("Starting", 0.0)
                context = JobContext(workers, _ProgressOnPage(self._report))
                self.path = output.make(request.recipe, write, context, resumes=False)
                ending = {"state": "done", "path": str(self.path), "is_folder": output.is_folder}
                ending["command"] = request.command_line(self.path)
        except _Cancelled:
            ending = {"state": "cancelled"}
        finally:
            self._publish("export", self._about | ending)

    def _report(self, doing: str, share: float) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        if share == 0 or perf_counter() > self._reported_at + 0.1:
            self._reported_at = perf_counter()
            self._publish("export", self._about | {"state": doing.lower(), "share": share})


@contextmanager
def _noting_failure(message: dict[str, Any], stack: SourceStack) -> Iterator[None]:
    """Put any failure that can be explained into a message for the page."""
    try:
        with stack.locating_errors():
            yield
    except Exception as error:
        if isinstance(error, _Cancelled) or not (problem := explanation(error)):
            raise
        message["problem"] = problem
