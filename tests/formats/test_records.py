import csv
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import write
from irongall.core.page import Size
from irongall.formats.png import write_png
from irongall.formats.record import Record

COMMANDS = {".mp4": "render", ".png": "poster", ".npz": "data", ".csv": "data"}


@pytest.mark.parametrize("suffix", COMMANDS)
def test_an_output_is_its_own_recipe(cli, small, suffix):
    style = write('ink.color = "indigo"\n[layers.segments]\nwidth = { random = [1, 2] }', "my.toml")
    options = f"--style {style} --seed random --set sim.drag={{keys=[[0,0.1],[1,0.2]]}}"
    first = Path(f'-it\'s 100% "é"{suffix}')
    assert cli(f"{COMMANDS[suffix]} {small} {options} -o", first).code == 0
    small.unlink()
    style.unlink()
    assert cli(f"{COMMANDS[suffix]} -o again{suffix} --", first).code == 0
    assert Path(f"again{suffix}").read_bytes() == first.read_bytes()
    assert "#4b0082" in cli("show --", first).out


def test_a_record_names_no_path(small):
    content = irongall.load(small).poster("a.png").read_bytes()
    assert b"state_hash" in content
    assert small.parent.name.encode() not in content


def test_data(cli, small):
    printed = json.loads(cli(f"data {small} --at 0.51 -o a.npz").out)
    snapshot = irongall.load(small).snapshot(0.5)
    assert printed == snapshot.measures
    with np.load("a.npz") as arrays:
        assert (arrays["position"] == snapshot["position"]).all()
        assert arrays["state_hash"] == printed["state_hash"]

    cli(f"data {small} --at 0.5 -o a.csv")
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert [float(row["time"]) for row in rows] == [step / 60 for step in range(31)]
    assert rows[-1]["state_hash"] == printed["state_hash"]
    assert float(rows[-1]["rms_speed"]) == printed["rms_speed"]


def test_a_default_name_never_replaces_another_artwork(cli, small):
    names = [
        cli(f"poster {small} {options}").out.strip()
        for options in ("", "--at 0.5", "", "--at 0.5", "--seed 8")
    ]
    assert names == [f"output/small-{end}.png" for end in ("1", "1-2", "1", "1-2", "8")]
    assert cli("render output/small-1-2.png").out == "output/small-1.mp4\n"
    write("someone's picture", "output/small-9.png")
    assert cli(f"poster {small} --seed 9").out == "output/small-9-2.png\n"


def test_a_picture_from_elsewhere_is_told_apart(cli):
    Image.new("RGB", (4, 4)).save("photo.png")
    outcome = cli("show photo.png")
    assert outcome.code == 2
    assert "photo.png holds no recipe" in outcome.err


def test_a_recipe_inside_a_file_reads_no_other_file():
    write("ink.color = 'red'", "private.toml")
    recipe = {"sim": {"kind": "dipoles"}, "style": {"use": ["private.toml"]}}
    write_png(Path("a.png"), Size(1, 1), 300, Record(recipe, "0", 0, ""), [])
    with pytest.raises(irongall.InputError, match="bundled style"):
        irongall.load("a.png")


@pytest.mark.parametrize("suffix", COMMANDS)
def test_a_damaged_output_gives_a_recipe_or_a_clear_error(cli, small, suffix):
    cli(f"{COMMANDS[suffix]} {small} --set sim.count=3 -o whole{suffix}")
    whole = Path(f"whole{suffix}").read_bytes()

    @settings(max_examples=60)
    @given(st.integers(0, len(whole)), st.binary(max_size=4), st.booleans())
    def check(place, noise, cut_short):
        rest = b"" if cut_short else whole[place + len(noise) :]
        with suppress(irongall.InputError):
            assert irongall.load(write(whole[:place] + noise + rest, f"a{suffix}")).to_toml()

    check()
