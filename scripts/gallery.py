"""Writes docs/gallery.md, and in docs/gallery/ a picture of each bundled recipe and a sheet of all.

The recipes made for a medium also get a crop at full resolution, in docs/gallery/crops/, and
`portrait` is drawn from a real photograph too. The name `examples` stands for the plugins' page.

Given names, it draws only those again. The page and the sheet are always rewritten.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import skimage
from PIL import Image, ImageFile

import irongall
from irongall.core.page import Size
from irongall.preview import sheets
from irongall.recipe.loading.library import bundled, summary
from irongall.recipe.tables.sizes import shrunk
from irongall.sims import SYSTEMS

DOCS = Path(__file__).parent.parent / "docs"
PAGE = DOCS / "gallery.md"
PICTURES = DOCS / "gallery"
SHEET = PICTURES / "sheet.jpg"

# The left and top of each crop, in pixels of the recipe's poster.
CROPS = {
    "quill": (700, 1560),
    "impression": (430, 1680),
    "overprint": (950, 1580),
    "estuary": (420, 640),
    "seaweed": (0, 1150),
    "starlight": (1560, 1400),
}
CROP_SIZE = (800, 500)
CAT = Path(skimage.data_dir) / "chelsea.png"  # By Stefan van der Walt, under CC0.

LONG_SIDE, EXAMPLE_SIDE = 1200, 900
SHOWN_HEIGHT = 440
SHEET_WIDTH = 2000
SHEET_ROWS = 6
SHEET_GAP = 14
WALL = "#2a2622"

ImageFile.MAXBLOCK = 1 << 24  # An optimized JPEG must fit in one block, however fine its detail.

HEAD = """\
# Gallery

Every bundled recipe, at its poster's moment. Each is a short, commented file, and
`irongall new mine --from NAME` makes a copy to change. In a checkout, `scripts/run` stands for
`irongall`. `scripts/regenerate gallery` writes this page and its pictures.

