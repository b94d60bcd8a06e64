"""An SVG's fills and strokes as flat colors, which are enough to tell where an edge shows."""

import zlib
from contextlib import suppress
from xml.etree.ElementTree import Element

import numpy as np

from irongall.imports.svg.document import Document
from irongall.imports.svg.styles import Cascade, Rgba, Style, color_of
from irongall.imports.svg.units import share

_BLACK: Rgba = (0.0, 0.0, 0.0, 1.0)
_LONGEST_CHAIN = 16  # Of gradients that borrow their stops from one another.
_NUDGE = 0.2


def paint_of(written: str, style: Style, document: Document, cascade: Cascade) -> Rgba | None:
    """The color of a fill or a stroke, or None if it paints nothing."""
    if written.startswith("context-"):
        written = style.get(f"--{written}", "none")
    if written.startswith("url("):
        server = document.find(written)
        if server is not None and server.tag == "pattern":
            document.notice("a shape that is filled with a pattern is drawn as its outline")
            return _unlike_others((0.4, 0.4, 0.4, 0.5), written)
        if server is not None and server.tag.endswith("Gradient"):
            return _gradient(server, document, cascade)
        written = written.partition(")")[2].strip() or "none"
    if written.lower() == "none":
        return None
    color = color_of(written.partition(" icc-color")[0], style)
    if not color:
        document.notice(f"the color {written[:60]} is not understood, and is taken for black")
    return color or _BLACK


def _gradient(gradient: Element, document: Document, cascade: Cascade) -> Rgba | None:
    """The mean color of a gradient's stops."""
    source: Element | None = gradient
    for _ in range(_LONGEST_CHAIN):
        if source is not None and source.find("stop") is None:
            source = document.linked(source)
    stops = [] if source is None else source.findall("stop")
    colors = {_stop_color(cascade.style_in_place(stop)) for stop in stops}
    if len(colors) < 2:
        return next(iter(colors), None)
    red, green, blue, alpha = np.mean(sorted(colors), axis=0).tolist()
    return _unlike_others((red, green, blue, alpha), gradient.get("id", ""))


def _stop_color(style: Style) -> Rgba:
    red, green, blue, alpha = color_of(style.get("stop-color", "black"), style) or _BLACK
    with suppress(ValueError):
        alpha *= min(max(share(style.get("stop-opacity", "1")), 0.0), 1.0)
    return red, green, blue, alpha


def _unlike_others(color: Rgba, name: str) -> Rgba:
    """A color nudged by its name, since two gradients with one mean still meet at an edge."""
    nudges = np.array(list(zlib.crc32(name.encode()).to_bytes(4)[:3])) / 255
    red, green, blue = ((1 - _NUDGE) * np.array(color[:3]) + _NUDGE * nudges).tolist()
    return red, green, blue, color[3]
