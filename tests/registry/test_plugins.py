"""Plugins from a script and from a file, in every command."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import decode, python, write
from irongall import plugin
from irongall.formats.embedded import record_reader
from irongall.jobs.execution.installation import installation_hash
from irongall.layers import LAYERS
from irongall.registry import files, plugins

MINE = '''\
import irongall
from irongall import plugin


@plugin.kernel(cache=True)
def diameter():
    return SIZE


SIZE = 0.5


class Blot(plugin.Layer):
    """One dot."""

    def draw(self, scene):
        return plugin.dots([[0.5, 0.5]], diameter())


irongall.register("blot", Blot)
if __name__ == "__main__":
    raise SystemExit("This is not to run.")
'''
RECIPE = """
sim = { kind = "dipoles", count = 20 }
style.layers.blot = {}
video = { size = "64x64", duration = 0.2 }
poster = { at = 0.1, size = "600x600" }
"""


@pytest.fixture(autouse=True)
def mine():
    write(MINE, "mine.py")
    write(RECIPE, "a.toml")


def forget():
    plugins.restore({})
    files.FILES.clear()


def dark_share(pixels):
    return (np.asarray(pixels)[..., 0] < 100).mean()


def blot(size):
    return type("Blot", (plugin.Layer,), {"draw": lambda *_: plugin.dots([[0.5, 0.5]], size)})


def test_registering_again_changes_an_artwork_that_is_loaded():
    irongall.register("blot", blot(0.5))
    art = irongall.load("a.toml")
    assert dark_share(art.frame()) == pytest.approx(np.pi / 16, abs=0.01)
    irongall.register("Blot", blot(1.0))
    assert dark_share(art.frame()) == pytest.approx(np.pi / 4, abs=0.01)


def test_a_revision_can_be_declared_twice():
    first = blot(0.5)
    irongall.register("blot", first)
    for size in (0.1, 1.0):

        class Larger(first, revision=2):
            def draw(self, scene, size=size):
                return plugin.dots([[0.5, 0.5]], size)

    art = irongall.load("a.toml", overrides={"style.layers.blot.revision": 2})
    assert dark_share(art.frame()) == pytest.approx(np.pi / 4, abs=0.01)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("dots", blot(1), "There is a built-in layer called dots"),
        (blot(1), "a", "needs a name first"),
        ("a.b", blot(1), "needs a name first"),
        ("a", blot(1)(), "with no brackets"),
        ("a", dict, "cannot be registered"),
        ("a", lambda lines: lines, "must take two arguments"),
        ("a", type("A", (plugin.System,), {}), "A does not declare steps_per_second or exports or"),
        ("a", type("A", (plugin.Layer,), {}), "A does not declare draw"),
    ],
)
def test_what_cannot_be_registered(name, code, words):
    with pytest.raises(irongall.InputError, match=words):
        irongall.register(name, code)


def test_a_plugin_hides_a_newer_built_in_layer_only_while_it_is_registered():
    built_in, order = LAYERS["veins"], list(LAYERS)
    irongall.register("veins", blot(1))
    assert LAYERS["veins"] is not built_in
    forget()
    assert LAYERS["veins"] is built_in and list(LAYERS) == order


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("show a.toml", "layers.blot"),
        ("render a.toml", "a-1.mp4"),
        ("data a.toml", "state_hash"),
        ("explore a.toml --seeds 1..2 --cell 64", "a-explore.html"),
        ("new b --from a.toml", "b.toml"),
        ("schema", '"blot"'),
        ("list", "slime"),
    ],
)
def test_every_command_takes_a_plugin(cli, command, words):
    done = cli(f"{command} --plugin mine.py")
    assert done.code == 0, done.err
    assert words in done.out


def test_an_output_records_its_plugin_and_asks_for_it(cli):
    assert "add --plugin FILE" in cli("poster a.toml").err
    assert cli("poster a.toml -o a.png --plugin", Path("mine.py").absolute()).code == 0
    sha256 = hashlib.sha256(MINE.encode()).hexdigest()
    recorded = record_reader(Path("a.png"))(Path("a.png")).plugins
    assert recorded == [{"role": "layer", "name": "blot", "file": "mine.py", "sha256": sha256}]
    forget()
    refused = cli("verify a.png")  # Though that file is there, it is not run.
    assert refused.code == 2 and sha256[:12] in refused.err and "--plugin mine.py" in refused.err
    again = cli("verify a.png --plugin mine.py")
    assert again.code == 0 and "has changed" not in again.err
    write(MINE.replace("SIZE = 0.5", "SIZE = 1.0"), "mine.py")
    assert "mine.py has changed" in cli("poster a.png -o b.png --plugin mine.py").err
    assert dark_share(Image.open("b.png")) == pytest.approx(np.pi / 4, abs=0.01)


def test_an_output_with_no_plugin_records_none(small):
    irongall.register("blot", blot(1))
    assert "plugins" not in record_reader(path := irongall.load(small).poster())(path).to_json()


def test_a_job_resumes_only_with_the_same_code():
    def version():
        return installation_hash(irongall.load("a.toml", plugins="mine.py")._recipe)

    first = version()
    forget()
    assert version() == first
    write(f"{MINE}\n# More.", "mine.py")
    assert version() != first


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("SIZE = 0.5", "SIZE = = 0.5", 2, "mine.py, line 10: SyntaxError"),
        ("SIZE = 0.5", "SIZE = half", 2, "line 10: NameError: name 'half'.*\n    SIZE = half"),
        ("SIZE = 0.5", "exit()", 2, "mine.py, line 10: SystemExit"),
        ("SIZE = 0.5", "SIZE = -1", 1, "mine.py, line 17: ValueError: diameter must be"),
        ("return SIZE", "return open(SIZE)", 1, "mine.py, line 17: TypingError"),
        ('"blot"', '"dots"', 2, "mine.py, line 20: There is a built-in layer"),
        ('irongall.register("blot", Blot)', "", 2, "mine.py registers nothing"),
    ],
)
def test_a_fault_is_told_with_its_line(cli, old, new, code, words):
    write(MINE.replace(old, new), "mine.py")
    done = cli("poster a.toml --plugin mine.py")
    assert done.code == code and re.search(words, done.err), done.err
    assert "Traceback" not in done.err


def test_a_file_as_windows_saves_it_has_the_same_hash():
    write(b"\xef\xbb\xbf" + MINE.replace("\n", "\r\n").encode(), "other.py")
    hashes = set()
    for name in ("mine.py", "other.py"):
        irongall.load("a.toml", plugins=name)
        hashes.add(plugins.PLUGINS["layer", "blot"].origin.sha256)
    assert len(hashes) == 1


def test_a_cluster_is_sent_a_file_and_a_scripts_own_function():
    script = """
