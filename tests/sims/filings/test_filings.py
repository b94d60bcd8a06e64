import numpy as np
import pytest

import irongall
from helpers import write
from irongall.kernels.workers import Workers

STEP = 1 / 60
STILL = [{"at": [0.2, -0.1], "angle": 30}]


def filings(**values):
    overrides = {f"sim.{name}": value for name, value in ({"count": 3001} | values).items()}
    return irongall.load(write('sim.kind = "filings"'), overrides=overrides)


def field(snapshot):
    """From the two poles of each magnet, at unit strength."""
    total = 0
    for north, south in snapshot["poles"]:
        for pole, sign in ((north, 1), (south, -1)):
            r = (snapshot["position"] - pole) / np.hypot(*(north - south))
            total += sign * r / ((r**2).sum(axis=1, keepdims=True) + 0.15) ** 1.5
    return total


def angle_between(first, second):
    """Between two lines, from -90 to 90 degrees."""
    cross = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    return np.degrees(np.arctan(cross / (first * second).sum(axis=1)))


@pytest.mark.parametrize("magnets", [STILL, [{"at": [-0.5, 0]}, {"at": [0.5, 0], "angle": 180}]])
def test_under_still_magnets_filings_settle_along_the_field(magnets):
    snapshot = filings(magnets=magnets, strength=5).snapshot(25)
    strength = 5 * np.hypot(*field(snapshot).T)
    assert snapshot["influence"] == pytest.approx(strength / (1 + strength), abs=1e-5)
    held = snapshot["influence"] > 0.3
    assert held.mean() > 0.3
    assert np.abs(angle_between(snapshot["direction"], field(snapshot))[held]).max() < 0.5


def test_a_filing_turns_the_short_way():
    art = filings(magnets=STILL, drift=0)
    start, end = art.snapshot(0), art.snapshot(10)
    assert ((start["direction"] * end["direction"]).sum(axis=1) > 0).all()
    gaps = [np.abs(angle_between(each["direction"], field(end))) for each in (start, end)]
    assert (gaps[1] <= gaps[0] + 1e-3).all()
    assert (start["position"] == end["position"]).all()


def test_reversing_the_poles_turns_none():
    plain = filings(magnets=STILL).snapshot(3)
    flips = {"keys": [[0, 1], [1.5, -1]], "ease": "hold"}
    flipped = filings(magnets=[STILL[0] | {"strength": flips}]).snapshot(3)
    assert (flipped["poles"] == plain["poles"][:, ::-1]).all()
    assert (flipped["direction"] == plain["direction"]).all()


def test_memory_grows_at_its_rate_and_only_within_reach():
    snapshot = filings(magnets=STILL, chain_radius=1.6).snapshot(0.5)
    nearness = 1 - np.hypot(*(snapshot["position"] - STILL[0]["at"]).T) / 1.6
    reached = (nearness > 0) & (snapshot["influence"] > 0.14)
    assert ((nearness > 0) & ~reached).any()
    assert (snapshot["magnetization"][~reached] == 0).all()
    grown = 0.5 * 0.95 * nearness * snapshot["influence"]
    assert snapshot["magnetization"][reached] == pytest.approx(grown[reached], abs=1e-5)


def test_memory_never_falls_or_passes_one():
    art = filings(memory_rate=4)
    history = np.array([art.snapshot(time)["magnetization"] for time in np.arange(0, 8, 0.5)])
    assert (np.diff(history, axis=0) >= 0).all()
    assert history.max() == 1
    assert art.snapshot(7.5).measures["magnetized"] == (history[-1] >= 0.1).mean() > 0.1
    assert art.snapshot(7.5).measures["mean_magnetization"] == pytest.approx(
        history[-1].mean(), abs=1e-5
    )


def test_a_magnetized_filing_turns_at_12_percent_of_the_rate():
    system, workers = filings(magnets=STILL)._recipe.sim, Workers(1)
    loose = system.begin(1, workers)
    taught = {**loose, "iron": loose["iron"].copy()}
    taught["iron"][2] = 1
    before = system.export(loose)["direction"]
    slow, fast = (
        np.tan(
            np.radians(
                angle_between(before, system.export(system.advance(each, 0, workers))["direction"])
            )
        )
        for each in (taught, loose)
    )
    assert slow == pytest.approx(0.12 * fast, abs=1e-6)
    assert np.abs(fast).max() > 0.1


def test_with_no_magnet_filings_drift_into_a_slow_smooth_flow():
    art = filings(magnets=[])
    start, soon, late = (art.snapshot(time)["direction"] for time in (0, 0.1, 12))
    assert np.abs(angle_between(start, soon)).max() < 8
    assert np.median(np.abs(angle_between(start[1:], start[:-1]))) > 40
    assert np.median(np.abs(angle_between(late[1:], late[:-1]))) < 8


@pytest.mark.parametrize(("speed", "follows"), [(0.5, True), (0.04, False)])
def test_above_a_speed_the_axis_eases_toward_the_motion(speed, follows):
    northward = {"at": {"keys": [[0, [0, 0]], [2, [0, 2 * speed]]]}, "follows": True}
    north, south = filings(magnets=[northward], follow_rate=3).snapshot(0.5)["poles"][0]
    angle = np.arctan2(*(north - south)[::-1])
    assert angle == pytest.approx(np.pi / 2 * (1 - np.exp(-1.5)) if follows else 0)


def test_magnetized_filings_gather_into_chains():
    snapshot = filings(magnets=STILL, count=12_000, chain_radius=1.5).snapshot(6)
    dark, spacing = snapshot["magnetization"] > 0.9, np.sqrt(3 * 2.2 / 12_000)

    def share_in_line(place):
        """Of each filing's neighbours, those that lie close to its axis."""
        to = (place[dark][None] - place[dark][:, None]) / spacing
        along = snapshot["direction"][dark][:, None]
        aside = np.abs(to[..., 0] * along[..., 1] - to[..., 1] * along[..., 0])
        near = (np.linalg.norm(to, axis=2) < 2) & (aside > 0) & (aside < 0.7)
        return (aside[near] < 0.2).mean()

    assert share_in_line(snapshot["position"]) < 0.35
    assert share_in_line(snapshot["position"] + snapshot["chain_offset"]) > 0.6


@pytest.mark.parametrize(("count", "width"), [(1, 3), (7, 0.01), (50, 1000), (5000, 1)])
def test_any_count_lies_on_any_sheet(count, width):
    snapshot = filings(count=count, width=width, height=2).snapshot(0.2)
    assert (np.abs(snapshot["position"]) <= np.float32([width / 2, 1])).all()
    assert all(np.isfinite(array).all() for array in snapshot.arrays.values())
