"""How soon the command answers: for help, on its first run, and with its kernels compiled."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import best_times, command, note, verdict

# For each system, a recipe with many kernels.
RECIPES = ("shoals", "lodestone", "galaxy", "apparatus", "tangle", "reversal")


def python(*arguments: str) -> str:
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def run() -> Iterator[bool]:
    asking = ("-m", "irongall", "--help")
    ours, theirs = best_times(5, lambda: python(*asking), lambda: python("-c", "import numba"))
    note("irongall --help", f"{ours * 1e3:.0f} ms")
    note("import numba", f"{theirs * 1e3:.0f} ms")
    imported = "numba" in python("-X", "importtime", *asking)
    yield verdict("--help imports numba", "yes" if imported else "no", "no", not imported)

    for recipe in RECIPES:
        with tempfile.TemporaryDirectory() as name:
            words = f"poster {recipe} --size 400x300 --at 0.1 -o still.png"
            still = partial(command, words, Path(name), NUMBA_CACHE_DIR=name)
            (cold,), (warm,) = best_times(1, still), best_times(3, still)
        yield verdict(f"A small still of {recipe}, first run", f"{cold:.1f} s", "30 s", cold < 30)
        yield verdict("The same with a warm cache", f"{warm:.2f} s", "2 s", warm < 2)
