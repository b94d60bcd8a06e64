"""Revision 2 of the filings, and of their drawing."""

import numpy as np
import pytest

import irongall
from helpers import difference, write

SHEET = 'sim = { kind = "filings", count = 6400, width = 2.4, height = 2.4, drift = 0 }'
PERIODIC = """
[sim]
kind = "filings"
count = 1500
width = 2.4
height = 2.4
memory_rate = 0
drift = 0
turn_rate = 30
strength = 20
magnets = [
    { swings = [1, 1], period = 4, phase = 90, reach = 0.45 },
    { swings = [1, 2], period = 4, phase = 180, reach = 0.6 },
]
[style.layers.filings]
chains = 0
"""


def filings(revision, **values):
    return irongall.load(write(SHEET), overrides={"sim": {"revision": revision, **values}})


def doubled(snapshot):
    """Each filing's direction as a complex number with twice its angle, so with no head or tail."""
    return (snapshot["direction"] @ [1, 1j]) ** 2


def test_a_small_angle_closes_at_the_rate_of_revision_1():
    magnets = [{"at": [0, 0], "angle": {"keys": [[20, 0], [20.001, 4]]}}]
    turned = []
    for revision in (1, 2):
        art = filings(revision, magnets=magnets, memory_rate=0, strength=40)
        turned.append(np.angle(doubled(art.snapshot(20.1)) / doubled(art.snapshot(20))))
    assert np.abs(turned[0]).mean() > 0.02
    assert np.percentile(np.abs(turned[1] - turned[0]), 90) < 0.002


def test_a_trail_that_is_combed_again_has_no_seams():
    def share_on_seams(revision):
        sweeps = [[0, -1, -0.2, 1.5], [3.5, 1, 0.1], [4.5, 0.2, 0.9], [7, 0, -0.3, 1]]
        art = filings(revision, magnets=[{"waypoints": sweeps}], memory_rate=3)
        snapshot = art.snapshot(8)
        held = snapshot["magnetization"] > 0.5
        place, along = snapshot["position"][held] @ [1, 1j], doubled(snapshot)[held]
        neighbours = np.abs(place - place[:, None]).argsort(axis=1)[:, 1:5]
        assert held.sum() > 500
        return (np.abs(np.angle(along[neighbours] / along[:, None])).max(axis=1) > np.pi / 2).mean()

    assert share_on_seams(2) < 0.03 < 0.06 < share_on_seams(1)


@pytest.mark.parametrize(("revision", "repeats"), [(1, False), (2, True)])
def test_a_periodic_motion_loops_in_one_period(revision, repeats):
    art = irongall.load(write(PERIODIC), overrides={"style.layers.filings.revision": revision})
    before, after = (art.snapshot(time)["direction"] for time in (12, 16))
    assert ((before * after).sum(axis=1) < -0.99).mean() > 0.2  # These have turned end for end.
    apart = difference(art.frame(12, (300, 220)), art.frame(16, (300, 220)))
    assert (apart.mean() < 0.15) == repeats, apart.mean()


def test_loose_iron_is_black_and_is_the_drawing_of_revision_2():
    art = irongall.load(
        write(SHEET), overrides={"sim": {"revision": 2, "magnets": []}, "camera.zoom": 12}
    )
    picture = art.frame(0, (400, 400))[..., 1]
    assert np.median(picture[picture < 200]) < 70
