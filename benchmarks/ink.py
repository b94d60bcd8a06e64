"""100,000 strokes, 9 px by 1.2 px, on a 1920x1080 page, against cairo and Skia."""

from collections.abc import Iterator

import cairo
import numpy as np
import skia

from benchmarks.timing import at_least, note, race
from irongall.core.marks import strokes
from irongall.core.page import Size
from irongall.kernels import chance
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.raster import Raster

COUNT, LENGTH, WIDTH, OPACITY = 100_000, 9.0, 1.2, 0.7
SIZE = Size(1920, 1080)
COLOR = (0.1, 0.08, 0.05)


def run() -> Iterator[bool]:
    middle = np.stack([chance.uniform(1, axis, COUNT) for axis in "xy"], axis=1) * SIZE
    half = chance.directions(1, "heading", COUNT) * LENGTH / 2
    ends = np.hstack([middle - half, middle + half])
    listed, scale = ends.tolist(), min(SIZE)
    starts = 2 * np.arange(COUNT + 1)
    marks = strokes(starts, ends.reshape(-1, 2) / scale, WIDTH / scale, OPACITY, np.array(COLOR))

    def with_cairo() -> Array:
        surface = cairo.ImageSurface(cairo.FORMAT_ARGB32, *SIZE)
        context = cairo.Context(surface)
        context.set_line_cap(cairo.LINE_CAP_ROUND)
        context.set_line_width(WIDTH)
        context.set_source_rgba(*COLOR, OPACITY)
        for x, y, end_x, end_y in listed:
            context.move_to(x, y)
            context.line_to(end_x, end_y)
            context.stroke()
        return np.frombuffer(surface.get_data(), np.uint32).reshape(SIZE.height, SIZE.width)

    points = [skia.Point(*each) for each in ends.reshape(-1, 2).tolist()]

    def with_skia() -> Array:
        """On the CPU, in one call, which is its quickest way."""
        pixels = np.zeros((SIZE.height, SIZE.width, 4), np.uint8)
        paint = skia.Paint(
            Color4f=skia.Color4f(*COLOR, OPACITY),
            AntiAlias=True,
            Style=skia.Paint.kStroke_Style,
            StrokeWidth=WIDTH,
            StrokeCap=skia.Paint.kRound_Cap,
        )
        with skia.Surface(pixels, alphaType=skia.kPremul_AlphaType) as canvas:
            canvas.drawPoints(skia.Canvas.kLines_PointMode, points, paint)
        return pixels.view(np.uint32)[..., 0]

    def ink(workers: Workers) -> Array:
        """The whole job: sorting into tiles, inking and compositing."""
        return Raster([marks], SIZE, workers=workers).whole()

    with Workers(1) as one, Workers(2) as two:
        coverage = (ink(one) >> 24).astype(int)
        peers = {
            f"cairo {cairo.cairo_version_string()}": with_cairo,
            f"Skia {skia.__version__}": with_skia,
        }
        *peer_times, alone, threaded = race(16, *peers.values(), lambda: ink(one), lambda: ink(two))
    for (name, peer), seconds in zip(peers.items(), peer_times, strict=True):
        apart = np.abs(coverage - (peer() >> 24)).mean()
        note(name, f"{seconds * 1e3:.0f} ms; {apart:.1f} levels of 255 from irongall on average")
    note("irongall", f"{alone * 1e3:.1f} ms")
    yield at_least("Per core, over the faster", min(peer_times) / alone, 12, aim=25)
    yield at_least("Two threads over one", alone / threaded, 1.7)
