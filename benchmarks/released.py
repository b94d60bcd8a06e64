"""The first release's films, as whole commands in CPU time, against that release."""

import compileall
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import at_least
from irongall.kernels.jit import _cache_root

ROOT, FIRST_RELEASE = Path(__file__).parent.parent, "9f86e6c"
TUNED = ("galaxy", "encounter", "ribbon", "corolla", "tangle")
# The rest are timed over their first seconds. The two animated maps cost seconds a frame.
SECONDS, MAP_SECONDS = 2, {"low-friction": 0.1, "strong-magnet": 0.1}
NOISE = 0.95  # Two runs of one version differ by up to so much.


def cpu_time(checkout: Path, core: int, words: str, all_timed: threading.Barrier) -> float:
    """Of one film by the code in a checkout, with its encoder, on one core.

    It then keeps that core as busy until the other is timed, which would else have the cache alone.
    """
    command = ["taskset", "-c", str(core), sys.executable, "-m", "irongall", "render", "-q"]
    with TemporaryDirectory() as folder:
        start = partial(
            subprocess.Popen,
            [*command, *words.split()],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(checkout / "render")},
            stdout=subprocess.DEVNULL,
        )
        with start() as process:
            _, status, usage = os.wait4(process.pid, 0)
        with start(stderr=subprocess.DEVNULL, process_group=0) as again:
            all_timed.wait(timeout=3600)
            os.killpg(again.pid, signal.SIGKILL)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def _kernel_count() -> int:
    return sum(1 for _ in _cache_root().rglob("*"))


def run() -> Iterator[bool]:
    cores = (sorted(os.sched_getaffinity(0)) * 2)[:2]
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        old = Path(folder)
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
        for checkout in (old, ROOT):  # As an installation does, whatever the environment says.
            compileall.compile_dir(checkout / "render", quiet=1)

        def side_by_side(words: str) -> list[float]:
            """Both at once, so that both meet the same machine."""
            cores.reverse()
            timed = partial(cpu_time, all_timed=threading.Barrier(2))
            return list(pool.map(timed, (old, ROOT), cores, (words, f"{words} --device cpu")))

        def when_compiled(words: str) -> list[float]:
            """The same, timed again if either version had a kernel to compile."""
            while True:
                kernels, times = _kernel_count(), side_by_side(words)
                if _kernel_count() == kernels:
                    return times

        others = sorted({path.stem for path in old.glob("recipes/*.toml")} - set(TUNED))
        for name in (*TUNED, *others):
            if name in TUNED:
                side_by_side(f"{name} --duration 0.1")  # Compiles most kernels at less cost.
            seconds = "" if name in TUNED else f"--duration {MAP_SECONDS.get(name, SECONDS)}"
            then, now = when_compiled(f"{name} {seconds}")
            what = f"{name}: {then:.1f} s then, {now:.1f} s now"
            target = (1.5, 2) if name in TUNED else (NOISE, None)
            yield at_least(what, then / now, *target)
