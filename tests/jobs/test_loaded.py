"""Python's arguments and the command's options resolve in one way."""

from pathlib import Path

import pytest

import irongall
from helpers import decode, resolved, write

WORD = """
[sim]
kind = "filings"
count = 50
magnets = [{ word = "Magnet", duration = 13 }]
[video]
size = "32x32"
fps = 1
"""


def test_an_argument_gives_the_film_that_the_option_gives(cli):
    recipe = write(WORD)
    path = irongall.load(recipe).render("python.mp4", start=10)
    cli(f"render {recipe} --set video.start=10 -o command.mp4")
    assert len(decode(path)[1]) == resolved(path)["video"]["duration"] == 10
    assert path.read_bytes() == Path("command.mp4").read_bytes()


@pytest.mark.parametrize("method", ["poster", "frame", "snapshot"])
def test_an_argument_meets_the_checks_that_span_tables(method):
    art = irongall.load(write('sim.kind = "chain"'), style=["beads", "chart"])
    with pytest.raises(irongall.InputError, match="a chart of chain spans at most 8,333 s"):
        getattr(art, method)(at=80_000)


def test_so_does_a_default_that_waits_for_the_system():
    recipe = write('[sim]\nkind = "chain"\npokes = [{ time = 80000 }]\n[style.layers.chart]')
    with pytest.raises(irongall.InputError, match="spans at most"):
        irongall.load(recipe)


def test_an_artwork_keeps_its_random_seed_and_needs_its_files_no_more(small):
    image = irongall.load(small).poster("source.png")
    style = write('[ink]\ncolor = "navy"', "mine.toml")
    art = irongall.load(small, seed="random", style=style, overrides={"sim.image": image})
    image.unlink()
    style.unlink()
    assert irongall.load(art.poster("a.png")).to_toml() == art.to_toml()
    assert resolved(art.poster("b.png", at=0.5))["seed"] == art.seed


def test_one_call_leaves_nothing_behind_for_the_next(small):
    art = irongall.load(small)
    art.poster("a.png", at=0.5, paper="A6", dpi=20)
    assert resolved(art.poster("b.png")) == resolved(small)
