import importlib
import os
import sys

NAMES = (
    "dipoles",
    "species",
    "gravity",
    "ink",
    "filings",
    "basins",
    "rattleback",
    "posters",
    "threads",
    "preview",
    "startup",
)

os.environ["OMP_NUM_THREADS"] = "1"  # Peers are timed on one core, as irongall is.

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
met = []
for name in sys.argv[1:] or NAMES:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{benchmark.__doc__}")
    met += benchmark.run()
sys.exit(0 if all(met) else 1)
