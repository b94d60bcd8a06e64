"""Whole commands on two cores, against the same on one."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import at_least, best_times, command, note

COMMANDS = (
    "render lodestone -o film.mp4",
    "render whorls -o film.mp4",
    "poster lodestone --paper A0 -o poster.png",
    "poster basins --paper A4 -o poster.png",
)


def run() -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as name:
        for words in COMMANDS:
            one, two = best_times(3, *(partial(command, words, Path(name), n) for n in (1, 2)))
            note(words.partition(" -o")[0], f"{one:.1f} s on one; {two:.1f} s on two")
            yield at_least("Two over one", one / two, 1.8 if "poster" in words else 1.7, aim=1.9)
