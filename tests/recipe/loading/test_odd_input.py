"""Awkward names and places, and files that were mangled."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irongall
from helpers import python, resolved, write
from irongall.core.page import Size
from irongall.formats.png import write_png
from irongall.formats.record import Record
from irongall.recipe.loading.library import bundled

NAMES = ["a b", 'it\'s "x"', "été", "100%d", "-dash"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["keys", "random", "choice", "kind", "at", "0"]), inner, max_size=2
        )
    ),
    max_leaves=6,
)


def test_awkward_paths_in_a_plain_locale_with_no_home(small):
    for name in NAMES:
        Path(name).mkdir()
        shutil.copy(small, f"{name}.toml")
    commands = [["render", f"--output={name}/{name}.mp4", "--", f"{name}.toml"] for name in NAMES]
    commands += [["poster", "--", f"{name}/{name}.mp4"] for name in NAMES]
    script = "import json, sys\nfrom irongall.cli import irongall\n"
    script += "for each in json.loads(sys.argv[1]): irongall.main(each, standalone_mode=False)"
    done = python(
        "-c",
        script,
        json.dumps(commands),
        LC_ALL="C",
        HOME=str(small),
        XDG_CACHE_HOME=str(Path.home() / ".cache"),
    )
    assert done.returncode == 0, done.stderr
    assert [resolved(f"output/{name}-1.png") for name in NAMES] == [resolved(small)] * len(NAMES)


def test_a_recipe_inside_a_file_reads_nothing(small):
    secret = write("<svg/>", "secret.svg").absolute()
    for change in (
        {"sim": {"kind": "filings", "magnets": [{"svg": str(secret)}]}},
        {"sim": {"kind": "dipoles", "image": str(secret)}},
        {"sim": {"kind": "dipoles"}, "video": {"soundtrack": str(secret)}},
        {"sim": {"kind": "dipoles"}, "poster": {"profile": str(secret)}},
        {
            "sim": {"kind": "filings", "magnets": [{"word": "a"}]},
            "sweep": {"key": "sim.magnets.0.svg", "values": [str(secret)]},
        },
        {"sim": {"kind": "dipoles"}, "style": {"use": [str(small)]}},
    ):
        write_png(Path("a.png"), Size(1, 1), 300, Record(change, "0", 0, ""), [])
        with pytest.raises(
            irongall.InputError, match=r"may not read others|not a file or a bundled"
        ):
            irongall.load("a.png")


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    art = irongall.load(
        "chain",
        overrides={
            "poster": {"size": "16x16", "at": 0},
            "video": {"size": "16x16", "duration": 0.1, "start": 0},
        },
    )
    paths = [art.poster(folder / f"a.{each}") for each in ("png", "tif", "jpg")]
    art.snapshot(save=folder / "a.npz")
    return [path.read_bytes() for path in (*paths, art.render(folder / "a.gif"), folder / "a.npz")]


@settings(max_examples=300)
@given(st.data())
def test_a_mangled_output_is_read_or_refused(outputs, data):
    content = bytearray(data.draw(st.sampled_from(outputs)))
    for _ in range(data.draw(st.integers(1, 4))):
        place = data.draw(st.integers(0, len(content))) * data.draw(st.sampled_from([1, -1]))
        content[place : place + data.draw(st.integers(0, 40))] = data.draw(st.binary(max_size=8))
    with suppress(irongall.InputError):
        assert irongall.load(write(bytes(content), "mangled")).to_toml()


def keys_of(table, key=()):
    members = (
        table.items()
        if isinstance(table, dict)
        else enumerate(table[:2])
        if isinstance(table, list)
        else ()
    )
    return [key, *(each for name, value in members for each in keys_of(value, (*key, name)))]


@settings(max_examples=400)
@given(st.sampled_from(list(bundled("recipes"))), VALUES, st.data())
def test_any_value_in_a_record_is_read_or_refused(name, value, data):
    holder = table = json.loads(json.dumps(irongall.load(name)._recipe.table()))
    *path, last = data.draw(st.sampled_from(keys_of(table)[1:]))
    for part in path:
        holder = holder[part]
    holder[last] = value
    write_png(Path("a.png"), Size(1, 1), 300, Record(table, "0", 0, ""), [])
    with suppress(irongall.InputError):
        assert irongall.load("a.png").to_toml()


@pytest.mark.parametrize("written", ["18.000", '"18.000"'])
def test_a_count_with_a_thousands_point_is_not_guessed(cli, written):
    for command in ("show whorls --set sim.count=" + written, "show recipe.toml"):
        write(f'[sim]\nkind = "dipoles"\ncount = {written}')
        assert "could be 18 or 18000" in cli(command).err
    assert "clamp = 2.0\n" in cli("show whorls --set sim.clamp=2.000 --set sim.count=7.0").out


def test_false_takes_an_optional_value_out(cli, small):
    assert "poster.crop=false" in cli(f"poster {small} --crop 1,1,20x20 -o proof.png").err
    whole = irongall.load("proof.png", overrides={"poster.crop": False}).poster("whole.png")
    assert whole.read_bytes() == irongall.load(small).poster("plain.png").read_bytes()


def test_an_override_may_be_a_path(small):
    image = irongall.load(small).poster("a.png")
    assert "mask" in irongall.load(small, overrides={"sim.image": image}).to_toml()
