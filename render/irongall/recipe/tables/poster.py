"""The `[poster]` table."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator

from irongall.core.attachment import Attachment
from irongall.core.errors import SettingError
from irongall.core.lengths import PAPERS, Millimeters, PaperName, paper_millimeters
from irongall.core.page import Box, Extent, Size
from irongall.core.settings import MAX_TIME, Section, setting
from irongall.core.sheet import MM_PER_INCH, Sheet, pixels_in
from irongall.recipe.tables.sizes import PixelSize, Region

MAX_POSTER_SIDE = 100_000
MAX_POSTER_PIXELS = 4_000_000_000
_SLUG = 9.0  # Millimeters beyond the bleed that crop marks take.

Depth = Annotated[Literal[8, 16], BeforeValidator(lambda bits: {"8": 8, "16": 16}.get(str(bits)))]


class Profile(Attachment):
    """A printer's ICC profile, named by `poster.profile`."""

    what: ClassVar = "color profile"


class Poster(Section):
    """The `[poster]` table."""

    displaces: ClassVar = {"paper": ("size",), "size": ("orientation",)}

    at: float = setting(4.0, "The moment to draw.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    paper: PaperName = setting(
        "A3", 'A name such as A2, B1 or Letter, or a measure such as "50x70cm".'
    )
    orientation: Literal["auto", "portrait", "landscape"] = setting(
        "auto", 'How the paper lies; "auto" follows the subject, or a measure as it is written.'
    )
    dpi: float = setting(300.0, "Pixels per inch.", ge=1, le=10_000, fixed=True)
    depth: Depth = setting(8, "Bits for each channel of a PNG, a TIFF or a folder of frames.")
    size: PixelSize | None = setting(None, "Width and height, in place of `paper`.", unit="pixels")
    bleed: Millimeters = setting(
        0.0,
        "How far the artwork runs past the trim.",
        unit="mm",
        ge=0,
        le=200,
        fixed=True,
        usual=(0, 10),
    )
    marks: bool = setting(False, "Add crop marks, on a margin beyond the bleed.")
    crop: Region | None = setting(None, "Only this part: left, top, width, height.", unit="pixels")
    profile: Profile | None = setting(None, "A printer's ICC profile, for a CMYK TIFF.")
    paths: bool = setting(False, "In a PDF or an SVG, leave the medium out and keep the paths.")
    plotter: bool = setting(False, "Make an SVG for a pen plotter.")
    pen: Millimeters = setting(0.3, "The width of its pens.", unit="mm", ge=0.01, le=20, fixed=True)

    def check(self) -> None:
        width, height = self._sheet(landscape=None).outset(self._bleed + self._slug)[2:]
        key = ("size" if self.size else "dpi",)
        if max(width, height) > MAX_POSTER_SIDE or width * height > MAX_POSTER_PIXELS:
            raise SettingError(
                key,
                f"{width}x{height} pixels is past the limit of {MAX_POSTER_SIDE:,} a side and "
                f"{MAX_POSTER_PIXELS:,} in all. Lower it.",
            )

    def pixels(self, extent: Extent) -> Size:
        """The size of the trimmed page. With automatic orientation, it follows the extent."""
        if self.orientation != "auto":
            return self._sheet(landscape=self.orientation == "landscape").trim
        is_as_written = self.size or self.paper not in PAPERS
        return self._sheet(landscape=None if is_as_written else extent.width > extent.height).trim

    def sheet(self, extent: Extent) -> Sheet:
        width, height = self.pixels(extent)
        sheet = self._sheet(landscape=width > height)
        if not self.crop:
            return sheet
        left, top, across, down = self.crop
        if left + across > width or top + down > height:
            problem = f"this runs off the page, which is {width}x{height} pixels"
            raise SettingError(("poster", "crop"), f"{problem}. Move or shrink it.")
        return sheet._replace(crop=Box(*self.crop))

    @property
    def _bleed(self) -> int:
        return math.ceil(self.bleed / MM_PER_INCH * self.dpi - 1e-6)  # Never less than was asked.

    @property
    def _slug(self) -> int:
        return pixels_in(_SLUG, self.dpi) if self.marks else 0

    def _sheet(self, *, landscape: bool | None) -> Sheet:
        if self.size:
            sides = tuple(each * MM_PER_INCH / self.dpi for each in self.size)
        else:
            sides = paper_millimeters(self.paper)
        width, height = sides if landscape is None else sorted(sides, reverse=landscape)
        trim = Size(*(max(pixels_in(side, self.dpi), 1) for side in (width, height)))
        return Sheet(trim, (width, height), self.dpi, self._bleed, self._slug)
