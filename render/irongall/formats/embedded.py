"""Finds the record in any file that irongall makes."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from irongall.formats import ffmpeg, gif, jpeg, pdf, png, tables, tiff, webp
from irongall.formats.record import NoRecord, Record

# As ffmpeg names them.
CONTAINERS = {".mp4": "mp4", ".mov": "mp4", ".webm": "matroska", ".gif": "gif"}

FILMS = (*CONTAINERS, ".webp")

_IN_A_FOLDER = re.compile(r"(frame-\d+|\d-.*|proof)\.png")
_SIGNATURES: dict[str, bytes | tuple[bytes, ...]] = {
    ".png": png.SIGNATURE,
    ".jpg": jpeg.SIGNATURE,
    ".gif": gif.SIGNATURE,
    ".tif": tiff.SIGNATURES,
    ".pdf": pdf.SIGNATURE,
    ".svg": (b"<?xml", b"<svg"),
    ".webm": b"\x1a\x45\xdf\xa3",
    ".npz": tables.ZIP_SIGNATURE,
    ".csv": b"time,",
}


def suffix_of(path: Path) -> str | None:
    """The suffix for the kind of output at a path: "" for a folder, and None if it is no output.

    The file's content counts for more than its name.
    """
    if path.is_dir():
        return ""
    with path.open("rb") as file:
        head = file.read(12).removeprefix(codecs.BOM_UTF8)
    if head[4:8] == b"ftyp":
        return ".mov" if head[8:10] == b"qt" else ".mp4"
    if head[:4] == b"RIFF" and head[8:12] == webp.FORM:
        return ".webp"
    known = (suffix for suffix, signature in _SIGNATURES.items() if head.startswith(signature))
    return next(known, ".csv" if path.suffix.lower() == ".csv" else None)


def record_reader(path: Path) -> Callable[[Path], Record] | None:
    """The reader for this kind of output, or None if it is none of them."""
    suffix = suffix_of(path)
    if suffix is None:
        return None
    readers: dict[str, Callable[[Path], Record]] = {
        **{each: partial(ffmpeg.read_record, container=name) for each, name in CONTAINERS.items()},
        ".mov": _read_mov,
        "": _read_first_picture,
        ".png": png.read_record,
        ".jpg": jpeg.read_record,
        ".gif": gif.read_record,
        ".webp": webp.read_record,
        ".npz": tables.read_npz_record,
        ".csv": tables.read_csv_record,
    }
    return readers.get(suffix, Record.find_near_start)


def pictures_in(folder: Path) -> list[Path]:
    """The files in a folder that are named as frames are, or as separations and their proof."""
    return sorted(path for path in folder.iterdir() if _IN_A_FOLDER.fullmatch(path.name))


def _read_mov(path: Path) -> Record:
    """A MOV's record. Version 0.1 wrote a long one whole, but with too short a length."""
    try:
        return ffmpeg.read_record(path, CONTAINERS[".mov"])
    except NoRecord:
        return Record.find_near_start(path)


def _read_first_picture(folder: Path) -> Record:
    if pictures := pictures_in(folder):
        return png.read_record(pictures[0])
    raise NoRecord
