"""Everything that the page can ask for. Each public method is one kind of message."""

import itertools
import re
import secrets
from collections.abc import Container
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from irongall.core.errors import InputError, Key, SettingError, dotted
from irongall.core.log import logger
from irongall.core.settings import Section
from irongall.kernels.workers import Workers
from irongall.layers import LAYERS
from irongall.preview import camera, favorites, picking, pointer
from irongall.preview.exports import Export, ProductName
from irongall.preview.handwork import Handwork, to_keep
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.renderer import Page, full_size
from irongall.preview.screen import LARGEST_SIDE, Publish
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, built_at, section_at
from irongall.recipe.editing.restyling import ROLES, Role, bundled_styles
from irongall.recipe.loading import library
from irongall.recipe.loading.sources import tidied_value
from irongall.recipe.loading.stack import RANDOM_SEEDS
from irongall.recipe.tables.recipe import MAX_SEED, Recipe
from irongall.recipe.text import parse_value
from irongall.sims.touch import Edits

Finite = Annotated[float, Field(ge=-1e9, le=1e9)]
Place = tuple[Finite, Finite]  # in shares of the picture, from its top left
TimedPlace = tuple[Finite, Finite, Finite]  # after the seconds since a press
Side = Annotated[int, Field(ge=64, le=LARGEST_SIDE)]
Zoom = Annotated[float, Field(ge=1e-3, le=1e3)]
WholeKey = Annotated[Key, Field(min_length=1, max_length=12)]

_ZOOM = ("camera", "zoom")


