"""A table under `[maps]`."""

import functools
import hashlib
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator

from irongall.core.errors import SettingError
from irongall.core.settings import IS_FILE, IS_HIDDEN, Point, ReadFile, Section, rivals, setting
from irongall.imports.pixels import Pixels, pixels_of_image
from irongall.imports.svg.painting import pixels_of_svg
from irongall.lettering.blocks import Lettered
from irongall.maps import pictures, stored
from irongall.maps.pictures import Channel, Gradient, Picture
from irongall.maps.stored import SetType
from irongall.maps.tones import Grade

_SOURCES = ("image", "svg", "text", "noise", "gradient")
_USUAL_NOISE = 0.25
_BOLD = 700  # Fine strokes would be lost among the marks.
_MOST_ASPECT = 200
_TYPE_KEYS = ("text", "font", "weight", "italic", "small_caps", "tracking", "leading", "align")


def _checked(text: str) -> str:
    if text:
        stored.read(text)
    return text


class _Sources(Section):
    """The keys that come before those of type."""

    image: Annotated[str | None, IS_FILE] = setting(None, "A photograph, or any other image file.")
    svg: Annotated[str | None, IS_FILE] = setting(None, "An SVG file, filled in.")
    noise: float | None = setting(
        None,
        "Seeded noise, with hills of this size; true is 0.25.",
        unit="shares of the width",
        ge=1e-3,
        le=100,
        geometric=True,
        usual=(0.02, 1),
    )
    gradient: Gradient | None = setting(None, 'A "linear" or a "radial" gradient.')
    channel: Channel = setting(
        "auto", "Of an image: a photograph's tone, a figure on white, or what is opaque."
    )


class Map(Lettered, _Sources):
    """A value from 0 (blank) to 1 (dark) at every place, which layers and systems may read."""

    displaces: ClassVar = {
        name: (*others, "stored") for name, others in rivals(*_SOURCES).items()
    } | {"text": ("image", "svg", "noise", "gradient")}

    aspect: float | None = setting(
        None,
        "Of text: break its lines to fill a frame of this width over height.",
        ge=0.05,
        le=50,
        fixed=True,
        usual=(0.5, 4),
    )

    at: Point = setting(
        (0.0, 0.0), "Its middle: [1, 1] is the top right of where the system starts."
    )
    scale: float = setting(
        1.0, "Its size: at 1 it just fits there.", ge=1e-3, le=1e3, geometric=True, usual=(0.1, 2)
    )
    rotate: float = setting(0.0, "Turns it anticlockwise.", unit="degrees", ge=-1e6, le=1e6)
    grade: bool = setting(True, "Stretch a photograph's tones, and bring out its detail.")
    blur: float = setting(
        0.0, "Softens it.", unit="shares of its longer side", ge=0, le=0.5, usual=(0, 0.05)
    )
    levels: Point = setting((0.0, 1.0), "The tones that become blank and dark.")
    gamma: float = setting(
        1.0, "Above 1 lightens the middle tones.", ge=0.05, le=20, geometric=True, usual=(0.3, 3)
    )
    invert: bool = setting(False, "Swap blank and dark.")
    range: Point = setting((0.0, 1.0), "The values that blank and dark end as, from 0 to 1.")
    stored: Annotated[str, AfterValidator(_checked), IS_HIDDEN] = setting(
        "", "What an image, an SVG or text becomes in a resolved recipe."
    )

    usual_weight: ClassVar = _BOLD

    @classmethod
    def longhand(cls, written: Any) -> Any:
        if isinstance(written, dict) and written.get("noise") is True:
            return written | {"noise": _USUAL_NOISE}
        return written

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"text": "Title"}

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        """The map with its source stored, so that a resolved recipe needs no file and no font."""
        given = [name for name in _SOURCES if values.get(name)]
        if len(given) > 1:
            problem = f"a map has one source, and this has {' and '.join(given)}. Keep one."
            raise SettingError((given[-1],), problem)
        values = dict(values)
        if name := values.pop("image", None):
            if name.lower().endswith((".svg", ".svgz")):
                raise SettingError(
                    ("image",), f'an SVG has a key of its own. Write svg = "{name}".'
                )
            values["stored"] = _stored_image(read_file("image", name))
        elif name := values.pop("svg", None):
            values["stored"] = stored.pixels_as_text(pixels_of_svg(read_file("svg", name), name))
        elif values.get("text"):
            values["stored"] = super().from_values(values, read_file)._stored_type()
        elif given:
            values["stored"] = ""
        elif not str(values.get("stored")).startswith("pixels"):
            blank = [name for name in _SOURCES if name in values]
            cure = 'Give image = "FILE", text = "WORDS", svg = "FILE", noise or gradient.'
            raise SettingError(tuple(blank[:1]), f"there is nothing to make a map of. {cure}")
        return super().from_values(values, read_file)

    def check(self) -> None:
        for now in map(self.as_of, self.key_times()):
            if not all(0 <= each <= 1 for each in now.range):
                raise SettingError(("range",), "a map's values are from 0 to 1. Keep within that.")

    @property
    def grading(self) -> Grade:
        return Grade(*(getattr(self, name) for name in Grade._fields))

    def picture(self, seed: int, name: str) -> Picture:
        if self.noise:
            return pictures.of_noise(seed, name)
        if self.gradient:
            return pictures.of_gradient(self.gradient)
        source = stored.read(self.stored)
        if isinstance(source, Pixels):
            return pictures.of_pixels(source, self.channel)
        return pictures.of_outline(source.outline, source.aspect)

    def _stored_type(self) -> str:
        """The text as outlines. Those that it came with stay, unless a key has changed since."""
        keys = {name: self.table().get(name) for name in (*_TYPE_KEYS, "aspect")}
        origin = hashlib.sha256(repr(keys).encode()).hexdigest()[:16]
        if self.stored.startswith(f"type:{origin},"):
            return self.stored
        lines = self.lines_filling(self.aspect) if self.aspect else self.lines()
        if not 1 / _MOST_ASPECT < pictures.framed(lines)[1] < _MOST_ASPECT:
            raise SettingError(("text",), "this is too long for its height. Break it into lines.")
        outline, aspect, _ = pictures.framed(lines, self.aspect)
        return stored.type_as_text(SetType(origin, aspect, outline))


@functools.lru_cache(maxsize=2)  # The preview reads a recipe anew at every change.
def _stored_image(content: bytes) -> str:
    return stored.pixels_as_text(pixels_of_image(content))
