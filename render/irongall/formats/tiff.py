"""A TIFF written strip by strip."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Literal

from zlib_ng import zlib_ng

from irongall.core.page import Size
from irongall.formats.record import Record
from irongall.kernels.arrays import Array

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_LEVEL = 3
_CLASSIC_BYTES = 3 << 30  # Of raw pixels. Beyond this, offsets might not fit in 32 bits.

Channels = Literal["RGB", "RGBA", "CMYK"]


def deflate(pixels: Array) -> bytes:
    return zlib_ng.compress(pixels.data, _LEVEL)


def write_tiff(
    path: Path,
    size: Size,
    dpi: float,
    record: Record,
    strips: Iterator[bytes],
    *,
    rows: int,
    channels: Channels,
    profile: bytes,
    depth: int = 8,
) -> None:
    """Join deflated strips into one TIFF. Every strip but the last has so many `rows`."""
    import tifffile  # It takes a tenth of a second, which other formats should not pay.

    resolution = Fraction(dpi).limit_denominator(10_000).as_integer_ratio()
    tifffile.imwrite(
        path,
        strips,
        bigtiff=size.width * size.height * len(channels) * depth // 8 > _CLASSIC_BYTES,
        shape=(size.height, size.width, len(channels)),
        dtype=f"uint{depth}",
        photometric="separated" if channels == "CMYK" else "rgb",
        planarconfig="contig",
        extrasamples=["unassalpha"] if channels == "RGBA" else (),
        rowsperstrip=rows,
        compression="zlib",
        resolution=(resolution, resolution),
        resolutionunit="inch",
        iccprofile=profile,
        description=record.to_word(),
        software="irongall",
        metadata=None,
    )
