"""Carrying one shape of the chain into another, for a loop."""

from dataclasses import dataclass

import numpy as np

from irongall.core.snapshot import State, linearly
from irongall.kernels.arrays import Array
from irongall.sims.morphing import eased


@dataclass(frozen=True)
class ChainMorph:
    """Each bead slides along the chain to its own later place, while the chain changes shape.

    A straight way there would cut across the loop, which has turned meanwhile.
    """

    slide: int  # how many beads on, in the second shape, is the one nearest to each in the first

    @classmethod
    def of(cls, first: State, second: State) -> "ChainMorph":
        mine, theirs = (
            np.fft.fft(each["position"] @ np.array([1, 1j])) for each in (first, second)
        )
        count, slide = len(mine), int(np.fft.ifft(mine.conj() * theirs).real.argmax())
        return cls((slide + count // 2) % count - count // 2)

    def __call__(self, first: State, second: State, share: float) -> State:
        share = eased(share)

        def blended(name: str) -> Array:
            if name == "fingers":
                return linearly(first[name], second[name], share)
            slid = _along(first[name], -share * self.slide)
            return linearly(slid, _along(second[name], (1 - share) * self.slide), share)

        return {name: blended(name) for name in first}


def _along(values: Array, beads: float) -> Array:
    """For each bead, the values so many further round."""
    whole = int(np.floor(beads))
    return linearly(
        np.roll(values, -whole, axis=0), np.roll(values, -whole - 1, axis=0), beads - whole
    )
