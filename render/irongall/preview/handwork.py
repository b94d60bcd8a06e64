"""Clicks and drags on the picture, written into the draft so that the film holds them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key
from irongall.core.log import logger
from irongall.core.page import Pair
from irongall.preview import pointer
from irongall.preview.draft import Draft
from irongall.preview.player import Player
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, lookup
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits, Touch

Sample = tuple[float, float, float]
"""The page's own seconds since the press, and a place in shares of the picture."""

_DURATION: Key = ("video", "duration")
# Seconds of film that follow. All that a click does comes after it.
_AFTER_A_DRAG, _AFTER_A_CLICK = 1.0, 3.0
_LEAST_GAP = 0.008  # Seconds between the samples that are kept.


@dataclass
class _Drag:
    """A drag that is under way."""

    draft: Draft
    before: DraftVersion
    stroke: str
    touches: list[Touch]
    entered: float  # the seconds after the press at which it came onto the picture
    pressed_at: float = field(default_factory=perf_counter)
    unwritten: list[Sample] = field(default_factory=list)


class _Lengthened(NamedTuple):
    """What hand work has done to the film's duration since the recipe was last saved."""

    saved: DraftVersion
    written_before: Any
    after: float


class Handwork:
    """Turns the pointer into recipe data, on the pointer's clock however slowly the picture plays.

    A drag's samples gather between frames, so that the draft changes only once for each.
    """

    def __init__(self, player: Player) -> None:
        self._player = player
        self._drag: _Drag | None = None
        self._pressed_outside: tuple[Draft, str] | None = None  # a drag that has yet to begin
        self._cut_short: str | None = None  # the stroke of a drag that was ended for it
        self._lengthened: _Lengthened | None = None

    def click(self, draft: Draft, at: Pair) -> None:
        now = draft.now
        if now.recipe.sim.pointer_uses.click and (touch := self._first_touch(now.recipe, at)):
            version = _edited(now, now.recipe.sim.clicked(touch))
            draft.become(self._held_by_film(draft, version, [touch], _AFTER_A_CLICK))
            self._player.play_on()

    def press(self, draft: Draft, stroke: str, at: Pair, seconds: float = 0.0) -> None:
        now, self._pressed_outside = draft.now, (draft, stroke)
        if now.recipe.sim.pointer_uses.drag and (touch := self._first_touch(now.recipe, at)):
            drag, self._pressed_outside = _Drag(draft, now, stroke, [touch], seconds), None
            draft.become(_dragged(drag, is_over=False), stroke)
            self._drag, self._player.is_held = drag, True
            self._player.play_on()

    def move(self, stroke: str, samples: Sequence[Sample]) -> None:
        for seconds, x, y in samples:
            if self._drag and self._drag.stroke == stroke:
                self._drag.unwritten.append((seconds - self._drag.entered, x, y))
            elif self._pressed_outside and self._pressed_outside[1] == stroke:
                self.press(*self._pressed_outside, (x, y), seconds)
            elif stroke == self._cut_short:
                self._cut_short = None
                logger.info("The drag ended when something else happened. Press again to go on.")

    def catch_up(self) -> bool:
        """Write what has gathered into the draft. Returns whether there was any."""
        drag = self._drag
        if drag is None:
            return False
        held_for = (perf_counter() - drag.pressed_at) * drag.before.recipe.video.clock.usual_speed
        self._player.pointer_time = drag.touches[0].time + held_for
        if not drag.unwritten:
            return False
        written, samples = list(drag.touches), drag.unwritten
        self._take_samples(drag)
        try:
            drag.draft.become(_dragged(drag, is_over=False), drag.stroke)
        except InputError:  # Letting go says why.
            drag.touches, drag.unwritten = written, samples
            self.let_go()
        return True

    def let_go(self) -> None:
        """End any drag. Call this before anything else changes the draft."""
        drag, self._drag, self._player.is_held = self._drag, None, False
        self._pressed_outside = None
        if drag is None:
            return
        written, self._cut_short = list(drag.touches), drag.stroke
        try:
            self._take_samples(drag)
            version = _dragged(drag, is_over=True)
        except InputError as error:
            logger.warning("The drag ends here. %s", error)
            drag.touches, self._cut_short = written, None
            version = _dragged(drag, is_over=True)
        if version.differs_from(drag.before):
            version = self._held_by_film(drag.draft, version, drag.touches, _AFTER_A_DRAG)
        drag.draft.become(version, drag.stroke)
        self._player.pointer_time = drag.touches[-1].time

    def drop_gesture(self, draft: Draft) -> None:
        """Go back to the saved gesture or to none, unless the present one has been kept."""
        now, gesture = draft.now, draft.now.recipe.sim.recorded_gesture()
        if not gesture or not gesture.to_keep:
            return
        edits = {key: lookup(draft.saved.table, key) for key in gesture.keys}
        if all(lookup(now.table, key) == value for key, value in edits.items()):
            return
        edits[_DURATION] = self._own_duration(draft, now)
        version = now.with_values((k, REMOVED if v is None else v) for k, v in edits.items())
        for key in edits:
            version = draft.tidied(version, key)
        draft.become(version)
        logger.info("The gesture was not kept, so it is gone. Undo brings it back.")

    def _first_touch(self, recipe: Recipe, at: Pair) -> Touch | None:
        view, size = self._player.view()
        time = _rounded(max(self._player.time, self._player.pointer_time), recipe)
        place = pointer.place_under(recipe, view, size, time, at)
        return Touch(time, *place) if place and pointer.is_on_picture(view, size, at) else None

    def _take_samples(self, drag: _Drag) -> None:
        samples, drag.unwritten = drag.unwritten, []
        recipe, touches, (view, size) = drag.before.recipe, drag.touches, self._player.view()
        speed = recipe.video.clock.usual_speed
        for seconds, x, y in samples:
            time = _rounded(touches[0].time + seconds * speed, recipe)
            if place := pointer.place_under(recipe, view, size, self._player.time, (x, y)):
                if time - touches[-1].time >= _LEAST_GAP * speed:
                    touches.append(Touch(time, *place))
                elif len(touches) > 1:
                    touches[-1] = Touch(touches[-1].time, *place)

    def _held_by_film(
        self, draft: Draft, version: DraftVersion, touches: Sequence[Touch], after: float
    ) -> DraftVersion:
        """A version whose film lasts past some touches. A notice says if it still misses them."""
        recipe = version.recipe
        if touches[0].time < recipe.video.start:
            notice = "That began before the film does, at %g s. Lower video.start to have it all."
            logger.warning(notice, recipe.video.start)
        elif not pointer.are_in_film(recipe, touches):
            logger.warning("Some of that lies outside the film's frame.")
        if not (edits := _lengthening(recipe, touches[-1].time, after)):
            return version
        try:
            longer = version.with_values(edits.items())
        except InputError as error:
            logger.warning("The film ends before that, and cannot be made longer. %s", error)
            return version
        logger.info("The film now lasts %g s, so that it holds that.", edits[_DURATION])
        before = self._own_duration(draft, version)
        self._lengthened = _Lengthened(draft.saved, before, edits[_DURATION])
        return longer

    def _own_duration(self, draft: Draft, version: DraftVersion) -> Any:
        """The film's duration as it was written before unsaved hand work added to it."""
        written, last = lookup(version.table, _DURATION), self._lengthened
        is_added_to = last and last.saved is draft.saved and last.after == written
        return last.written_before if last and is_added_to else written


