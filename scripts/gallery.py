"""Draws the poster of each bundled recipe, or of those named, small, into docs/gallery/."""

import sys
from pathlib import Path

from PIL import Image

import irongall
from irongall.core.arrays import Bytes
from irongall.recipe.library import bundled

GALLERY = Path(__file__).parent.parent / "docs" / "gallery"
LONG_SIDE = 1280


def _small(art: irongall.Artwork) -> Bytes:
    width, height = size = art._recipe.video.size
    return art.frame(size=(width * LONG_SIDE // max(size), height * LONG_SIDE // max(size)))


if __name__ == "__main__":
    GALLERY.mkdir(exist_ok=True)
    for name in sys.argv[1:] or bundled("recipes"):
        path = GALLERY / f"{name}.jpg"
        picture = Image.fromarray(_small(irongall.load(name, progress=True)))
        picture.save(path, quality=82)
        print(path)
