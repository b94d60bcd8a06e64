"""Films as files. Each is encoded in segments fixed by frame number, which are then joined."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from irongall.core.page import Size
from irongall.formats import gif, webp
from irongall.formats.ffmpeg import REPEATABLE, frame_sizes, run_ffmpeg, tags_holding
from irongall.formats.levels import LEVELS
from irongall.formats.record import Record
from irongall.kernels.arrays import Array

Quality = Literal["draft", "good", "master"]

ENCODED_WHOLE = (".gif", ".webp")  # Their segments are lossless, and encoded again when joined.

_SEGMENT_FRAMES = 120
_SHORTEST_SEGMENT = 3  # Shorter ones do not join with exact timestamps.

# The pixels are sRGB, which shares BT.709's primaries but not its curve. Tagged with BT.709's
# curve, a film looks lighter than its poster in Apple's players.
_COLOR_TAGS = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"
_TO_BT709 = (
    "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int+bitexact,"
    "format={},setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
)
_RGB_FORMATS = {8: ("rgb24", "rgba"), 16: ("rgb48", "rgba64")}  # Without alpha, and with it.
# QuickTime's own comment has a length of 16 bits, which a long record would overflow.
_LAYOUTS = {
    "mp4": "-movflags +faststart",
    "mov": "-movflags +faststart+use_metadata_tags",
    "webm": "",
}

# Draft, good and master. The bytes depend on an encoder's thread count, so that is fixed.
_H264 = "-c:v libx264 -threads 4 -x264-params cpu-independent=1 -crf {} -preset {}"
_HEVC = (
    "-c:v libx265 -x265-params pools=4:frame-threads=2:info=0:open-gop=0:log-level=error "
    "-tag:v hvc1 -crf {} -preset {}"
)
_VP9 = "-c:v libvpx-vp9 -threads 4 -row-mt 1 -b:v 0 -crf {} -deadline {} -cpu-used {}"
_SETTINGS = {
    "h264": [_H264.format(*each) for each in ((25, "superfast"), (18, "veryfast"), (12, "medium"))],
    "hevc": [_HEVC.format(*each) for each in ((27, "ultrafast"), (19, "veryfast"), (13, "medium"))],
    "vp9": [_VP9.format(*each) for each in ((38, "realtime", 8), (26, "good", 5), (16, "good", 3))],
    "prores": [f"-c:v prores_ks -vendor apl0 -profile:v {each}" for each in ("lt", "hq", "4444")],
}


class Encoding(NamedTuple):
    """How ffmpeg encodes one kind of film, and which pixels it must be given."""

    container: str  # as ffmpeg calls it
    arguments: str
    audio: str | None = None
    takes_yuv: bool = False  # and otherwise RGB, or RGBA if it has alpha
    has_alpha: bool = False
    needs_even_sides: bool = True
    bits_per_pixel: float = 1.0  # about, for fine lines in motion
    codec: str = ""  # if its rate can be capped
    depth: int = 8  # bits for each channel of the pixels that it is given
    at_last: str = ""  # more arguments, for a format that is encoded whole

    @classmethod
    def of(cls, suffix: str, codec: str, quality: Quality, *, transparent: bool) -> "Encoding":
        level = ("draft", "good", "master").index(quality)
        if suffix in ENCODED_WHOLE:
            return cls(
                "matroska",
                "-c:v ffv1",
                has_alpha=transparent,
                needs_even_sides=False,
                bits_per_pixel=12,
                at_last=webp.SETTINGS[level] if suffix == ".webp" else "",
            )
        if suffix == ".mov":
            level = 2 if transparent else level
            pixels = (
                "yuva444p10le" if transparent else "yuv444p10le" if level == 2 else "yuv422p10le"
            )
            arguments = f"{_TO_BT709.format(pixels)} {_SETTINGS['prores'][level]}"
            return cls(
                "mov",
                arguments,
                "-c:a pcm_s24le",
                has_alpha=transparent,
                bits_per_pixel=2 + 2 * level,
                depth=16,
            )
        bits = (0.4, 1.0, 2.0)[level]
        if suffix == ".webm":
            convert = _TO_BT709.format("yuva420p") if transparent else ""
            arguments, audio = f"{convert} {_SETTINGS['vp9'][level]}", "-c:a libopus -b:a 192k"
            return cls(
                "webm",
                arguments,
                audio,
                takes_yuv=not transparent,
                has_alpha=transparent,
                bits_per_pixel=bits,
                codec="vp9",
            )
        return cls(
            "mp4",
            _SETTINGS[codec][level],
            "-c:a aac -b:a 256k",
            takes_yuv=True,
            bits_per_pixel=bits,
            codec=codec,
        )

    def capped(self, megabits: float, frame_count: int, fps: Fraction) -> "Encoding":
        """The same encoding, held to a rate over the film, and to little more in any second."""
        seconds = min(float(frame_count / fps) / len(segments(frame_count)), 4.0)
        # Each segment starts with a full buffer, so the steady rate leaves room to spend that.
        rate, buffer = round(1e6 * megabits * 7 / 8), round(1e6 * megabits * seconds / 8)
        # Under a cap these encoders give the same bytes each time only with one thread on frames.
        repeatable = {
            "h264": ("-threads 4", "-threads 1"),
            "hevc": ("pools=4:frame-threads=2", "pools=none:frame-threads=1"),
            "vp9": ("-b:v 0", f"-b:v {round(0.8 * rate)} -overshoot-pct 0"),
        }
        arguments = self.arguments.replace(*repeatable[self.codec])
        return self._replace(arguments=f"{arguments} -maxrate {rate} -bufsize {max(buffer, 1000)}")


def segments(frame_count: int) -> list[range]:
    """The runs of frames that are encoded apart. They depend on the frame count alone."""
    starts = range(0, max(frame_count - _SHORTEST_SEGMENT + 1, 1), _SEGMENT_FRAMES)
    return [range(*ends) for ends in pairwise([*starts, frame_count])]


def encode_segment(
    path: Path, frames: Iterable[Array], size: Size, fps: Fraction, encoding: Encoding
) -> None:
    """Encode frames as one segment of a film. The file's name must be a plain word."""
    rgb = _RGB_FORMATS[encoding.depth][encoding.has_alpha]
    pixels = f"yuv420p {_COLOR_TAGS}" if encoding.takes_yuv else rgb
    source = f"-f rawvideo -pix_fmt {pixels} -s {size.width}x{size.height} -framerate {fps} -i -"
    tags = "" if encoding.container == "matroska" else _COLOR_TAGS
    arguments = (
        f"{source} {encoding.arguments} {tags} {REPEATABLE} -f {encoding.container} {path.name}"
    )
    run_ffmpeg(arguments.split(), path.parent, frames)


