"""What the tests of the preview's actions share."""

import shutil
from pathlib import Path

from helpers import ROOT, write

CLOUD = """\
[sim]
kind = "dipoles"
count = 300
swim = 0.005  # never at rest

[video]
size = "96x64"
duration = 3
"""
PAVANE = ROOT / "sounds" / "pavane.flac"


def now(page):
    page._player.recipe = page.file.draft.now.recipe
    return page.file.draft.now


def at(page, time):
    now(page)
    page.seek(time)


def add(page, parts, name):
    now(page)
    page.browse(parts)
    page.take(page.sheet.name, [cell.label for cell in page.sheet.cells].index(name))


def upload(source, name=None):
    """A file as the server hands it over."""
    Path("uploads").mkdir(exist_ok=True)
    path = Path("uploads") / (name or source.name)
    return write(source, path) if isinstance(source, str | bytes) else shutil.copy(source, path)


def leaves(controls):
    for control in controls:
        yield from leaves(control["members"]) if "members" in control else [control]
