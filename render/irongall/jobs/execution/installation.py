"""A fingerprint of this install of irongall."""

import functools
import hashlib
import importlib.metadata
from pathlib import Path

import cairo

from irongall.core.version import VERSION
from irongall.recipe.loading.plugins import plugin_files

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("imageio-ffmpeg", "numba", "numpy", "pillow", "uharfbuzz", "zlib-ng")


@functools.cache
def installation() -> str:
    """A hash that differs between any two installs that might make different bytes."""
    digest = hashlib.sha256(f"{VERSION} {cairo.cairo_version()}".encode())
    digest.update(" ".join(map(importlib.metadata.version, _LIBRARIES)).encode())
    for path in [*sorted(_PACKAGE.rglob("*.py")), *plugin_files()]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
