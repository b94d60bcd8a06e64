"""Runs ffmpeg.

imageio's own writer is not used: it rescales to multiples of 16, converts to untagged BT.601 and
ignores ffmpeg's exit code.
"""

import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from subprocess import DEVNULL, PIPE

import imageio_ffmpeg
import numpy as np

from irongall.core.errors import WorkError
from irongall.core.page import Size
from irongall.formats.record import WORD, NoRecord, Record
from irongall.kernels.arrays import Array

REPEATABLE = "-fflags +bitexact -flags:v +bitexact -flags:a +bitexact"

_LONGEST_WEBM_TAG = 1 << 24  # That ffmpeg will read.
_REST = "IRONGALL_REST"
_CURES = {
    "SIGXFSZ": "A file passed the largest size allowed. Raise ulimit -f, or use another disk.",
    "SIGXCPU": "It ran past the time allowed. Raise ulimit -t.",
    "SIGKILL": "Most likely memory ran out. Lower the size, or close other programs.",
}


class EncoderError(WorkError):
    """ffmpeg started, and then failed."""


def read_record(path: Path, container: str) -> Record:
    tags = _inspect(path, container, "-f ffmetadata -")
    if tags.returncode:
        raise NoRecord
    lines = tags.stdout.replace(b"\\", b"")
    word, rest = WORD.search(lines), re.search(rf"(?m)^{_REST}=(.*)".encode(), lines)
    return Record.find_word(word[0] + rest[1] if word and rest else lines)


def tags_holding(record: Record, container: str) -> str:
    """A record as a file of ffmpeg's metadata: in the comment, and if need be in one tag more."""
    word = record.to_word()
    cut = _LONGEST_WEBM_TAG if container == "webm" else len(word)
    tags = {"comment": word[:cut], _REST: word[cut:]}
    escaped = {name: text.replace("=", r"\=") for name, text in tags.items() if text}
    return ";FFMETADATA1\n" + "".join(f"{name}={text}\n" for name, text in escaped.items())


def frame_sizes(path: Path, container: str) -> list[int]:
    """The bytes of each encoded frame of a film, in the order that they are decoded."""
    listing = _inspect(path, container, "-map 0:v:0 -c copy -f framecrc -")
    rows = (line.split(b",") for line in listing.stdout.splitlines() if not line.startswith(b"#"))
    if listing.returncode:
        raise EncoderError(_failure(listing.returncode, listing.stderr))
    return [int(row[4]) for row in rows]


def has_sound(path: Path, container: str) -> bool:
    return not _inspect(path, container, "-map 0:a -c copy -f null -").returncode


def decode(path: Path, container: str, size: Size, rate: Fraction) -> Iterator[Array]:
    """What a film shows at each tick of a rate, as RGBA. Raises ValueError if it is damaged."""
    raw = f"-xerror -map 0:v:0 -vf fps={rate} -f rawvideo -pix_fmt rgba -"
    for frame in piped_from(_reading(path, container, raw), 4 * size.width * size.height):
        yield np.frombuffer(frame, np.uint8).reshape(size.height, size.width, 4)


def piped_from(arguments: list[str], piece: int) -> Iterator[bytes]:
    """What ffmpeg writes, so many bytes at a time. Raises ValueError if it fails."""
    command = [*_ffmpeg(), *arguments]
    with subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL) as decoder:
        assert decoder.stdout
        while content := decoder.stdout.read(piece):
            yield content
    if decoder.returncode:
        raise ValueError("The decoder failed.")


def _inspect(path: Path, container: str, output: str) -> subprocess.CompletedProcess[bytes]:
    command = [*_ffmpeg(), *_reading(path, container, output)]
    return subprocess.run(command, stdin=DEVNULL, capture_output=True)


def _reading(path: Path, container: str, output: str) -> list[str]:
    # Naming the format and the protocol keeps ffmpeg from taking the file for a playlist or a URL.
    return ["-f", container, "-i", f"file:{path.absolute()}", *output.split()]


def _ffmpeg() -> list[str]:
    try:
        program = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise WorkError("No ffmpeg found. Install it, or set IMAGEIO_FFMPEG_EXE to it.") from None
    if Path(program).name != program:  # It will run in another folder.
        program = str(Path(program).absolute())
    return [program, "-hide_banner", "-loglevel", "error", "-y"]


def run_ffmpeg(arguments: list[str], folder: Path, frames: Iterable[Array] = ()) -> None:
    """Run ffmpeg in a folder, piping it any frames. Raises EncoderError if it fails."""
    command = [*_ffmpeg(), *arguments]
    with tempfile.TemporaryFile() as log:  # A pipe could fill up and stall the encoder.
        try:
            encoder = subprocess.Popen(command, cwd=folder, stdin=PIPE, stdout=log, stderr=log)
        except OSError as error:
            raise WorkError(f"Cannot start the encoder {command[0]}: {error.strerror}.") from None
        took_all = _feed(encoder, frames)
        if encoder.returncode or not took_all:
            log.seek(0)
            raise EncoderError(_failure(encoder.returncode, log.read()))


def _failure(code: int, said: bytes) -> str:
    """Why ffmpeg ended, from its exit code and its log."""
    words = said.decode(errors="replace").strip()[-2000:]
    if code < 0:
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        cause = f"was ended by {name}. {_CURES.get(name, 'Run the same command again.')}"
    else:
        cause = f"failed with exit code {code}."
    return f"The encoder {cause}" + (f" It said:\n{words}" if words else "")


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
