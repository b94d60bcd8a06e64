"""Everything that the page can ask for. Each public method is one kind of message."""

import re
import secrets
from typing import Annotated, Any, Literal

from pydantic import Field

from irongall.core.errors import InputError, Key
from irongall.core.settings import Section
from irongall.kernels.workers import Workers
from irongall.layers import LAYERS
from irongall.preview import favorites, pointer
from irongall.preview.draft import DraftVersion
from irongall.preview.exports import Export, ProductName
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.renderer import Page, full_size
from irongall.preview.screen import Publish
from irongall.recipe.editing.changes import REMOVED, built_at, section_at
from irongall.recipe.loading import library
from irongall.recipe.loading.resolve import RANDOM_SEEDS
from irongall.recipe.loading.sources import from_option, read_file
from irongall.recipe.tables.recipe import MAX_SEED, Recipe
from irongall.recipe.text import parse_value
from irongall.sims.touch import Phase

Finite = Annotated[float, Field(ge=-1e9, le=1e9)]
Place = tuple[Finite, Finite]  # in shares of the picture, from its top left
Side = Annotated[int, Field(ge=64, le=2048)]
Zoom = Annotated[float, Field(ge=1e-3, le=1e3)]
WholeKey = Annotated[Key, Field(min_length=1, max_length=12)]


