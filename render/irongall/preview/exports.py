"""Posters and films made from the page, and the commands that would make the same."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

from irongall.core.errors import InputError, dotted
from irongall.core.shell import command_line, program
from irongall.jobs.estimate import in_time
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.disk import in_bytes
from irongall.jobs.execution.output import Output
from irongall.jobs.execution.progress import Item, Progress
from irongall.jobs.products import FILM, POSTER
from irongall.kernels.workers import Workers
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import Publish
from irongall.preview.version import DraftVersion
from irongall.preview.wording import UNFORESEEN, explanation
from irongall.recipe.editing.changes import REMOVED, differences
from irongall.recipe.editing.restyling import styles_used
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import from_assignment, from_option
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.files import plugin_options

ProductName = Literal["poster", "film"]


class Format(NamedTuple):
    """One kind of file that the page offers."""

    label: str
    suffix: str | None  # blank for a folder
    switch: str = ""  # the key of `[poster]` that it turns on


FORMATS: dict[ProductName, dict[str, Format]] = {
    "poster": {
        "png": Format("PNG", ".png"),
        "tiff": Format("TIFF", ".tif"),
        "jpeg": Format("JPEG", ".jpg"),
        "pdf": Format("PDF, for a print shop", ".pdf"),
        "svg": Format("SVG", ".svg"),
        "separations": Format("Separations, a picture for each ink", "", "separations"),
        "separations-pdf": Format("Separations, in one PDF", ".pdf", "separations"),
        "plotter": Format("SVG for a pen plotter", ".svg", "plotter"),
    },
    "film": {
        "mp4": Format("MP4", ".mp4"),
        "mov": Format("ProRes, for editing", ".mov"),
        "webm": Format("WebM", ".webm"),
        "gif": Format("GIF", ".gif"),
        "webp": Format("Animated WebP", ".webp"),
        "frames": Format("A folder of frames", ""),
    },
}
_PRODUCTS = {"poster": POSTER, "film": FILM}
_UNFORESEEN = {"problem": UNFORESEEN}


def describe_formats(recipe: Recipe) -> dict[str, Any]:
    """For each product, the labels of its formats, and the one that its recipe would give."""
    poster = recipe.poster
    asked = {"separations": poster.separations, "plotter": poster.plotter, "tiff": poster.profile}
    usual = {"poster": next(filter(asked.get, asked), "png"), "film": "mp4"}
    return {
        product: {
            "labels": {name: each.label for name, each in own.items()},
            "usual": usual[product],
        }
        for product, own in FORMATS.items()
    }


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


class Request(NamedTuple):
    """A file that the page wants."""

    product: ProductName
    format: str
    recipe: Recipe
    stack: SourceStack
    at: float | None  # a poster's one moment; None for a film, or if each figure has its own
    output: Output
    command: list[str] | None  # that would make the same, if any can without saving

    @classmethod
    def of(cls, product: ProductName, format: str, file: RecipeFile, at: float | None) -> "Request":
        """A blank `format` is the recipe's."""
        if format and format not in FORMATS[product]:
            raise InputError("There is no such format.")
        version, (_, suffix, switch) = (
            file.draft.now,
            FORMATS[product].get(format, Format("", None)),
        )
        recipe, words = version.recipe, ["render", file.argument]
        if product == "poster":
            values: dict[str, Any] = {} if at is None else {"at": at}
            words = ["poster", file.argument, *(() if at is None else ("--at", repr(at)))]
            for name in ("separations", "plotter") if format else ():
                if (wanted := name == switch) != getattr(recipe.poster, name):
                    values[name] = wanted
                    words += [f"--{name}"] if wanted else ["--set", f"poster.{name}=false"]
            recipe = version.with_poster(**values)
        usual = _PRODUCTS[product].suffixes(recipe)[0]
        output = Output.choose(
            None, f"{file.name}-{recipe.seed}", (usual if suffix is None else suffix,)
        )
        options = _options(file.draft.saved, version, ignoring_time=product == "poster")
        command = None if options is None else [*words, *options]
        return cls(product, format, recipe, version.stack, at, output, command)

    def describe(self) -> dict[str, Any]:
        return {"product": self.product, "format": self.format, "at": self.at}

    def command_line(self, written: Path | None = None) -> str | None:
        """The command that makes it. One that has been `written` can always be made from itself."""
        verb = "poster" if self.product == "poster" else "render"
        if not (words := self.command or (written and [verb, str(written)])):
            return None
        if self.output.suffix != _PRODUCTS[self.product].suffixes(self.recipe)[0]:
            words = [*words, "-o", f"{self.output.stem}{self.output.suffix or '/'}"]
        return command_line([*program(), *words, *plugin_options()])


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
                    product = _PRODUCTS[request.product]
                    cost = product.estimate(request.recipe, request.output.suffix, context)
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
        output, write = request.output, _PRODUCTS[request.product].write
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


def _options(saved: DraftVersion, now: DraftVersion, *, ignoring_time: bool) -> list[str] | None:
    """The options that turn the saved recipe into the present one, or None if no options can."""
    styles = styles_used(now.table)
    styles = [] if styles == styles_used(saved.table) else styles
    needs_seed = saved.drew_seed or now.recipe.seed != saved.recipe.seed

    def tried(assignments: list[str]) -> dict[str, Any]:
        options = [from_option("", "style.use", styles), *map(from_assignment, assignments)]
        options.append(from_option("", "seed", now.recipe.seed))
        return resolve(SourceStack(saved.source, options)).table()

    wanted = now.recipe.table()
    assignments: list[str] = []
    try:
        for _ in range(3):  # A default may follow from a value that was changed.
            found = tried(assignments)
            changes = dict(differences(found, wanted))
            if ignoring_time:
                changes.pop(("poster", "at"), None)
            if not changes and list(found["style"]["layers"]) == list(wanted["style"]["layers"]):
                words = [word for name in styles for word in ("--style", name)]
                words += ["--seed", str(now.recipe.seed)] if needs_seed else []
                return words + [w for each in assignments for w in ("--set", each)]
            assignments += [
                f"{dotted(key)}={inline(False if value is REMOVED else value)}"
                for key, value in changes.items()
            ]
    except InputError:
        pass
    return None
