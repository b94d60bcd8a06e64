"""Posters and films made from the page, and the commands that would make the same."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from irongall.core.errors import InputError, IrongallError, dotted
from irongall.core.shell import command_line, program
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.output import Output
from irongall.jobs.execution.progress import Item, Progress
from irongall.jobs.products import FILM, POSTER
from irongall.kernels.workers import Workers
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import Publish
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, differences
from irongall.recipe.editing.restyling import styles_used
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import from_assignment, from_option
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.files import fault_in_plugin, plugin_options

ProductName = Literal["poster", "film"]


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


class Export:
    """One file in the making, on its own thread."""

    def __init__(
        self, product: ProductName, file: RecipeFile, time: float, threads: int, publish: Publish
    ) -> None:
        version = file.draft.now
        recipe, words = version.recipe, ["render", file.argument]
        if product == "poster":
            recipe = version.with_poster(at=time)
            words = ["poster", file.argument, "--at", repr(time)]
        options = _options(file.draft.saved, version, ignoring_time=product == "poster")
        self.path: Path | None = None  # once it is whole
        self._about: dict[str, Any] = {
            "product": product,
            "command": None
            if options is None
            else command_line([*program(), *words, *options, *plugin_options()]),
        }
        self._verb, self._publish, self._reported_at = words[0], publish, 0.0
        self._cancelled = threading.Event()
        work = partial(self._make, recipe, version.stack, file.name, threads)
        self._thread = threading.Thread(target=work)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        self._thread.join()

    def _make(self, recipe: Recipe, stack: SourceStack, name: str, threads: int) -> None:
        product = POSTER if self._verb == "poster" else FILM
        output = Output.choose(None, f"{name}-{recipe.seed}", product.suffixes(recipe))
        ending: dict[str, Any] = {"state": "failed", "problem": "The terminal has the details."}
        try:
            with stack.locating_errors(), Workers(threads) as workers:
                self._report("Starting", 0.0)
                context = JobContext(workers, _ProgressOnPage(self._report))
                output.make(recipe, product.write, context, resumes=False)
            self.path = output.path
            again = command_line([*program(), self._verb, str(self.path), *plugin_options()])
            ending = {"state": "done", "path": str(self.path)}
            ending["command"] = self._about["command"] or again
        except _Cancelled:
            ending = {"state": "cancelled"}
        except (IrongallError, OSError, MemoryError) as error:
            ending["problem"] = str(error) or "Out of memory."
        except Exception as error:
            if not (fault := fault_in_plugin(error)):
                raise
            ending["problem"] = fault
        finally:
            self._publish("export", self._about | ending)

    def _report(self, doing: str, share: float) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        if share == 0 or perf_counter() > self._reported_at + 0.1:
            self._reported_at = perf_counter()
            self._publish("export", self._about | {"state": doing.lower(), "share": share})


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
