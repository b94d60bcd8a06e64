"""Adds to tests/release/frozen/ whatever is not yet frozen. It never alters what is."""

import json
import sys
from pathlib import Path

from PIL import Image

import irongall

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import freezing
from freezing import FROZEN
from irongall.recipe.tables.recipe import FORMAT

INKS = {"pink": "#ff48b0", "blue": "#0078bf", "yellow": "#ffe800"}
EVERY_WAY = {"weight": True, "hatch": True, "single_stroke": True}
# For each output: the end of its name, the picture's recipe that it shows, and what to change.
STILLS = [
    (".png", "tendrils", {}),
    (".tif", "filings", {}),
    (".jpg", "basins", {}),
    (".pdf", "filings", {}),
    (".svg", "chain", {}),
    ("-plot.svg", "chain", {"poster.plotter": True}),
    ("-plot-2.svg", "filings", {"poster": {"plotter": True, "pen": 0.05, "plot": EVERY_WAY}}),
    ("-plot.png", "filings", {"poster": {"plotter": True, "pen": 0.1, "proof": True}}),
    ("-plot-unmixed.svg", "unmixed", {"poster.plotter": True}),
    ("-unmixed/", "unmixed", {"poster.separations": True, "style.medium": "pen"}),
    ("-figures.png", "../figures", {}),
    ("-traits.png", "../traits", {"traits.size": "rare"}),
    ("-spots.pdf", "true-inks", {"poster": {"inks": INKS, "marks": True}}),
    ("-separations/", "true-inks", {"poster": {"separations": True, "knockout": True}}),
    ("-screened.pdf", "basins", {"poster": {"separations": True, "screen": "dots", "inks": INKS}}),
]
PROOFS = [  # At 300 dpi, where the paper's grain shows.
    ("-proof.png", "tendrils", {"poster.crop": "2400,1700,160x120"}),
    ("-deep.tif", "pen", {"poster": {"paper": "12x9mm", "depth": 16}}),
    ("-marks.png", "needles", {"poster": {"paper": "20x15mm", "bleed": 2, "marks": True}}),
]
FILMS = [
    (".mp4", "tendrils", {}),
    ("-hevc.mp4", "stars", {"video.codec": "hevc"}),
    (".mov", "stars", {}),
    (".webm", "chain", {}),
    (".gif", "rattleback", {}),
    (".webp", "tendrils", {}),
    ("-clear.gif", "paper-transparent", {}),
    ("-morph.mp4", "tendrils", {"video": {"seam": "morph", "fps": 120}}),
    ("-frames/", "tendrils", {"video.shutter": 180}),
]
WHOLE_FILMS = [("-shots.mp4", "../shots", {})]
TABLES = [(".npz", "chain", {}), (".csv", "rattleback", {"poster.at": 0.2})]


def freeze_outputs() -> None:
    for outputs, make in (
        (STILLS, lambda art, path: art.poster(path, size=(160, 120))),
        (PROOFS, lambda art, path: art.poster(path)),
        (FILMS, lambda art, path: art.render(path, size=(96, 64), start=1, duration=0.1)),
        (WHOLE_FILMS, lambda art, path: art.render(path, size=(96, 64))),
        (TABLES, lambda art, path: art.snapshot(save=path)),
    ):
        for ending, recipe, changes in outputs:
            path = f"{FROZEN}/outputs/format-{FORMAT}{ending}"
            if not Path(path).exists():
                make(irongall.load(FROZEN / "pictures" / f"{recipe}.toml", overrides=changes), path)


def freeze_pictures() -> None:
    for recipe in freezing.PICTURES:
        if not (path := recipe.with_suffix(".png")).exists():
            pixels = irongall.load(recipe).frame(size=freezing.PICTURE_SIZE)
            Image.fromarray(pixels).save(path, optimize=True)


def freeze_hashes() -> None:
    path = FROZEN / "hashes.json"
    pinned = freezing.hashes() | json.loads(path.read_text())
    path.write_text(json.dumps(pinned, indent=2) + "\n")


def freeze_surface() -> None:
    path = FROZEN / "surface.txt"
    lines = {*path.read_text(encoding="utf-8").splitlines(), *freezing.surface()}
    path.write_text("\n".join(sorted(lines)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    freeze_hashes()
    freeze_pictures()
    freeze_outputs()
    freeze_surface()
