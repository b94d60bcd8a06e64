import inspect
import json
import pickle
import sys

import click
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import irongall
from helpers import FLAT_PAPER, difference
from irongall.cli import irongall as commands
from irongall.jobs.execution import kept
from irongall.sims.dipoles.system import Dipoles

RECIPE = {"sim": {"kind": "dipoles", "count": 300}, "video.size": "120x90", "style": "tendrils"}


@pytest.fixture
def advanced(monkeypatch):
    """The steps that have been computed."""
    steps, advance = [], Dipoles.advance
    monkeypatch.setattr(Dipoles, "advance", lambda *a: steps.append(a[2]) or advance(*a))
    return steps


def test_a_dict_is_a_recipe(small):
    tables = {"sim.kind": "dipoles", "sim": {"count": np.int64(600), "swim": 0.005}}
    assert irongall.load(tables).snapshot(1).measures == irongall.load(small).snapshot(1).measures
    with pytest.raises(irongall.InputError, match=r"sim\.cuont: .* Did you mean count"):
        irongall.load({"sim": {"kind": "dipoles", "cuont": 5}})


def test_a_changed_copy_is_what_load_would_give():
    art, changes = irongall.load(RECIPE), {"seed": 4, "style": "nocturne"}
    before, copy = art.to_toml(), art.changed({"sim.count": 50}, **changes)
    assert copy.to_toml() == irongall.load(RECIPE, overrides={"sim.count": 50}, **changes).to_toml()
    assert art.to_toml() == before != copy.to_toml()


def test_moments_in_any_order_come_from_one_run(advanced):
    art, times = irongall.load(RECIPE), [2, 0.5, 2, 1]
    found = [each.measures for each in art.snapshots(times)]
    frames = [art.frame(time) for time in times]
    recolored = art.changed(style="nocturne").frame(1.5)
    assert advanced == list(range(120))
    assert found == [irongall.load(RECIPE).snapshot(time).measures for time in times]
    assert np.array_equal(frames, [irongall.load(RECIPE).frame(time) for time in times])
    assert np.array_equal(recolored, irongall.load(RECIPE, style="nocturne").frame(1.5))


def test_a_copy_whose_signals_are_timed_otherwise_remembers_anew():
    waving = {"style.layers.tendrils.reach": {"wave": "sine", "period": 1, "range": [1.5, 3]}}
    art = irongall.load(RECIPE | waving)
    art.frame(1.5)
    fresh = irongall.load(RECIPE | waving | {"video.speed": 2})
    assert np.array_equal(art.changed({"video.speed": 2}).frame(1.5), fresh.frame(1.5))


def test_checkpoints_keep_to_their_budget(advanced, monkeypatch):
    monkeypatch.setattr(kept, "BUDGET_BYTES", 600_000)
    art = irongall.load(RECIPE)
    art.snapshot(4)
    advanced.clear()
    art.snapshot(2.1)
    assert 0 < len(advanced) < 64  # Of the 126 from the start.


def test_only_the_last_few_artworks_keep_theirs(advanced):
    arts = [irongall.load(RECIPE, seed=seed) for seed in range(kept.MOST_KEPT + 1)]
    for art in (*arts, *arts[:0:-1]):
        art.snapshot(0.1)
    assert len(advanced) == 6 * len(arts)
    arts[0].snapshot(0.1)
    assert len(advanced) == 6 * len(arts) + 6


def test_an_artwork_that_has_run_can_be_pickled():
    art = irongall.load(RECIPE)
    assert art.snapshot(0.1).measures == pickle.loads(pickle.dumps(art)).snapshot(0.1).measures


@pytest.mark.parametrize(
    "more", [{"camera.zoom": 0.8}, {"camera": {"rotate": 30, "zoom": 0.7, "follow": True}}]
)
def test_strokes_and_to_page_are_where_the_ink_is(more):
    art = irongall.load(RECIPE | more | FLAT_PAPER | {"style.use": "dots"})
    points = art.to_page(art.snapshot(1)["position"], at=1, size=(900, 600))
    lines = art.strokes(1, (900, 600))["dots"]
    assert np.array([line[0] for line in lines]) == pytest.approx(points)
    assert lines[-1] == pytest.approx(points[[-1, -1]])
    columns, rows = (points * 600).astype(int).T
    assert art.frame(1, (900, 600))[rows, columns].max() < 80
    assert art.to_page(art.snapshot(1)["position"][0], 1, (900, 600)) == pytest.approx(points[0])


