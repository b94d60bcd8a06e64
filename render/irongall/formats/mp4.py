"""H.264 in MP4, through ffmpeg.

imageio's own writer is not used: it rescales to multiples of 16, converts to untagged BT.601 and
ignores ffmpeg's exit code.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import imageio_ffmpeg

from irongall.core.arrays import Array
from irongall.core.errors import WorkError
from irongall.core.page import Size
from irongall.formats.record import NoRecord, Record

_SEGMENT_FRAMES = 120
_SHORTEST_SEGMENT = 3  # Shorter ones do not join with exact timestamps.

_BT709 = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709"
# The bytes depend on x264's thread count, so it is the same on every machine.
_H264 = "-c:v libx264 -crf 18 -preset veryfast -threads 4 -x264-params cpu-independent=1"
_REPEATABLE = "-fflags +bitexact -flags:v +bitexact"


def segments(frame_count: int) -> list[range]:
    """The runs of frames that are encoded apart. They depend on the frame count alone."""
    starts = range(0, max(frame_count - _SHORTEST_SEGMENT + 1, 1), _SEGMENT_FRAMES)
    return [range(*ends) for ends in pairwise([*starts, frame_count])]


def encode_segment(path: Path, frames: Iterable[Array], size: Size, fps: Fraction) -> None:
    """Encode frames from `to_yuv420`. The file's name must be a plain word."""
    source = f"-f rawvideo -pix_fmt yuv420p -s {size.width}x{size.height} -framerate {fps}"
    arguments = f"{source} {_BT709} -i - {_BT709} {_H264} {_REPEATABLE} {path.name}"
    _run_ffmpeg(arguments.split(), path.parent, frames)


def join_segments(path: Path, parts: Sequence[Path], record: Record) -> None:
    """Join segments that lie beside `path`, without encoding again."""
    folder = path.parent
    (folder / "parts.txt").write_text("".join(f"file {part.name}\n" for part in parts))
    comment = record.to_word().replace("=", r"\=")
    (folder / "tags.txt").write_text(f";FFMETADATA1\ncomment={comment}\n")
    inputs = "-f concat -i parts.txt -f ffmetadata -i tags.txt -map 0 -map_metadata 1"
    arguments = f"{inputs} -c copy {_REPEATABLE} -movflags +faststart -f mp4 {path.name}"
    _run_ffmpeg(arguments.split(), folder)


def read_record(path: Path) -> Record:
    # Naming the format and the protocol keeps ffmpeg from taking the file for a playlist or a URL.
    source = ["-f", "mp4", "-i", f"file:{path.absolute()}"]
    try:
        tags = subprocess.run(
            [*_ffmpeg(), *source, "-f", "ffmetadata", "-"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        ).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise NoRecord from error
    return Record.find_word(tags.replace(b"\\", b""))


def _ffmpeg() -> list[str]:
    try:
        program = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise WorkError("No ffmpeg found. Install it, or set IMAGEIO_FFMPEG_EXE to it.") from None
    if Path(program).name != program:  # It will run in another folder.
        program = str(Path(program).absolute())
    return [program, "-hide_banner", "-loglevel", "error", "-y"]


def _run_ffmpeg(arguments: list[str], folder: Path, frames: Iterable[Array] = ()) -> None:
    command = [*_ffmpeg(), *arguments]
    with tempfile.TemporaryFile() as log:  # A pipe could fill up and stall the encoder.
        try:
            encoder = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log
            )
        except OSError as error:
            raise WorkError(f"Cannot start the encoder {command[0]}: {error.strerror}.") from None
        took_all = _feed(encoder, frames)
        if encoder.returncode or not took_all:
            log.seek(0)
            words = log.read().decode(errors="replace").strip()[-2000:] or "(nothing)"
            raise WorkError(
                f"The encoder failed with exit code {encoder.returncode}. It said:\n{words}"
            )


def _feed(encoder: subprocess.Popen[bytes], frames: Iterable[Array]) -> bool:
    """Pipe frames to the encoder and wait for its end. Returns whether it took them all."""
    assert encoder.stdin
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # A wide pipe spares both sides a hundred wake-ups a frame.
            fcntl.fcntl(encoder.stdin, fcntl.F_SETPIPE_SZ, 1 << 20)
    try:
        for frame in frames:
            try:
                encoder.stdin.write(frame.data)
            except OSError:
                return False
    except BaseException:
        encoder.kill()
        raise
    finally:
        with suppress(OSError):
            encoder.stdin.close()
        encoder.wait()
    return True
