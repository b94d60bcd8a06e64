"""Each medium against the same recipe with none, as whole commands, in CPU time."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import at_most, cost, note, verdict

MEDIA = ("pen", "letterpress", "riso", "wash", "sunprint", "glow")
# Each: what it is, its command, the most that a medium may cost, and the most megabytes.
WORK = (
    ("A0", "poster lodestone --paper A0 --dpi 300 -o a.png", 3.0, 1000),
    ("Film of lodestone", "render lodestone -o a.mp4", 1.6, None),
    ("Film of whorls", "render whorls -o a.mp4", 1.6, None),
)


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for style in ("no-medium", *MEDIA):  # Compiles the kernels.
            cost(f"poster lodestone --crop 600,600,64x48 -o a.png --style {style}", folder)
            cost(f"render whorls --start 0 --duration 0.1 -o a.mp4 --style {style}", folder)
        for what, command, most, most_megabytes in WORK:
            bare = f"{command} --style no-medium"
            before = cost(bare, folder)[0]
            costs = {medium: cost(f"{command} --style {medium}", folder) for medium in MEDIA}
            plain = min(before, cost(bare, folder)[0])
            note(f"{what} with no medium", f"{plain:.1f} s")
            for medium, (seconds, peak) in costs.items():
                yield at_most(f"{what} in {medium}", seconds / plain, most)
                if most_megabytes:
                    target = f"{most_megabytes} MB"
                    yield verdict("  Its memory", f"{peak:.0f} MB", target, peak <= most_megabytes)
