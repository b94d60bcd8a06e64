"""Which moments go into each frame of a film, and how much of each."""

from typing import NamedTuple

from irongall.core.animation import smooth
from irongall.recipe.tables.video import Video

_SHUTTER_SAMPLES = {"draft": 4, "good": 8, "master": 20}
_LEAD_IN_PACE = 0.5  # Slower than the film, so that the step into the first frame is a small one.


class FrameTimes(NamedTuple):
    """The weighted times that blend into one frame. What the weights leave over is blank paper."""

    film: list[tuple[float, float]]
    lead_in: list[tuple[float, float]]  # from before the film's start, for a loop

    @property
    def blank(self) -> float:
        return max(1 - sum(weight for _, weight in (*self.film, *self.lead_in)), 0.0)


def times_of(video: Video, frame: int) -> FrameTimes:
    count, rate = video.frame_count, float(video.rate)
    shown = _eased(frame, video.fade_in * rate) * _eased(count - 1 - frame, video.fade_out * rate)
    overlap = min(video.dissolve * rate, count / 2) if video.loop else 0.0
    own = _eased(count - 1 - frame, overlap)

    samples = _SHUTTER_SAMPLES[video.quality] if video.shutter else 1
    offsets = ((each + 0.5) / samples - 0.5 for each in range(samples))
    opens = [frame + offset * video.shutter / 360 for offset in offsets]

    def weighted(frames: list[float], weight: float) -> list[tuple[float, float]]:
        return [(max(video.time_of(each), 0.0), weight / samples) for each in frames if weight]

    before = [(each - count) * _LEAD_IN_PACE for each in opens]
    return FrameTimes(weighted(opens, shown * own), weighted(before, shown * (1 - own)))


def _eased(frames: float, span: float) -> float:
    """A share that rises smoothly from 0 to 1 over a span of frames."""
    return smooth(min(frames / span, 1.0)) if span else 1.0
