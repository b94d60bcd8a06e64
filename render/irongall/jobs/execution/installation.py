"""A fingerprint of this install of irongall."""

import functools
import hashlib
import importlib.metadata
from pathlib import Path

import cairo

from irongall.core.version import VERSION
from irongall.recipe.loading.needed_plugins import plugins_of
from irongall.recipe.tables.recipe import Recipe

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = (
    "fpdf2",
    "icu4py",
    "imageio-ffmpeg",
    "numba",
    "numpy",
    "pillow",
    "uharfbuzz",
    "zlib-ng",
)


@functools.cache
def installation() -> dict[str, str]:
    """The version of everything here that might change the bytes of an output."""
    digest = hashlib.sha256()
    for path in sorted((*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.cl")), key=Path.as_posix):
        digest.update(path.read_bytes())
    own = {"irongall": f"{VERSION} (code {digest.hexdigest()[:12]})"}
    libraries = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return own | {"cairo": cairo.cairo_version_string()} | libraries


def installation_hash(recipe: Recipe) -> str:
    """A hash of that, and of the plugins that a recipe uses."""
    plugins = "".join(each.version for each in plugins_of(recipe))
    return hashlib.sha256(f"{installation()!r}{plugins}".encode()).hexdigest()
