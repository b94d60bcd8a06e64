"""Bad input is refused before any simulating, with the place and the cure."""

import pytest

import irongall
from helpers import write
from irongall.timeline.timeline import Timeline

HEAD = '[sim]\nkind = "dipoles"\n'


@pytest.fixture
def refusal(cli, monkeypatch):
    monkeypatch.setattr(Timeline, "__init__", lambda *_: pytest.fail("It began to simulate."))

    def said(*arguments):
        outcome = cli(*arguments)
        assert (outcome.code, outcome.out) == (2, "")
        return outcome.err

    return said


@pytest.mark.parametrize(
    ("lines", "place", "cure"),
    [
        ("torgue = 0.1", "line 3: sim.torgue", "Did you mean torque?"),
        ("seed = 3", "line 3: sim.seed", "belongs in the top of the file"),
        ("drag = 1.5", "line 3: sim.drag", "at least 0 and at most 1"),
        ("drag = nan", "line 3: sim.drag", "finite"),
        ("drag = true", "line 3: sim.drag", "not a number"),
        ('drag = "0,5"', "line 3: sim.drag", "with a point"),
        ("drag = 0,5", "line 3: drag = 0,5", "with a point"),
        ("drag = .5", "line 3", "as in 0.5"),
        ("drag = 0.1\ndrag = 0.2", "line 4", "Keep one"),
        ("drag = 0.1\nDrag = 0.2", "sim.Drag", "Keep one"),
        ("start = “box”", "line 3", "curly quotes"),
        ("start = box", "line 3", "in quotes"),
        ('start = "disk"', "line 3: sim.start", "Did you mean disc?"),
        ("count = 1.5", "line 3: sim.count", "whole number"),
        ("count = 1e9", "line 3: sim.count", "at most 10,000,000"),
        ('count = 1e6\nfar_field = "exact"', "line 4: sim.far_field", 'Use "tree"'),
        ("count = 1e7\nclamp = 900", "line 3: sim.count", "minutes a step"),
        ("revision = 2", "line 3: sim.revision", "Upgrade"),
        ("count = { keys = [[0, 5], [1, 9]] }", "line 3: sim.count", "Give it one value"),
        ("drag = { keys = [[0, 0.1], [1, 7]] }", "line 3: sim.drag.keys[1]", "at most 1"),
        ("drag = { keys = [[1, 0.1], [0, 0.2]] }", "line 3: sim.drag", "in order"),
        ("drag = { keys = [[0, 0.1]], ease = 'smoth' }", "sim.drag.ease", "smooth?"),
        ("drag = { random = [0, 2] }", "line 3: sim.drag", "at most 1"),
        ("drag = { randon = [0, 1] }", "line 3: sim.drag.randon", "Did you mean random?"),
        ("count = +18.000", "line 3: sim.count", "with no point"),
        ('[sweep]\nkey = "sim.count"\nvalues = [1.000, 2.000]', "sweep.values", "with no point"),
        ("[poster]\nsize = [2.000, 3.000]", "line 4: poster.size", "could mark thousands"),
        ("[camera]\nfollow_only = true", "line 4: camera.follow_only", "not a whole number"),
        ("[plate]\nfont = true", "line 4: plate.font", "the path of the font"),
        ("[vidoe]", "line 3: vidoe", "Did you mean video?"),
        ('[video]\nsize = "1921x1080"', "line 4: video.size", "Use 1922x1080"),
        ("[video]\nfps = 1000\nduration = 5000", "line 5: video.duration", "1,000,000"),
        ('[poster]\npaper = "A0"\ndpi = 9000', "line 5: poster.dpi", "Lower it"),
        ('[style]\nuse = ["inc"]', "line 4: style.use", "Did you mean ink?"),
        ('[style]\npaper.color = "#f4ece"', "line 4: style.paper.color", '"#1a150e"'),
        ("[style.layers.tendril]", "line 3: style.layers.tendril", "Did you mean tendrils?"),
    ],
)
def test_in_a_file(refusal, lines, place, cure):
    said = refusal(f"render {write(HEAD + lines)}")
    assert "recipe.toml" in said
    assert place in said
    assert cure in said


