"""The playhead, and the pictures of it.

All the work is one generator of short pieces. Any change replaces the generator, so stale work is
dropped at once.
"""

import math
from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

from irongall.compose.schedule import Schedule
from irongall.core.animation import Instant
from irongall.core.errors import Key
from irongall.core.page import Box, Size, View
from irongall.core.settings import MAX_TIME
from irongall.jobs.simulating import plan_of
from irongall.kernels.workers import Workers
from irongall.preview import handles
from irongall.preview.charts import Charts
from irongall.preview.handles import Shown
from irongall.preview.pace import FRAME, Pace
from irongall.preview.proofing import InkProof
from irongall.preview.renderer import Page, Renderer
from irongall.preview.screen import Caption, Publish, Purpose, Screen
from irongall.preview.seam import Seam
from irongall.preview.sound import soundtrack_of
from irongall.preview.varying import animated_values
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment, Timeline

Work = Iterator[float]
"""Each piece says how many seconds may pass before the next."""

CHECKPOINT_BYTES = 448 << 20
_SHORT_WAIT = 0.15  # Seconds before work is shown as work, or a still is redrawn sharp.
_GLIMPSE_INTERVAL = 0.5  # Seconds between pictures of unfinished work.
_CHART_INTERVAL = 0.25  # Seconds between charts of a growing run.


class _Picture(NamedTuple):
    serial: int
    time: float
    size: Size
    is_exact: bool


