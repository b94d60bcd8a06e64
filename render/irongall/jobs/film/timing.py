"""Which moments go into each frame of a film, and how much of each."""

from typing import Literal, NamedTuple

import numpy as np

from irongall.compose.schedule import Schedule
from irongall.core.animation import Instant, eased, smooth
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.morph import Morph

_SHUTTER_SAMPLES = {"draft": 4, "good": 8, "master": 20}
_LEAD_IN_PACE = 0.5  # Slower than the film, so that the step into the first frame is a small one.
# At the end of a morph, the share of it in which the same picture is drawn twice and dissolved.
# That hands over what the particles' places do not decide, such as a star's own size.
_HANDOVER = 0.12
_PACE_SAMPLES = 64

RunName = Literal["film", "lead-in", "overrun"]
"""The film's own run; one of the moments before a loop's first frame; and one past its last."""


class Sample(NamedTuple):
    """One moment's part in a frame. What a frame's weights leave over is blank paper."""

    run: RunName
    time: Instant
    weight: float


class FilmTiming:
    """The samples of a recipe's frames.

    A morph needs some seconds before the first frame to arrive through. If the film starts too
    early for that, its first frames are those that follow its last, and the morph ends in them.
    """

    def __init__(self, recipe: Recipe) -> None:
        video = self._video = recipe.video
        self._schedule = Schedule(recipe)
        self._count, self._rate = video.frame_count, float(video.rate)
        self._period = video.time_of(self._count) - video.start
        before = video.start / video.clock.usual_speed * self._rate  # In frames.
        longest = self._count * 2 / 3
        longest = min(before, longest) if before >= self._count / 2 else longest  # Not to run on.
        self._overrun, self._morph_frames = 0, min(video.morph * self._rate, longest)
        self.morph: Morph | None = None
        self.seam = video.seam if video.loop and self._period else "none"
        if self.seam == "morph":
            self.morph = self._find_morph() if recipe.can_morph else None
            self.seam = "morph" if self.morph else "dissolve"

    @property
    def simulated_again(self) -> float:
        """The seconds that a morph adds to those which are simulated."""
        if not self.morph:
            return 0.0
        return self.morph.ends - self.morph.begins + (self.morph.ends if self._overrun else 0.0)

    def opens(self, frame: int) -> float:
        """The simulated time at which a frame's shutter opens."""
        return max(self._video.time_of(frame + self._offsets(frame)[0]), 0.0)

    def samples(self, frame: int) -> list[Sample]:
        video, offsets, last = self._video, self._offsets(frame), self._count - 1
        shown = video.shown(frame, self._rate)
        run: RunName = "overrun" if frame < self._overrun else "film"
        place, own = frame + self._count * (run == "overrun"), 1.0
        if self.seam == "dissolve":
            own = eased(last - frame, min(video.dissolve * self._rate, self._count / 2))
        elif self.seam == "morph":
            own = eased(self._count + self._overrun - place, _HANDOVER * self._morph_frames)
        found = [
            Sample(
                name, time_of(place + offset, (frame + offset) / self._rate), weight / len(offsets)
            )
            for name, time_of, weight in (
                (run, self._own_time, shown * own),
                ("lead-in", self._earlier_time, shown * (1 - own)),
            )
            for offset in offsets
        ]
        return [each for each in found if each.weight]

    def _find_morph(self) -> Morph | None:
        """The morph, or None if the film is held during it."""
        while (
            begins := self._time(self._count + self._overrun - self._morph_frames)
        ) < self._period:
            self._overrun += 1
        to_go = np.linspace(1, _HANDOVER, _PACE_SAMPLES) * self._morph_frames
        times = [self._time(self._count + self._overrun - float(each)) for each in to_go]
        return Morph(begins, times[-1], self._period) if (np.diff(times) > 0).all() else None

    def _time(self, place: float) -> float:
        """The simulated time of a frame. Past the last one, the film's pace begins again."""
        if self._overrun and place > self._count:
            return self._video.time_of(place - self._count) + self._period
        return max(self._video.time_of(place), 0.0)

    def _own_time(self, place: float, film: float) -> Instant:
        time = self._time(place)
        if self.morph and (share := self.morph.share(time)):
            return Instant(time, film, (time - self._period, smooth(share)))
        return Instant(time, film)

    def _earlier_time(self, place: float, film: float) -> Instant:
        if self.morph:
            return Instant(max(self._time(place) - self._period, 0.0), film)
        return Instant(max(self._video.time_of((place - self._count) * _LEAD_IN_PACE), 0.0), film)

    def _offsets(self, frame: int) -> list[float]:
        """In frames, of the samples that a frame's shutter takes. Each shot has its own."""
        shutter = self._schedule.leading(self._video.time_of(frame))[0].video.shutter
        count = _SHUTTER_SAMPLES[self._video.quality] if shutter else 1
        return [((each + 0.5) / count - 0.5) * shutter / 360 for each in range(count)]
