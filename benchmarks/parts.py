"""A page of figures and a film of shots, against their parts made alone."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import irongall
from benchmarks.timing import Measured, at_most, cpu_seconds, note

FIGURES = ("whorls", "lodestone", "chain", "heavy-friction")
SHOTS = ("whorls", "lodestone", "chain")
CELL, SECONDS, ROUNDS = (1600, 1600), 3, 2


def ratio(whole: Callable[[], object], alone: Callable[[], object]) -> Measured:
    """Of CPU times, in one process, so that the parts do not pay for starting several."""
    times: list[list[float]] = [[], []]
    whole()  # Loads the kernels.
    for _ in range(ROUNDS):
        for own, job in zip(times, (whole, alone), strict=True):
            began = cpu_seconds()
            job()
            own.append(cpu_seconds() - began)
    together, apart = map(Measured.best_of, times)
    note("  Together, and apart", f"{together:.1f} s, {apart:.1f} s")
    return together / apart


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        page, film = folder / "page.toml", folder / "film.toml"
        # With no gaps or captions, each figure has just the pixels that it has alone.
        figures = "".join(f'[[figures]]\nrecipe = "{n}"\ncaption = false\n' for n in FIGURES)
        page.write_text(f"grid = {{ columns = 2, gap = 0, margin = 0 }}\n{figures}")
        shot = '[[shots]]\nrecipe = "{}"\nduration = {}\n'
        film.write_text("".join(shot.format(each, SECONDS) for each in SHOTS))

        def figures_alone() -> None:
            for each in FIGURES:
                irongall.load(each, overrides={"plate": False}).poster(folder / "a.png", size=CELL)

        def shots_alone() -> None:
            for each in SHOTS:
                irongall.load(each).render(folder / "a.mp4", size="1080p", duration=SECONDS)

        whole = (2 * CELL[0], 2 * CELL[1])
        cost = ratio(
            lambda: irongall.load(page).poster(folder / "a.png", size=whole), figures_alone
        )
        yield at_most("A page of four figures", cost, 1.15)
        cost = ratio(lambda: irongall.load(film).render(folder / "a.mp4"), shots_alone)
        yield at_most("A film of three shots", cost, 1.15)
