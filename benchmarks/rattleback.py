"""An 8 s run of the rattleback under Coulomb friction, against scipy's solve_ivp."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import irongall
from benchmarks.plain_rattleback import final_spin
from benchmarks.timing import at_least, note, race
from irongall.kernels.arrays import Floats

DURATION = 8
METHOD = "LSODA"  # The quickest of scipy's methods on these equations.
TOLERANCE = 1e-9  # At which it is still a little less accurate than irongall.


def run() -> Iterator[bool]:
    art = irongall.load("rattleback", threads=1)
    true, _ = final_spin(DURATION, METHOD, 1e-12)

    def error(spin: Floats) -> str:
        return f"final spin out by {np.abs(spin - true).max():.0e} rad/s"

    theirs, ours = partial(final_spin, DURATION, METHOD, TOLERANCE), partial(art.snapshot, DURATION)
    (spin, evaluations), snapshot = theirs(), ours()
    peer, own = race(4, theirs, ours)
    note(f"solve_ivp, {METHOD}, {evaluations:,} evaluations", f"{peer:.2f} s; {error(spin)}")
    spin = np.array([snapshot.measures[name] for name in ("roll_rate", "pitch_rate", "spin")])
    note("irongall, with its traces and checks", f"{own:.3f} s; {error(spin)}")
    yield at_least("Per core", peer / own, 30)
