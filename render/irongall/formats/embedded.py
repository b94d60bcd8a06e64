"""Finds the record in any file that irongall makes."""

from collections.abc import Callable
from pathlib import Path

from irongall.formats import mp4, png, tables
from irongall.formats.record import Record


def record_reader(path: Path) -> Callable[[Path], Record] | None:
    """The reader for this kind of output, or None if it is none of them. Content beats the name."""
    with path.open("rb") as file:
        head = file.read(8)
    if head == png.SIGNATURE:
        return png.read_record
    if head[4:] == b"ftyp":
        return mp4.read_record
    if head.startswith(tables.ZIP_SIGNATURE):
        return tables.read_npz_record
    if path.suffix.lower() == ".csv" or head.startswith(b"time,"):
        return tables.read_csv_record
    return None
