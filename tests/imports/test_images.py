"""A photograph gives the same mask however it was saved."""

import io
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from helpers import difference
from irongall.core.errors import SettingError
from irongall.imports.images import darkness_of_image

LIGHT = np.ones((48, 64))
LIGHT[8:40, 8:20], LIGHT[32:40, 8:48] = 0.0, 0.4  # An L, which shows any turn or mirroring.
RGB = np.dstack([LIGHT] * 3)


def whole(light, kind):
    return np.rint(light * np.iinfo(kind).max).astype(kind)


def by_pillow(pixels, format, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def tiff(samples, photometric="minisblack", **options):
    tifffile.imwrite(file := io.BytesIO(), samples, photometric=photometric, **options)
    return file.getvalue()


def png_of_16_bits(light, clear):
    """With the white parts black but transparent."""
    samples = np.where(light == 1, clear, whole(light, "u2")).astype(">u2")
    header = struct.pack(">IIBBBBB", 64, 48, 16, 2 * (light.ndim == 3), 0, 0, 0)
    chunks = {
        b"IHDR": header,
        b"tRNS": struct.pack(">H", clear) * (3 if light.ndim == 3 else 1),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def exif(*entries):
    rows = b"".join(struct.pack("<HHI4s", *each) for each in entries)
    return b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<H", len(entries)) + rows + bytes(4)


TURNED, SIDEWAYS = (274, 3, 1, b"\x06\0\0\0"), whole(np.rot90(LIGHT), "u1")
ON_BLACK = np.where(LIGHT == 1, 0, LIGHT)
EXACT = {
    "16 bits": tiff(whole(LIGHT, "u2")),
    "16 bits with a sign": tiff(whole(LIGHT, "i2")),
    "16 bits, white is zero": tiff(whole(1 - LIGHT, "u2"), "miniswhite"),
    "the same, big-endian": tiff(whole(1 - LIGHT, "u2"), "miniswhite", byteorder=">"),
    "8 bits, white is zero": tiff(whole(1 - LIGHT, "u1"), "miniswhite"),
    "32 bits": tiff(whole(LIGHT, "u4")),
    "32 bits with a sign": tiff(whole(LIGHT, "i4")),
    "1000 levels in 32": tiff(np.rint(1000 * LIGHT).astype("u4")),
    "20 bits in 32": tiff(np.rint(LIGHT * ((1 << 20) - 1)).astype("u4")),
    "a spare channel": tiff(np.dstack([RGB, 0 * LIGHT]).astype("f4"), "rgb", extrasamples=[0]),
    "8 bits in 32": by_pillow(whole(LIGHT, "u1").astype("i4"), "TIFF"),
    "16 bits in 32": by_pillow(whole(LIGHT, "u2").astype("i4"), "TIFF", compression="tiff_lzw"),
    "floats": tiff(LIGHT.astype("f4")),
    "floats, white is zero": tiff((1 - LIGHT).astype("f4"), "miniswhite"),
    "half floats": tiff(LIGHT.astype("f2")),
    "floats in color": tiff(RGB.astype("f4"), "rgb"),
    "32 bits in planes": tiff(whole(RGB, "u4").transpose(2, 0, 1), "rgb", planarconfig="separate"),
    "16 bits and alpha": tiff(whole(np.dstack([ON_BLACK, LIGHT < 1]), "u2"), extrasamples=[2]),
    "a turned TIFF": tiff(SIDEWAYS, extratags=[(274, 3, 1, 6)]),
    "a turned deep one": tiff(np.rot90(LIGHT), extratags=[(274, 3, 1, 6)]),
    "a clear gray": png_of_16_bits(LIGHT, 0x1234),
    "a clear color": png_of_16_bits(RGB, 0x1234),
    "a turned PNG": by_pillow(SIDEWAYS, "PNG", exif=exif(TURNED)),
}
LOSSY = {
    "AVIF": by_pillow(whole(RGB, "u1"), "AVIF", quality=95),
    "a turned AVIF": by_pillow(SIDEWAYS, "AVIF", quality=95, exif=exif(TURNED)),
    "HEIC": (Path(__file__).parent / "letter.heic").read_bytes(),  # Turned, as a phone saves it.
    "text for a number": by_pillow(SIDEWAYS, "JPEG", exif=exif(TURNED, (282, 2, 3, b"72\0\0"))),
    "no real turn": by_pillow(whole(LIGHT, "u1"), "JPEG", exif=exif((274, 2, 3, b"up\0\0"))),
    "broken EXIF": by_pillow(whole(LIGHT, "u1"), "JPEG", exif=b"Exif\0\0nonsense"),
}


@pytest.mark.parametrize("name", EXACT | LOSSY)
def test_the_mask_is_that_of_the_plain_file(name):
    plain = darkness_of_image(by_pillow(whole(LIGHT, "u1"), "PNG"))
    assert sorted(set(plain.flat)) == [0, 7, 15]
    apart = difference(darkness_of_image((EXACT | LOSSY)[name]), plain)
    assert apart.max() <= (1 if name in EXACT else 2)  # 0.4 lies on the edge between two levels.
    assert (apart[LIGHT == 1] == 0).all()


@settings(max_examples=300)
@given(
    st.sampled_from([*EXACT.values(), *LOSSY.values()]), st.integers(0, 400), st.binary(max_size=4)
)
def test_any_damage_is_read_or_refused(content, place, noise):
    with suppress(SettingError):
        assert (
            darkness_of_image(content[:place] + noise + content[place + len(noise) :]).max() == 15
        )
