"""Carrying one sheet of filings into another, for a loop."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from irongall.core.snapshot import Blend, State
from irongall.sims.morphing import ParticleMorph, eased


@dataclass(frozen=True)
class SheetMorph:
    """Each filing stays where it is, and turns the shorter way, since it has no head or tail."""

    particles: ParticleMorph

    @classmethod
    def of(cls, count: int, blends: Mapping[str, Blend]) -> "SheetMorph":
        return cls(ParticleMorph(np.arange(count), blends, ("poles", "contact")))

    def __call__(self, first: State, second: State, share: float) -> State:
        mine, theirs = (each["direction"] @ np.array([1, 1j]) for each in (first, second))
        # Twice the angle is the same either way round.
        axis = np.sqrt(mine * mine + (theirs * theirs - mine * mine) * eased(share))
        axis *= np.where((axis * mine.conj()).real < 0, -1, 1) / np.maximum(np.abs(axis), 1e-12)
        direction = np.stack([axis.real, axis.imag], axis=1).astype(first["direction"].dtype)
        return {**self.particles(first, second, share), "direction": direction}
