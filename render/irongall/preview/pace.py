"""When the next frame is due, and how far to move on for it."""

from time import perf_counter

FRAME = 1 / 30  # Seconds.
_SLOWEST_FRAME = 1 / 24
_SHORTEST_STRIDE = 0.5
_LONGEST_HURRY = 0.12  # Seconds of simulating for one frame.
_SMOOTHING = 0.8  # The share of each running mean that lasts from one frame to the next.


class Pace:
    """Times the frames of playback. If simulating holds them up, it slows down to stay smooth."""

    def __init__(self) -> None:
        self._due = self._began = perf_counter()
        self._stride = self._taken = 1.0  # in frames: the usual step, and the last one
        self._simulating = self._the_rest = 0.0  # Seconds for a whole stride, and for a frame.

    def wait(self) -> float:
        """The seconds until the next frame is due."""
        return max(self._due - perf_counter(), 0.0)

    def begin_frame(self, behind: float) -> float:
        """Start timing a frame. Returns the seconds of film to move on by.

        If the picture is so many seconds `behind` a pointer, it hurries at some cost in smoothness.
        """
        self._began = perf_counter()
        self._due = max(self._due + FRAME, self._began)
        hurried = min(behind / FRAME, _LONGEST_HURRY / max(self._simulating, 1e-9))
        self._taken = max(self._stride, hurried)
        return FRAME * self._taken

    def end_frame(self, simulating: float) -> None:
        """Adjust the pace, given how many seconds of the frame went on simulating."""
        whole = perf_counter() - self._began
        if whole > 10 * FRAME:  # It was paused or catching up.
            return
        self._simulating += (1 - _SMOOTHING) * (simulating / self._taken - self._simulating)
        self._the_rest += (1 - _SMOOTHING) * (whole - simulating - self._the_rest)
        affordable = (_SLOWEST_FRAME - self._the_rest) / max(self._simulating, 1e-9)
        helps = self._simulating > self._the_rest
        self._stride = min(max(affordable, _SHORTEST_STRIDE), 1.0) if helps else 1.0