class Actions:
    """Carries out the page's messages. A refusal is an InputError, and changes nothing."""

    def __init__(
        self, file: RecipeFile, player: Player, workers: Workers, publish: Publish
    ) -> None:
        self.file = file
        self.export: Export | None = None
        self.handwork = Handwork(player)
        self._last_put: tuple[Key, DraftVersion, DraftVersion] | None = None  # before and after
        self._player, self._workers, self._publish = player, workers, publish
        self._screen = player.screen
        self._files = {file.argument: file}  # Unsaved changes wait in each recipe visited.

    @property
    def visited(self) -> list[RecipeFile]:
        return list(self._files.values())

    # The recipe

    def set(self, key: WholeKey, value: Any, stroke: str | None = None) -> None:
        value, draft = tidied_value(key, value), self.file.draft
        if key == ("sim", "kind"):
            picking.pick_system(draft, str(value))
        elif key[-1] == "kind" and hasattr(built_at(self._recipe, key[:-1]), "kind"):
            picking.pick_kind(draft, key[:-1], str(value))
        else:
            self._put(key, value, stroke)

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
        """Add a member to the end of the list at a key, or another map."""
        members = built_at(self._recipe, key)
        section = section_at(self._recipe, key)
        if key == ("maps",) and section:
            self._put((*key, _unused("map", members)), section.first_values(None))
        elif isinstance(members, tuple) and section:
            self._put((*key, len(members)), section.first_values(members[-1] if members else None))
        else:
            raise InputError("There is no such list.")

    def add_layer(self, kind: str) -> None:
        if kind not in LAYERS:
            raise InputError("There is no such layer.")
        name, layer = _unused(kind, self._recipe.style.layers), LAYERS[kind]
        values = ({} if name == kind else {"kind": kind}) | layer.naming_latest()
        self._put(("style", "layers", name), values | layer.first_values(None))

    def switch(self, key: WholeKey, is_on: bool) -> None:
        picking.switch(self.file.draft, key, is_on=is_on)

    def layers(self, names: list[str]) -> None:
        """Reorder the layers, or leave some out."""
        draft = self.file.draft
        if not set(names) <= draft.now.recipe.style.layers.keys():
            raise InputError("There is no such layer.")
        if names != list(draft.now.recipe.style.layers):
            draft.become(draft.now.with_layers(names))

    def press(self, key: WholeKey, label: str) -> None:
        """Apply one of a section's own buttons."""
        section = built_at(self._recipe, key)
        values = section.buttons().get(label, {}) if isinstance(section, Section) else {}
        self._edit({(*key, name): value for name, value in values.items()})

    def remove(self, key: WholeKey) -> None:
        self._put(key, REMOVED)
        if isinstance(key[-1], int):
            self.file.draft.forget_within(key[:-1])

    def reset(self, key: WholeKey) -> None:
        draft = self.file.draft
        if key in draft.waiting.values(draft.now):
            draft.waiting.drop(key)
        else:
            draft.reset(key, self._base_for(key))

    def undo(self) -> None:
        self.file.draft.undo()

    def redo(self) -> None:
        self.file.draft.redo()

    def seed(self, pick: Literal["next", "previous", "random"]) -> None:
        seed = self._recipe.seed
        others = {"next": seed + 1, "previous": seed - 1, "random": secrets.randbelow(RANDOM_SEEDS)}
        self._edit({("seed",): min(max(others[pick], 0), MAX_SEED)})

    def style(self, name: str, role: Role | None = None) -> None:
        """Pick a style. The role is needed only for a recipe's own, which has no name."""
        found = (each for each in ROLES if name in bundled_styles(each))
        picking.pick_style(self.file.draft, role or next(found, "drawing"), name)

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
        for key in self.file.draft.waiting.values(self.file.draft.now):
            logger.warning("The value that is waiting for %s is left out.", dotted(key))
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
        self.handwork.drop_gesture(self.file.draft)
        self._rewind()

    def seek(self, time: Finite) -> None:
        self._player.seek(time)

    def step(self, steps: Annotated[int, Field(ge=-1000, le=1000)]) -> None:
        rate = self._player.recipe.sim.steps_per_second
        self._player.pause_at(max(round(self._player.time * rate) + steps, 0) / rate)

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
        draft = self.file.draft
        try:
            edits = pointer.moved(self._recipe, *self._player.view(), start, end, factor)
        except SettingError as error:
            if error.key != _ZOOM:
                raise
            edits = camera.within_limit(self._recipe)
        draft.become(draft.now.with_values(edits.items()), stroke)

    def click(self, at: Place) -> None:
        self.handwork.click(self.file.draft, at)

    def grab(self, stroke: str, at: Place) -> None:
        """Begin a drag."""
        self.handwork.press(self.file.draft, stroke, at)

    def drag(self, stroke: str, samples: list[TimedPlace], is_over: bool = False) -> None:
        self.handwork.move(stroke, samples)
        if is_over:
            self.handwork.let_go()

    def keep_gesture(self) -> None:
        self._edit(to_keep(self._recipe))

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
        draft.become(favorites.recalled(favorite, draft.now))
        self._player.pause_at(favorite.time)
        self.look(favorite.page)

    def forget(self, path: str) -> None:
        """Delete a favorite."""
        name = self.file.name
        self.file.draft.record(favorites.delete(favorites.find(name, path), name))
        logger.info("The favorite is deleted. Undo brings it back.")

    def make(self, product: ProductName) -> None:
        """Start to export a poster or a film."""
        if self.export and self.export.is_running:
            raise InputError("Something is already being made. Wait for it, or cancel it.")
        self._player.is_playing = False
        self.look(page=product)  # The two may be framed quite differently.
        time, threads = self._player.time, self._workers.threads
        self.export = Export(product, self.file, time, threads, self._publish)

    def cancel(self) -> None:
        if self.export:
            self.export.cancel()

    @property
    def _recipe(self) -> Recipe:
        return self.file.draft.now.recipe

    def _edit(self, edits: Edits, stroke: str | None = None) -> None:
        self.file.draft.become(self._checked(self.file.draft.now, edits), stroke)

    def _put(self, key: Key, value: Any, stroke: str | None = None) -> None:
        """Set one value from a control. If it needs another change too, it waits for that."""
        draft = self.file.draft
        before, base = draft.now, self._base_for(key)
        is_alone = draft.waiting.values(before).keys() <= {key}
        draft.become(
            draft.waiting.try_with(before, key, value, partial(self._checked, base)), stroke
        )
        is_value = is_alone and not isinstance(key[-1], int)
        self._last_put = (key, base, draft.now) if is_value else None
        was, now = before.recipe, draft.now.recipe
        if now.video.end < now.sim.ends_at() <= was.video.end:
            logger.warning("The film now ends before all is done, at %g s.", now.sim.ends_at())

    def _base_for(self, key: Key) -> DraftVersion:
        """The version before a key was last tried out, so that the tries leave no trace."""
        match self._last_put:
            case (last, base, result) if last == key and result is self.file.draft.now:
                return base
        return self.file.draft.now

    def _checked(self, base: DraftVersion, edits: Edits) -> DraftVersion:
        version = base.with_values(edits.items())
        if any(key[0] == "plate" or key == _ZOOM for key in edits):
            version.check_page(full_size(version.recipe, self._screen.page))
        return version

    def _rewind(self) -> None:
        self._player.recipe = self._recipe
        self._player.seek(self._recipe.video.start)
        self._player.plays_on = False


def _unused(name: str, taken: Container[str]) -> str:
    """A name, or if that is taken, the same with the first free number."""
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(each for each in names if each not in taken)
