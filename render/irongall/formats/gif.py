"""A looping GIF, with one palette chosen for the whole film so that the paper never flickers."""

import os
from pathlib import Path

import numpy as np

from irongall.formats.ffmpeg import run_ffmpeg
from irongall.formats.record import MAX_BYTES, PREFIX, NoRecord, Record
from irongall.kernels.arrays import Bytes

SIGNATURE = b"GIF8"
MAX_FPS = 50  # Browsers slow down anything faster.

_COMMENT, _TRAILER = b"\x21\xfe", b"\x3b"
_BLOCK = 255
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
_THRESHOLDS = 12 + 15 * _BAYER  # Short of both ends, which would only scatter specks and pinholes.


def write_gif(path: Path, source: str, record: Record) -> None:
    """Write a GIF from `source`, which is ffmpeg's arguments for an input beside `path`."""
    choose = "-vf palettegen=stats_mode=full -update 1"
    run_ffmpeg(f"{source} {choose} palette.png".split(), path.parent)
    # An ordered dither stays still from frame to frame, where a diffused one would crawl.
    use = "-lavfi paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle"
    run_ffmpeg(f"{source} -i palette.png {use} -loop 0 -f gif {path.name}".split(), path.parent)
    word = record.to_word().encode()
    blocks = (word[start : start + _BLOCK] for start in range(0, len(word), _BLOCK))
    with path.open("r+b") as file:
        file.seek(-len(_TRAILER), os.SEEK_END)
        file.writelines([_COMMENT, *(bytes([len(b)]) + b for b in blocks), b"\0", _TRAILER])


def with_two_opacities(rgba: Bytes) -> Bytes:
    """Pixels that are each clear or opaque, by an ordered dither, so that faint lines stay."""
    rows, columns, _ = rgba.shape
    thresholds = np.tile(_THRESHOLDS, (rows // 4 + 1, columns // 4 + 1))[:rows, :columns]
    shows = rgba[..., 3:] > thresholds[..., None]
    return np.concatenate([rgba[..., :3], np.full_like(rgba[..., 3:], 255)], axis=2) * shows


def read_record(path: Path) -> Record:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - MAX_BYTES, 0))
        tail = file.read()
    place, blocks = tail.rfind(PREFIX.encode()) - 1, []
    if place < 0:
        raise NoRecord
    while place < len(tail) and tail[place]:
        blocks.append(tail[place + 1 : place + 1 + tail[place]])
        place += 1 + tail[place]
    return Record.find_word(b"".join(blocks))
