"""Finds the record in any file that irongall makes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from irongall.formats import ffmpeg, gif, jpeg, pdf, png, tables, tiff
from irongall.formats.record import NoRecord, Record

_MATROSKA = b"\x1a\x45\xdf\xa3"


def record_reader(path: Path) -> Callable[[Path], Record] | None:
    """The reader for this kind of output, or None if it is none of them. Content beats the name."""
    if path.is_dir():
        return _read_first_frame
    with path.open("rb") as file:
        head = file.read(64)
    readers: dict[bytes | tuple[bytes, ...], Callable[[Path], Record]] = {
        png.SIGNATURE: png.read_record,
        jpeg.SIGNATURE: jpeg.read_record,
        gif.SIGNATURE: gif.read_record,
        (*tiff.SIGNATURES, pdf.SIGNATURE, b"<?xml", b"<svg"): Record.find_near_start,
        _MATROSKA: partial(ffmpeg.read_record, container="matroska"),
        tables.ZIP_SIGNATURE: tables.read_npz_record,
    }
    if head[4:8] == b"ftyp":
        return partial(ffmpeg.read_record, container="mp4")
    is_csv = path.suffix.lower() == ".csv" or head.startswith(b"time,")
    known = (reader for signature, reader in readers.items() if head.startswith(signature))
    return next(known, tables.read_csv_record if is_csv else None)


def frames_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if re.fullmatch(r"frame-\d+\.png", path.name))


def _read_first_frame(folder: Path) -> Record:
    if frames := frames_in(folder):
        return png.read_record(frames[0])
    raise NoRecord
