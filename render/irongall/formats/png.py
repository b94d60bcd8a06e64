"""A PNG written band by band, so that no poster is ever whole in memory."""

import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from zlib_ng import zlib_ng

from irongall.core.page import Size
from irongall.formats import profiles
from irongall.formats.record import KEYWORD, MAX_BYTES, NoRecord, Record
from irongall.kernels.arrays import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"

_LEVEL = 3  # On paper grain, higher levels take several times as long to save a few percent.
_BAND = struct.Struct(">IQ")
_COLOR_TYPES = {1: 0, 3: 2, 4: 6}  # For each number of channels.
_ZLIB_HEADER = b"\x78\x5e"
_LAST_BLOCK = b"\x03\x00"
_ADLER_MODULUS = 65521
_METERS_PER_INCH = 0.0254
_RECORD_HEADER = KEYWORD.encode() + bytes(5)  # iTXt: not compressed, in no language.


class Deflated(NamedTuple):
    """A band compressed by itself, so that bands can be compressed on any thread."""

    data: bytes
    checksum: int
    length: int

    def to_bytes(self) -> bytes:
        return _BAND.pack(self.checksum, self.length) + self.data

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Deflated":
        return cls(packed[_BAND.size :], *_BAND.unpack_from(packed))


def deflate(rgb: Array) -> Deflated:
    """Compress (rows, width, channels) levels of 8 or 16 bits."""
    # Each row begins with its filter. None does best on grain.
    rows = np.zeros((len(rgb), 1 + rgb[0].nbytes), np.uint8)
    rows[:, 1:].view(rgb.dtype.newbyteorder(">"))[:] = rgb.reshape(len(rgb), -1)
    packer = zlib_ng.compressobj(_LEVEL, wbits=-zlib_ng.MAX_WBITS)
    data = packer.compress(rows.data) + packer.flush(zlib_ng.Z_SYNC_FLUSH)
    return Deflated(data, zlib_ng.adler32(rows.data), rows.size)


def write_png(
    path: Path,
    size: Size,
    dpi: float,
    record: Record,
    bands: Iterable[Deflated],
    *,
    channels: int = 3,
    depth: int = 8,
) -> None:
    with path.open("wb") as file:
        about = chunks_about(dpi, record)
        if channels == 1:  # Its levels are amounts of ink, which nothing may convert.
            del about[b"iCCP"]
        write_image(file, size, bands, about, channels=channels, depth=depth)


def chunks_about(dpi: float, record: Record) -> dict[bytes, bytes]:
    """The chunks that describe an image: its color profile, its resolution and the record."""
    per_meter = round(dpi / _METERS_PER_INCH)
    return {
        b"iCCP": b"sRGB\0\0" + zlib_ng.compress(profiles.srgb()),
        b"pHYs": struct.pack(">IIB", per_meter, per_meter, 1),
        b"iTXt": _RECORD_HEADER + record.to_json().encode(),
    }


def write_image(
    file: BinaryIO,
    size: Size,
    bands: Iterable[Deflated],
    about: dict[bytes, bytes],
    *,
    channels: int,
    depth: int = 8,
) -> None:
    """Write a PNG to an open file. `about` holds the chunks that go before the pixels."""
    file.write(SIGNATURE)
    header = struct.pack(">IIBBBBB", *size, depth, _COLOR_TYPES[channels], 0, 0, 0)
    for kind, data in {b"IHDR": header, **about}.items():
        _write_chunk(file, kind, data)
    for data in zlib_stream(bands):
        _write_chunk(file, b"IDAT", data)
    _write_chunk(file, b"IEND", b"")


def zlib_stream(bands: Iterable[Deflated]) -> Iterator[bytes]:
    """Bands joined into one zlib stream."""
    yield _ZLIB_HEADER
    checksum = zlib_ng.adler32(b"")
    for band in bands:
        yield band.data
        checksum = _extend_checksum(checksum, band)
    yield _LAST_BLOCK + struct.pack(">I", checksum)


def read_record(path: Path) -> Record:
    with path.open("rb") as file:
        file.seek(len(SIGNATURE))
        while len(header := file.read(8)) == 8:
            length, kind = struct.unpack(">I4s", header)
            if kind != b"iTXt" or length > MAX_BYTES:
                file.seek(length + 4, os.SEEK_CUR)
                continue
            data, checksum = file.read(length), file.read(4)
            if data.startswith(_RECORD_HEADER) and checksum == _crc(kind, data):
                return Record.from_json(data.removeprefix(_RECORD_HEADER))
    raise NoRecord


def _write_chunk(file: BinaryIO, kind: bytes, data: bytes) -> None:
    file.writelines([struct.pack(">I", len(data)), kind, data, _crc(kind, data)])


def _crc(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", zlib_ng.crc32(data, zlib_ng.crc32(kind)))


def _extend_checksum(checksum: int, band: Deflated) -> int:
    """The Adler-32 of what came before and then the band, from the checksums of the two."""
    (high, low), (band_high, band_low) = divmod(checksum, 1 << 16), divmod(band.checksum, 1 << 16)
    high = (high + band_high + band.length * (low - 1)) % _ADLER_MODULUS
    return high << 16 | (low + band_low - 1) % _ADLER_MODULUS
