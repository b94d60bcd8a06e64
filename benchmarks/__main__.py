import importlib
import os
import subprocess
import sys

NAMES = (
    "dipoles",
    "species",
    "gravity",
    "ink",
    "filings",
    "basins",
    "rattleback",
    "slime",
    "films",
    "released",
    "posters",
    "media",
    "studio",
    "maps",
    "loops",
    "parts",
    "threads",
    "preview",
    "startup",
)

os.environ["OMP_NUM_THREADS"] = "1"  # Peers are timed on one core, as irongall is.

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
if len(names := sys.argv[1:] or NAMES) > 1:
    # Each in its own process, since a child's peak memory would count its parent's.
    codes = [subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names]
    sys.exit(any(codes))
benchmark = importlib.import_module(f"benchmarks.{names[0]}")
print(f"\n{benchmark.__doc__}")
met = list(benchmark.run())
sys.exit(0 if all(met) else 1)
