"""A file that is dropped on the page: what it is, where it is kept, and what it changes."""

import filecmp
import itertools
import mimetypes
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from irongall.core.errors import InputError, Key
from irongall.core.log import logger
from irongall.core.settings import canonical
from irongall.formats.embedded import record_reader
from irongall.formats.record import NoRecord
from irongall.layers.text import FreeText
from irongall.maps import stored
from irongall.preview.picking import unused
from irongall.preview.version import DraftVersion
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits

Kind = Literal["recipe", "image", "svg", "font", "sound", "profile"]

MAX_BYTES = 1 << 30
FOR_A_PICTURE = "portrait"  # The recipe that a photograph opens, if no other has been picked.

_SUFFIXES: dict[Kind, str] = {
    "recipe": ".toml",
    "svg": ".svg .svgz",
    "font": ".ttf .otf .ttc .woff .woff2",
    "sound": ".wav .w64 .aif .aiff .caf .flac .mp3 .aac .m4a .ogg .oga .opus .mp4 .mov .webm .mkv",
    "profile": ".icc .icm",
}
_OF_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_LONGEST_STEM = 48  # Characters of up to four bytes, where a disk allows 255 bytes for a name.


def kind_of(path: Path) -> Kind:
    """What a file is for. One that irongall made is a recipe, whatever its format."""
    try:
        if read_record := record_reader(path):
            read_record(path)
            return "recipe"
    except NoRecord:
        pass
    suffix = path.suffix.lower()
    if mimetypes.types_map.get(suffix, "").startswith(("text/", "application/zip")):
        cure = "Give a picture, an SVG, a font, a sound, a printer's profile or a recipe."
        raise InputError(f"irongall has no use for {path.name}. {cure}")
    return next((kind for kind, each in _SUFFIXES.items() if suffix in each.split()), "image")


def plain_name(given: str) -> str:
    """A file's name with no folder, and with nothing that a disk or a recipe would misread."""
    name = re.sub(r'[<>:"|?*\x00-\x1f\ud800-\udfff]', "-", re.split(r"[/\\]", given)[-1])
    path = Path(name.strip().lstrip(".~-").rstrip(". ") or "file")
    name = f"{path.stem[:_LONGEST_STEM]}{path.suffix[:12] or '.dat'}"
    return f"file-{name}" if _OF_WINDOWS.match(name) else name


@contextmanager
def kept_in(folder: Path, upload: Path) -> Iterator[Path]:
    """A copy of a file in a folder, which replaces nothing. It goes again if it is refused."""
    numbered = (f"{upload.stem}-{number}{upload.suffix}" for number in itertools.count(2))
    for path in (folder / name for name in itertools.chain([upload.name], numbered)):
        if path.is_file() and filecmp.cmp(path, upload, shallow=False):
            yield path
            return
        try:
            copy = path.open("xb")
        except FileExistsError:
            continue
        except OSError as error:
            problem = f"Cannot keep {upload.name} in {folder.absolute()}: {error.strerror}"
            raise InputError(f"{problem}. Start the preview in a folder of your own.") from None
        try:
            with copy, upload.open("rb") as original:
                shutil.copyfileobj(original, copy)
            yield path
        except BaseException:
            path.unlink()
            raise
        return


def edits_for(version: DraftVersion, within: Key, kind: Kind, name: str) -> Edits:
    """What a file does to a recipe, or to one of its parts, when no control asked for it."""
    if kind == "sound":
        return {("video", "soundtrack"): name}
    if kind == "profile":
        return {("poster", "profile"): name}
    recipe = version.recipe.part(within)
    edits = _with_font(recipe, name) if kind == "font" else _with_picture(recipe, kind, name)
    return {(*within, *key): value for key, value in edits.items()}


def _with_font(recipe: Recipe, name: str) -> Edits:
    layers = recipe.style.layers
    tables: list[Key] = [("maps", n) for n, each in recipe.maps.items() if each.text]
    tables += [("style", "layers", n) for n, each in layers.items() if isinstance(each, FreeText)]
    # The font is its own italic, if it is one at all.
    edits: Edits = {
        (*each, k): v for each in tables for k, v in (("font", name), ("italic", False))
    }
    edits |= {("plate", "font"): name} if recipe.plate else {}
    title = {"kind": "text", "text": "A title", "font": name, "size": 0.1, "clear": 0.3}
    return edits or {("style", "layers", unused("title", layers)): title}


def _with_picture(recipe: Recipe, kind: Kind, name: str) -> Edits:
    """It takes the place of the recipe's picture, or else is put to work in a usual way."""
    for own, each in recipe.maps.items():
        if each.stored and not isinstance(stored.read(each.stored), stored.SetType):
            return {("maps", own, kind): name}
    if not recipe.has_system:
        raise InputError("Pick the figure or the shot that it is for, and drop it again.")
    layers, keys = recipe.style.layers, type(recipe.sim).model_fields
    own = unused(
        canonical(re.sub(r"\W+", " ", Path(name).stem)) or "picture", {*recipe.maps, *layers}
    )
    edits: Edits = {("maps", own): {kind: name}}
    if kind == "svg":
        edits["maps", own] |= {"scale": 0.5}
        edits["style", "layers", own] = {"kind": "map"}
        if "obstacles" in keys:
            edits["sim", "obstacles", len(recipe.sim.obstacles)] = {"map": own}  # type: ignore[attr-defined]
        return edits
    for layer_name, layer in layers.items():
        if layer.draws_the_system:
            key = next((k for k in ("width", "size") if getattr(layer, k, None)), "opacity")
            value = getattr(layer, key, 1.0)
            ends = [0.05, 1.0] if key == "opacity" else [round(k * value, 4) for k in (0.1, 2.2)]
            edits["style", "layers", layer_name, key] = {"map": own, "range": ends}
    if "guide" in keys:
        edits["sim", "guide"] = own
    logger.info(
        "The drawing now follows %s. For a likeness, open portrait and drop it there.", name
    )
    return edits
