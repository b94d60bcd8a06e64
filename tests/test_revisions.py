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
PINNED = {
    "6e1fe5465505ee51702b12482d915034": DIPOLES,
    "efdf1c6f3ad41fe8115220b4f0c061f4": DIPOLES
    | {"far_field": "exact", "start": "box", "boundary": "box"},
    "5e5c662594e9d27391142e2b7c8a853e": DIPOLES
    | {"repulsion_law": "inverse-square", "boundary": "dish", "scale": 1.3},
    "e3b89c4bb7b2209b8b9a02551511e6a7": FILINGS,
    "95e35ffa6e7c80144def79003cd22cd1": FILINGS | {"magnets": [{"word": "Oré"}, {"at": [1, 0]}]},
    "0a265705d9e85b0e8c50e4df7da486cb": FILINGS
    | {"magnets": [{"waypoints": [[0, 0, 0], [1, 1, 0], [2, 0, 1]]}]},
    "48ffd1462f0db08ad51c84e7d3117dbe": PENDULUM,
    "59550edbc70ef891cd2a0d1ed86a44ad": PENDULUM
    | {"power": 1.7, "magnets": 5, "layout": "scatter", "swarm": {"count": 20}},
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
