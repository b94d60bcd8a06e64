"""A picture as a PDF's one page, or its separations as a page each."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from irongall.core.marks import CURVE, MOVE
from irongall.core.page import Box
from irongall.core.paths import GRID, Drawn, FilledPath, Group, InkPath, InkPaths, Picture
from irongall.core.sheet import MM_PER_INCH, Sheet
from irongall.formats import png
from irongall.formats.pdf.colors import Colors, Srgb
from irongall.formats.pdf.objects import (
    CATALOG,
    FIRST_PAGE,
    INFO,
    PAGES,
    RECORD,
    RESOURCES,
    STATES,
    ObjectFile,
    as_text,
)
from irongall.formats.record import Record

_POINTS_PER_MM = 72 / MM_PER_INCH
_LONGEST_SIDE = 14_400  # Points. A larger page needs a larger unit.


def write_pdf(
    path: Path, sheet: Sheet, title: str, record: Record, drawn: Iterable[Drawn], colors: Colors
) -> None:
    with path.open("wb") as file:
        document = _Document(ObjectFile(file), sheet, record, colors, path.parent)
        document.add_page(document.draw(drawn, sheet.window))
        document.finish(title)


def write_separations(
    path: Path, sheet: Sheet, title: str, record: Record, inks: Mapping[str, Iterable[png.Deflated]]
) -> None:
    """Write a page for each ink, from the bands of its 8-bit gray picture."""
    with path.open("wb") as file:
        objects = ObjectFile(file)
        document, (width, height) = (
            _Document(objects, sheet, record, Srgb(), path.parent),
            sheet.size,
        )
        entries = f"{_image_entries(width, height)}/ColorSpace/DeviceGray"
        entries += f"/DecodeParms<</Predictor 15/Columns {width}>>"  # The rows are as in a PNG.
        for bands in inks.values():
            image = objects.packed_stream(entries, png.zlib_stream(bands))
            own = f"<</XObject<</x{image} {image} 0 R>>>>"  # So that a page can be taken out alone.
            document.add_page(document.showing(image, sheet.window), own)
        document.finish(title, labels=list(inks))


class _Document:
    """Writes the pages of one sheet, and what they are drawn with."""

    def __init__(
        self, objects: ObjectFile, sheet: Sheet, record: Record, colors: Colors, scratch: Path
    ) -> None:
        self._objects, self._sheet, self._colors, self._scratch = objects, sheet, colors, scratch
        self._steps, word = GRID / min(sheet.trim), record.to_word()
        self._xobjects: list[int] = []
        self._pages: list[int] = []
        self._identity = hashlib.sha256(word.encode()).hexdigest()[:32]
        objects.put(f"<</Length {len(word)}>>\nstream\n{word}\nendstream", RECORD)
        colors.declare(objects)
        self._paints = f"/ExtGState {STATES} 0 R/ColorSpace<<{colors.spaces}>>"

    def add_page(self, operators: str, own_resources: str = "") -> None:
        """Add a page. One with resources of its own is opaque, and has no transparency group."""
        sheet, window = self._sheet, self._sheet.window
        unit = max(sheet.size.width * sheet.pixel[0], sheet.size.height * sheet.pixel[1])
        unit = -(-unit * _POINTS_PER_MM // _LONGEST_SIDE)
        across, down = (side * _POINTS_PER_MM / unit for side in sheet.pixel)

        def corners(box: Box) -> str:
            left, top, width, height = box.overlap(window) or window
            x, y = (left - window.left) * across, (window.top + window.height - top) * down
            return f"[{x:.4f} {y - height * down:.4f} {x + width * across:.4f} {y:.4f}]"

        step = min(sheet.trim) / GRID
        origin = f"{-window.left * across:.4f} {(window.top + window.height) * down:.4f}"
        placing = f"{across * step:.12f} 0 0 {-down * step:.12f} {origin} cm\n"
        content = self._objects.stream("", [(placing + operators).encode()])
        group = "" if own_resources else f"/Group<</S/Transparency{self._colors.blending}>>"
        resources = own_resources or f"{RESOURCES} 0 R"
        page = (
            f"<</Type/Page/Parent {PAGES} 0 R/Resources {resources}/Contents {content} 0 R"
            f"/MediaBox{corners(window)}/BleedBox{corners(sheet.bled)}"
            f"/TrimBox{corners(sheet.outset(0))}/UserUnit {unit:g}{group}>>"
        )
        self._pages.append(self._objects.put(page, 0 if self._pages else FIRST_PAGE))

    def draw(self, drawn: Iterable[Drawn], window: Box) -> str:
        """Write out the images and ink paths, and return the operators that draw everything."""
        return "".join(f"q {self._operators(each, window)} Q\n" for each in drawn)

    def showing(self, image: int, box: Box) -> str:
        """The operators that show an image in a box of pixels."""
        self._xobjects.append(image)
        left, top, width, height = (side * self._steps for side in box)
        return f"{width:.2f} 0 0 {-height:.2f} {left:.2f} {top + height:.2f} cm /x{image} Do"

    def finish(self, title: str, labels: Sequence[str] = ()) -> None:
        objects, intent = self._objects, self._colors.intent
        alphas = "".join(f"/a{n}<</ca {n / 255:.4f}/CA {n / 255:.4f}>>" for n in range(256))
        xobjects = "".join(f"/x{number} {number} 0 R" for number in self._xobjects)
        objects.put(f"<<{alphas}/overprint<</BM/Multiply>>{self._colors.states}>>", STATES)
        objects.put(f"<<{self._paints}/XObject<<{xobjects}>>>>", RESOURCES)
        pages = " ".join(f"{number} 0 R" for number in self._pages)
        objects.put(f"<</Type/Pages/Kids[{pages}]/Count {len(self._pages)}>>", PAGES)
        named = "".join(f"{page}<</P{as_text(label)}>>" for page, label in enumerate(labels))
        named = named and f"/PageLabels<</Nums[{named}]>>"
        objects.put(f"<</Type/Catalog/Pages {PAGES} 0 R{intent}{named}>>", CATALOG)
        about = f"/Title{as_text(title)}" if title else ""
        about += "/Trapped/False" if intent else ""
        objects.put(f"<<{about}/Producer(irongall)/irongall {RECORD} 0 R>>", INFO)
        objects.finish(f"/ID[<{self._identity}><{self._identity}>]" if intent else "")

    def _operators(self, drawn: Drawn, window: Box) -> str:
        if isinstance(drawn, FilledPath):
            color = self._colors.operators(drawn.color, is_type=True)
            return f"{color}/a{drawn.alpha} gs {''.join(_contours(drawn))}f"
        if isinstance(drawn, Group):
            box = " ".join(f"{side * self._steps:.2f}" for side in drawn.clip)
            return f"{box} re W n\n{self.draw(drawn.members, drawn.clip)}"
        if isinstance(drawn, InkPaths):
            multiplies = drawn.overprints and self._colors.multiplies_groups
            left, top, width, height = (side * self._steps for side in window)
            bounds = f"/BBox[{left:.2f} {top:.2f} {left + width:.2f} {top + height:.2f}]"
            group = "/Group<</S/Transparency/I true>>" if multiplies else ""
            entries = f"/Subtype/Form{bounds}{group}/Resources<<{self._paints}>>"
            operators = _ink_operators(drawn.pieces, self._colors)
            self._xobjects.append(self._objects.stream(entries, operators))
            return f"{'/overprint gs ' if multiplies else ''}/x{self._xobjects[-1]} Do"
        return self._colors.for_images + self.showing(self._image(drawn), drawn.box)

    def _image(self, picture: Picture) -> int:
        objects, convert = self._objects, self._colors.pixels
        entries = _image_entries(*map(int, picture.box[2:]))
        colored = f"{entries}/ColorSpace{self._colors.image_space}"
        if not picture.has_alpha:
            return objects.stream(colored, (convert(band).tobytes() for band in picture.bands()))
        mask = objects.new_number()
        with tempfile.TemporaryFile(dir=self._scratch) as alpha:

            def colors() -> Iterator[bytes]:
                for band in picture.bands():
                    alpha.write(band[..., 3].tobytes())
                    yield convert(band[..., :3]).tobytes()

            number = objects.stream(f"{colored}/SMask {mask} 0 R", colors())
            alpha.seek(0)
            chunks = iter(lambda: alpha.read(1 << 20), b"")
            objects.stream(f"{entries}/ColorSpace/DeviceGray", chunks, mask)
        return number


def _image_entries(width: int, height: int) -> str:
    return f"/Subtype/Image/Width {width}/Height {height}/BitsPerComponent 8"


def _contours(filled: FilledPath) -> Iterator[str]:
    numbers = iter(filled.coordinates)
    for verb in filled.verbs:
        count, operator = (6, "c") if verb == CURVE else (2, "m" if verb == MOVE else "l")
        yield f"{' '.join(str(next(numbers)) for _ in range(count))} {operator} "


def _ink_operators(pieces: Iterable[InkPath], colors: Colors) -> Iterator[bytes]:
    lines, last = ["1 J 1 j\n"], InkPath(-1, -1, 0, ())
    for piece in pieces:
        color, alpha, width, coordinates = piece
        if color != last.color:
            lines.append(colors.operators(color, is_type=False))
        if alpha != last.alpha:
            lines.append(f"/a{alpha} gs ")
        path = "%d %d m " + "%d %d l " * (len(coordinates) // 2 - 1)
        lines.append(f"{width} w {path % coordinates}S\n" if width else f"{path % coordinates}f\n")
        last = piece
        if len(lines) > 5000:
            yield "".join(lines).encode()
            lines = []
    yield "".join(lines).encode()