def join_segments(
    path: Path,
    parts: Sequence[tuple[Path, Fraction]],
    record: Record,
    encoding: Encoding,
    sound: Path | None = None,
) -> None:
    """Join segments that lie beside `path`, each with its length in seconds."""
    folder, joined = path.parent, "-f concat -i parts.txt"
    listed = (f"file {part.name}\nduration {float(length):.6f}\n" for part, length in parts)
    (folder / "parts.txt").write_text("".join(listed))
    if path.suffix == ".gif":
        gif.write_gif(path, joined, record)
        return
    if path.suffix == ".webp":
        webp.write_webp(path, joined, encoding.at_last, record)
        return
    (folder / "tags.txt").write_text(tags_holding(record, encoding.container))
    inputs, streams = f"{joined} -f ffmetadata -i tags.txt", "-map 0:v -c:v copy -map_metadata 1"
    if sound:
        inputs, streams = f"{inputs} -i {sound.name}", f"{streams} -map 2:a {encoding.audio}"
    if levels := LEVELS.get(encoding.codec):
        sizes = frame_sizes(folder / "parts.txt", "concat")
        fps = len(sizes) / float(sum(length for _, length in parts))
        level = levels.needed(levels.stated_in(parts[0][0].read_bytes()), sizes, fps)
        streams += f" -bsf:v {encoding.codec}_metadata=level={level}"
    layout = _LAYOUTS[encoding.container]
    arguments = f"{inputs} {streams} {REPEATABLE} {layout} -f {encoding.container} {path.name}"
    run_ffmpeg(arguments.split(), folder)
