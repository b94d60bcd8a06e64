"""Timing and reporting."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path


class Measured(float):
    """A time, or a ratio of times, with how far off it may be as a share of itself."""

    doubt = 0.0

    @classmethod
    def best_of(cls, times: Sequence[float]) -> "Measured":
        """Its doubt is the gap to the next best, among the rounds that came before or after."""
        halves = [
            min(half) for half in (times[: len(times) // 2], times[len(times) // 2 :]) if half
        ]
        best = cls(min(halves))
        best.doubt = max(halves) / best - 1
        return best

    def __truediv__(self, other: float) -> "Measured":
        ratio = Measured(float(self) / float(other))
        ratio.doubt = math.hypot(self.doubt, getattr(other, "doubt", 0.0))
        return ratio


def best_times(rounds: int, *jobs: Callable[[], object]) -> list[Measured]:
    """Each job's shortest time in seconds. They take turns, so all meet the same machine."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for own, job in zip(times, jobs, strict=True):
            began = time.perf_counter()
            job()
            own.append(time.perf_counter() - began)
    return list(map(Measured.best_of, times))


def race(rounds: int, *jobs: Callable[[], object]) -> list[Measured]:
    """The same for jobs of unlike length. A short one would find the machine's quiet moments, so
    each is repeated to fill a turn as long as the slowest's, and its mean over the turn counts.
    """
    once = best_times(1, *jobs)
    repeats = [round(max(once) / seconds) for seconds in once]
    turns = (partial(_repeat, job, count) for job, count in zip(jobs, repeats, strict=True))
    return [turn / count for turn, count in zip(best_times(rounds, *turns), repeats, strict=True)]


def _repeat(job: Callable[[], object], count: int) -> None:
    for _ in range(count):
        job()


def command(words: str, folder: Path, cores: int | None = None, **environment: str) -> None:
    """Run irongall in a folder. Given `cores`, it and its encoder can use only so many."""
    allowed = sorted(os.sched_getaffinity(0))[:cores] if cores else None
    subprocess.run(
        [sys.executable, "-m", "irongall", *words.split(), "--quiet"],
        cwd=folder,
        env=os.environ | environment,
        preexec_fn=allowed and (lambda: os.sched_setaffinity(0, allowed)),
        check=True,
        capture_output=True,
    )


def cpu_seconds() -> float:
    """Of this process and its children."""
    return sum(os.times()[:4])


def cost(arguments: str, folder: Path) -> tuple[float, float]:
    """A command's CPU seconds, with the encoder's, and peak megabytes."""
    words = [sys.executable, "-m", "irongall", *arguments.split(), "--quiet"]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def note(what: str, figure: str) -> None:
    print(f"  {what:<44} {figure}", flush=True)


def verdict(what: str, figure: str, target: str, met: bool) -> bool:
    note(what, f"{figure:<16} target {target}: {'met' if met else 'MISSED'}")
    return met


def at_least(what: str, ratio: float, target: float, aim: float | None = None) -> bool:
    wanted = f"{target:g}x or more{_aiming(aim)}"
    return verdict(what, _with_doubt(ratio), wanted, ratio >= target)


def at_most(what: str, ratio: float, target: float, aim: float | None = None) -> bool:
    wanted = f"{target:g}x or less{_aiming(aim)}"
    return verdict(what, _with_doubt(ratio), wanted, ratio <= target)


def _aiming(aim: float | None) -> str:
    return f" (aim {aim:g}x)" if aim else ""


def _with_doubt(ratio: float) -> str:
    doubt = getattr(ratio, "doubt", 0.0)
    return f"{ratio:.2f}x ± {ratio * doubt:.2f}" if doubt else f"{ratio:.2f}x"
