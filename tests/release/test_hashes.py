"""A revision's arithmetic never changes. If one of these fails, every artwork has changed:
keep the old arithmetic under the old `revision`, and give the new one the next number.
"""

import json
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

import freezing
from helpers import PLAIN_MACHINE, python
from irongall.core.settings import sections_in

PINNED = json.loads((freezing.FROZEN / "hashes.json").read_text())


def test_here():
    assert freezing.hashes() == PINNED


def test_on_another_machine():
    elsewhere = python(freezing.__file__, **PLAIN_MACHINE)
    assert json.loads(elsewhere.stdout or "null") == PINNED, elsewhere.stderr


def choices(section):
    """Each choice that a section and those within it offer, with whether it is taken."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        for choice in get_args(field.annotation) if get_origin(field.annotation) is Literal else ():
            yield (name, choice), choice == value
        for inner in sections_in(value).values():
            yield from choices(inner)


def test_every_mode_is_pinned():
    sims = [freezing.mode(name)._recipe.sim for name in freezing.MODES]
    found = [((sim.kind, choice), is_taken) for sim in sims for choice, is_taken in choices(sim)]
    assert {choice for choice, _ in found} == {choice for choice, is_taken in found if is_taken}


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
