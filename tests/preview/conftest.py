from contextlib import ExitStack

import pytest

from helpers import write
from irongall.preview.actions import Actions
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile
from previewing import Tab, chromium, served


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def preview(browser):
    with ExitStack() as stack:
        tabs = []

        def open_(text, *options):
            write('[paper]\ncolor = "#f0e8d8"\n', "look.toml")
            recipe = write(text, "mine.toml") if "\n" in text else text
            server = stack.enter_context(served(recipe, *options))
            tabs.append(tab := Tab(browser, server.url))
            tab.server = server
            stack.callback(tab.page.close)
            tab.script('await ask("look", { playing_side: 200 })')
            return tab

        yield open_
        for tab in tabs:
            assert not tab.faults
            assert all(url.startswith("http://127.0.0.1:") for url in tab.requests)


@pytest.fixture
def actions(workers):
    """Opens a recipe with no server or page, and gives what the page's messages would call."""
    with ExitStack() as stack:

        def open_(text, name="mine.toml"):
            file = RecipeFile(str(write(text, name)))
            player = Player(file.draft.now.recipe, workers, print)
            stack.callback(player.screen.close)
            return Actions(file, player, workers, print)

        yield open_