class Actions:
    """Carries out the page's messages. A refusal is an InputError, and changes nothing."""

    def __init__(
        self, file: RecipeFile, player: Player, workers: Workers, publish: Publish
    ) -> None:
        self.file = file
        self.export: Export | None = None
        self._player, self._workers, self._publish = player, workers, publish
        self._screen = player.screen
        self._files = {file.argument: file}  # Unsaved changes wait in each recipe visited.

    @property
    def visited(self) -> list[RecipeFile]:
        return list(self._files.values())

    # The recipe

    def set(self, key: WholeKey, value: Any, stroke: str | None = None) -> None:
        self._edit({key: from_option("the page", "value", value).table["value"]}, stroke)

    def type(self, key: WholeKey, text: str, is_prose: bool = False) -> None:
        """Set a key from typed text: any TOML value, as --set takes.

        Prose is taken as it is, unless it is quoted or a table.
        """
        text = text if is_prose else re.sub(r"(?<![\w.\"'])\.(?=\d)", "0.", text)  # .5 is not TOML.
        is_literal = is_prose and not isinstance(parse_value(text), str | dict)
        if text.strip() or is_prose:
            self.set(key, text if is_literal else parse_value(text))
        else:
            self.remove(key)

    def add(self, key: WholeKey) -> None:
        """Add a member to a list, a layer, or a table that was switched off."""
        section = section_at(self._recipe, key)
        values = dict(section.first_values) if section else {}
        if key[:-1] == ("style", "layers") and key[-1] in LAYERS:
            values |= LAYERS[str(key[-1])].naming_latest()
        self._edit({key: values})

    def layers(self, names: list[str]) -> None:
        """Reorder the layers, or leave some out."""
        draft = self.file.draft
        if not set(names) <= draft.now.recipe.style.layers.keys():
            raise InputError("There is no such layer.")
        draft.become(draft.now.with_layers(names))

    def press(self, key: WholeKey, label: str) -> None:
        """Apply one of a section's own buttons."""
        section = built_at(self._recipe, key)
        values = section.buttons().get(label, {}) if isinstance(section, Section) else {}
        self._edit({(*key, n): REMOVED if v is None else v for n, v in values.items()})

    def remove(self, key: WholeKey) -> None:
        self._edit({key: REMOVED})

    def reset(self, key: WholeKey) -> None:
        self.file.draft.reset(key)

    def undo(self) -> None:
        self.file.draft.undo()

    def redo(self) -> None:
        self.file.draft.redo()

    def seed(self, pick: Literal["next", "previous", "random"]) -> None:
        seed = self._recipe.seed
        others = {"next": seed + 1, "previous": seed - 1, "random": secrets.randbelow(RANDOM_SEEDS)}
        self._edit({("seed",): min(max(others[pick], 0), MAX_SEED)})

    def style(self, name: str) -> None:
        if name not in library.bundled("styles"):
            raise InputError(f"There is no bundled style {name}.")
        self.file.draft.become(self.file.draft.now.with_style(name))

    def open(self, name: str) -> None:
        self._files = {file.argument: file for file in self._files.values()}
        if name not in self._files:
            if name not in library.bundled("recipes"):
                raise InputError(f"There is no bundled recipe {name}.")
            self._files[name] = RecipeFile(name)
        self.file = self._files[name]
        self._rewind()
        self.play(True)

    def save(self, name: str | None = None) -> None:
        if name is None:
            self.file.save()
        else:
            was = self.file.name
            self.file.save_as(name)
            favorites.copy(was, self.file.name)

    # Time

    def play(self, playing: bool | None = None) -> None:
        self._player.is_playing = not self._player.is_playing if playing is None else playing
        if self._player.is_playing:
            self._screen.loupe = None

    def restart(self) -> None:
        """Go back to the film's start, and drop any gesture that was not kept."""
        draft = self.file.draft
        if passing := draft.now.recipe.sim.passing_gesture():
            version = draft.now.with_values((key, REMOVED) for key in passing.keys)
            draft.become(draft.tidied(version, passing.keys[0]))
        self._rewind()

    def seek(self, time: Finite) -> None:
        self._player.seek(time)

    def step(self, steps: Annotated[int, Field(ge=-1000, le=1000)]) -> None:
        rate = self._player.recipe.sim.steps_per_second
        self._player.is_playing = False
        self._player.time = max(round(self._player.time * rate) + steps, 0) / rate

    # The picture

    def look(
        self,
        page: Page | None = None,
        playing_side: Side | None = None,
        still_side: Side | None = None,
    ) -> None:
        """Choose the film's page or the poster's, and the sizes of the pictures that are sent."""
        screen = self._screen
        screen.page = page or screen.page
        screen.playing_side = playing_side or screen.playing_side
        screen.still_side = still_side or screen.still_side
        if screen.page == "film":
            screen.loupe = None

    def loupe(self, at: Place | None) -> None:
        self._screen.loupe = at
        if at:
            self._screen.page, self._player.is_playing = "poster", False

    def move(self, start: Place, end: Place, factor: Zoom = 1.0, stroke: str | None = None) -> None:
        view, size = self._player.view()
        self._edit(pointer.moved(self._recipe, view, size, start, end, factor), stroke)

    def touch(self, phase: Phase, at: Place, stroke: str | None = None) -> None:
        player, pointer_uses = self._player, self._recipe.sim.pointer_uses
        if not (pointer_uses.click if phase == "click" else pointer_uses.drag):
            return
        edits = pointer.touched(self._recipe, *player.view(), phase, player.time, at)
        if edits is not None:
            self._edit(edits, stroke)
            self.play(True)
            player.plays_on = True

    def keep_gesture(self) -> None:
        self._edit(pointer.kept(self._recipe))

    def show_charts(self) -> None:
        self._player.charts.is_open = not self._player.charts.is_open

    def zoom_charts(self, window: tuple[Finite, Finite] | None) -> None:
        self._player.charts.window = window if window and window[1] - window[0] > 1e-6 else None

    def overlay(self, number: int, shown: bool) -> None:
        self._player.charts.overlay(number, shown)

    # What is kept

    def favor(self) -> None:
        """Save the present picture as a favorite."""
        favorites.keep(self.file.draft.now, self._player, self.file.name, self._workers)

    def recall(self, path: str) -> None:
        """Change the draft and the playhead to those of a favorite."""
        favorite, draft = favorites.find(self.file.name, path), self.file.draft
        resolved = DraftVersion.of(read_file(favorite.path)).recipe.table()
        draft.become(draft.now.resembling(resolved))
        self._player.time, self._player.is_playing = favorite.time, False

    def forget(self, path: str) -> None:
        """Delete a favorite."""
        favorites.find(self.file.name, path).path.unlink()

    def make(self, product: ProductName) -> None:
        """Start to export a poster or a film."""
        if self.export and self.export.is_running:
            raise InputError("Something is already being made. Wait for it, or cancel it.")
        self._player.is_playing = False
        time, threads = self._player.time, self._workers.threads
        self.export = Export(product, self.file, time, threads, self._publish)

    def cancel(self) -> None:
        if self.export:
            self.export.cancel()

    @property
    def _recipe(self) -> Recipe:
        return self.file.draft.now.recipe

    def _edit(self, edits: dict[Key, Any], stroke: str | None = None) -> None:
        version = self.file.draft.now.with_values(edits.items())
        if any(key[0] == "plate" for key in edits):
            version.check_lettering(full_size(version.recipe, self._screen.page))
        self.file.draft.become(version, stroke)

    def _rewind(self) -> None:
        self._player.recipe = self._recipe
        self._player.seek(self._recipe.video.start)
        self._player.plays_on = False
