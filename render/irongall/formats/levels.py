"""The level of an H.264 or HEVC film: the class of player that can keep up with it.

An encoder that is given a quality, and no bit rate, picks a level by the picture's size alone. Fine
ink often needs more bits than that level allows, so the true one is found from the finished frames.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Levels(NamedTuple):
    """One codec's levels, and where a file states its own."""

    box: bytes  # of an MP4, which holds the level
    offset: int  # from that box's name
    limits: dict[int, tuple[float, float]]  # For each level: Mbit a second, and Mbit of buffer.

    def stated_in(self, mp4: bytes) -> int:
        return mp4[mp4.rindex(self.box) + self.offset]

    def needed(self, least: int, frame_bytes: Sequence[int], fps: float) -> int:
        """The lowest level, from `least` up, whose player would never run out of frames."""
        frames = [8e-6 * each for each in frame_bytes]
        fits = (n for n, limit in self.limits.items() if n >= least and _fits(frames, fps, *limit))
        return next(fits, max(least, *self.limits))


def _fits(frames: Sequence[float], fps: float, rate: float, buffer: float) -> bool:
    """Whether frames keep within a rate on average, and within a buffer that fills at that rate."""
    lacking = 0.0
    for frame in frames:
        lacking = max(lacking - rate / fps, 0.0) + frame
        if lacking > buffer:
            return False
    return sum(frames) * fps / len(frames) <= rate


# fmt: off
# ITU-T H.264, table A-1. The High profile allows 1.25 times these. 41 is level 4.1.
_H264 = {
    10: (0.064, 0.175), 11: (0.192, 0.5), 12: (0.384, 1), 13: (0.768, 2),
    20: (2, 2), 21: (4, 4), 22: (4, 4),
    30: (10, 10), 31: (14, 14), 32: (20, 20),
    40: (20, 25), 41: (50, 62.5), 42: (50, 62.5),
    50: (135, 135), 51: (240, 240), 52: (240, 240),
    60: (240, 240), 61: (480, 480), 62: (800, 800),
}
# ITU-T H.265, annex A, for the Main tier. 123 is level 4.1, and 255 means that there is no limit.
_HEVC = {
    30: (0.128, 0.35), 60: (1.5, 1.5), 63: (3, 3), 90: (6, 6), 93: (10, 10),
    120: (12, 12), 123: (20, 20), 150: (25, 25), 153: (40, 40), 156: (60, 60),
    180: (60, 60), 183: (120, 120), 186: (240, 240), 255: (math.inf, math.inf),
}
# fmt: on
LEVELS = {
    "h264": Levels(
        b"avcC", 7, {n: (1.25 * rate, 1.25 * size) for n, (rate, size) in _H264.items()}
    ),
    "hevc": Levels(b"hvcC", 16, _HEVC),
}
