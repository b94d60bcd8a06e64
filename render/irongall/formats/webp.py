"""An animated WebP, with its record in a chunk of its own."""

import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from irongall.formats.ffmpeg import run_ffmpeg
from irongall.formats.record import MAX_BYTES, Record
from irongall.kernels.arrays import Array

FORM = b"WEBP"  # which follows "RIFF" and the file's length
MAX_FPS = 90  # Browsers slow down any frame of 10 ms or less.
# Draft, good and master.
SETTINGS = ("-quality 65 -compression_level 2", "-quality 88", "-lossless 1 -quality 50")

_CHUNK = b"GALL"


def write_webp(path: Path, source: str, settings: str, record: Record) -> None:
    """Write a WebP from `source`, which is ffmpeg's arguments for an input beside `path`."""
    encoder = (
        f"-fps_mode passthrough -enc_time_base 1/1000 -c:v libwebp_anim -pix_fmt bgra {settings}"
    )
    run_ffmpeg(f"{source} {encoder} -loop 0 -f webp {path.name}".split(), path.parent)
    word = record.to_word().encode()
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.writelines([_CHUNK, len(word).to_bytes(4, "little"), word, bytes(len(word) % 2)])
        length = file.tell() - 8
        file.seek(4)
        file.write(length.to_bytes(4, "little"))


def read_record(path: Path) -> Record:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - MAX_BYTES, 0))
        return Record.find_word(file.read())


def decode(path: Path, rate: Fraction) -> Iterator[Array]:
    """What it shows at each tick of a rate, as RGBA. Frames that were alike are stored as one."""
    ticks = 0
    with Image.open(path, formats=["WEBP"]) as image:
        for frame in ImageSequence.Iterator(image):
            pixels = np.array(frame.convert("RGBA"))
            ends = frame.info.get("timestamp", 0) + frame.info.get("duration", 0)
            for _ in range(max(round(ends * rate / 1000) - ticks, 1)):
                ticks += 1
                yield pixels
