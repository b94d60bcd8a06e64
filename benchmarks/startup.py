"""How soon the command answers, against Python importing numba."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import best_times, note, verdict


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
