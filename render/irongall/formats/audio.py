"""A soundtrack's file: read as samples, or fitted to a film."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from irongall.core.errors import SettingError
from irongall.formats.ffmpeg import REPEATABLE, EncoderError, piped_from, run_ffmpeg
from irongall.kernels.arrays import Floats

KEY = ("video", "soundtrack")
_FILES = "wav,w64,aiff,caf,flac,mp3,aac,ogg,mov,matroska"  # No playlists, which name others.
_BLOCK = 1 << 19  # Samples.


def samples_of(source: Path, rate: int, most_seconds: float) -> Iterator[Floats]:
    """A file's sound as (n, 2) blocks, with the lowest channel of a 5.1 mix too.

    Raises SettingError if it has none, or too much.
    """
    mixing = f"aresample={rate}:ochl=stereo:osf=flt:lfe_mix_level=1"
    arguments = [*_reading(source), *f"-af {mixing} -f f32le -".split()]
    count = 0
    try:
        for block in piped_from(arguments, 8 * _BLOCK):
            if (count := count + len(block) // 8) > most_seconds * rate:
                problem = f"{source.name} lasts over {most_seconds / 60:,.0f} minutes. Shorten it."
                raise SettingError(KEY, problem)
            yield np.nan_to_num(np.frombuffer(block, "<f4").reshape(-1, 2), posinf=0, neginf=0)
    except ValueError:
        count = 0
    if not count:
        raise _unreadable(source)


def prepare_sound(
    source: Path, path: Path, offset: float, seconds: float, fades: tuple[float, float]
) -> None:
    """Write a soundtrack from an offset on, as long as the film, and fading with it.

    Raises SettingError if the source cannot be read.
    """
    fade_in, fade_out = (min(max(each, 0.01), seconds) for each in fades)  # A hard cut would click.
    fading = f"afade=in:d={fade_in:.6f},afade=out:st={seconds - fade_out:.6f}:d={fade_out:.6f}"
    moving = f"atrim=start={offset:.6f}," if offset > 0 else ""
    moving += f"adelay={-1000 * offset:.3f}:all=1," if offset < 0 else ""
    counting = "asetpts=N/SR/TB,"
    shape = f"{counting}{moving}{counting if moving else ''}apad,atrim=0:{seconds:.6f},{fading}"
    rest = f"-map_metadata -1 -af {shape} -ar 48000 -ac 2 -c:a flac {REPEATABLE} -f flac"
    try:
        run_ffmpeg([*_reading(source), *rest.split(), path.name], path.parent)
    except EncoderError as error:
        if "No space left" in str(error):  # The file is not at fault.
            raise
        raise _unreadable(source) from None


def _unreadable(source: Path) -> SettingError:
    cure = "Give a WAV, FLAC, MP3, M4A or Ogg file."
    return SettingError(KEY, f"no sound could be read from {source.name}. {cure}")


def _reading(source: Path) -> list[str]:
    guards = f"-protocol_whitelist file -format_whitelist {_FILES}"
    return [*guards.split(), "-i", f"file:{source}", "-map", "0:a:0"]
