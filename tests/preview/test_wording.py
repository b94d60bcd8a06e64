"""The page is told of cures that it has, and not of flags."""

import ast
import re

import pytest

from helpers import ROOT
from irongall.preview.wording import for_the_page

PACKAGE = ROOT / "render" / "irongall"
NEVER_ON_THE_PAGE = (
    "cli/",
    "preview/",
    "jobs/explore/",
    "jobs/execution/cluster.py",
    "jobs/execution/context.py",
    "jobs/loaded.py",
)
FLAG = re.compile(r" (--(?!plugin)[a-z]|-o\b)")


def texts_in(node):
    """The strings in some code, other than docstrings, with KEY in each of their gaps."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(e.value if isinstance(e, ast.Constant) else "KEY" for e in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_no_message_reaches_the_page_with_a_flag():
    messages = [
        text
        for path in PACKAGE.rglob("*.py")
        if not path.relative_to(PACKAGE).as_posix().startswith(NEVER_ON_THE_PAGE)
        for text in texts_in(ast.parse(path.read_text(encoding="utf-8")))
        if FLAG.search(text)
    ]
    assert len(messages) > 15
    assert [each for each in map(for_the_page, messages) if FLAG.search(each)] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("For white, add --style ink.", "For white, pick the theme ink."),
        ("To hatch it, add --hatch.", "To hatch it, turn on poster.plot.hatch."),
        ("To see it, make a PNG with --proof.", "To see it, pick Proof of the plot."),
        ("--unmixed needs --inks.", "poster.unmixed needs poster.inks."),
        ("--k-only needs --profile.", "poster.k_only needs poster.profile."),
        ("For all, --set poster.cut=false.", "For all, set poster.cut to false."),
        ("If so, add --plugin FILE.", "If so, start the preview with --plugin FILE."),
        ("my--size.png is kept in /art.", "my--size.png is kept in /art."),
    ],
)
def test_a_flag_becomes_a_control(message, shown):
    assert for_the_page(message) == shown


def test_notices_and_refusals_are_reworded(preview):
    tab = preview('sim = { kind = "dipoles", count = 50 }\nstyle = "nocturne"\nposter.at = 0\n')
    tab.type("video.duration", "track")
    tab.told("there is no track. Drop a sound file on the page.")
    tab.page.click("#make-poster")
    tab.page.check("#formats [value=plotter]")
    tab.told("For white, pick the theme ink.")
