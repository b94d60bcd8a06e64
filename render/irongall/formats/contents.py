"""What an output shows, apart from its record and from how it happens to be compressed."""

import base64
import codecs
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageSequence

from irongall.core.page import Size
from irongall.formats import embedded, ffmpeg, webp
from irongall.formats.record import KEYWORD, WORD
from irongall.kernels.arrays import Array

Content = Array | bytes
"""Pixels, which rounding may alter; or text and numbers, which it may not."""

DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile)

_STRIP = 256  # rows
_CHUNK = 1 << 20
_SVG_IMAGE = re.compile(rb"data:image/png;base64,([^\"]*)")


def film_contents(path: Path, suffix: str, size: Size, rate: Fraction) -> Iterator[Content]:
    """The pixels of a film's frames, in order."""
    if suffix == ".webp":
        yield from webp.decode(path, rate)
        return
    if suffix == ".gif":  # ffmpeg passes over damage in one.
        with Image.open(path) as image:
            for each in ImageSequence.Iterator(image):
                each.load()
    yield from ffmpeg.decode(path, embedded.CONTAINERS[suffix], size, rate)


def contents(path: Path, suffix: str, size: Size) -> Iterator[Content]:
    """The contents of a table, or of a still or a folder of them no larger than `size`.

    Raises one of DAMAGE.
    """
    if not suffix:
        for picture in embedded.pictures_in(path):
            yield from _strips(picture, size)
    elif suffix == ".pdf":
        yield from _pdf_contents(path)
    elif suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            for name in sorted(set(archive.namelist()) - {f"{KEYWORD}.npy"}):
                yield name.encode()
                with archive.open(name) as member:
                    yield from iter(lambda: member.read(_CHUNK), b"")
    elif suffix in (".svg", ".csv"):
        with path.open("rb") as file:
            for line in file:
                if image := _SVG_IMAGE.search(line):
                    yield from _strips(io.BytesIO(base64.b64decode(image[1])), size)
                rest = WORD.sub(b"", _SVG_IMAGE.sub(b"", line))
                yield rest.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")
    else:
        yield from _strips(path, size)


def _strips(source: Path | BinaryIO, largest: Size) -> Iterator[Array]:
    usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, largest.width * largest.height
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(source)
            image.load()
    except Image.DecompressionBombError:
        raise ValueError("It is larger than its recipe says.") from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual
    for top in range(0, image.height, _STRIP):
        strip = np.array(image.crop((0, top, image.width, min(top + _STRIP, image.height))))
        yield strip / 257 if strip.itemsize > 1 else strip


def _pdf_contents(path: Path) -> Iterator[Content]:
    """Every object of a PDF in turn, with its stream unpacked."""
    import pikepdf  # Slow to import, and seldom needed.

    try:
        with pikepdf.open(path, attempt_recovery=False) as document:
            # A bare number is the length of a stream, which depends on the compressor.
            for each in (each for each in document.objects if isinstance(each, pikepdf.Object)):
                if not isinstance(each, pikepdf.Stream):
                    yield each.unparse(resolved=True)
                    continue
                entries = {name: value for name, value in each.items() if name != "/Length"}
                yield pikepdf.Dictionary(entries).unparse()
                if "/Filter" not in entries:
                    yield WORD.sub(b"", each.read_raw_bytes())
                    continue
                is_image = entries.get("/Subtype") == "/Image"
                for chunk in _inflated(each.read_raw_bytes()):
                    yield np.frombuffer(chunk, np.uint8) if is_image else chunk
            if document.get_warnings():
                raise ValueError("It is damaged.")
    except (pikepdf.PdfError, pikepdf.PasswordError) as error:
        raise ValueError("It is damaged.") from error


def _inflated(packed: bytes) -> Iterator[bytes]:
    """A zlib stream in equal chunks, since a poster's image is too large to unpack at once."""
    source, unpacker, chunk = io.BytesIO(packed), zlib.decompressobj(), b""
    while not unpacker.eof:
        more = unpacker.unconsumed_tail or source.read(_CHUNK)
        if not more:
            raise EOFError
        chunk += unpacker.decompress(more, _CHUNK - len(chunk))
        if len(chunk) == _CHUNK or (chunk and unpacker.eof):
            yield chunk
            chunk = b""
