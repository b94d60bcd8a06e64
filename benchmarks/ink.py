"""Short strokes, and long colored trails, on a 1920x1080 page, against cairo and Skia."""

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
TRAILS, VERTICES, STEP = 2000, 100, 7.0
SIZE = Size(1920, 1080)
COLOR = (0.1, 0.08, 0.05)


def run() -> Iterator[bool]:
    yield from short_strokes()
    yield from long_trails()


def long_trails() -> Iterator[bool]:
    """Each winds across the page, and changes color as it goes. Skia's gradient is straight,
    so only the two coverages are compared.
    """
    start = np.stack([chance.uniform(2, axis, TRAILS) for axis in "xy"], axis=1) * SIZE
    turns = chance.uniform(2, "turn", TRAILS * VERTICES).reshape(TRAILS, VERTICES) - 0.5
    heading = 2 * np.pi * chance.uniform(2, "heading", TRAILS)[:, None] + 0.4 * turns.cumsum(1)
    points = start[:, None] + STEP * np.stack([np.cos(heading), np.sin(heading)], -1).cumsum(1)
    ends = chance.uniform(2, "color", 6 * TRAILS).reshape(TRAILS, 2, 1, 3)
    colors = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * np.linspace(0, 1, VERTICES)[:, None]
    starts, scale = VERTICES * np.arange(TRAILS + 1), min(SIZE)
    marks = strokes(starts, points.reshape(-1, 2) / scale, WIDTH / scale, OPACITY, colors)

    paths, shaders = [], []
    for line, (first, last) in zip(points.tolist(), ends[:, :, 0].tolist(), strict=True):
        vertices = [skia.Point(*each) for each in line]
        paths.append(skia.Path().addPoly(vertices, False))
        inks = [skia.Color4f(*each, 1).toColor() for each in (first, last)]
        shaders.append(skia.GradientShader.MakeLinear([vertices[0], vertices[-1]], inks))

    def with_skia() -> Array:
        """One call for each trail, with its path and gradient made beforehand."""
        pixels, paint = np.zeros((SIZE.height, SIZE.width, 4), np.uint8), _skia_pen()
        with skia.Surface(pixels, alphaType=skia.kPremul_AlphaType) as canvas:
            for path, shader in zip(paths, shaders, strict=True):
                paint.setShader(shader)
                canvas.drawPath(path, paint)
        return pixels.view(np.uint32)[..., 0]

    def ink() -> Array:
        return Raster([marks], SIZE).whole()

    apart = np.abs((ink() >> 24).astype(int) - (with_skia() >> 24)).mean()
    peer, own = race(8, with_skia, ink)
    note("Long trails: Skia", f"{peer * 1e3:.0f} ms; {apart:.1f} levels of 255 from irongall")
    note("irongall", f"{own * 1e3:.1f} ms")
    yield at_least("Per core", peer / own, 10, aim=20)


def _skia_pen() -> skia.Paint:
    return skia.Paint(
        Color4f=skia.Color4f(*COLOR, OPACITY),
        AntiAlias=True,
        Style=skia.Paint.kStroke_Style,
        StrokeWidth=WIDTH,
        StrokeCap=skia.Paint.kRound_Cap,
        StrokeJoin=skia.Paint.kRound_Join,
    )


def short_strokes() -> Iterator[bool]:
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
        pixels, paint = np.zeros((SIZE.height, SIZE.width, 4), np.uint8), _skia_pen()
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
    yield at_least("Per core, over the faster", min(peer_times) / alone, 18, aim=25)
    yield at_least("Two threads over one", alone / threaded, 1.7)
