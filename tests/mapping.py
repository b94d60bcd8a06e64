"""Recipes with maps, and pictures to make them from."""

from pathlib import Path

import numpy as np
import skimage
from PIL import Image

import irongall
from helpers import write
from irongall.recipe.editing.writing import inline

PHOTOGRAPHS = Path(skimage.data_dir)
# Its start is 40 spacings square, and with these maps and this camera it just fills a square page.
BOX = {"kind": "dipoles", "count": 1600, "start": "box", "boundary": "box"}
BARE = {"use": ["white"], "paper": {"grain": 0}, "ink": {"color": "#000000"}}


def art(maps, sim=BOX, layers=None, style=None, **tables):
    tables = {"maps": maps, "sim": sim, "camera": {"zoom": 1.08}, "poster": {"at": 0}} | tables
    tables["style"] = BARE | ({"layers": layers} if layers else {})
    text = "".join(f"{name} = {inline(table)}\n" for name, table in tables.items())
    return irongall.load(write(text), style=style)


def placed(table, time=0, style=None, **others):
    """A map in a world that runs from -20 to 20."""
    return art({"m": table}, style=style, **others)._recipe.sim.placed_maps().placed("m", time)


def values(table, side=200, **options):
    """A map over that world, with rows from the top."""
    along = (np.arange(side) + 0.5) * 40 / side - 20
    points = np.dstack(np.meshgrid(along, -along)).reshape(-1, 2)
    return placed(table, **options).values().at(points).reshape(side, side)


def saved(pixels, name="picture.png", **options):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(name, **options)
    return name


def disc(side=400, radius=0.5):
    """True within a disc, whose radius is a share of half the side."""
    x, y = np.meshgrid(*2 * [np.linspace(-1, 1, side)])
    return np.hypot(x, y) < radius


def ink(artwork, side=200, at=None):
    """How dark each pixel of a square page is."""
    return 1 - artwork.frame(at, size=(side, side))[..., :3].mean(axis=2) / 255


def correlation(first, second):
    return np.corrcoef(np.ravel(first), np.ravel(second))[0, 1]
