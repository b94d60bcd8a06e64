"""Functions of position through which a layer uses the physics without importing it.

Samplers are picklable, and equal ones hash alike, so that what is drawn from one can be kept.
"pull" (an acceleration) and "field" (magnetic) map (n, 2) positions to (n, 2) vectors, and are
best asked for many at once. "basins" is a BasinMap. "bounds" takes nothing, and gives a low and
a high row that hold every row of the array "trace" so far, and that change smoothly with time.
"""

from typing import NamedTuple, Protocol

from irongall.core.arrays import Floats, Integers


class Fates(NamedTuple):
    basin: Integers  # (n,) an index into the magnets, or -1 if there are none
    settle_time: Floats  # (n,)


class BasinMap(Protocol):
    """The sampler "basins"."""

    @property
    def count(self) -> int: ...

    def __call__(self, release: Floats, *, precise: bool) -> Fates:
        """What becomes of bobs released from rest at (n, 2) points. `precise` asks for float64."""

    def lateness(self, settle_time: Floats) -> Floats:
        """Settling time on a scale common to all tables: 0 is usual, and most are within 0.5."""

    def shares(self) -> Floats:
        """The part of the table that each basin takes."""
