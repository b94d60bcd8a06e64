"""A JPEG written strip by strip.

Each strip is encoded by itself with the same tables. A restart marker between two strips resets the
decoder to just the state that the second began in.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from irongall.core.page import Size
from irongall.formats import profiles
from irongall.formats.record import MAX_BYTES, Record
from irongall.kernels.arrays import Bytes

SIGNATURE = b"\xff\xd8\xff"
MAX_SIDE = 65_500

_FRAME, _FIRST_RESTART, _SCAN, _INTERVAL, _COMMENT = 0xC0, 0xD0, 0xDA, 0xDD, 0xFE
_END = b"\xff\xd9"
_BLOCK = 8
_LONGEST_SEGMENT = 65_000


def encode(rgb: Bytes, dpi: float) -> bytes:
    """Encode pixels as a JPEG, with color at full resolution, since halving it dulls fine lines."""
    file, options = io.BytesIO(), {"dpi": (dpi, dpi), "icc_profile": profiles.srgb()}
    Image.fromarray(rgb).save(file, "JPEG", quality=92, subsampling=0, **options)
    return file.getvalue()


def write_jpeg(
    path: Path, size: Size, record: Record, strips: Iterable[bytes], *, rows: int
) -> None:
    """Join encoded strips into one JPEG.

    Every strip but the last has so many `rows`: a multiple of 8, and at most 64.
    """
    with path.open("wb") as file:
        for number, strip in enumerate(strips):
            encoded = io.BytesIO(strip)
            header = list(_segments(encoded))
            if number:
                file.write(bytes([0xFF, _FIRST_RESTART + (number - 1) % 8]))
            else:
                _write_header(file, header, size, record, rows)
            file.write(encoded.read().removesuffix(_END))
        file.write(_END)


def read_record(path: Path) -> Record:
    with path.open("rb") as file:
        head = io.BytesIO(file.read(MAX_BYTES))
    return Record.find_word(b"".join(data for kind, data in _segments(head) if kind == _COMMENT))


def _write_header(
    file: BinaryIO, segments: Iterable[tuple[int, bytes]], size: Size, record: Record, rows: int
) -> None:
    def write(kind: int, data: bytes) -> None:
        file.write(struct.pack(">BBH", 0xFF, kind, len(data) + 2) + data)

    file.write(SIGNATURE[:2])
    for kind, data in segments:
        if kind == _FRAME:
            word = record.to_word().encode()
            for start in range(0, len(word), _LONGEST_SEGMENT):
                write(_COMMENT, word[start : start + _LONGEST_SEGMENT])
            data = data[:1] + struct.pack(">H", size.height) + data[3:]
        elif kind == _SCAN:
            write(_INTERVAL, struct.pack(">H", -(-size.width // _BLOCK) * (rows // _BLOCK)))
        write(kind, data)


def _segments(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The kind and data of each segment up to the start of the pixels, where it leaves the file."""
    file.seek(2)
    kind = None
    while kind != _SCAN and len(header := file.read(4)) == 4 and header[0] == 0xFF:
        _, kind, length = struct.unpack(">BBH", header)
        yield kind, file.read(max(length - 2, 0))
