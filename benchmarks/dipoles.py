"""Field and force of 100,000 unclamped dipoles on an even disc, against fmm3dpy."""

import resource
import subprocess
import sys
from collections.abc import Iterator

import fmm3dpy
import numpy as np

from benchmarks.timing import at_least, note, race, verdict
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.sums import Magnets, exact_sums, tree_sums
from irongall.sims.dipoles.system import Dipoles
from irongall.sims.far_field import Reach
from irongall.sims.region import Region

COUNT = 100_000
LAW = Law(clamp=0.0, repulsion_range=0.0, inverse_square=False)
ANGLES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)


def run() -> Iterator[bool]:
    position = Region.of_area(COUNT, 1, is_round=True).scatter(1, COUNT)
    moment = chance.directions(1, "moment", COUNT)
    sources, dipoles = (np.vstack([each.T, np.zeros(COUNT)]) for each in (position, moment))

    def peer() -> list[Floats]:
        # Its loosest tolerance, and so its fastest.
        found = fmm3dpy.lfmm3d(eps=0.5, sources=sources, dipvec=dipoles, pg=3)
        xx, yy, _, xy, _, _ = found.hess
        mx, my = moment.T
        force = np.stack([xx * mx + xy * my, xy * mx + yy * my])
        return [-4 * np.pi * found.grad[:2].T, -4 * np.pi * force.T]

    with Workers(1) as one, Workers(2) as two:
        truth = exact_sums(Magnets(position, moment), LAW, two)[:2]

        def errors(found: Floats | list[Floats]) -> Floats:
            """For field and force, the RMS of each particle's relative error."""
            misses = ((np.array(found[:2]) - truth) ** 2).sum(axis=2)
            return np.sqrt((misses / (truth**2).sum(axis=2)).mean(axis=1))

        def tree(angle: float, workers: Workers = one) -> Floats:
            return tree_sums(Magnets(position, moment), LAW, Reach(angle), workers)

        theirs, default = errors(peer()), Dipoles.model_fields["opening_angle"].default
        angle = next(angle for angle in ANGLES if (errors(tree(angle)) <= theirs).all())
        peer_time, matched, usual, threaded = race(
            8, peer, lambda: tree(angle), lambda: tree(default), lambda: tree(angle, two)
        )
        for what, seconds, (field, force) in (
            ("fmm3dpy", peer_time, theirs),
            (f"irongall at opening angle {angle}", matched, errors(tree(angle))),
            (f"irongall at the default, {default}", usual, errors(tree(default))),
        ):
            note(what, f"{seconds * 1e3:.0f} ms; error of field {field:.2%}, of force {force:.2%}")
    yield at_least("Per core, at no more than its error", peer_time / matched, 25, aim=40)
    yield at_least("Two threads over one", matched / threaded, 1.7)

    steps = ["data", "whorls", "--quiet", "--at", "0.1", "--set", "sim.count=1000000"]
    subprocess.run([sys.executable, "-m", "irongall", *steps], check=True, capture_output=True)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6
    yield verdict("Peak memory, stepping a million", f"{peak:.0f} MB", "1000 MB", peak <= 1000)
