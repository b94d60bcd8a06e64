"""A contact sheet, as a picture and as a page that stands alone."""

import base64
import html
import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from irongall.core.shell import command_line
from irongall.jobs.explore.cells import Cell
from irongall.lettering.fonts import garamond_file
from irongall.recipe.editing.writing import inline

_BACKGROUND, _EMPTY_CELL, _TEXT, _FLAG = "#14110d", "#26211a", "#e9dfcc", "#ee8a6d"
_GAP, _FONT_SIZE, _LINE_HEIGHT = 18, 17, 21  # Pixels.

_SIGNATURE = "irongall explore"

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="generator" content="{signature}">
<title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body {{ margin: 24px; background: {back}; color: {text}; font: 16px/1.3 Garamond, Georgia, serif; }}
h1 {{ font-weight: normal; font-variant: small-caps; letter-spacing: 0.1em; }}
main {{ display: grid; gap: 22px;
  grid-template-columns: repeat({columns}, minmax(180px, {width}px)); }}
figure {{ margin: 0; overflow-wrap: anywhere; }}
img {{ display: block; width: 100%; margin-bottom: 4px; }}
em {{ display: block; color: {flag}; }}
code {{ display: block; margin-top: 4px; font-size: 12px; opacity: 0.65; user-select: all; }}
</style>
<h1>{title}</h1>
<main>
{figures}
</main></html>
"""


def is_ours(path: Path) -> bool:
    """Whether a file is a contact sheet that irongall wrote."""
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(200)


def columns_for(cells: Sequence[Cell], in_a_row: int | None) -> int:
    """How many columns the sheet has.

    There is one for each value of the last parameter; or else as many as make a wide sheet.
    """
    width, height = _cell_size(cells)
    if in_a_row and 1 < in_a_row <= 16:
        return in_a_row
    ideal = math.sqrt(1.5 * len(cells) * height / width)
    return min(range(1, len(cells) + 1), key=lambda n: abs(n - ideal) + 0.4 * (-len(cells) % n))


def write_picture(path: Path, cells: Sequence[Cell], columns: int) -> None:
    width, height = _cell_size(cells)
    across = max(width, 200) + _GAP
    down = height + _LINE_HEIGHT * max(len(_label(cell)) for cell in cells) + _GAP
    rows = math.ceil(len(cells) / columns)
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), _BACKGROUND)
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(garamond_file(), _FONT_SIZE)
    for index, cell in enumerate(cells):
        left, top = _GAP + index % columns * across, _GAP + index // columns * down
        pen.rectangle((left, top, left + width - 1, top + height - 1), _EMPTY_CELL)
        if cell.picture:
            sheet.paste(Image.fromarray(cell.picture.pixels), (left, top))
        for line, words in enumerate(_label(cell)):
            pen.text((left, top + height + 3 + line * _LINE_HEIGHT), words[:40], _TEXT, font)
        pen.text((left + across - _GAP, top + height + 3), cell.flag, _FLAG, font, "ra")
    about = PngImagePlugin.PngInfo()
    about.add_text("Software", _SIGNATURE)
    sheet.save(path, "PNG", pnginfo=about)


def write_page(
    path: Path, cells: Sequence[Cell], columns: int, title: str, command: Sequence[str]
) -> None:
    colors = {"back": _BACKGROUND, "text": _TEXT, "flag": _FLAG}
    figures = "\n".join(_figure(cell, command) for cell in cells)
    page = _PAGE.format(
        title=html.escape(title),
        columns=columns,
        width=_cell_size(cells)[0],
        figures=figures,
        signature=_SIGNATURE,
        **colors,
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def command_for(cell: Cell, command: Sequence[str]) -> str:
    words = ["--seed", str(cell.changes["seed"])]
    for key, value in list(cell.changes.items())[1:]:
        words += ["--set", f"{key}={inline(value)}"]
    return command_line([*command, *words])


def _figure(cell: Cell, command: Sequence[str]) -> str:
    label, image, flag = html.escape(", ".join(_label(cell))), "", ""
    if cell.picture:
        file = io.BytesIO()
        Image.fromarray(cell.picture.pixels).save(file, "JPEG", quality=90, subsampling=0)
        encoded = base64.b64encode(file.getvalue()).decode()
        image = f'<img alt="{label}" src="data:image/jpeg;base64,{encoded}">'
    if cell.flag:
        flag = f"<em>{html.escape(cell.flag.capitalize())}. {html.escape(cell.reason)}</em>"
    code = f"<code>{html.escape(command_for(cell, command))}</code>"
    return f"<figure>{image}<figcaption>{label}{flag}{code}</figcaption></figure>"


def _label(cell: Cell) -> list[str]:
    first, *rest = (
        f"{key.removeprefix('sim.')} {_short(value)}" for key, value in cell.changes.items()
    )
    return [f"{cell.place}.  {first}", *rest, *cell.traits]


def _short(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _cell_size(cells: Sequence[Cell]) -> tuple[int, int]:
    shapes = [cell.picture.pixels.shape for cell in cells if cell.picture] or [(200, 200)]
    return max(shape[1] for shape in shapes), max(shape[0] for shape in shapes)