@pytest.mark.parametrize(
    ("command", "place", "cure"),
    [
        ("render whorl", "whorl", "Did you mean whorls?"),
        ("render whorls --size 641x480", "--size 641x480: video.size", "Use 642x480"),
        ("render whorls --size big", "--size big", '"1920x1080"'),
        ("poster whorls --size A4", "--size A4", "--paper"),
        ("poster whorls --size 50x70cm", "--size 50x70cm", "--paper"),
        ("explore whorls --vary sim.count=10.000,20.000", "sim.count", "with no point"),
        ("explore whorls --vary sim.count=10.000..20.000:3", "sim.count", "with no point"),
        ("show basins --set sim.bobs=[{at={random=[[0,0],false]}}]", "bobs[0].at", "between false"),
        (
            "show rattleback --set style.layers.trace.radius={keys=[[0,0.02],[1,false]]}",
            "trace.radius",
            "between false",
        ),
        ("render whorls --fps 0", "--fps 0", "at least 0.1"),
        ("render whorls --seed -1", "--seed -1", "at least 0"),
        ("render whorls --set sim.cont=5", "--set sim.cont=5", "Did you mean count?"),
        ("render whorls --set sim.count", "--set sim.count", "KEY=VALUE"),
        ("render whorls --style segment", "--style", "Did you mean segments?"),
        ("render whorls --threads 0", "threads", "1 to 256"),
        ("render whorls -o a.avi", "a.avi", ".mp4"),
        ("poster whorls --paper A9", "--paper A9", "A0 to A6"),
        ("poster whorls --paper A4 --size 9x9", "--paper and --size", "only one"),
    ],
)
def test_on_the_command_line(refusal, command, place, cure):
    said = refusal(command)
    assert place in said
    assert cure in said


@pytest.mark.parametrize(
    "command", ["render -o {}/a.mp4", "poster -o {}/a.png", "data -o {}/a.csv"]
)
@pytest.mark.parametrize("folder", ["occupied", "/proc"])  # Permissions would not stop root.
def test_an_unwritable_folder(refusal, command, folder):
    write("", "occupied")
    said = refusal(command.format(folder), "whorls")
    assert f"the folder {folder}" in said
    assert "Choose a folder that you can write to" in said


@pytest.mark.parametrize(
    ("recipe", "style", "lack", "cure"),
    [
        ("whorls", "filings", "magnetization", "tendrils"),
        ("lodestone", "segments", "moment", "filings"),
    ],
)
def test_a_style_that_the_system_cannot_feed(refusal, recipe, style, lack, cure):
    said = refusal(f"render {recipe} --style {style}")
    assert f"{style}.toml (bundled), line 3" in said
    assert lack in said
    assert f"such as {cure}" in said


@pytest.mark.parametrize(
    "arguments",
    [{"recipe": {}}, {"overrides": ["a=1"]}, {"style": 3}, {"threads": "2"}, {"seed": 1.5}],
)
def test_python_arguments(arguments):
    with pytest.raises(irongall.InputError, match=next(iter(arguments))):
        irongall.load(**{"recipe": "whorls"} | arguments)


def test_a_fault_in_a_style_is_placed_in_that_file(refusal):
    write("[ink]\ncolor = 'black'\nacent = 'red'", "looks/mine.toml")
    said = refusal("show", write(HEAD + '[style]\nuse = ["mine"]', "looks/recipe.toml"))
    assert "looks/mine.toml, line 3" in said


def test_a_style_that_includes_itself(refusal):
    write('use = ["b.toml"]', "a.toml")
    write('use = ["a.toml"]', "b.toml")
    assert "b.toml, line 1: style.use: a.toml ends up including" in refusal("show whorls --style a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", 'Write kind = "dipoles"'),
        ("format = 2\nnovelty = 1", "Upgrade irongall"),
        ("#" * (41 << 20), "40 MiB"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested"),
        (b"RIFF\x00\x10\x00\x00WAVE\xff\x00", "neither TOML"),
    ],
    ids=range(5),
)
def test_what_is_no_recipe(refusal, content, cause):
    said = refusal("show", write(content))
    assert "recipe.toml" in said
    assert cause in said
