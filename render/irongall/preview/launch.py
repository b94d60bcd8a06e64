"""Starts the preview from the command line, and ends it at Ctrl-C."""

import asyncio
import itertools
import os
import signal
import threading
import webbrowser
from collections.abc import Callable, Sequence

from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.jobs.execution.context import JobOptions
from irongall.jobs.execution.output import FOLDER
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.server import Preview, listen
from irongall.recipe.editing.copying import write_new
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source
from irongall.recipe.loading.stack import SourceStack

_FIRST = "whorls"  # It waits behind the sheet of recipes.


def run_preview(
    recipe: str | None,
    options: Sequence[Source],
    job_options: JobOptions,
    port: int | None,
    announce: Callable[[str], object],
    *,
    opens_browser: bool,
) -> None:
    """Serve until interrupted, and then raise KeyboardInterrupt. With no recipe, it offers all."""
    file = RecipeFile(_FIRST if recipe is None else recipe)
    apply_options(options, file)
    given = file.draft.now

    def on_ready() -> None:
        if recipe is None:
            preview.session.ask({"do": "browse", "topic": "recipes"}, lambda _: None)
        announce(preview.url)
        if opens_browser:  # On a thread, since a browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=(preview.url,), daemon=True).start()

    async def serve() -> None:
        stopping = asyncio.Event()

        def stop(*_: object) -> None:
            loop.call_soon_threadsafe(stopping.set)
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C does not wait.

        loop = asyncio.get_running_loop()
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            ending = getattr(signal, name, None)
            if ending and signal.getsignal(ending) != signal.SIG_IGN:
                signal.signal(ending, stop)
        serving = asyncio.ensure_future(preview.serve(on_ready, stopping))
        stopped = asyncio.ensure_future(stopping.wait())
        await asyncio.wait([serving, stopped], return_when="FIRST_COMPLETED")
        for each in preview.session.unsaved():  # Before anything that may keep the artist waiting.
            if each is not file or each.draft.now.differs_from(given):
                _save_unsaved(each)
        await serving

    with listen(port) as listener:
        preview = Preview(file, listener, job_options)
        asyncio.run(serve())
    raise KeyboardInterrupt


def apply_options(options: Sequence[Source], file: RecipeFile) -> None:
    """Make the options the draft's first changes, so that Save keeps them."""
    draft = file.draft
    wanted = resolve(SourceStack(draft.now.source, options))
    version = draft.now
    try:
        for option in options:
            version = version.with_option(option)
        if wanted.seed != version.recipe.seed:
            version = version.with_values([(("seed",), wanted.seed)])
        if repr(version.recipe.table()) != repr(wanted.table()):
            version = version.resembling(wanted.table())
    except InputError:  # They are sound only together.
        version = draft.now.with_table(wanted.table())
    draft.become(version)


def _save_unsaved(file: RecipeFile) -> None:
    """Write unsaved changes to the output folder, under a name of their own."""
    names = (f"{file.name}-unsaved{f'-{n}' if n > 1 else ''}.toml" for n in itertools.count(1))
    content = file.portable_text()
    try:
        path = next(FOLDER / name for name in names if not os.path.lexists(FOLDER / name))
        write_new(path, content)
        logger.error("Unsaved changes are in %s", path)
    except InputError as error:
        logger.error("%s\nThis is the recipe with its unsaved changes:\n\n%s", error, content)
