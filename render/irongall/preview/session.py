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

from irongall.core.errors import InputError, Key
from irongall.core.log import logger
from irongall.kernels.workers import Workers
from irongall.preview.actions import MESSAGES, Actions
from irongall.preview.description import describe
from irongall.preview.favorites import favorites_of
from irongall.preview.player import Player, Work
from irongall.preview.plugin_files import PluginFiles
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import Publish
from irongall.preview.sheets import Sheet
from irongall.preview.sound import soundtrack_of
from irongall.preview.wording import UNFORESEEN, explanation, for_the_page
from irongall.recipe.tables.video import Soundtrack

Reply = Callable[[dict[str, Any]], None]

_POLL_INTERVAL = 0.2  # Seconds between checks of the recipe's files.
_ABOUT_FAVORITES = {"favor", "forget", "open", "save", "undo", "redo", "take", "receive"}
_DURING_A_DRAG = {"drag", "look"}  # Any other message ends one.


class Session:
    """Runs the thread that answers the page's messages, watches files, and plays."""

    def __init__(self, file: RecipeFile, workers: Workers, publish: Publish) -> None:
        self._workers, self._publish = workers, publish
        self._sheet: Sheet | None = None  # whose pictures are being painted
        self._player = Player(file.draft.now.recipe, workers, publish)
        self._actions = Actions(file, self._player, workers, publish)
        self._inbox: queue.SimpleQueue[tuple[str, Callable[[], None], Reply] | None] = (
            queue.SimpleQueue()
        )
        self._work: Work | None = self._player.work()
        self._described: tuple[Any, ...] = ()  # the draft, and all else that the page was told of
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
        self._actions.estimator.drop()
        self._inbox.put(None)
        if export := self._actions.export:
            export.cancel()
            export.wait()
        self._thread.join()
        self._player.screen.close()

    def ask(self, message: Any, reply: Reply) -> None:
        """Queue a message from the page. Any thread may call this."""
        arguments = dict(message) if isinstance(message, dict) else {}
        name = str(arguments.pop("do", "_"))
        self._inbox.put((name, partial(_dispatch, self._actions, name, arguments), reply))

    def receive(self, upload: Path, key: Key, reply: Reply) -> None:
        """Queue a file from the page, which must stay where it is until the reply."""
        self._inbox.put(("receive", partial(self._actions.receive, upload, key), reply))

    def sheet_picture(self, name: str, index: int) -> bytes | None:
        sheet = self._actions.sheet
        return sheet.picture(name, index) if sheet else None

    @property
    def soundtrack(self) -> Soundtrack | None:
        return soundtrack_of(self._actions.file.draft.now.recipe)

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

    def _answer(self, name: str, action: Callable[[], None], reply: Reply) -> None:
        player = self._player
        if name not in _DURING_A_DRAG:
            self._attempt(self._actions.handwork.let_go)
        _, refusal = self._attempt(action)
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
        player, actions, draft = self._player, self._actions, self._actions.file.draft
        player.recipe = draft.now.recipe
        versions = (draft.now, draft.saved, draft.waiting.refused, draft.can_undo, draft.can_redo)
        state = (*versions, actions.locks, player.focus)
        if not self._described or not all(map(operator.is_, state, self._described)):
            # A sheet's pictures are of what was. Reading a saved file again changes nothing.
            was_open = actions.sheet and self._sheet is actions.sheet and self._described
            if was_open and draft.now.recipe.table() != self._described[0].recipe.table():
                actions.close_sheet()
            self._described = state
            player.serial += 1
            self._publish("recipe", describe(actions, player.focus) | {"serial": player.serial})
        if not actions.sheet:
            self._work = player.work()
            self._publish("sheet", {"topic": None})
        elif actions.sheet is not self._sheet:
            player.screen.finish_painting()
            player.report()
            self._work = actions.sheet.work(self._workers, self._publish)
        self._sheet = actions.sheet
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
        fault = self._plugins.fault or self._actions.file.fault
        self._publish("problem", {"text": for_the_page(fault) if fault else failure})

    def _attempt(self, task: Callable[[], Any]) -> tuple[Any, str | None]:
        """Run a task, and return its result or why there is none.

        No failure escapes, so that the artist's draft is never lost.
        """
        try:
            with self._actions.file.draft.now.stack.locating_errors():
                return task(), None
        except Exception as error:
            if problem := explanation(error):
                return None, problem
            logger.exception("The preview met a fault of its own.")
            return None, UNFORESEEN

    def _list_favorites(self) -> None:
        found = favorites_of(self._actions.file.name)
        self.files = {each.path for each in found}
        self._publish("favorites", {"favorites": [each.describe() for each in found]})


def _dispatch(actions: Actions, name: str, arguments: dict[str, Any]) -> None:
    if name not in MESSAGES:
        raise InputError("The page asked for something unknown. Reload it.")
    try:
        _checked(name)(actions, **arguments)
    except ValidationError as error:
        raise InputError(f"That cannot be used: {error.errors()[0]['msg'].lower()}.") from None


@cache
def _checked(name: str) -> Callable[..., None]:
    return validate_call(MESSAGES[name])
