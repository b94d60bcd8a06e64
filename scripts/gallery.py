"""Draws the poster of each bundled recipe, or of those named, small, into docs/gallery/."""

import sys
from pathlib import Path

from PIL import Image

import irongall
from irongall.recipe.library import bundled

GALLERY = Path(__file__).parent.parent / "docs" / "gallery"

if __name__ == "__main__":
    GALLERY.mkdir(exist_ok=True)
    for name in sys.argv[1:] or bundled("recipes"):
        path = GALLERY / f"{name}.jpg"
        picture = Image.fromarray(irongall.load(name, progress=True).frame())
        picture.thumbnail((1400, 1400), Image.Resampling.LANCZOS)
        picture.save(path, quality=82)
        print(path)