def to_keep(recipe: Recipe) -> Edits:
    """The edits that keep a gesture, with a film and a poster that show it all."""
    gesture = recipe.sim.recorded_gesture()
    if not gesture:
        return {}
    edits = dict(gesture.to_keep)
    if gesture.ends_at > recipe.video.end:
        edits |= _lengthening(recipe, gesture.ends_at, _AFTER_A_DRAG)
    if gesture.ends_at > recipe.poster.at:
        edits["poster", "at"] = _rounded(gesture.ends_at + _AFTER_A_DRAG, recipe)
    return edits


def _lengthening(recipe: Recipe, time: float, after: float) -> Edits:
    """Any edit needed for the film to go on for some seconds after a time, before it fades."""
    video = recipe.video
    ending = max(
        video.fade_out,
        {"dissolve": video.dissolve, "morph": video.morph}.get(video.seam, 0) * video.loop,
    )
    needed = video.clock.film_time(time) + after + ending
    return {_DURATION: math.ceil(10 * needed) / 10} if needed > video.duration else {}


def _dragged(drag: _Drag, *, is_over: bool) -> DraftVersion:
    return _edited(drag.before, drag.before.recipe.sim.dragged(drag.touches, is_over=is_over))


def _edited(version: DraftVersion, edits: Edits) -> DraftVersion:
    return version.with_values(pointer.for_recipe(edits, version.recipe).items())


def _rounded(time: float, recipe: Recipe) -> float:
    """A simulated time, to a thousandth of a second of film."""
    return round(time, 3 - math.floor(math.log10(recipe.video.clock.usual_speed)))
