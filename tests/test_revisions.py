"""A revision's arithmetic never changes. If one of these fails, every artwork has changed:
keep the old arithmetic under the old `revision`, and give the new one the next number.
"""

import json
import sys

import pytest

import irongall
from helpers import OTHER_MACHINES, ROOT, python, write

DIPOLES = {"kind": "dipoles", "count": 900, "swim": 0.01}
FILINGS = {"kind": "filings", "count": 900}
PENDULUM = {"kind": "pendulum", "friction": 0.02}
GRAVITY = {"kind": "gravity", "count": 900}
CHAIN = {"kind": "chain"}
RATTLEBACK = {"kind": "rattleback"}
PINNED = {
    "6c2d1b27a7c759535f7927f71d8a2be9": DIPOLES,
    "1e6afd2d82f7c8a4c0ed1cd777b7fd79": DIPOLES
    | {"far_field": "exact", "start": "box", "boundary": "box"},
    "f2b19a36e45f91907c6837b2834e8865": DIPOLES
    | {"repulsion_law": "inverse-square", "boundary": "dish", "scale": 1.3},
    "e3b89c4bb7b2209b8b9a02551511e6a7": FILINGS,
    "95e35ffa6e7c80144def79003cd22cd1": FILINGS | {"magnets": [{"word": "Oré"}, {"at": [1, 0]}]},
    "0a265705d9e85b0e8c50e4df7da486cb": FILINGS
    | {"magnets": [{"waypoints": [[0, 0, 0], [1, 1, 0], [2, 0, 1]]}]},
    "333f9e755e205b3886de804318da7874": DIPOLES
    | {"species": 9, "start": "clusters", "moments": "radial"},
    "be39d25241ecf2b909ce96ac2461b4fa": DIPOLES
    | {"core": "plummer", "weights": {"force_source": -1}, "far_field": "coarse"},
    "81f84538048cdc9919563115c7f944b9": DIPOLES
    | {"core": "collide", "agitation": 0.02, "word": "Oré", "far_field": "none"},
    "ede23d3de58b8755694282d250149c52": DIPOLES
    | {"electrodes": [[0, 0]], "start": "ring", "hole": 0.1},
    "c8cd46de83701bcafbc8059e69337869": DIPOLES
    | {"magnets": [{"at": [5, 0], "orbit": 30}], "field": {"strength": 1, "turn": 9}},
    "25d1b4126628e33c4a0c6e46ad92d7cb": GRAVITY,
    "59f069a60269d542e33be7df7eae2ab9": GRAVITY
    | {"start": "collision", "core": "clamp", "cooling": 0.01, "scale": 1.3},
    "dd1ea53d8bf5c99f63437a9ad1432b67": GRAVITY
    | {"start": "collapse", "core": "collide", "clamp": 0.5, "swirl": 0.3, "far_field": "exact"},
    "7a11bdd0f10ce0ffb48a73d7c75de9c8": GRAVITY | {"far_field": "coarse", "spin": -1},
    "48ffd1462f0db08ad51c84e7d3117dbe": PENDULUM,
    "59550edbc70ef891cd2a0d1ed86a44ad": PENDULUM
    | {"power": 1.7, "magnets": 5, "layout": "scatter", "swarm": {"count": 20}},
    "6bdf727e4e9cbb15613c99487a31273a": CHAIN,
    "6602a0c97d6930d386b1c5c4508f2279": CHAIN
    | {"count": 60, "links": "fixed", "rate": 0.4, "friction": 0.8, "damping": 100}
    | {"fingers": [[[0, 0, 0], [1, 1.5, 0.5]]]},
    "9a2f20d4b4a8fa3fc765ed3174d03346": CHAIN
    | {"count": 90, "drag": 0.1, "puffs": [{}], "fingers": [{"lift": 3}]},
    "1c28b0bb7af07e46696e872037aae29f": RATTLEBACK | {"patch_radius": 5e-4},
    "8b7b104808d39ea75dfb436a3c4f93b6": RATTLEBACK | {"contact": "rolling", "tilt": 0.01},
}


def hashes():
    recipe = write("seed = 5\nsim.revision = 1")
    arts = (irongall.load(recipe, overrides={"sim": sim}) for sim in PINNED.values())
    return [art.snapshot(4).measures["state_hash"] for art in arts]


def test_here():
    assert hashes() == list(PINNED)


@pytest.mark.parametrize("machine", OTHER_MACHINES)
def test_on_other_machines(machine):
    elsewhere = python(__file__, PYTHONPATH=str(ROOT / "tests"), **OTHER_MACHINES[machine])
    assert json.loads(elsewhere.stdout or "null") == list(PINNED), elsewhere.stderr


if __name__ == "__main__":
    json.dump(hashes(), sys.stdout)
