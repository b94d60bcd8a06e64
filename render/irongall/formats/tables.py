"""A simulation's numbers: arrays as NPZ, and measures over time as CSV."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from irongall.core.snapshot import Snapshot
from irongall.formats.record import KEYWORD, MAX_BYTES, NoRecord, Record

ZIP_SIGNATURE = b"PK\x03\x04"


def write_npz(path: Path, snapshot: Snapshot, record: Record) -> None:
    """Write each array and measure under its name, and the record as one more string."""
    measures = {name: np.nan if each is None else each for name, each in snapshot.measures.items()}
    members: dict[str, Any] = {**measures, **snapshot.arrays, KEYWORD: record.to_word().encode()}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **members)


def read_npz_record(path: Path) -> Record:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(f"{KEYWORD}.npy") as member:
            return Record.find_word(member.read(MAX_BYTES))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError) as error:
        raise NoRecord from error


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a row for each step. One row may hold a Record under KEYWORD, the last column.

    A column, unlike a comment line, leaves the file plain CSV for every reader.
    """
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = None
        for row in rows:
            if writer is None:
                writer = csv.DictWriter(file, list({**row, KEYWORD: ""}))
                writer.writeheader()
            writer.writerow(_cells(row))


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(_cells, rows))
    return text.getvalue()


def _cells(row: Mapping[str, Any]) -> dict[str, Any]:
    def cell(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")):
            return f"'{value}"  # Or a spreadsheet would run it as a formula.
        return value.to_word() if isinstance(value, Record) else value

    return {name: cell(value) for name, value in row.items()}


def read_csv_record(path: Path) -> Record:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - MAX_BYTES, 0))
        return Record.find_word(file.read())
