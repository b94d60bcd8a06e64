"""Each medium against the same recipe with none, as whole commands, in CPU time."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import at_most, note, verdict

MEDIA = ("pen", "letterpress", "riso", "wash", "sunprint", "glow")
# Each: what it is, its command, the most that a medium may cost, and the most megabytes.
WORK = (
    ("A0", "poster lodestone --paper A0 --dpi 300 -o a.png", 3.0, 1000),
    ("Film of lodestone", "render lodestone -o a.mp4", 1.6, None),
    ("Film of whorls", "render whorls -o a.mp4", 1.6, None),
)


def cost(command: str, style: str, folder: Path) -> tuple[float, float]:
    """CPU seconds, with the encoder's, and peak megabytes."""
    words = [sys.executable, "-m", "irongall", *command.split(), "--quiet", "--style", style]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for style in ("no-medium", *MEDIA):  # Compiles the kernels.
            cost("poster lodestone --crop 600,600,64x48 -o a.png", style, folder)
            cost("render whorls --start 0 --duration 0.1 -o a.mp4", style, folder)
        for what, command, most, most_megabytes in WORK:
            before = cost(command, "no-medium", folder)[0]
            costs = {medium: cost(command, medium, folder) for medium in MEDIA}
            plain = min(before, cost(command, "no-medium", folder)[0])
            note(f"{what} with no medium", f"{plain:.1f} s")
            for medium, (seconds, peak) in costs.items():
                yield at_most(f"{what} in {medium}", seconds / plain, most)
                if most_megabytes:
                    target = f"{most_megabytes} MB"
                    yield verdict("  Its memory", f"{peak:.0f} MB", target, peak <= most_megabytes)
