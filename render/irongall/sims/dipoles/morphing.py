"""Carrying one cloud of dipoles into another, for a loop."""

from dataclasses import dataclass

from irongall.core.snapshot import State, as_direction
from irongall.sims.dipoles.sampler import Magnetization
from irongall.sims.morphing import ParticleMorph, eased


@dataclass(frozen=True)
class CloudMorph:
    """The particles' own morph, in which each magnet on its way lies as those around it do.

    Partners drift apart, so neighbours on the way come from unlike places, and would disagree.
    """

    particles: ParticleMorph

    def __call__(self, first: State, second: State, share: float) -> State:
        arrays = self.particles(first, second, share)
        position, own = arrays["position"], arrays["moment"]
        around = own
        for _ in range(2):
            around = as_direction(around, Magnetization(position, around)(position), 1.0)
        done = eased(share)
        return {**arrays, "moment": as_direction(own, around, min(8 * done * (1 - done), 1.0))}
