"""The one thread that owns the draft and the player. Every open tab shows the same session."""

import math
import operator
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any

from pydantic import ValidationError, validate_call

from irongall.core.errors import InputError, IrongallError
from irongall.core.log import logger
from irongall.kernels.workers import Workers
from irongall.preview import controls, picking
from irongall.preview.actions import Actions
from irongall.preview.favorites import favorites_of
from irongall.preview.handwork import to_keep
from irongall.preview.player import Player, Work
from irongall.preview.plugin_files import PluginFiles
from irongall.preview.pointer import perspective_layer
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import Publish
from irongall.recipe.editing.restyling import bundled_styles
from irongall.recipe.loading import library
from irongall.registry.files import fault_in_plugin

Reply = Callable[[dict[str, Any]], None]

_POLL_INTERVAL = 0.2  # Seconds between checks of the recipe's files.
_ABOUT_FAVORITES = {"favor", "forget", "open", "save", "undo", "redo"}
_DURING_A_DRAG = {"drag", "look"}  # Any other message ends one.
_UNEXPECTED = "That went wrong in a way that irongall did not foresee."


class Session:
    """Runs the thread that answers the page's messages, watches files, and plays."""

    def __init__(self, file: RecipeFile, workers: Workers, publish: Publish) -> None:
        self._publish = publish
        self._player = Player(file.draft.now.recipe, workers, publish)
        self._actions = Actions(file, self._player, workers, publish)
        self._inbox: queue.SimpleQueue[tuple[Any, Reply] | None] = queue.SimpleQueue()
        self._work: Work | None = self._player.work()
        self._described: tuple[object, ...] = ()
        self._plugins = PluginFiles()
        self._is_stopping = False
        self.is_watched = False  # Nothing is played while no tab is open.
        self.files: set[Path] = set()  # what the page may download
        # A daemon, so that a second Ctrl-C need not wait for a kernel to compile.
        self._thread = threading.Thread(target=self._run, name="irongall-session", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._is_stopping = True
        self._inbox.put(None)
        if export := self._actions.export:
            export.cancel()
            export.wait()
        self._thread.join()
        self._player.screen.close()

    def ask(self, message: Any, reply: Reply) -> None:
        """Queue a message from the page. Any thread may call this."""
        self._inbox.put((message, reply))

    def offers(self, path: str) -> bool:
        """Whether the page may download a file."""
        export = self._actions.export
        return Path(path) in self.files or bool(export and export.path == Path(path))

    def unsaved(self) -> list[RecipeFile]:
        return [file for file in self._actions.visited if file.draft.is_changed]

    def _run(self) -> None:
        wait, next_poll, handwork = 0.0, 0.0, self._actions.handwork
        self._attempt(self._list_favorites)
        while not self._is_stopping:
            if perf_counter() > next_poll:
                refresh = partial(self._actions.file.refresh, first=handwork.let_go)
                is_new = self._attempt(partial(self._plugins.refresh, self._adopt_plugins))[0]
                if self._attempt(refresh)[0] or is_new or not self._described:
                    self._attempt(self._sync)
                next_poll = perf_counter() + _POLL_INTERVAL
            if self._player.has_shown_now and self._attempt(handwork.catch_up)[0]:
                self._attempt(self._sync)
                wait = 0.0
            try:
                if request := self._inbox.get(timeout=min(wait, _POLL_INTERVAL)):
                    self._answer(*request)
            except queue.Empty:
                pass
            wait = self._do_some_work() if self.is_watched else math.inf

    def _answer(self, message: Any, reply: Reply) -> None:
        arguments, player = dict(message) if isinstance(message, dict) else {}, self._player
        name = str(arguments.pop("do", "_"))
        if name not in _DURING_A_DRAG:
            self._attempt(self._actions.handwork.let_go)
        _, refusal = self._attempt(lambda: _dispatch(self._actions, name, arguments))
        if name in _ABOUT_FAVORITES:
            self._attempt(self._list_favorites)
        is_unchanged = self._actions.file.draft.now.recipe is player.recipe
        if not (name == "drag" and is_unchanged):  # Its samples wait for the next frame.
            self._attempt(self._sync)
        state = {"serial": player.serial, "time": player.time, "playing": player.is_playing}
        reply({"did": name, "refusal": refusal, **state})

    def _adopt_plugins(self) -> None:
        self._actions.handwork.let_go()
        self._actions.file.rebuild()
        self._player.forget_run()
        for file in self._actions.visited:
            with suppress(InputError):
                file.rebuild()

    def _sync(self) -> None:
        """Update the player and the page, after anything that may change what is shown."""
        player, file = self._player, self._actions.file
        draft = file.draft
        versions = (draft.now, draft.saved, draft.waiting.refused, draft.can_undo, draft.can_redo)
        if not self._described or not all(map(operator.is_, versions, self._described)):
            self._described = versions
            player.recipe = draft.now.recipe
            player.serial += 1
            self._publish("recipe", self._describe(file))
        self._work = player.work()
        self._publish_problem(None)

    def _do_some_work(self) -> float:
        work = self._work
        if work is None:
            return math.inf
        wait, failure = self._attempt(lambda: next(work, math.inf))
        if failure:
            self._publish_problem(failure)
            self._player.report("stopped")
        if failure or wait == math.inf:
            self._work = None
        return math.inf if failure else wait

    def _publish_problem(self, failure: str | None) -> None:
        self._publish(
            "problem", {"text": self._plugins.fault or self._actions.file.fault or failure}
        )

    def _attempt(self, task: Callable[[], Any]) -> tuple[Any, str | None]:
        """Run a task, and return its result or why there is none.

        No failure escapes, so that the artist's draft is never lost.
        """
        try:
            with self._actions.file.draft.now.stack.locating_errors():
                return task(), None
        except (IrongallError, OSError) as error:
            return None, str(error)
        except MemoryError:
            return None, "Out of memory. Lower sim.count."
        except Exception as error:
            if fault := fault_in_plugin(error):
                return None, fault
            logger.exception("The preview met a fault of its own.")
            return None, f"{_UNEXPECTED} The terminal has the details."

    def _list_favorites(self) -> None:
        found = favorites_of(self._actions.file.name)
        self.files = {each.path for each in found}
        self._publish("favorites", {"favorites": [each.describe() for each in found]})

    def _describe(self, file: RecipeFile) -> dict[str, Any]:
        draft = file.draft
        recipe = draft.now.recipe
        suited = [
            name
            for name, style in bundled_styles("drawing").items()
            if all(
                controls.can_draw(recipe.sim, v.get("kind", n)) for n, v in style["layers"].items()
            )
        ]
        own = [each.argument for each in self._actions.visited if not each.is_bundled]
        return {
            "serial": self._player.serial,
            "name": file.name,
            "argument": file.argument,
            "own": file.is_own,
            "changed": draft.is_changed,
            "can_undo": draft.can_undo,
            "can_redo": draft.can_redo,
            "seed": str(recipe.seed),
            "recipes": [*own, *library.bundled("recipes")],
            "drawing": picking.menu(draft, "drawing", suited),
            "theme": picking.menu(draft, "theme", sorted(bundled_styles("theme"))),
            "medium": picking.menu(draft, "medium", sorted(bundled_styles("medium"))),
            "film": [recipe.video.start, recipe.video.end],
            "poster": {
                "at": recipe.poster.at,
                "size": recipe.poster_size,
                "dpi": recipe.poster.dpi,
            },
            "handling": recipe.sim.pointer_uses._asdict(),
            "orbits": bool(perspective_layer(recipe)),
            "transparent": recipe.is_transparent,
            "can_keep": bool(to_keep(recipe)),
            "controls": controls.describe(draft),
        }


def _dispatch(actions: Actions, name: str, arguments: dict[str, Any]) -> None:
    if name.startswith("_") or not callable(vars(Actions).get(name)):
        raise InputError("The page asked for something unknown. Reload it.")
    try:
        _checked(name)(actions, **arguments)
    except ValidationError as error:
        raise InputError(f"That cannot be used: {error.errors()[0]['msg'].lower()}.") from None


@cache
def _checked(name: str) -> Callable[..., None]:
    return validate_call(vars(Actions)[name])
