"""The `[video]` table."""

import math
from fractions import Fraction
from typing import Any, ClassVar, Literal

from irongall.core.attachment import Attachment
from irongall.core.errors import SettingError
from irongall.core.page import Size
from irongall.core.settings import MAX_TIME, Section, setting
from irongall.formats.video import Quality
from irongall.recipe.tables.sizes import PixelSize, Rate

MAX_FRAMES = 1_000_000
MAX_VIDEO_SIDE = 8192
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
    duration: float = setting(10.0, "The film's length.", unit="s", gt=0, le=MAX_TIME, fixed=True)
    speed: float = setting(
        1.0, "Simulated seconds per second of film.", ge=1e-4, le=1000, fixed=True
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
    loop: bool = setting(False, "Dissolve into the first frame at the end.")
    dissolve: float = setting(
        1.5, "How long that takes, up to half the film.", unit="s", gt=0, le=MAX_TIME, fixed=True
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

    def check(self) -> None:
        if max(self.size) > MAX_VIDEO_SIDE:
            problem = f"{self.size.width}x{self.size.height} is too large"
            raise SettingError(("size",), f"{problem}. Use at most {MAX_VIDEO_SIDE} pixels a side.")
        if self.frame_count > MAX_FRAMES:
            problem = f"that makes {self.frame_count:,} frames, and the limit is {MAX_FRAMES:,}"
            raise SettingError(("duration",), f"{problem}. Lower it or video.fps.")
        if self.loop and bool(self.fade_in) != bool(self.fade_out):
            problem = "a loop that fades at one end only would jump. Give both fades, or neither."
            raise SettingError(("fade_in" if self.fade_in else "fade_out",), problem)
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
    def end(self) -> float:
        return self.start + self.duration * self.speed

    def film_time(self, time: float) -> float:
        """The seconds of film before a simulated time."""
        return (time - self.start) / self.speed

    def time_of(self, frame: float) -> float:
        return self.start + frame / self.rate.numerator * self.rate.denominator * self.speed