class Player:
    """Moves the playhead, and has its pictures and charts made and sent to the page."""

    def __init__(self, recipe: Recipe, workers: Workers, publish: Publish) -> None:
        self.recipe, self.time = recipe, recipe.video.start
        self.is_playing = True
        self.plays_on = False  # past the end, since the artist is at work on the picture
        self.is_held = False  # by a drag
        self.pointer_time = 0.0  # how far a drag has got, which the playhead hurries to reach
        self.screen = Screen(workers, publish)
        self.serial = 0  # counts changes, so that a picture can say which it shows
        self.charts = Charts()
        self._charts_sent_at = 0.0
        self._workers, self._publish = workers, publish
        self._timeline: Timeline | None = None
        self._timeline_recipe: Recipe | None = None
        self._timeline_is_still = False
        self._seam: Seam | None = None
        self._proof: InkProof | None = None
        self._focus: Key = ()
        self._sound_began: float | None = None  # by `perf_counter`, for the film's first frame
        self._moment: tuple[Recipe, tuple[float, ...], Moment] | None = None
        self._pace = Pace()
        self._on_screen: _Picture | None = None

    @property
    def focus(self) -> Key:
        """The figure or the shot that is being tuned, if any is."""
        return self._focus if self._focus in self.recipe.parts else ()

    @focus.setter
    def focus(self, key: Key) -> None:
        self._focus = key

    def view(self) -> tuple[View, Size]:
        """How the world lies on the picture, and that picture's size."""
        self.screen.finish_painting()
        renderer = self._renderer("playing")
        return renderer.composer(self.recipe).view(self.time, self._followed()), renderer.size

    def shown(self) -> Shown:
        """What the pointer works on."""
        (view, size), recipe, time = self.view(), self.recipe, self.time
        if recipe.is_filled_by_parts:
            key, time, *_ = Schedule(recipe).foremost(time)
        elif (key := self.focus) and not recipe.figures[int(key[1])].detail_of:
            time = Schedule(recipe).times(time, is_still=self.shows_own_moments)[key]
            view = self._renderer("playing").composer(recipe).view_of(key, time)
        else:
            return Shown((), recipe, time, view, size)
        return Shown(key, recipe.parts[key], time, view, size)

    def _followed(self) -> Moment | None:
        """The latest moment, for a camera that follows its subject."""
        return self._moment[2] if self._moment and self._moment[0].camera.follow else None

    @property
    def shows_own_moments(self) -> bool:
        """Whether it is at rest on the poster of a page of figures, where each has its own time."""
        is_at_rest = self.screen.page == "poster" and not self.is_playing
        return bool(self.recipe.figures) and is_at_rest and self.time == self.recipe.poster.at

    def turn_to(self, page: Page) -> None:
        if page == "poster" and self.screen.page != page and self.recipe.figures:
            self.pause_at(self.recipe.poster.at)
        self.screen.turn_to(page)

    @property
    def has_shown_now(self) -> bool:
        """Whether the playhead's picture, of the present recipe, has gone to be painted."""
        return bool(self._on_screen and self._on_screen[:2] == (self.serial, self.time))

    def seek(self, time: float) -> None:
        self.time, self.pointer_time = self._rounded(time), 0.0
        self._sound_began = None

    def pause_at(self, time: float) -> None:
        self.time, self.pointer_time, self.is_playing = time, 0.0, False

    def play(self) -> None:
        self._sound_began = self._sound_began if self.is_playing else None
        self.is_playing, self.screen.loupe = True, None

    def play_on(self) -> None:
        """Play, and go on past the film's end."""
        self.play()
        self.plays_on = True

    def moment(self) -> Moment:
        """The moment at the playhead, simulating if need be."""
        if not self._moment or self._moment[0] is not self.recipe or self._moment[1] != self._place:
            self._moment = (self.recipe, self._place, self.timeline().moment(self.time))
        return self._moment[2]

    @property
    def _place(self) -> tuple[float, ...]:
        """All about the playhead that decides its moment."""
        return self.time, self.recipe.video.instant(self.time).film, self.shows_own_moments

    def timeline(self) -> Timeline:
        recipe, is_still = self.recipe, self.shows_own_moments
        is_current = self._timeline_recipe is recipe and self._timeline_is_still == is_still
        if not is_current or self._timeline is None:
            self._timeline_recipe = self._seam = None  # In case the plan is refused.
            plan, self._timeline_is_still = plan_of(recipe, is_still=is_still), is_still
            if self._timeline is None:
                self._timeline = Timeline(plan, self._workers, CHECKPOINT_BYTES)
            else:
                self._timeline.revise(plan)
            self._timeline_recipe = recipe
        self._timeline.logs_always = self.charts.is_open
        return self._timeline

    def forget_run(self) -> None:
        """Drop what has been simulated, since a plugin's code has changed."""
        self._timeline = self._moment = None

    def work(self) -> Work:
        """Play, or else show a still, until there is nothing more to do."""
        self.charts.follow(self.recipe)
        self._charts_sent_at = 0.0
        while self.is_playing:
            yield from self._play_frame()
            self._chart_ahead()  # Even with no time to spare.
            self._chart()
        yield from self._show_still()
        while self._chart_ahead():
            yield 0.0
        self._chart(at_once=True)

    def report(self, doing: str | None = None, reached: float | None = None) -> None:
        """Send the page the playhead's status."""
        status = {
            "time": self.time,
            "end": self.recipe.end,
            "playing": self.is_playing,
            "page": self.screen.page,
            "side": self.screen.playing_side,
            "loupe": bool(self.screen.loupe),
            "doing": doing,
            "reached": reached,
            "heard": self._heard(),
        }
        self._publish("status", status)

    def _heard(self) -> float | None:
        """The seconds of film that the soundtrack has reached, if it is playing. It never waits."""
        if self._sound_began is None or not self.is_playing or self.plays_on:
            return None
        return perf_counter() - self._sound_began

    def _chart_ahead(self) -> bool:
        """Log measures beyond the playhead for a short while. Returns whether any were wanted."""
        if has_logged := self.charts.log_ahead(self.timeline(), self.recipe.end, FRAME / 6):
            self._chart()
        return has_logged

    def _chart(self, *, at_once: bool = False) -> None:
        if at_once or perf_counter() > self._charts_sent_at + _CHART_INTERVAL:
            end = max(self.recipe.end, self.time)
            self.charts.read(self.timeline(), end)
            self._publish("charts", self.charts.describe(end) | {"serial": self.serial})
            self._charts_sent_at = perf_counter()

    def _play_frame(self) -> Work:
        # A change is shown at once, but a stream of changes must not hold the clock up.
        is_urgent = not self.has_shown_now and not self.is_held and self._pace.wait()
        if self._on_screen and self._on_screen.time == self.time and not is_urgent:
            yield from self._use_spare_time()
            self._advance()
        began = perf_counter()
        timeline = self.timeline()
        seam = self._seam = self._seam or Seam(self.recipe)
        if samples := [] if self.plays_on else seam.samples(self.time):
            blend = yield from seam.blend(samples, timeline)
        else:
            yield from self._catch_up()
            blend = [(self.moment(), 1.0)]
        simulating, video = perf_counter() - began, self.recipe.video
        if not soundtrack_of(self.recipe):
            self._sound_began = None
        elif self._sound_began is None:
            self._sound_began = perf_counter() - video.instant(self.time).film
        self.screen.finish_painting()
        self._pace.end_frame(simulating)
        self.report()
        renderer, caption = self._renderer("playing"), self._caption(self.time)
        self.screen.begin_sketch(renderer, self.recipe, blend, caption)
        self._on_screen = self._picture("playing", is_exact=False)
        yield 0.0

    def _use_spare_time(self) -> Work:
        """Chart ahead and refine the picture until the next frame is due."""
        progressive = self._renderer("playing").progressive
        while self._pace.wait():
            if self._chart_ahead():
                yield 0.0
                continue
            self.screen.finish_painting()
            if progressive.is_finished:
                yield self._pace.wait()
            else:
                progressive.refine(self._workers)
                yield 0.0
        if not progressive.is_finished:  # Even with no time to spare.
            self.screen.finish_painting()
            progressive.refine(self._workers)

    def _advance(self) -> None:
        video, heard = self.recipe.video, self._heard()
        end = video.end if video.loop or heard is not None else self.recipe.end
        end = MAX_TIME if self.plays_on else end
        clock, film = video.clock, video.instant(self.time).film
        behind = (
            (self.pointer_time - self.time) / clock.usual_speed if heard is None else heard - film
        )
        seconds = self._pace.begin_frame(behind)
        if heard is not None:
            seconds = min(seconds, max(behind, FRAME / 4))
            if heard >= video.duration:  # It goes round on time, wherever the picture has got to.
                self.seek(video.start)
                self._sound_began = perf_counter() - min(heard - video.duration, FRAME)
                return
        is_frozen = clock.time_at(film + seconds) == clock.time_at(film)
        if heard is None and self.time >= end and not (is_frozen and film < video.duration):
            self.seek(video.start)
        elif is_frozen and film < video.duration:  # Waves, sound and pulses go on meanwhile.
            self.time = Instant(self.time, film + seconds)
        elif is_frozen:
            self.time = min(self._rounded(self.time + seconds), end)
        else:
            later = min(self._rounded(clock.time_at(film + seconds)), end)
            self.time = Instant(later, film + seconds) if video.is_animated else later

    def _rounded(self, time: float) -> float:
        """A time with no more digits than frames need, since commands quote it."""
        digits = 1 - math.floor(math.log10(self.recipe.video.clock.usual_speed * FRAME))
        return round(min(max(time, 0.0), MAX_TIME), digits)

    def _catch_up(self) -> Work:
        if not self._on_screen or self._on_screen.serial != self.serial:
            self.view()  # A plate that does not fit is refused before any simulating.
        timeline, rate = self.timeline(), self.recipe.sim.steps_per_second
        reported = glimpsed = perf_counter()
        steps = timeline.approach(self.time)
        while (step := next(steps, None)) is not None:
            if perf_counter() > reported + _SHORT_WAIT:
                self.report("catching up", step / rate)
                self._chart()
                reported = perf_counter()
            if (
                reported > glimpsed + _GLIMPSE_INTERVAL
                and step < timeline.steps_to(self.time) * 0.9
            ):
                self.screen.finish_painting()
                caption = self._caption(step / rate) | {"glimpse": True}
                moment, self._on_screen = timeline.moment(step / rate), None
                self.screen.sketch(self._renderer("playing"), self.recipe, [(moment, 1.0)], caption)
                # Glimpses may take a fifth of the time, and no more.
                glimpsed = perf_counter() + max(
                    4 * (perf_counter() - reported) - _GLIMPSE_INTERVAL, 0
                )
                steps = timeline.approach(self.time)
            yield 0.0

    def _show_still(self) -> Work:
        """Show the paused picture: small at once, then the loupe, and after a pause sharp."""
        yield from self._catch_up()
        self.screen.finish_painting()
        small, sharp = (self._picture(each, is_exact=True) for each in ("playing", "still"))
        if self._on_screen != small and (self._on_screen != sharp or sharp.size < small.size):
            self.report()
            self._on_screen = None
            yield from self._paint_until_refined(self._renderer("playing"), shows_sketches=True)
            self._on_screen = small
        if self.screen.loupe:
            yield from self._show_loupe(self.screen.under_loupe(self.recipe))
        if self.screen.still_side > self.screen.playing_side and self._on_screen != sharp:
            rested = perf_counter() + _SHORT_WAIT
            while (wait := rested - perf_counter()) > 0:
                yield wait
            yield from self._paint_until_refined(self._renderer("still"), shows_sketches=False)
            self._on_screen = sharp
        self.report()

    def _show_loupe(self, crop: Box) -> Work:
        renderer, ink = self._renderer("loupe"), self.screen.ink
        if ink is None:
            yield from self._paint_until_refined(renderer, shows_sketches=True, crop=crop)
            yield _SHORT_WAIT  # Finding the inks must not hold up a loupe that is moving.
        proof, moment = self._proof, self.moment()
        if not (proof and proof.recipe is self.recipe and proof.moment is moment):
            proof = self._proof = InkProof(self.recipe, moment, self._workers)
        self.screen.ink = ink if ink in proof.names else None
        self._publish("inks", {"names": proof.names, "picked": self.screen.ink})
        if ink != self.screen.ink:
            yield from self._show_loupe(crop)
        elif ink is not None:
            caption = self._caption(self.time) | {"crop": crop, "exact": True, "ink": ink}
            self.screen.send(proof.picture(crop, ink), renderer, caption)

    def _picture(self, purpose: Purpose, *, is_exact: bool) -> _Picture:
        return _Picture(self.serial, self.time, self._renderer(purpose).size, is_exact)

    def _paint_until_refined(
        self, renderer: Renderer, *, shows_sketches: bool, crop: Box | None = None
    ) -> Work:
        """Paint the playhead's moment until nothing is left to refine."""
        caption, moment = self._caption(self.time) | {"crop": crop}, self.moment()
        while True:
            if shows_sketches:
                self.screen.sketch(renderer, self.recipe, [(moment, 1.0)], caption)
            if not shows_sketches or renderer.progressive.is_finished:
                image = yield from renderer.finish(self.recipe, moment, crop)
                if renderer.progressive.is_finished:
                    self.screen.send(image, renderer, caption | {"exact": True})
                    return
            self.report("refining")
            until = perf_counter() + (_SHORT_WAIT if shows_sketches else math.inf)
            while not renderer.progressive.is_finished and perf_counter() < until:
                yield 0.0
                renderer.progressive.refine(self._workers)

    def _caption(self, time: float) -> Caption:
        recipe, renderer = self.recipe, self._renderer("playing")
        values = dict(animated_values(recipe, self.focus, time))
        caption = {"time": time, "serial": self.serial, "values": values, "exact": False}
        if recipe.figures:
            boxes = renderer.composer(recipe).figure_boxes
            caption["figures"] = [handles.in_shares(each, renderer.size) for each in boxes]
        if self.screen.has_handles:
            caption["handles"] = list(handles.movable(recipe, time, self.shown()))
        return caption

    def _renderer(self, purpose: Purpose) -> Renderer:
        return self.screen.renderer(self.recipe, purpose)
