"""Small recipes to put together, and a count of the steps that they take."""

from collections import Counter

import pytest

from helpers import write
from irongall.timeline.run import Run

SIZE = (160, 120)
CLOUD = """seed = 3
[sim]
kind = "dipoles"
count = 300
swim = 0.005
[video]
size = "160x120"
fps = 10
start = 0.5
duration = 0.6
[poster]
at = 1
size = "160x120"
"""
RING = '[sim]\nkind = "chain"\ncount = 60\n[poster]\nat = 0.4\n'


def write_parts():
    write(CLOUD, "cloud.toml")
    write(RING, "ring.toml")


def entries(name, *members):
    return "".join(f"[[{name}]]\n{member}\n" for member in members)


@pytest.fixture
def steps(monkeypatch):
    """How many steps each kind of system has taken."""
    counted, approach = Counter(), Run.approach

    def counting(run, step):
        for reached in approach(run, step):
            counted[run.system.kind] += 1
            yield reached

    monkeypatch.setattr(Run, "approach", counting)
    return counted
