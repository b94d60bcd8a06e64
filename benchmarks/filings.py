"""The `lodestone` film against its encoder alone, and how a step grows with the count."""

import resource
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import irongall
from benchmarks.timing import Measured, at_most, best_times, command, note
from irongall.compose.composer import Composer
from irongall.core.snapshot import State
from irongall.formats import video as films
from irongall.formats.ffmpeg import run_ffmpeg
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.frames import paint_frames
from irongall.jobs.simulating import timeline_at
from irongall.kernels.workers import Workers
from irongall.sims.filings.system import Filings

ROUNDS = 2
ENCODING = films.Encoding.of(".mp4", "h264", "good", transparent=False)
TO_BT709 = (
    "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int+bitexact,"
    "format=yuv420p"
)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_command(folder: Path) -> float:
    began = children_cpu()
    command("render lodestone -o film.mp4", folder)
    return children_cpu() - began


def encoder_alone(folder: Path, *, given_rgb: bool) -> float:
    """ffmpeg's own CPU time, with the same settings. Frames are painted before it starts."""
    recipe = irongall.load("lodestone")._recipe
    video, began = recipe.video, children_cpu()
    source = f"-f rawvideo -pix_fmt bgr0 -s {video.size.width}x{video.size.height} -framerate 30"
    from_rgb = f"{source} -i - -vf {TO_BT709} {ENCODING.arguments} part.mp4".split()
    with Workers() as workers:
        context, convert = JobContext(workers), np.asarray if given_rgb else to_yuv420
        timeline = timeline_at(recipe, video.start, context)
        frames = paint_frames(Composer(recipe, video.size), timeline, context, convert)
        for segment in films.segments(video.frame_count):
            ready = list(islice(frames, len(segment)))
            if given_rgb:
                run_ffmpeg(from_rgb, folder, ready)
            else:
                films.encode_segment(folder / "part.mp4", ready, video.size, video.rate, ENCODING)
    return children_cpu() - began


def run() -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rounds = [
            (encoder_alone(folder, given_rgb=True), whole_command(folder)) for _ in range(ROUNDS)
        ]
        converted = encoder_alone(folder, given_rgb=False)
    encoder, ours = map(Measured.best_of, zip(*rounds, strict=True))
    note("ffmpeg alone, CPU time", f"{encoder:.1f} s")
    note("irongall render lodestone, CPU time", f"{ours:.1f} s")
    yield at_most("The command over the encoder", ours / encoder, 1.5, aim=1.2)
    note("Over ffmpeg given frames already in YUV", f"{ours / converted:.2f}x")

    with Workers(1) as workers:
        fewer, more = (Filings(count=count) for count in (100_000, 1_000_000))
        few, many = fewer.begin(1, workers), more.begin(1, workers)

        def two_steps(system: Filings, state: State) -> None:  # Chains creep on every other.
            system.advance(system.advance(state, 0, workers), 1, workers)

        small, large = best_times(15, lambda: two_steps(fewer, few), lambda: two_steps(more, many))
    note("Two steps of 100,000, and of a million", f"{small * 1e3:.1f} ms, {large * 1e3:.1f} ms")
    yield at_most("Ten times the filings", large / small, 12)
