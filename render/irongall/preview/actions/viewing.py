"""The actions that move the playhead, and that work on the picture."""

from typing import Annotated

from pydantic import Field

from irongall.core.errors import SettingError
from irongall.preview import camera, pointer
from irongall.preview.actions.base import ZOOM, ActionsBase, Finite, Place, Side, TimedPlace, Zoom
from irongall.preview.handwork import to_keep
from irongall.preview.renderer import Page
from irongall.recipe.editing.changes import owner_of


class Viewing(ActionsBase):
    """What the transport, the stage and the charts ask for."""

    def play(self, playing: bool | None = None) -> None:
        if not self._player.is_playing if playing is None else playing:
            self._player.play()
        else:
            self._player.is_playing = False

    def restart(self) -> None:
        """Go back to the film's start, and drop any gesture that was not kept."""
        self.handwork.drop_gesture(self.file.draft)
        self._rewind()

    def seek(self, time: Finite) -> None:
        self._player.seek(time)

    def step(self, steps: Annotated[int, Field(ge=-1000, le=1000)]) -> None:
        rate = self._player.recipe.sim.steps_per_second
        self._player.pause_at(max(round(self._player.time * rate) + steps, 0) / rate)

    def look(
        self,
        page: Page | None = None,
        playing_side: Side | None = None,
        still_side: Side | None = None,
    ) -> None:
        """Choose the film's page or the poster's, and the sizes of the pictures that are sent."""
        screen = self._screen
        if page:
            self._player.turn_to(page)
        screen.playing_side = playing_side or screen.playing_side
        screen.still_side = still_side or screen.still_side

    def loupe(self, at: Place | None) -> None:
        self._screen.loupe = at
        if at:
            self._player.turn_to("poster")
            self._player.is_playing = False

    def loupe_ink(self, name: str | None) -> None:
        """Have the loupe show one ink alone, or with None the picture."""
        self._screen.ink = name

    def move(self, start: Place, end: Place, factor: Zoom = 1.0, stroke: str | None = None) -> None:
        draft = self.file.draft
        try:
            within, recipe, _, view, size = self._player.shown()
            edits = (
                pointer.moved(recipe, view, size, start, end, factor) if recipe.has_system else {}
            )
        except SettingError as error:
            if error.key[-2:] != ZOOM:
                raise
            within, recipe = owner_of(self._recipe, error.key)
            edits = camera.within_limit(recipe)
        draft.become(draft.now.with_values(((*within, *k), v) for k, v in edits.items()), stroke)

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