| [A sunprint](#seaweed) | [A pen drawing](#portrait) | [A wash](#estuary) |
|---|---|---|
| ![Frond](gallery/seaweed.jpg) | ![Shell](gallery/portrait.jpg) | ![Map](gallery/estuary.jpg) |

![Every recipe on one sheet](gallery/sheet.jpg)
"""


def picture_of(name: str) -> Path:
    return PICTURES / f"{name}.jpg"


def is_poster(art: irongall.Artwork) -> bool:
    """A recipe that says how its paper lies or is cut is composed for print."""
    poster = art._recipe.poster
    return poster.orientation != "auto" or (
        poster.cut and "duration" not in art._recipe.video.model_fields_set
    )


def by_system() -> dict[str, list[irongall.Artwork]]:
    arts = [irongall.load(name, progress=True) for name in bundled("recipes")]
    groups = {kind: [art for art in arts if art._recipe.sim.kind == kind] for kind in SYSTEMS}
    return groups | {"compositions": [art for art in arts if art._recipe.parts]}


def page() -> str:
    systems = by_system()
    parts = [HEAD, " · ".join(f"[{kind.title()}](#{kind})" for kind in systems) + "\n"]
    for kind, arts in systems.items():
        parts += [f"## {kind.title()}\n", *map(_entry, arts)]
    return "\n".join(parts)


def draw(art: irongall.Artwork) -> Image.Image:
    return Image.fromarray(art.frame(size=shrunk(_shape(art), LONG_SIDE)))


def crop(art: irongall.Artwork) -> Image.Image:
    with TemporaryDirectory() as folder:
        path = art.poster(Path(folder) / "crop.png", crop=(*CROPS[art.name], *CROP_SIZE))
        with Image.open(path) as picture:
            return picture.convert("RGB")


def examples() -> Iterator[tuple[str, Image.Image]]:
    """The picture that each script on the page about plugins makes, with its name."""
    text = (DOCS / "plugins.md").read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        for script in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
        for path in sorted(Path(folder).glob("*.png")):
            with Image.open(path) as picture:
                small = shrunk(Size(*picture.size), EXAMPLE_SIDE)
                yield path.stem, picture.convert("RGB").resize(small, Image.Resampling.LANCZOS)


def sheet(pictures: list[Image.Image]) -> Image.Image:
    """The pictures in order and uncropped, in rows that each fill the width."""
    placed, top = [], SHEET_GAP
    for row in _rows(pictures):
        height = (SHEET_WIDTH - SHEET_GAP * (len(row) + 1)) / sum(map(_aspect, row))
        left = float(SHEET_GAP)
        for picture in row:
            width = height * _aspect(picture)
            small = picture.resize((round(width), round(height)), Image.Resampling.LANCZOS)
            placed.append((small, (round(left), top)))
            left += width + SHEET_GAP
        top += round(height) + SHEET_GAP
    wall = Image.new("RGB", (SHEET_WIDTH, top), WALL)
    for small, corner in placed:
        wall.paste(small, corner)
    return wall


def _shape(art: irongall.Artwork) -> Size:
    recipe = art._recipe
    return recipe.poster_size if is_poster(art) else recipe.video.size


def _entry(art: irongall.Artwork) -> str:
    name, (width, height) = art.name, _shape(art)
    command = "poster" if is_poster(art) else "render"
    shown = round(SHOWN_HEIGHT * width / height)
    return (
        f"### {name}\n\n"
        f'<img src="gallery/{name}.jpg" alt="{name}" width="{shown}">\n\n'
        f"{summary(bundled('recipes')[name])}\n\n"
        f"[{name}.toml](../recipes/{name}.toml) · `irongall {command} {name}`\n"
    )


def _aspect(picture: Image.Image) -> float:
    return picture.width / picture.height


def _rows(pictures: list[Image.Image]) -> list[list[Image.Image]]:
    """Laid end to end and cut into equal lengths, each picture goes where its middle falls."""
    length = sum(map(_aspect, pictures)) / SHEET_ROWS
    rows: dict[int, list[Image.Image]] = {}
    along = 0.0
    for picture in pictures:
        rows.setdefault(int((along + _aspect(picture) / 2) / length), []).append(picture)
        along += _aspect(picture)
    return list(rows.values())


def _save(picture: Image.Image, path: Path, quality: int = 80, subsampling: int = -1) -> None:
    picture.save(path, quality=quality, subsampling=subsampling, optimize=True, progressive=True)
    print(path)


def main(names: list[str]) -> None:
    arts = {art.name: art for system in by_system().values() for art in system}
    if unknown := [name for name in names if name not in (*arts, "examples")]:
        sys.exit(f"Not a bundled recipe: {', '.join(unknown)}. `irongall list` names them.")
    for folder in ("crops", "photographs", "examples", "thumbnails"):
        (PICTURES / folder).mkdir(parents=True, exist_ok=True)
    for name, art in arts.items():
        if not names or name in names or not picture_of(name).exists():
            _save(draw(art), picture_of(name))
            if name in CROPS:
                _save(crop(art), PICTURES / "crops" / f"{name}.jpg", quality=88, subsampling=0)
    if not names or "portrait" in names:
        cat = irongall.load("portrait", overrides={"maps.subject.image": CAT})
        _save(draw(cat), PICTURES / "photographs" / "cat.jpg")
    for name, picture in examples() if not names or "examples" in names else ():
        _save(picture, PICTURES / "examples" / f"{name}.jpg")
    for name in arts:  # The preview opens on these.
        with Image.open(picture_of(name)) as whole:
            small = whole.resize(shrunk(Size(*whole.size), sheets.SIDE), Image.Resampling.LANCZOS)
        _save(small, PICTURES / "thumbnails" / f"{name}.jpg")
    _save(sheet([Image.open(picture_of(name)) for name in arts]), SHEET)
    PAGE.write_text(page(), encoding="utf-8")
    print(PAGE)


if __name__ == "__main__":
    main(sys.argv[1:])
