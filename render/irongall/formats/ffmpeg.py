"""Runs ffmpeg.

imageio's own writer is not used: it rescales to multiples of 16, converts to untagged BT.601 and
ignores ffmpeg's exit code.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg
import numpy as np

from irongall.core.arrays import Array
from irongall.core.errors import WorkError
from irongall.core.page import Size
from irongall.formats.record import NoRecord, Record


def read_record(path: Path, container: str) -> Record:
    # Naming the format and the protocol keeps ffmpeg from taking the file for a playlist or a URL.
    source = ["-f", container, "-i", f"file:{path.absolute()}"]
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


def decode(path: Path, container: str, size: Size) -> Iterator[Array]:
    """A film's frames as RGBA. Raises ValueError if it is damaged."""
    source = ["-xerror", "-f", container, "-i", f"file:{path.absolute()}", "-map", "0:v:0"]
    command = [
        *_ffmpeg(),
        *source,
        "-fps_mode",
        "passthrough",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgba",
        "-",
    ]
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **quiet) as decoder:  # type: ignore[call-overload]
        while frame := decoder.stdout.read(4 * size.width * size.height):
            yield np.frombuffer(frame, np.uint8).reshape(size.height, size.width, 4)
    if decoder.returncode:
        raise ValueError("The decoder failed.")


def _ffmpeg() -> list[str]:
    try:
        program = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise WorkError("No ffmpeg found. Install it, or set IMAGEIO_FFMPEG_EXE to it.") from None
    if Path(program).name != program:  # It will run in another folder.
        program = str(Path(program).absolute())
    return [program, "-hide_banner", "-loglevel", "error", "-y"]


def run_ffmpeg(arguments: list[str], folder: Path, frames: Iterable[Array] = ()) -> None:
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
                f"The encoder failed with exit code {encoder.returncode}. It said:\n{words}",
                may_pass=True,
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
