import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import irongall
from helpers import ROOT, python, write
from irongall.jobs.execution import progress
from irongall.recipe.loading.library import bundled


def test_help_does_not_import_numba():
    outcome = python("-X", "importtime", "-m", "irongall", "--help")
    assert "render" in outcome.stdout
    assert "click" in outcome.stderr
    assert "numba" not in outcome.stderr


def test_list(cli):
    listed = json.loads(cli("list --json").out)
    assert list(listed) == ["recipes", "styles", "sims"]
    assert {"whorls", "ink", "dipoles"} <= {name for names in listed.values() for name in names}
    assert "Swimming magnets" in cli("list").out


def test_new_copies_with_comments_and_never_replaces(cli):
    assert cli("new mine --from filigree").out == "mine.toml\n"
    copy = Path("mine.toml").read_text()
    assert "# drawn from the seed" in copy
    assert cli("show mine").out == cli("show filigree --set style.layers.tendrils.revision=2").out
    assert cli("new mine").code == 2
    assert Path("mine.toml").read_text() == copy


def test_a_new_recipe_stands_alone_wherever_it_came_from(cli, small):
    write("ink.color = 'teal'", "a/look.toml")
    write('sim.kind = "dipoles"\nstyle.use = ["look"]', "a/styled.toml")
    for name, origin in [("b/one", "a/styled.toml"), ("two", irongall.load(small).poster("a.png"))]:
        assert cli(f"new {name} --from {origin}").code == 0
        assert cli(f"show {name}").out == cli(f"show {origin}").out
        assert "# How many magnets" in Path(f"{name}.toml").read_text()


def test_progress_tells_the_time_left_unless_quiet(cli, small, monkeypatch):
    monkeypatch.setattr(progress, "_DELAY", 0)
    assert re.search(r"Filming .* 6/6 frames, \d\d:\d\d left", cli(f"render {small}").err)
    assert cli(f"render {small} --quiet").err == ""


def test_options_that_may_surprise_say_so(cli, small):
    assert "adds the layer basin" in cli("show twins --set style.layers.basin.samples=1").err
    assert cli("show basins --set style.layers.basin.samples=1").err == ""
    assert "has no map" in cli(f"data {small} --size 9x9 -o a.npz").err
    assert "-o NAME.npz" in cli("data basins --size 9x9").err


def test_a_blank_picture_is_pointed_out(cli, small):
    assert "blank" not in cli(f"poster {small}").err
    assert cli(f"render {small} --set camera.center=[900,0]").err.count("is blank") == 1


def test_compiling_is_announced_only_when_it_happens(small, tmp_path):
    command = ["-m", "irongall", "data", small, "--at", 0, "--set", "sim.far_field=exact"]
    first, second = (python(*command, NUMBA_CACHE_DIR=str(tmp_path / "cache")) for _ in range(2))
    assert first.stderr.count("Compiling kernels") == 1
    assert (second.stdout, second.stderr) == (first.stdout, "")
    homeless = python(*command, NUMBA_CACHE_DIR=str(small / "cache"))
    assert homeless.stdout == first.stdout


def test_a_wheel_carries_its_recipes_and_styles(tmp_path):
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    script = "import irongall; print(irongall.__file__); print(irongall.load('whorls').to_toml())"
    where, shown = python("-c", script, PYTHONPATH="site").stdout.split("\n", 1)
    assert Path(where).resolve().is_relative_to(tmp_path.resolve())
    assert shown.strip() == irongall.load("whorls").to_toml().strip()


def test_the_readme_shows_the_whole_recipe():
    assert bundled("recipes")["seaweed"].read_text() in (ROOT / "README.md").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="The stand-in tools assume Linux.")
@pytest.mark.parametrize("manager", ["apt-get", "dnf", "brew"])
@pytest.mark.parametrize(
    ("user", "ci", "answer", "installs"),
    [(1000, "", "n", False), (1000, "", "y", True), (1000, "true", "", True), (0, "", "", True)],
)
def test_setup_asks_before_installing_unless_root_or_ci(manager, user, ci, answer, installs):
    stand_ins = {"id": f"echo {user}", "pkg-config": "exit 1", "sudo": '"$@"', "cc": ""}
    for name, body in (stand_ins | {manager: 'echo "$@" >>installed'}).items():
        write(f"#!/bin/sh\n{body}", f"bin/{name}").chmod(0o755)
    for name in ("bash", "dirname", "env"):
        Path("bin", name).symlink_to(shutil.which(name))
    steps = f'source "{ROOT}/scripts/setup.sh"; find_python; install_system_needs'
    environment = {"PATH": str(Path("bin").absolute()), "PYTHON": sys.executable, "CI": ci}
    outcome = subprocess.run(
        ["bash", "-c", steps], env=environment, input=answer, capture_output=True, text=True
    )
    assert re.search(f"{manager} install .*cairo", outcome.stderr)
    assert (outcome.returncode == 0) == installs == Path("installed").exists()
