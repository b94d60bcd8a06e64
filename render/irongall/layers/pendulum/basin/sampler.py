"""What the pendulum's layers need of the sampler "basins"."""

from typing import Protocol

from irongall.kernels.arrays import Floats, Integers


class BasinMap(Protocol):
    """Where bobs come to rest. Equal maps hash alike, so what is drawn from one can be kept."""

    @property
    def count(self) -> int: ...

    def wants_large_batches(self, *, precise: bool) -> bool:
        """Whether it is quick only when it is given a great many points at once, as a GPU is."""

    def __call__(self, release: Floats, *, precise: bool) -> tuple[Integers, Floats]:
        """The basin and settling time of bobs let go at (n, 2) points; in float64 if `precise`."""

    def lateness(self, settle_time: Floats) -> Floats:
        """Settling time on a scale common to all tables: 0 is usual, and most are within 0.5."""

    def shares(self) -> Floats:
        """The part of the table that each basin takes."""
