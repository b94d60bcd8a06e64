"""The manual is true: its links lead somewhere, its recipes load and its commands work.

A page is followed from top to bottom in an empty folder, as a reader would. Every command is first
checked as it is written, and then carried out in miniature.
"""

import re
import shlex
import struct
import tomllib
import urllib.request
import wave
from pathlib import Path

import click
import pytest
from PIL import Image

import irongall
import reference
from helpers import ROOT, write
from irongall.cli import exploring, making, options
from irongall.cli import irongall as command_line
from irongall.jobs.loaded import LoadedRecipe
from irongall.recipe.loading.library import bundled
from irongall.recipe.loading.sources import from_option
from irongall.sims import SYSTEMS
from mapping import PHOTOGRAPHS
from previewing import served

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
INVOCATION = re.compile(r"(?:^|(?<=[ (]))(?:irongall|scripts/run) (.*?)(?:\)\"|$)")
OTHER_PROGRAMS = ("dask ", "pip ", "scripts/test", "scripts/bench", "scripts/regenerate")
SIDE, COUNT, SECONDS, SEEDS = 96, 300, 0.2, 3

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def links_in(page):
    found = re.findall(r'\]\(([^)]+)\)|(?:src|href)="([^"]+)"', prose_of(page))
    return [link for link in map("".join, found) if not link.startswith("https:")]


