"""A looping GIF, with one palette chosen for the whole film so that the paper never flickers."""

import os
from pathlib import Path

from irongall.formats.ffmpeg import run_ffmpeg
from irongall.formats.record import MAX_BYTES, PREFIX, NoRecord, Record

SIGNATURE = b"GIF8"
MAX_FPS = 50  # Browsers slow down anything faster.

_COMMENT, _TRAILER = b"\x21\xfe", b"\x3b"
_BLOCK = 255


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
