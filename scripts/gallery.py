"""Draws the poster of each bundled recipe, or of those named, small, into docs/gallery/."""

import sys
from pathlib import Path

import imageio.v3 as iio

import irongall
from irongall.recipe.library import bundled

GALLERY = Path(__file__).parent.parent / "docs" / "gallery"

if __name__ == "__main__":
    GALLERY.mkdir(exist_ok=True)
    for name in sys.argv[1:] or bundled("recipes"):
        path = GALLERY / f"{name}.jpg"
        iio.imwrite(path, irongall.load(name, progress=True).frame(), quality=85)
        print(path)
