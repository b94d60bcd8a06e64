"""Everything that the page can ask for. Each public method is one kind of message."""

import re
import secrets
from typing import Annotated, Any, Literal

from pydantic import Field

from irongall.core.errors import InputError, Key
from irongall.core.settings import Section
from irongall.core.workers import Workers
from irongall.jobs.composer import Composer
from irongall.layers.engraving.layer import engraving_among
from irongall.preview import camera, favorites
from irongall.preview.draft import Edition
from irongall.preview.easel import Page, full_size
from irongall.preview.home import Home
from irongall.preview.orders import Order, ProductName
from irongall.preview.player import Player, Publish
from irongall.recipe import library
from irongall.recipe.editing import REMOVED, built_at, section_at
from irongall.recipe.resolve import RANDOM_SEEDS
from irongall.recipe.schema import MAX_SEED
from irongall.recipe.sources import from_option, read_file
from irongall.recipe.text import parse_value
from irongall.sims.touch import Phase, Touch

Finite = Annotated[float, Field(ge=-1e9, le=1e9)]
Place = tuple[Finite, Finite]  # in shares of the picture, from its top left
Side = Annotated[int, Field(ge=64, le=2048)]
WholeKey = Annotated[Key, Field(min_length=1, max_length=12)]


class Actions:
    """A refusal is an InputError, and changes nothing."""

    def __init__(self, home: Home, player: Player, workers: Workers, publish: Publish) -> None:
        self.home = home
        self.order: Order | None = None
        self._player, self._workers, self._publish = player, workers, publish
        self._homes = {home.argument: home}  # Unsaved changes wait in each recipe visited.

    @property
    def visited(self) -> list[Home]:
        return list(self._homes.values())

    # The recipe

    def set(self, key: WholeKey, value: Any, stroke: str | None = None) -> None:
        self._edit({key: from_option("the page", "value", value).table["value"]}, stroke)

    def type(self, key: WholeKey, text: str, is_prose: bool = False) -> None:
        """Any TOML value, as --set takes. Prose is taken as it is, unless quoted or a table."""
        text = text if is_prose else re.sub(r"(?<![\w.\"'])\.(?=\d)", "0.", text)  # .5 is not TOML.
        is_literal = is_prose and not isinstance(parse_value(text), str | dict)
        if text.strip() or is_prose:
            self.set(key, text if is_literal else parse_value(text))
        else:
            self.remove(key)

    def add(self, key: WholeKey) -> None:
        """A new member of a list, a layer, or a table that was switched off."""
        section = section_at(self.home.draft.now.recipe, key)
        self._edit({key: dict(section.first_values) if section else {}})

    def layers(self, names: list[str]) -> None:
        """Reorder them, or leave some out."""
        draft = self.home.draft
        if not set(names) <= draft.now.recipe.style.layers.keys():
            raise InputError("There is no such layer.")
        draft.become(draft.now.with_layers(names))

    def press(self, key: WholeKey, label: str) -> None:
        """One of a section's own buttons."""
        section = built_at(self.home.draft.now.recipe, key)
        values = section.buttons().get(label, {}) if isinstance(section, Section) else {}
        self._edit({(*key, n): REMOVED if v is None else v for n, v in values.items()})

    def remove(self, key: WholeKey) -> None:
        self._edit({key: REMOVED})

    def reset(self, key: WholeKey) -> None:
        self.home.draft.reset(key)

    def undo(self) -> None:
        self.home.draft.undo()

    def redo(self) -> None:
        self.home.draft.redo()

    def seed(self, pick: Literal["next", "previous", "random"]) -> None:
        seed = self.home.draft.now.recipe.seed
        others = {"next": seed + 1, "previous": seed - 1, "random": secrets.randbelow(RANDOM_SEEDS)}
        self._edit({("seed",): min(max(others[pick], 0), MAX_SEED)})

    def style(self, name: str) -> None:
        if name not in library.bundled("styles"):
            raise InputError(f"There is no bundled style {name}.")
        self.home.draft.become(self.home.draft.now.with_style(name))

    def open(self, name: str) -> None:
        self._homes = {home.argument: home for home in self._homes.values()}
        if name not in self._homes:
            if name not in library.bundled("recipes"):
                raise InputError(f"There is no bundled recipe {name}.")
            self._homes[name] = Home(name)
        self.home = self._homes[name]
        self._player.recipe = self.home.draft.now.recipe
        self._rewind()
        self.play(True)

    def save(self, name: str | None = None) -> None:
        if name is None:
            self.home.save()
        else:
            was = self.home.name
            self.home.save_as(name)
            favorites.copy(was, self.home.name)

    # Time

    def play(self, playing: bool | None = None) -> None:
        self._player.is_playing = not self._player.is_playing if playing is None else playing
        if self._player.is_playing:
            self._player.loupe = None

    def restart(self) -> None:
        """It also lets go of a gesture that was not kept."""
        draft = self.home.draft
        if passing := draft.now.recipe.sim.passing_gesture():
            edition = draft.now.with_values((key, REMOVED) for key in passing.keys)
            draft.become(draft.tidied(edition, passing.keys[0]))
        self._player.recipe = self.home.draft.now.recipe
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
        player = self._player
        player.page = page or player.page
        player.playing_side = playing_side or player.playing_side
        player.still_side = still_side or player.still_side
        if player.page == "film":
            player.loupe = None

    def loupe(self, at: Place | None) -> None:
        self._player.loupe = at
        if at:
            self._player.page, self._player.is_playing = "poster", False

    def move(
        self,
        start: Place,
        end: Place,
        factor: Annotated[float, Field(ge=1e-3, le=1e3)] = 1.0,
        stroke: str | None = None,
    ) -> None:
        view, size = self._player.view()
        recipe, edits = self._player.recipe, {}
        if engraving_among(recipe.style.layers.values()):  # A drag orbits, and only a wheel zooms.
            edits, end = camera.orbited(recipe.camera, size, start, end), start
        if end != start or factor != 1:
            edits |= camera.moved(recipe.camera, view, size, start, end, factor)
        self._edit(edits, stroke)

    def touch(self, phase: Phase, at: Place, stroke: str | None = None) -> None:
        player, draft = self._player, self.home.draft
        recipe = draft.now.recipe
        sim, engraving = recipe.sim, engraving_among(recipe.style.layers.values())
        if not (sim.handling.click if phase == "click" else sim.handling.drag):
            return
        place = (
            camera.board_point(recipe, engraving, player.time, *player.view(), at)
            if engraving
            else camera.world_point(*player.view(), at)
        )
        if place is None:
            return
        edits = sim.touched(Touch(phase, player.time, place))
        if engraving:  # It stands in for the flat layer that the system would have named.
            edits = {
                (*key[:2], engraving.kind, *key[3:]) if key[0] == "style" else key: value
                for key, value in edits.items()
            }
        self._edit({self._layer_by_kind(key): value for key, value in edits.items()}, stroke)
        player.is_playing = player.plays_on = True
        player.loupe = None

    def keep_gesture(self) -> None:
        """The film is lengthened if it would cut the gesture short."""
        recipe = self.home.draft.now.recipe
        passing, video = recipe.sim.passing_gesture(), recipe.video
        edits = dict(passing.to_keep) if passing else {}
        if (end := recipe.sim.ends_at() + 1) > video.end:
            edits["video", "duration"] = round((end - video.start) / video.speed, 1)
        self._edit(edits)

    def show_charts(self) -> None:
        self._player.charts.is_open = not self._player.charts.is_open

    def zoom_charts(self, window: tuple[Finite, Finite] | None) -> None:
        self._player.charts.window = window if window and window[1] - window[0] > 1e-6 else None

    def overlay(self, number: int, shown: bool) -> None:
        self._player.charts.overlay(number, shown)

    # What is kept

    def favor(self) -> None:
        favorites.keep(self._player, self.home.name, self._workers)

    def recall(self, path: str) -> None:
        favorite, draft = favorites.find(self.home.name, path), self.home.draft
        resolved = Edition.of(read_file(favorite.path)).recipe.table()
        draft.become(draft.now.resembling(resolved))
        self._player.time, self._player.is_playing = favorite.time, False

    def forget(self, path: str) -> None:
        favorites.find(self.home.name, path).path.unlink()

    def make(self, product: ProductName) -> None:
        if self.order and self.order.is_running:
            raise InputError("Something is already being made. Wait for it, or cancel it.")
        self._player.is_playing = False
        time, threads = self._player.time, self._workers.threads
        self.order = Order(product, self.home, time, threads, self._publish)

    def cancel(self) -> None:
        if self.order:
            self.order.cancel()

    def _edit(self, edits: dict[Key, Any], stroke: str | None = None) -> None:
        edition = self.home.draft.now.with_values(edits.items())
        if any(key[0] == "plate" for key in edits):  # Only setting the text shows if it can be set.
            with edition.stack.blaming():
                Composer(edition.recipe, full_size(edition.recipe, self._player.page))
        self.home.draft.become(edition, stroke)

    def _layer_by_kind(self, key: Key) -> Key:
        """A system names a layer by its kind, and the recipe may have it under another name."""
        if key[:2] != ("style", "layers"):
            return key
        layers = self.home.draft.now.recipe.style.layers.items()
        name = next((name for name, layer in layers if layer.kind == key[2]), key[2])
        return (*key[:2], name, *key[3:])

    def _rewind(self) -> None:
        self._player.seek(self._player.recipe.video.start)
        self._player.plays_on = False
