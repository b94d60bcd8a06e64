"""Posters and films made from the page, and the commands that would make the same."""

import shlex
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from irongall.core.errors import InputError, IrongallError, dotted
from irongall.core.workers import Workers
from irongall.jobs.output import Output
from irongall.jobs.products import FILM, POSTER
from irongall.jobs.progress import Item, Studio
from irongall.preview.draft import Edition
from irongall.preview.home import Home
from irongall.preview.screen import Publish
from irongall.recipe.editing import REMOVED, differences
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import amend, resolve
from irongall.recipe.restyling import styles_used
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import from_assignment, from_option
from irongall.recipe.writing import inline

ProductName = Literal["poster", "film"]


class _Cancelled(Exception):
    pass


@dataclass(frozen=True)
class _WatchedStudio(Studio):
    report: Callable[[str, float], None] = field(kw_only=True)

    def track(self, items: Iterable[Item], total: int, doing: str, unit: str) -> Iterator[Item]:
        self.report(doing, 0.0)
        for done, item in enumerate(items, start=1):
            self.report(doing, done / max(total, 1))
            yield item


class Order:
    """One file in the making, on its own thread."""

    def __init__(
        self, product: ProductName, home: Home, time: float, threads: int, publish: Publish
    ) -> None:
        edition = home.draft.now
        recipe, words = edition.recipe, ["render", home.argument]
        if product == "poster":
            recipe = amend(recipe, "poster", [from_option("the playhead", "poster.at", time)])
            words = ["poster", home.argument, "--at", repr(time)]
        options = _options(home.draft.saved, edition, ignoring_time=product == "poster")
        self.path: Path | None = None  # once it is whole
        self._about: dict[str, Any] = {
            "product": product,
            "command": None if options is None else shlex.join(["irongall", *words, *options]),
        }
        self._verb, self._publish, self._said = words[0], publish, 0.0
        self._cancelled = threading.Event()
        work = partial(self._make, recipe, edition.stack, home.name, threads)
        self._thread = threading.Thread(target=work)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        self._thread.join()

    def _make(self, recipe: Recipe, stack: Stack, name: str, threads: int) -> None:
        product = POSTER if self._verb == "poster" else FILM
        output = Output.choose(None, f"{name}-{recipe.seed}", product.suffixes(recipe))
        ending: dict[str, Any] = {"state": "failed", "problem": "The terminal has the details."}
        try:
            with stack.blaming(), Workers(threads) as workers:
                self._report("Starting", 0.0)
                studio = _WatchedStudio(workers, report=self._report)
                output.make(recipe, product.write, studio, resumes=False)
            self.path = output.path
            again = shlex.join(["irongall", self._verb, str(self.path)])
            ending = {"state": "done", "path": str(self.path)}
            ending["command"] = self._about["command"] or again
        except _Cancelled:
            ending = {"state": "cancelled"}
        except (IrongallError, OSError, MemoryError) as error:
            ending["problem"] = str(error) or "Out of memory."
        finally:
            self._publish("order", self._about | ending)

    def _report(self, doing: str, share: float) -> None:
        if self._cancelled.is_set():
            raise _Cancelled
        if share == 0 or perf_counter() > self._said + 0.1:
            self._said = perf_counter()
            self._publish("order", self._about | {"state": doing.lower(), "share": share})


def _options(saved: Edition, now: Edition, *, ignoring_time: bool) -> list[str] | None:
    """What turns the saved recipe into the present one, or None if no options can."""
    styles = styles_used(now.table)
    styles = [] if styles == styles_used(saved.table) else styles
    needs_seed = saved.drew_seed or now.recipe.seed != saved.recipe.seed

    def tried(assignments: list[str]) -> dict[str, Any]:
        options = [from_option("", "style.use", styles), *map(from_assignment, assignments)]
        options.append(from_option("", "seed", now.recipe.seed))
        return resolve(Stack(saved.source, options)).table()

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
