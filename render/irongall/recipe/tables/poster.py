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
from irongall.paint.separating.separations import Press, Screen
from irongall.recipe.tables.named_inks import NamedInks
from irongall.recipe.tables.plot import Plot
from irongall.recipe.tables.sizes import PixelSize, Region

MAX_POSTER_SIDE = 100_000
MAX_POSTER_PIXELS = 4_000_000_000
_LEAST_DOT = 4  # Pixels from one dot to the next.
_USUAL_TRAP = 0.1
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
    cut: bool = setting(False, "Cut the paper down to the shape of the subject.")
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
    inks: NamedInks | None = setting(
        None, 'The inks to print with, in order, as { pink = "#ff48b0", blue = "#0078bf" }.'
    )
    unmixed: bool = setting(False, "Draw in those inks, one at a time, and not in the theme's.")
    separations: bool = setting(False, "Write a grayscale picture for each ink.")
    screen: Screen = setting("none", "How a separation shows tone: as gray, or broken into ink.")
    lpi: float = setting(60.0, "Rows of a screen's dots to an inch.", ge=1, le=400, fixed=True)
    knockout: bool = setting(False, "Each mark clears the other inks, and does not overprint them.")
    trap: Millimeters | None = setting(
        None,
        "How far a lighter ink spreads under a darker; by default 0.1 with `knockout`, or else 0.",
        unit="mm",
        ge=0,
        le=2,
        fixed=True,
    )
    profile: Profile | None = setting(None, "A printer's ICC profile, for a CMYK TIFF or PDF.")
    k_only: bool = setting(False, "In CMYK, print blacks and grays in black ink alone.")
    ink_limit: float | None = setting(
        None,
        "In CMYK, the most that the four inks may add up to.",
        unit="%",
        ge=150,
        le=400,
        fixed=True,
        usual=(200, 340),
    )
    paths: bool = setting(False, "In a PDF or an SVG, leave the medium out and keep the paths.")
    plotter: bool = setting(False, "Make an SVG for a pen plotter.")
    pen: Millimeters = setting(0.3, "The width of its pens.", unit="mm", ge=0.01, le=20, fixed=True)
    proof: bool = setting(False, "Make a PNG of what the plot or the separations will print.")
    plot: Plot = setting(Plot(), "How a plot is drawn.")

    def check(self) -> None:
        if self.separations and self.plotter:
            raise SettingError(
                ("separations",), "a plot has a layer for each ink already. Take one out."
            )
        if self.separations and self.screen != "none" and self.dpi < _LEAST_DOT * self.lpi:
            problem = f"{self.dpi:g} dpi is too coarse for dots at {self.lpi:g} to an inch"
            cure = f"Lower this to {self.dpi // _LEAST_DOT:g}, or raise poster.dpi."
            raise SettingError(("lpi",), f"{problem}. {cure}")
        width, height = self._sheet(landscape=None).outset(self._bleed + self._slug)[2:]
        key = ("size" if self.size else "dpi",)
        if max(width, height) > MAX_POSTER_SIDE or width * height > MAX_POSTER_PIXELS:
            raise SettingError(
                key,
                f"{width}x{height} pixels is past the limit of {MAX_POSTER_SIDE:,} a side and "
                f"{MAX_POSTER_PIXELS:,} in all. Lower it.",
            )

    def press(self) -> Press:
        trap = _USUAL_TRAP * self.knockout if self.trap is None else self.trap
        return Press(self.knockout, trap, self.screen, MM_PER_INCH / self.lpi)

    def pixels(self, extent: Extent) -> Size:
        """The size of the trimmed page. With automatic orientation, it follows the extent."""
        return self._sheet_for(extent).trim

    @property
    def is_cut(self) -> bool:
        return self.cut and not self.size

    def sheet(self, extent: Extent) -> Sheet:
        sheet = self._sheet_for(extent)
        width, height = sheet.trim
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

    def _sheet_for(self, extent: Extent) -> Sheet:
        is_as_written = self.size or self.paper not in PAPERS
        landscape = None if is_as_written else extent.width > extent.height
        if self.orientation != "auto":
            landscape = self.orientation == "landscape"
        aspect = extent.width / extent.height if self.is_cut else None
        return self._sheet(landscape=landscape, aspect=aspect)

    def _sheet(self, *, landscape: bool | None, aspect: float | None = None) -> Sheet:
        if self.size:
            sides = tuple(each * MM_PER_INCH / self.dpi for each in self.size)
        else:
            sides = paper_millimeters(self.paper)
        width, height = sides if landscape is None else sorted(sides, reverse=landscape)
        if aspect:
            width, height = min(width, height * aspect), min(height, width / aspect)
        trim = Size(*(max(pixels_in(side, self.dpi), 1) for side in (width, height)))
        return Sheet(trim, (width, height), self.dpi, self._bleed, self._slug)
