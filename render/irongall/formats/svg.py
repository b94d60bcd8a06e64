"""SVG in millimeters, streamed: the whole picture, or its lines for a pen plotter."""

import base64
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from irongall.core.marks import CURVE, MOVE
from irongall.core.page import Size
from irongall.core.paths import GRID, Drawn, FilledPath, Group, InkPaths, Picture
from irongall.core.sheet import Sheet
from irongall.formats import png
from irongall.formats.record import Record
from irongall.kernels.arrays import Floats

_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<svg'

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
_ROUND = 'stroke-linecap="round" stroke-linejoin="round"'


def write_svg(path: Path, sheet: Sheet, title: str, record: Record, drawn: Iterable[Drawn]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_header(sheet, title, record))
        across, down = (side * min(sheet.trim) / GRID for side in sheet.pixel)
        file.write(f'<g transform="scale({across:.12f} {down:.12f})" {_ROUND}>\n')
        file.writelines(_elements(drawn, GRID / min(sheet.trim), itertools.count()))
        file.write("</g>\n</svg>\n")


def write_plot(
    path: Path,
    sheet: Sheet,
    title: str,
    record: Record,
    pen: float,
    pens: Iterable[tuple[str, str, Iterable[Floats]]],
) -> None:
    """Write an SVG for a pen plotter, with a layer for each pen.

    `pens` gives each one's name, its color, and its (points, 2) lines in page units in drawing
    order. `pen` is their width in mm.
    """
    to_millimeters = [side * min(sheet.trim) for side in sheet.pixel]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_header(sheet, title, record))
        for number, (name, color, lines) in enumerate(pens, start=1):
            layer = f'id="layer{number}" inkscape:groupmode="layer"'
            label = f"inkscape:label={quoteattr(f'{number} {name}')}"
            paint = f'fill="none" stroke="{color}" stroke-width="{pen:g}"'
            file.write(f"<g {layer} {label} {paint} {_ROUND}>\n")
            for line in lines:
                numbers = tuple((line * to_millimeters).ravel().tolist())
                file.write(f'<polyline points="{("%.3f,%.3f " * len(line) % numbers)[:-1]}"/>\n')
            file.write("</g>\n")
        file.write("</svg>\n")


def _header(sheet: Sheet, title: str, record: Record) -> str:
    sides = zip(sheet.window, (*sheet.pixel, *sheet.pixel), strict=True)
    left, top, width, height = (f"{round(pixels * mm, 4) + 0.0:.10g}" for pixels, mm in sides)
    size = f'width="{width}mm" height="{height}mm" viewBox="{left} {top} {width} {height}"'
    title = escape(re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", title))  # Not in XML.
    metadata = f"<metadata>\n{record.to_word()}\n</metadata>\n"
    if title:
        metadata += f"<title>{title}</title>\n"
    return f"{_OPENING} {_NAMESPACES} {size}>\n{metadata}"


def _elements(drawn: Iterable[Drawn], steps: float, names: Iterator[int]) -> Iterator[str]:
    for each in drawn:
        if isinstance(each, InkPaths):
            yield '<g style="mix-blend-mode:multiply">\n' if each.overprints else "<g>\n"
            for color, alpha, width, numbers in each.pieces:
                paint = f'fill="none" stroke-width="{width}" stroke' if width else "fill"
                opacity = _opacity("stroke" if width else "fill", alpha)
                path = ("%d " * len(numbers) % numbers)[:-1]
                yield f'<path {paint}="#{color:06x}"{opacity} d="M{path}"/>\n'
            yield "</g>\n"
        elif isinstance(each, FilledPath):
            opacity = _opacity("fill", each.alpha)
            yield f'<path fill="#{each.color:06x}"{opacity} d="{_contours(each)}"/>\n'
        elif isinstance(each, Group):
            name = f"clip{next(names)}"
            yield f'<clipPath id="{name}"><rect {_placed(each.clip, steps)}/></clipPath>\n'
            # On each member, since a clipped group would stop its inks multiplying with the paper.
            for member in each.members:
                blends = isinstance(member, InkPaths) and member.overprints
                style = ' style="mix-blend-mode:multiply"' if blends else ""
                yield f'<g clip-path="url(#{name})"{style}>\n'
                yield from _elements([member], steps, names)
                yield "</g>\n"
        else:
            yield from _images(each, steps)


def _opacity(of: str, alpha: int) -> str:
    return f' {of}-opacity="{alpha / 255:.3f}"' if alpha < 255 else ""


def _placed(box: Sequence[float], steps: float) -> str:
    sides = zip(("x", "y", "width", "height"), box, strict=True)
    return " ".join(f'{name}="{side * steps:.2f}"' for name, side in sides)


def _contours(filled: FilledPath) -> str:
    letters = {MOVE: "M%d %d", CURVE: "C%d %d %d %d %d %d"}
    return "".join(letters.get(verb, "L%d %d") for verb in filled.verbs) % filled.coordinates


def _images(picture: Picture, steps: float) -> Iterator[str]:
    """An image element for each band, since many readers refuse an attribute of over 10 MB."""
    left, top, width, _ = map(int, picture.box)
    bands = picture.bands()
    band = next(bands, None)
    while band is not None:
        rows, following = band, next(bands, None)
        # Reaching a row under the next one hides the join, where that is not see-through.
        if following is not None and (following[0, :, 3:] % 255 > 0).sum() < width / 50:
            rows = np.vstack([band, following[:1]])
        file, size = io.BytesIO(), Size(width, len(rows))
        png.write_image(file, size, [png.deflate(rows)], {}, channels=rows.shape[2])
        yield f'<image {_placed((left, top, width, len(rows)), steps)} preserveAspectRatio="none" '
        yield f'xlink:href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>\n'
        top, band = top + len(band), following