def anchors_in(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


@every_page
def test_links(page):
    assert [link for link in links_in(page) if not leads_somewhere(link, page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links_in(PAGES[0]))


def test_the_parameter_page_is_current():
    assert reference.PAGE.read_text() == reference.page(), "Run: scripts/regenerate reference"


def test_the_styles_page_lists_the_bundled_styles():
    first_cells = re.findall(r"^\| (`.*?) \|", prose_of(DOCS / "styles.md"), re.MULTILINE)
    assert sorted(re.findall(r"`(.*?)`", "".join(first_cells))) == sorted(bundled("styles"))


def test_the_commands_page_lists_every_option():
    listed = set(re.findall(r"`(-[\w-]+|\w+)", text_of(DOCS / "commands.md")))
    for name, command in command_line.commands.items():
        flags = [each.opts for each in command.params if isinstance(each, click.Option)]
        assert name in listed
        assert [spellings for spellings in flags if listed.isdisjoint(spellings)] == []


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_has_a_picture_equations_and_checks(system):
    page = DOCS / f"{system}.md"
    assert "![" in text_of(page)
    assert {"equations", "checks"} <= anchors_in(page)


def smaller(recipe):
    """Settings that make any recipe quick. One that is small already is left as it is."""
    video, poster, systems = recipe.video, recipe.poster, recipe.systems().items()
    limits = {
        **{f"{at}sim.count": (getattr(sim, "count", 0), COUNT) for at, sim in systems},
        **{f"shots.{n}.video.start": (1, 0) for n in range(len(recipe.shots))},
        "poster.at": (poster.at, SECONDS),
        "video.start": (video.start, SECONDS),
        "video.duration": (video.duration, SECONDS),
    }
    settings = {key: most for key, (value, most) in limits.items() if value > most}
    if max(video.size) > SIDE:
        settings["video.size"] = [side * SIDE // max(video.size) // 2 * 2 for side in video.size]
    scale = SIDE / max(poster.pixels(recipe.sim.extent()))
    if scale < 1:
        if poster.size:
            settings["poster.size"] = [int(side * scale) for side in poster.size]
        else:
            settings["poster.dpi"] = poster.dpi * scale
            if poster.screen != "none":
                settings["poster.lpi"] = 1
        if poster.crop:
            poster.sheet(recipe.sim.extent())  # Refuses one that is off the page at full size.
            settings["poster.crop"] = [max(int(each * scale), 1) for each in poster.crop]
    return [from_option("in miniature", key, value) for key, value in settings.items()]


@pytest.fixture
def in_miniature(monkeypatch):
    open_as_written, with_options = LoadedRecipe.open, LoadedRecipe.with_options

    def open_smaller(name, given, *rest):
        as_written = open_as_written(name, given, *rest)
        return open_as_written(name, [*given, *smaller(as_written.recipe)], *rest)

    def with_smaller(loaded, given):
        as_written = with_options(loaded, given)
        return with_options(as_written, smaller(as_written.recipe))

    monkeypatch.setattr(LoadedRecipe, "open", open_smaller)
    monkeypatch.setattr(LoadedRecipe, "with_options", with_smaller)
    monkeypatch.setattr(exploring, "_USUAL_CELLS", SEEDS)
    for module in (exploring, making):
        monkeypatch.setattr(
            module, "parse_seeds", lambda *given: options.parse_seeds(*given)[:SEEDS]
        )


def press_profile():
    """The least ICC profile of a CMYK printer: black ink alone, by lightness."""

    def lookup(inputs, outputs, corners):
        identity = struct.pack(">9i", *(65536 * (n % 4 == 0) for n in range(9)))
        head, ramp = b"mft1\0\0\0\0" + bytes([inputs, outputs, 2, 0]), bytes(range(256))
        return head + identity + ramp * inputs + bytes(corners) + ramp * outputs

    d50 = struct.pack(">3i", 63190, 65536, 54061)
    tags = {
        b"wtpt": b"XYZ \0\0\0\0" + d50,
        b"A2B0": lookup(4, 3, [255, 128, 128, 0, 128, 128] * 8),
        b"B2A0": lookup(3, 4, [0, 0, 0, 255] * 4 + [0, 0, 0, 0] * 4),
    }
    index, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, content in tags.items():
        index += struct.pack(">4sII", name, end, len(content))
        end += len(content)
    header = struct.pack(">I4xI12s12x4s28x12s48x", end, 0x02100000, b"prtrCMYKLab ", b"acsp", d50)
    return header + index + b"".join(tags.values())


@pytest.fixture
def readers_files():
    write(press_profile(), "press.icc")
    leaf = '<path d="M 0 0 Q 9 1 10 10 Q 1 9 0 0"/>'
    write(f'<svg xmlns="http://www.w3.org/2000/svg">{leaf}</svg>', "leaf.svg")
    Image.open(PHOTOGRAPHS / "astronaut.png").save("me.jpg")
    with wave.open("music.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(200)) * 80)


def load_toml(text):
    """A block that begins "# NAME.toml" is saved as that, for later commands to use."""
    named = re.match(r"# (\w+\.toml)", text)
    path = write(text, named[1] if named else "recipe.toml")
    is_recipe = {"sim", "figures", "shots"} & tomllib.loads(text).keys()
    assert (irongall.load(path) if is_recipe else irongall.load("whorls", style=path)).to_toml()


def run_line(line, cli):
    command, _, comment = line.partition(" # ")
    invocation = INVOCATION.search(command)
    if not invocation:
        assert not command.strip() or command.startswith(OTHER_PROGRAMS), line
        return
    arguments, _, redirected = invocation[1].partition(" > ")
    name, *words = shlex.split(arguments)
    given = command_line.commands[name].make_context(name, [*words]).params
    if command.startswith("ssh ") or given.get("cluster") not in (None, "local"):
        assert cli("show", given["recipe"]).code == 0  # It names another machine, so is not run.
    elif name == "preview":
        with served(*words) as preview:
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            with browser.open(preview.url) as response:
                assert b"<title>" in response.read()
    else:
        outcome = cli(name, *words)
        assert outcome.code == 0, f"{line}\n{outcome.err}"
        assert outcome.out, line
        if redirected:
            write(outcome.out, redirected.strip())
        named = [given.get("output"), *re.findall(r"(?:writes|listed in) ([\w/.-]+)", comment)]
        if name in ("render", "poster", "explore", "new"):
            named += outcome.out.splitlines()
        for path in [] if given.get("dry_run") else filter(None, named):
            assert Path(path).stat().st_size, line


@every_page
@pytest.mark.usefixtures("in_miniature", "readers_files")
def test_following_the_page(page, cli):
    assert not re.search(r"^    (irongall|scripts/run) ", prose_of(page), re.M), "Use ```sh."
    for language, text in BLOCK.findall(text_of(page)):
        if language == "toml":
            load_toml(text)
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                run_line(line, cli)
        elif language == "python":  # The plugin is only defined here; test_extending installs it.
            exec(text, {"__name__": "manual"})
