"""When the next frame is due, and how far to move on for it."""

from time import perf_counter

FRAME = 1 / 30  # Seconds.
_SLOWEST_FRAME = 1 / 21
_SHORTEST_STRIDE, _LONGEST_STRIDE = 0.25, 8.0  # Frames.
_LONGEST_HURRY = 0.12  # Seconds of simulating for one frame.
_SMOOTHING = 0.8  # The share of each running mean that lasts from one frame to the next.


class Pace:
    """Times the frames of playback.

    It drops frames to keep to real time. If simulating would leave too few, it slows down instead.
    """

    def __init__(self) -> None:
        self._due = self._began = perf_counter()
        self._taken = 1.0  # the last stride, in frames
        self._simulating = self._the_rest = 0.0  # Seconds for a stride of 1, and for a frame.

    def wait(self) -> float:
        """The seconds until the next frame is due."""
        return max(self._due - perf_counter(), 0.0)

    def begin_frame(self, behind: float) -> float:
        """Start timing a frame. Returns the seconds of film to move on by.

        If the picture is so many seconds `behind` a pointer or the sound, it hurries at some cost
        in smoothness.
        """
        earlier, self._began = self._began, perf_counter()
        self._due = max(self._due + FRAME, self._began)
        passed, cost = (self._began - earlier) / FRAME, max(self._simulating, 1e-9)
        in_real_time = max(passed, 1.0) if passed < _LONGEST_STRIDE else 1.0  # Or it was paused.
        # Where painting takes most of a frame, slowing down would not make it much smoother.
        affordable = max(_SLOWEST_FRAME - self._the_rest, self._the_rest / 4) / cost
        stride = min(in_real_time, max(affordable, _SHORTEST_STRIDE))
        self._taken = max(stride, min(behind / FRAME, _LONGEST_HURRY / cost))
        return FRAME * self._taken

    def end_frame(self, simulating: float) -> None:
        """Learn from a frame, given how many seconds of it went on simulating."""
        whole = perf_counter() - self._began
        if whole > 10 * FRAME:  # It was paused or catching up.
            return
        self._simulating += (1 - _SMOOTHING) * (simulating / self._taken - self._simulating)
        self._the_rest += (1 - _SMOOTHING) * (whole - simulating - self._the_rest)
