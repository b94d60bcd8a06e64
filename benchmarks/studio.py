"""A plot's route against vpype's, and separations against the poster."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import vpype
import vpype_cli

import irongall
from benchmarks.media import cost
from benchmarks.timing import at_least, at_most, best_times, note
from irongall.paint.plotting import plan
from irongall.paint.plotting.routes import ordered

PLOTS = {"whorls": {}, "lodestone": {}, "basins": {"poster.plot.hatch": True}}
PIXELS_PER_MM = 96 / 25.4  # vpype's unit.
SHORT_SIDE = 297  # Of A3, in millimeters.
INKS = "--style risograph --inks pink=#ff4f9a,blue=#1554a8,yellow=#ffb511"


def unsorted_lines(name: str, folder: Path) -> list[tuple]:
    """For each pen, what a plot gives to `ordered`: its lines as they were drawn, and the gap."""
    given = []
    plan.ordered = lambda *arguments: given.append(arguments) or ordered(*arguments)
    irongall.load(name, overrides={"poster.plotter": True, **PLOTS[name]}).poster(folder / "a.svg")
    plan.ordered = ordered
    return given


def routes(name: str, folder: Path) -> Iterator[bool]:
    pens, scale = unsorted_lines(name, folder), SHORT_SIDE * PIXELS_PER_MM
    as_complex = [np.split(scale * point @ [1, 1j], starts[1:-1]) for (starts, point), _ in pens]
    found = {}

    def ours() -> None:
        found["ours"] = [list(ordered(*pen)) for pen in pens]

    def theirs() -> None:
        document = vpype.Document()
        for lines in as_complex:
            document.add(vpype.LineCollection(lines))
        tolerance = pens[0][1] * SHORT_SIDE  # The same gap is closed by both.
        found["theirs"] = vpype_cli.execute(f"linemerge -t {tolerance}mm linesort", document)

    own_time, their_time = best_times(2, ours, theirs)
    own = plan.Distances.of(found["ours"]).travelled * SHORT_SIDE / 1000
    their = found["theirs"].pen_up_length() / PIXELS_PER_MM / 1000
    count = sum(map(len, as_complex))
    note(
        f"{name}, {count:,} lines",
        f"{own:.1f} m in {own_time:.2f} s; vpype {their:.1f} m in {their_time:.1f} s",
    )
    yield at_most("  Travel over vpype's", own / their, 1)
    yield at_least("  Speed over vpype's", their_time / own_time, 1)


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for recipe in PLOTS:
            yield from routes(recipe, folder)
        for recipe in ("lodestone", "basins"):
            commands = [
                f"poster {recipe} --paper A2 {each}"
                for each in ("--style risograph -o a.png", f"{INKS} --separations -o a/")
            ]
            for command in commands:  # Compiles the kernels.
                cost(f"{command} --dpi 20", "no-medium", folder)
            poster, separations = np.min(
                [[cost(each, "no-medium", folder)[0] for each in commands] for _ in range(2)],
                axis=0,
            )
            yield at_most(f"Three inks of {recipe} at A2 ({poster:.1f} s)", separations / poster, 2)