def test_strokes_end_at_a_figures_frame():
    figure = RECIPE | {"camera": {"zoom": 4}, "box": [0.5, 0, 0.5, 0.5]}
    del figure["video.size"]
    art = irongall.load({"figures": [figure, {"recipe": "chain"}]})
    x, y = art.strokes(0.5, (200, 200))["figures.0.tendrils"].point.T
    assert len(x) and x.min() > 0.499 and y.max() < 0.501
    with pytest.raises(irongall.InputError, match="no one world"):
        art.to_page([0, 0])


def test_a_slice_of_lines_is_refused_with_a_cure():
    lines = irongall.load(RECIPE).strokes(1)["tendrils"]
    assert np.array_equal(lines[np.int64(2)], list(lines)[2])
    with pytest.raises(TypeError, match=r"list\(lines\)"):
        lines[::2]


def test_lines_can_be_drawn_again_as_they_were():
    irongall.register("same", lambda lines, _: lines.changed(width=lines.width))
    art = irongall.load(RECIPE)
    again = art.changed({"style.layers.tendrils.filter": "same"})
    assert difference(art.frame(1), again.frame(1)).max() == 0


@pytest.mark.parametrize(
    ("command", "method"), [("render", "render"), ("poster", "poster"), ("data", "snapshot")]
)
def test_every_option_of_a_command_can_be_given(command, method):
    functions = irongall.load, getattr(irongall.Artwork, method)
    known = {name for each in functions for name in inspect.signature(each).parameters}
    renamed = {"output", "set", "trait", "plugin", "vary"}  # path, overrides ... and sweep
    options = (each for each in commands.commands[command].params if isinstance(each, click.Option))
    assert {each.opts[-1][2:].replace("-", "_") for each in options} - renamed <= known


def test_options_mean_what_the_commands_do(small, cli):
    cli("poster small.toml -o a.svg --plotter --pen 0.5mm --weight --inks red=#cc0000")
    art = irongall.load(small)
    made = art.poster("b.svg", plotter=True, pen="0.5mm", weight=True, inks={"red": "#cc0000"})
    assert made.read_bytes() == made.with_name("a.svg").read_bytes()
    manifest = json.loads(art.poster("e.png", seeds=range(2, 4)).read_text())
    assert [each["file"] for each in manifest["edition"]] == ["e-2.png", "e-3.png"]


def test_arguments_that_do_nothing_are_warned_of_as_options_are(small, caplog):
    art = irongall.load(small)
    art.poster("a.svg", plotter=True, hatch=True, dry_run=True)
    art.snapshot(0, save="a.npz")
    assert "plotter=True" not in caplog.text and "adds nothing" not in caplog.text
    art.poster("a.png", hatch=True, dry_run=True)
    art.snapshot(0, save="a.npz", size=(8, 8))
    assert "need plotter=True" in caplog.text and "size adds nothing" in caplog.text


def test_a_dry_run_only_estimates(small, capsys):
    assert not irongall.load(small).render("a.mp4", dry_run=True, shutter=180).exists()
    assert "Time:" in capsys.readouterr().out


SLOW = """
import time
import numpy as np
import irongall
from irongall import plugin

class Slow(plugin.System):
    steps_per_second = 10
    exports = {"position": plugin.linearly}

    def extent(self):
        return plugin.Extent(2, 2, 1)

    def begin(self, seed, workers):
        return {"position": np.zeros((1, 2))}

    def advance(self, state, step, workers):
        time.sleep(0.05)
        return {"position": state["position"] + SPEED}

irongall.register("slow", Slow)
"""


def test_a_real_notebook(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", f"{sys.exec_prefix}/bin", prepend=":")
    cells = [
        SLOW.replace("SPEED", "1"),
        'art = irongall.load({"sim.kind": "slow", "poster.at": 0.1})\n'
        'print(art.snapshot(3)["position"][0, 0])',
        SLOW.replace("SPEED", "0.125"),
        'print(art.snapshot(0.2)["position"][0, 0])',
        "art",
        'art.render("a.mp4", size="64x64", duration=0.2)',
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, timeout=300).execute()
    _, first, _, second, poster, film = (cell.outputs for cell in notebook.cells)

    def printed(outputs, stream):
        return "".join(each.text for each in outputs if each.get("name") == stream)

    assert (printed(first, "stdout"), printed(second, "stdout")) == ("30.0\n", "0.25\n")
    assert "Simulating" in printed(first, "stderr")
    assert "image/png" in poster[-1].data
    assert 'src="data:video/mp4;base64,' in film[-1].data["text/html"]