import irongall
if __name__ == "__main__":
    irongall.register("red", lambda lines, scene: lines.changed(color="#f00"))
    options = {"plugins": "mine.py", "overrides": {"style.layers.blot.filter": "red"}}
    irongall.load("a.toml", **options).poster("here.png")
    art = irongall.load("a.toml", **options, cluster="local", threads=1)
    __import__("os").remove("mine.py")
    art.poster("there.png")
"""
    done = python(write(script, "script.py"))
    assert done.returncode == 0, done.stderr
    assert Path("here.png").read_bytes() == Path("there.png").read_bytes()
    assert np.asarray(Image.open("there.png"))[300, 300].tolist() == [255, 0, 0]


def test_a_filter_reaches_every_format_and_the_medium(small):
    def to_the_left(lines, scene):
        return lines.changed(point=lines.point * (0.5, 1), color="#0000ff", width=0.01, opacity=1)

    irongall.register("left", to_the_left)
    art = irongall.load(small, style="segments", overrides={"style.layers.segments.filter": "left"})
    pen = art.changed(style="pen").frame()
    for pixels in (art.frame(), pen, decode(art.render("a.mp4"))[1][0]):
        is_blue = pixels[..., 2].astype(int) - pixels[..., 0] > 60
        assert is_blue[:, :80].mean() > 0.1 and not is_blue[:, 84:].any()
    assert (pen != art.frame()).mean() > 0.1
    assert "#0000ff" in art.poster("a.svg").read_text()
    assert irongall.load("a.svg").to_toml().count('filter = "left"') == 1
    with pytest.raises(irongall.InputError, match=r'no filter called "lft"\. Did you mean left'):
        art.changed({"style.layers.segments.filter": "lft"})
