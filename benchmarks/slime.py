"""A million agents of the slime against vectorized numpy, and an artwork's kept checkpoints."""

from collections.abc import Callable, Iterator

import numpy as np

import irongall
from benchmarks import plain_slime
from benchmarks.timing import at_least, at_most, best_times, note, race
from irongall.core.snapshot import State, frozen
from irongall.kernels.workers import Workers
from irongall.slime.system import Slime

WARMING = 128  # Steps, after which the agents have gathered into veins.
STEPS = 32  # In a turn, so that each holds one of the steps that sort the agents.
ROUNDS = 4


def stepper(count: int, cells: int, workers: Workers) -> tuple[State, Callable[[], None]]:
    """A state some way into a run, and what takes that run some steps on."""
    slime = Slime(count=count, cells=cells, boundary="wrap", capacity=0)
    state, step = frozen(slime.begin(1, workers)), 0

    def advance() -> None:
        nonlocal state, step
        for _ in range(STEPS):
            state, step = frozen(slime.advance(state, step, workers)), step + 1

    for _ in range(WARMING // STEPS):
        advance()
    return state, advance


def run() -> Iterator[bool]:
    with Workers(1) as workers:
        state, ours = stepper(1_000_000, 1024, workers)
        plain, rng = (state["agents"], state["trail"][0, :, :1024].copy()), np.random.default_rng(1)

        def theirs() -> None:
            nonlocal plain
            for _ in range(STEPS):
                plain = plain_slime.step(*plain, rng)

        x, y, heading_x, heading_y = state["agents"]
        usual = (x, y, np.arctan2(heading_y, heading_x)), plain[1]

        def untuned() -> None:
            nonlocal usual
            for _ in range(STEPS):
                usual = plain_slime.step_by_angles(*usual, rng)

        fast, slow, slowest = race(ROUNDS, ours, theirs, untuned)
        note(
            "A step: irongall, and numpy",
            f"{fast / STEPS * 1e3:.1f} ms, {slow / STEPS * 1e3:.1f} ms",
        )
        yield at_least("A million agents, against numpy", slow / fast, 8)
        note("Against numpy as it is usually written", f"{slowest / fast:.1f}x")
        fewer, many = race(ROUNDS, stepper(100_000, 1024, workers)[1], ours)
        yield at_most("Ten times the agents", many / fewer, 12)
        small, large = race(ROUNDS, ours, stepper(4_000_000, 2048, workers)[1])
        yield at_most("Four times the agents and the cells", large / small, 5.6)

    for name in ("whorls", "lodestone", "galaxy", "physarum"):
        irongall.load(name).snapshot(0.1)  # Loads the kernels.
        art = irongall.load(name)
        first, second = best_times(1, *[lambda art=art: art.snapshot(4)] * 2)
        yield at_most(f"A second snapshot of {name}", second / first, 0.1)
