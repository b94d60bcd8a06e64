"""A one-page PDF, streamed.

cairo's own writer holds a whole page in memory, images and all, and cannot set a TrimBox.
"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from zlib_ng import zlib_ng

from irongall.core.marks import CURVE, MOVE
from irongall.core.page import Box
from irongall.core.paths import GRID, Drawn, FilledPath, Group, InkPath, InkPaths, Picture
from irongall.core.sheet import MM_PER_INCH, Sheet
from irongall.formats import profiles
from irongall.formats.record import Record

SIGNATURE = b"%PDF-"

_POINTS_PER_MM = 72 / MM_PER_INCH
_LONGEST_SIDE = 14_400  # Points. A larger page needs a larger unit.
_CATALOG, _PAGES, _PAGE, _RESOURCES, _STATES, _INFO, _PROFILE, _RECORD = range(1, 9)
_SRGB = f"[/ICCBased {_PROFILE} 0 R]"
_PAINTS = f"/ExtGState {_STATES} 0 R/ColorSpace<</DefaultRGB{_SRGB}>>"
_LEVEL = 3


def write_pdf(path: Path, sheet: Sheet, title: str, record: Record, drawn: Iterable[Drawn]) -> None:
    with path.open("wb") as file:
        document = _Document(file, GRID / min(sheet.trim), path.parent)
        word = record.to_word().encode()
        document.put(_RECORD, f"<</Length {len(word)}>>\nstream\n{word.decode()}\nendstream")
        document.stream("/N 3", [profiles.srgb()], _PROFILE)
        unit = max(sheet.size.width * sheet.pixel[0], sheet.size.height * sheet.pixel[1])
        unit = -(-unit * _POINTS_PER_MM // _LONGEST_SIDE)
        across, down = (side * _POINTS_PER_MM / unit for side in sheet.pixel)
        window = sheet.window

        def corners(box: Box) -> str:
            left, top, width, height = box.overlap(window) or window
            x, y = (left - window.left) * across, (window.top + window.height - top) * down
            return f"[{x:.4f} {y - height * down:.4f} {x + width * across:.4f} {y:.4f}]"

        step = min(sheet.trim) / GRID
        origin = f"{-window.left * across:.4f} {(window.top + window.height) * down:.4f}"
        placing = f"{across * step:.12f} 0 0 {-down * step:.12f} {origin} cm\n"
        content = document.stream("", [(placing + document.draw(drawn, window)).encode()])
        document.put(
            _PAGE,
            f"<</Type/Page/Parent {_PAGES} 0 R/Resources {_RESOURCES} 0 R/Contents {content} 0 R"
            f"/MediaBox{corners(window)}/BleedBox{corners(sheet.bled)}/TrimBox{corners(sheet.outset(0))}"
            f"/UserUnit {unit:g}/Group<</S/Transparency/CS{_SRGB}>>>>",
        )
        document.finish(title)


class _Document:
    """Writes a PDF's numbered objects as they come, and the table of their offsets at the end."""

    def __init__(self, file: BinaryIO, steps_per_pixel: float, scratch: Path) -> None:
        self._file, self._steps, self._scratch = file, steps_per_pixel, scratch
        self._offsets: dict[int, int] = {}
        self._last = _RECORD
        self._xobjects: list[int] = []
        file.write(b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n")

    def put(self, number: int, content: str) -> None:
        self._offsets[number] = self._file.tell()
        self._file.write(f"{number} 0 obj\n{content}\nendobj\n".encode())

    def stream(self, entries: str, chunks: Iterable[bytes], number: int = 0) -> int:
        """Write a compressed stream, and return its object's number.

        Its length is known only afterward, so that is an object of its own.
        """
        number, length, file = number or self._number(), self._number(), self._file
        self._offsets[number] = file.tell()
        dictionary = f"<<{entries}/Filter/FlateDecode/Length {length} 0 R>>"
        file.write(f"{number} 0 obj\n{dictionary}\nstream\n".encode())
        start, packer = file.tell(), zlib_ng.compressobj(_LEVEL)
        file.writelines(map(packer.compress, chunks))
        file.write(packer.flush())
        size = file.tell() - start
        file.write(b"\nendstream\nendobj\n")
        self.put(length, str(size))
        return number

    def draw(self, drawn: Iterable[Drawn], window: Box) -> str:
        """Write out the images and ink paths, and return the operators that draw everything."""
        return "".join(f"q {self._operators(each, window)} Q\n" for each in drawn)

    def finish(self, title: str) -> None:
        alphas = "".join(f"/a{n}<</ca {n / 255:.4f}/CA {n / 255:.4f}>>" for n in range(256))
        xobjects = "".join(f"/x{number} {number} 0 R" for number in self._xobjects)
        self.put(_STATES, f"<<{alphas}/overprint<</BM/Multiply>>>>")
        self.put(_RESOURCES, f"<<{_PAINTS}/XObject<<{xobjects}>>>>")
        self.put(_PAGES, f"<</Type/Pages/Kids[{_PAGE} 0 R]/Count 1>>")
        self.put(_CATALOG, f"<</Type/Catalog/Pages {_PAGES} 0 R>>")
        name = f"/Title<feff{title.encode('utf-16-be', 'replace').hex()}>" if title else ""
        self.put(_INFO, f"<<{name}/Producer(irongall)/irongall {_RECORD} 0 R>>")
        start, count = self._file.tell(), self._last + 1
        rows = "".join(f"{self._offsets[number]:010} 00000 n \n" for number in range(1, count))
        trailer = f"<</Size {count}/Root {_CATALOG} 0 R/Info {_INFO} 0 R>>"
        table = f"xref\n0 {count}\n0000000000 65535 f \n{rows}"
        table += f"trailer\n{trailer}\nstartxref\n{start}\n%%EOF\n"
        self._file.write(table.encode())

    def _operators(self, drawn: Drawn, window: Box) -> str:
        if isinstance(drawn, FilledPath):
            return f"{_rgb(drawn.color)} rg /a{drawn.alpha} gs {''.join(_contours(drawn))}f"
        if isinstance(drawn, Group):
            box = " ".join(f"{side * self._steps:.2f}" for side in drawn.clip)
            return f"{box} re W n\n{self.draw(drawn.members, drawn.clip)}"
        if isinstance(drawn, InkPaths):
            left, top, width, height = (side * self._steps for side in window)
            bounds = f"/BBox[{left:.2f} {top:.2f} {left + width:.2f} {top + height:.2f}]"
            group = "/Group<</S/Transparency/I true>>" if drawn.overprints else ""
            entries = f"/Subtype/Form{bounds}{group}/Resources<<{_PAINTS}>>"
            self._xobjects.append(self.stream(entries, _ink_operators(drawn.pieces)))
            blending = "/overprint gs " if drawn.overprints else ""
            return f"{blending}/x{self._xobjects[-1]} Do"
        left, top, width, height = (side * self._steps for side in drawn.box)
        self._xobjects.append(self._image(drawn))
        placing = f"{width:.2f} 0 0 {-height:.2f} {left:.2f} {top + height:.2f} cm"
        return f"{placing} /x{self._xobjects[-1]} Do"

    def _image(self, picture: Picture) -> int:
        _, _, width, height = picture.box
        entries = f"/Subtype/Image/Width {width}/Height {height}/BitsPerComponent 8"
        if not picture.has_alpha:
            return self.stream(
                f"{entries}/ColorSpace{_SRGB}", (b.tobytes() for b in picture.bands())
            )
        mask = self._number()
        with tempfile.TemporaryFile(dir=self._scratch) as alpha:

            def colors() -> Iterator[bytes]:
                for band in picture.bands():
                    alpha.write(band[..., 3].tobytes())
                    yield band[..., :3].tobytes()

            number = self.stream(f"{entries}/ColorSpace{_SRGB}/SMask {mask} 0 R", colors())
            alpha.seek(0)
            chunks = iter(lambda: alpha.read(1 << 20), b"")
            self.stream(f"{entries}/ColorSpace/DeviceGray", chunks, mask)
        return number

    def _number(self) -> int:
        self._last += 1
        return self._last


def _rgb(color: int) -> str:
    return " ".join(f"{level / 255:.3f}" for level in color.to_bytes(3))


def _contours(filled: FilledPath) -> Iterator[str]:
    numbers = iter(filled.coordinates)
    for verb in filled.verbs:
        count, operator = (6, "c") if verb == CURVE else (2, "m" if verb == MOVE else "l")
        yield f"{' '.join(str(next(numbers)) for _ in range(count))} {operator} "


def _ink_operators(pieces: Iterable[InkPath]) -> Iterator[bytes]:
    lines, last = ["1 J 1 j\n"], InkPath(-1, -1, 0, ())
    for piece in pieces:
        color, alpha, width, coordinates = piece
        if color != last.color:
            rgb = _rgb(color)
            lines.append(f"{rgb} rg {rgb} RG ")
        if alpha != last.alpha:
            lines.append(f"/a{alpha} gs ")
        path = "%d %d m " + "%d %d l " * (len(coordinates) // 2 - 1)
        lines.append(f"{width} w {path % coordinates}S\n" if width else f"{path % coordinates}f\n")
        last = piece
        if len(lines) > 5000:
            yield "".join(lines).encode()
            lines = []
    yield "".join(lines).encode()
