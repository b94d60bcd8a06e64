"""A revision's arithmetic never changes. If one of these fails, every artwork has changed:
keep the old arithmetic under the old `revision`, and give the new one the next number.
"""

import json

import numpy as np
import pytest

import freezing
from helpers import python
from irongall.jobs.contract import PLAIN_MACHINES

PINNED = json.loads((freezing.FROZEN / "hashes.json").read_text())


def test_here():
    assert freezing.hashes() == PINNED


@pytest.mark.parametrize("machine", PLAIN_MACHINES)
def test_on_other_machines(machine):
    elsewhere = python(freezing.__file__, **PLAIN_MACHINES[machine])
    assert json.loads(elsewhere.stdout or "null") == PINNED, elsewhere.stderr


def test_every_mode_is_pinned():
    sims = [freezing.mode(name)._recipe.sim for name in freezing.MODES]
    found = [(sim.kind, each) for sim in sims for each in freezing.choices(sim)]
    offered = {(kind, each.key[-1], option) for kind, each in found for option in each.options}
    assert {(kind, each.key[-1], each.taken) for kind, each in found} == offered


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [("dipoles", "swim", 0.01), ("gravity", "gravity", 0.004), ("pendulum", "friction", 0.01)],
)
def test_the_pins_come_after_chaos(name, key, value):
    """A change of a part in ten million has by then moved things by a tenth of their spread."""
    usual, nudged = (
        freezing.last_snapshot(name, **{key: value * factor})[
            "swarm" if name == "pendulum" else "position"
        ]
        for factor in (1, 1 + 1e-7)
    )
    assert np.abs(usual - nudged).mean() > 0.1 * usual.std()
