"""When the next frame is due, and how far to move on for it."""

from time import perf_counter

FRAME = 1 / 30  # Seconds.
_SLOWEST_FRAME = 1 / 24
_SHORTEST_STRIDE = 0.5
_MEMORY = 0.8  # Of the running means, from one frame to the next.


class Pace:
    """Where simulating is what holds frames up, playback slows down so as to stay smooth."""

    def __init__(self) -> None:
        self._due = self._began = perf_counter()
        self._stride = 1.0  # in frames
        self._simulating = self._the_rest = 0.0  # Seconds for a whole stride, and for a frame.

    def wait(self) -> float:
        return max(self._due - perf_counter(), 0.0)

    def begin_frame(self) -> float:
        """Returns the seconds of film to move on by."""
        self._began = perf_counter()
        self._due = max(self._due + FRAME, self._began)
        return FRAME * self._stride

    def end_frame(self, simulating: float) -> None:
        """Told how much of the frame's time went on simulating."""
        whole = perf_counter() - self._began
        if whole > 10 * FRAME:  # It was paused or catching up.
            return
        self._simulating += (1 - _MEMORY) * (simulating / self._stride - self._simulating)
        self._the_rest += (1 - _MEMORY) * (whole - simulating - self._the_rest)
        affordable = (_SLOWEST_FRAME - self._the_rest) / max(self._simulating, 1e-9)
        helps = self._simulating > self._the_rest
        self._stride = min(max(affordable, _SHORTEST_STRIDE), 1.0) if helps else 1.0
