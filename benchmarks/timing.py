"""Timing and reporting."""

import time
from collections.abc import Callable


def best_times(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's shortest time in seconds. They take turns, so all meet the same machine."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            began = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - began)
    return best


def note(what: str, figure: str) -> None:
    print(f"  {what:<44} {figure}")


def verdict(what: str, figure: str, target: str, met: bool) -> bool:
    note(what, f"{figure:<10} target {target}: {'met' if met else 'MISSED'}")
    return met


def at_least(what: str, ratio: float, target: float) -> bool:
    return verdict(what, f"{ratio:.2f}x", f"{target:g}x or more", ratio >= target)


def at_most(what: str, ratio: float, target: float) -> bool:
    return verdict(what, f"{ratio:.2f}x", f"{target:g}x or less", ratio <= target)
