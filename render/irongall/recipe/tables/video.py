"""The `[video]` table."""

import functools
import math
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from irongall.core.animation import Instant, eased
from irongall.core.attachment import Attachment
from irongall.core.clock import Clock
from irongall.core.errors import SettingError
from irongall.core.page import Size
from irongall.core.settings import MAX_TIME, ReadFile, Section, setting
from irongall.formats import audio
from irongall.formats.video import Quality
from irongall.recipe.tables.sizes import PixelSize, Rate

MAX_FRAMES = 1_000_000
MAX_VIDEO_SIDE = 8192
_COUNTING_RATE = 8000
_NTSC = [Fraction(whole * 1000, 1001) for whole in (24, 30, 48, 60, 120)]


class Soundtrack(Attachment):
    """An audio file, named by `video.soundtrack`."""

    what: ClassVar = "soundtrack"
    most_bytes: ClassVar = 4 << 30
    goes_to_workers: ClassVar = False  # It is added when the parts are joined.


def _seconds(help: str) -> Any:
    return setting(0.0, help, unit="s", ge=0, le=MAX_TIME, fixed=True, usual=(0, 4))


class Video(Section):
    """The `[video]` table."""

    displaces: ClassVar = {"seam": ("loop",)}  # To name a seam is to ask for a loop.

    size: PixelSize = setting(
        Size(1920, 1080),
        "Width and height; or 720p, 1080p, 1440p, 4k, square or vertical.",
        unit="pixels",
    )
    fps: Rate = setting(
        30.0, 'Frames per second, such as 25, 29.97 or "24000/1001".', ge=0.1, le=1000, fixed=True
    )
    start: float = setting(
        0.0, "The simulated time of the first frame.", unit="s", ge=0, le=MAX_TIME, fixed=True
    )
    duration: float = setting(
        10.0,
        "The film's length; or \"track\", for the soundtrack's.",
        unit="s",
        gt=0,
        le=MAX_TIME,
        fixed=True,
    )
    speed: float = setting(
        1.0,
        "Simulated seconds per second of film. Its keyframes are in seconds of film.",
        ge=0,
        le=1000,
    )
    shutter: float = setting(
        0.0,
        "Motion blur: 180 is open for half of each frame.",
        unit="degrees",
        ge=0,
        le=360,
        fixed=True,
        usual=(0, 360),
    )
    loop: bool = setting(False, "Lead into the first frame at the end.")
    seam: Literal["dissolve", "morph", "none"] = setting(
        "dissolve", "How a loop does: by blending pictures, by blending states, or not at all."
    )
    dissolve: float = setting(
        1.5,
        "How long a dissolve takes, up to half the film.",
        unit="s",
        gt=0,
        le=MAX_TIME,
        fixed=True,
    )
    morph: float = setting(
        6.0,
        "How long a morph takes, up to two thirds of it.",
        unit="s",
        gt=0,
        le=MAX_TIME,
        fixed=True,
    )
    fade_in: float = _seconds("From blank paper.")
    fade_out: float = _seconds("To blank paper.")
    quality: Quality = setting("good", "Trades time and size for fidelity.")
    codec: Literal["h264", "hevc"] = setting("h264", "For an MP4.")
    max_bitrate: float | None = setting(
        None,
        "The most that the picture of an MP4 or a WebM may take, for sites that cap it.",
        unit="Mbit/s",
        ge=0.01,
        le=2000,
        fixed=True,
        usual=(2, 60),
    )
    soundtrack: Soundtrack | None = setting(
        None, "An audio file, cut or padded to the film's length."
    )
    offset: float = setting(
        0.0,
        "How far into it the film begins; under 0, it comes in late.",
        unit="s",
        ge=-MAX_TIME,
        le=MAX_TIME,
        fixed=True,
        usual=(0, 60),
    )
    gif_alpha: bool = setting(
        True, "Whether transparent paper is so in a GIF, and not its flat color."
    )

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        return super().from_values({"loop": "seam" in values} | values, read_file)

    def buttons(self) -> dict[str, dict[str, Any]]:
        return {"as long as the track": {"duration": "track"}} if self.soundtrack else {}

    def lasting_its_track(self) -> float:
        """The duration that ends with the soundtrack. Raises SettingError at one of its keys."""
        if not self.soundtrack:
            raise SettingError(("duration",), "there is no track. Give --soundtrack FILE.")
        seconds = _seconds_in(self.soundtrack.path(("soundtrack",)), self.soundtrack.sha256)
        if seconds <= self.offset:
            raise SettingError(
                ("offset",), f"the track is over by then, at {seconds:.2f} s. Lower it."
            )
        return max(round(seconds - self.offset, 3), 0.001)

    def check(self) -> None:
        if max(self.size) > MAX_VIDEO_SIDE:
            problem = f"{self.size.width}x{self.size.height} is too large"
            raise SettingError(("size",), f"{problem}. Use at most {MAX_VIDEO_SIDE} pixels a side.")
        self.check_length()
        if self.loop and bool(self.fade_in) != bool(self.fade_out):
            problem = "a loop that fades at one end only would jump. Give both fades, or neither."
            raise SettingError(("fade_in" if self.fade_in else "fade_out",), problem)
        if self.offset > 0 and self.soundtrack and self.soundtrack.is_available:
            self.lasting_its_track()  # Which refuses an offset past its end.

    def check_length(self) -> None:
        if self.frame_count > MAX_FRAMES:
            problem = f"that makes {self.frame_count:,} frames, and the limit is {MAX_FRAMES:,}"
            raise SettingError(("duration",), f"{problem}. Lower it or video.fps.")
        if self.end > MAX_TIME:
            problem = f"the film would end after {MAX_TIME:,} s of simulated time"
            raise SettingError(("duration",), f"{problem}. Lower it, video.start or video.speed.")

    @property
    def rate(self) -> Fraction:
        """The exact frame rate. 29.97 and its like stand for the rates that television uses."""
        near = (rate for rate in _NTSC if abs(rate - self.fps) < 0.005)
        return next(near, Fraction(self.fps).limit_denominator(1001))

    @property
    def frame_count(self) -> int:
        return max(math.floor(self.duration * self.rate + 0.5), 1)

    @property
    def clock(self) -> Clock:
        return _clock(self.start, self._curves.get("speed", self.speed), self.duration)

    @property
    def loop_length(self) -> float | None:
        return self.duration if self.loop else None

    @property
    def end(self) -> float:
        return self.clock.time_at(self.duration)

    def time_of(self, frame: float) -> float:
        return self.clock.time_at(frame / self.rate.numerator * self.rate.denominator)

    def instant(self, time: float) -> Instant:
        """A simulated time with its place in the film: its own, or where that first has it."""
        return time if isinstance(time, Instant) else Instant(time, self.clock.film_time(time))

    def same_moment(self, other: "Video", time: float) -> Instant:
        """The simulated time that another film shows, while this one shows some time."""
        instant, clock = self.instant(time), self.clock
        if clock.table() == other.clock.table():
            return instant
        # A loop leads in through moments that belong to no frame.
        is_of_a_frame = math.isclose(clock.time_at(instant.film), time, abs_tol=1e-9)
        film = instant.film if is_of_a_frame else clock.film_time(time)
        return Instant(min(max(other.clock.time_at(film), 0.0), MAX_TIME), instant.film)

    def shown(self, frame: float, rate: float) -> float:
        """The share of a frame that its fades leave. The rest is blank paper."""
        last = max(math.floor(self.duration * rate + 0.5), 1) - 1
        return eased(frame, self.fade_in * rate) * eased(last - frame, self.fade_out * rate)


_clock = functools.lru_cache(maxsize=8)(Clock)  # So that a changing speed is summed only once.


@functools.lru_cache(maxsize=4)
def _seconds_in(path: Path, _sha256: str) -> float:
    try:
        return sum(map(len, audio.samples_of(path, _COUNTING_RATE, MAX_TIME))) / _COUNTING_RATE
    except SettingError as error:
        raise SettingError(("soundtrack",), error.problem) from None
