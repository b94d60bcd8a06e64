"""Links as smooth curves, joined end to end into long strokes."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.layers.particles.tendrils.network import Links

_MOST_PIECES = 24
_NONE = -1
_ALMOST_ALL = 1 - 1e-6  # The end of a link must not be taken for the start of the next.


class Curves(NamedTuple):
    """The tendrils as polylines on the page, with a weight at each vertex."""

    starts: Integers  # as in Strokes
    point: Floats
    weight: Floats
    place: Floats  # of each vertex: the number of its link, plus its share of the way along it


@kernel
def trace(links: Links, weight: Floats, point: Floats, heading: Floats, tolerance: float) -> Curves:
    """Draw each link as a Hermite curve between (particles, 2) page points and headings.

    `weight` is (links, 2): at the start of each link and at its end. Unit headings give round
    curves, and shorter ones tighten them toward corners.
    """
    following = _join(links, weight, len(point))
    pieces = np.empty(len(following), np.int32)
    continues = np.zeros(len(following), np.bool_)
    for link in range(len(following)):
        pieces[link] = _pieces(point, heading, links.source[link], links.target[link], tolerance)
        if following[link] != _NONE:
            continues[following[link]] = True

    most = pieces.sum() + len(pieces)
    starts = np.zeros(len(pieces) + 1, np.int64)
    curves = Curves(starts, np.empty((most, 2)), np.empty(most), np.empty(most))
    stroke = vertex = 0
    for rings_too in (False, True):  # Whatever the open chains leave undrawn is a closed ring.
        for first in range(len(pieces)):
            if not pieces[first] or (continues[first] and not rings_too):
                continue
            link = first
            while link != _NONE and pieces[link]:
                i, j = links.source[link], links.target[link]
                for piece in range(0 if link == first else 1, pieces[link] + 1):
                    share = piece / pieces[link]
                    x, y = _hermite(point, heading, i, j, share)
                    curves.point[vertex, 0], curves.point[vertex, 1] = x, y
                    curves.weight[vertex] = weight[link, 0] * (1 - share) + weight[link, 1] * share
                    curves.place[vertex] = link + min(share, _ALMOST_ALL)
                    vertex += 1
                pieces[link] = 0
                link = following[link]
            stroke += 1
            curves.starts[stroke] = vertex
    used = slice(0, vertex)
    return Curves(starts[: stroke + 1], curves.point[used], curves.weight[used], curves.place[used])


def blend_along(curves: Curves, links: Links, values: Floats) -> Floats:
    """(particles, n) values as (vertices, n), blended from each link's source to its target."""
    link = curves.place.astype(np.int64)
    start, end = (np.take(values, ends[link], axis=0) for ends in (links.source, links.target))
    return start + (end - start) * (curves.place - link).astype(values.dtype)[:, None]


def heaviest_last(curves: Curves) -> Curves:
    """Put trunks on top, so that a pale tributary never shows inside one."""
    starts = curves.starts
    order = np.argsort(np.maximum.reduceat(curves.weight, starts[:-1]), kind="stable")
    return _reordered(curves, order)


@kernel
def _reordered(curves: Curves, order: Integers) -> Curves:
    starts, point, weight, along = curves
    moved = Curves(
        np.zeros_like(starts), np.empty_like(point), np.empty_like(weight), np.empty_like(along)
    )
    vertex = 0
    for place, stroke in enumerate(order):
        for old in range(np.uint64(starts[stroke]), np.uint64(starts[stroke + 1])):
            moved.point[vertex, 0], moved.point[vertex, 1] = point[old, 0], point[old, 1]
            moved.weight[vertex], moved.place[vertex] = weight[old], along[old]
            vertex += 1
        moved.starts[place + 1] = vertex
    return moved


@kernel
def _join(links: Links, weight: Floats, count: int) -> Integers:
    """For each link, the one that carries its stroke on: the heaviest in meets the heaviest out."""
    arriving, leaving = np.full(count, _NONE, np.int32), np.full(count, _NONE, np.int32)
    for link in range(len(weight)):
        i, j = links.source[link], links.target[link]
        if leaving[i] == _NONE or weight[link, 0] > weight[leaving[i], 0]:
            leaving[i] = link
        if arriving[j] == _NONE or weight[link, 1] > weight[arriving[j], 1]:
            arriving[j] = link
    following = np.full(len(weight), _NONE, np.int32)
    for i in range(count):
        before, after = arriving[i], leaving[i]
        if _NONE not in (before, after) and abs(weight[before, 1] - weight[after, 0]) < 1e-3:
            following[before] = after
    return following


@inline
def _pieces(point: Floats, heading: Floats, i: int, j: int, tolerance: float) -> int:
    """How many chords keep a curve within tolerance. The gap falls as their number squared."""
    dx, dy = point[j, 0] - point[i, 0], point[j, 1] - point[i, 1]
    leaving = heading[i, 0] * dy - heading[i, 1] * dx
    arriving = heading[j, 0] * dy - heading[j, 1] * dx
    bend = max(abs(2 * leaving + arriving), abs(leaving + 2 * arriving))
    return min(int(math.sqrt(bend / (4 * tolerance))) + 1, _MOST_PIECES)


@inline
def _hermite(point: Floats, heading: Floats, i: int, j: int, t: float) -> tuple[float, float]:
    dx, dy = point[j, 0] - point[i, 0], point[j, 1] - point[i, 1]
    length = math.sqrt(dx * dx + dy * dy)
    along = t * t * (3 - 2 * t)
    leaving, arriving = length * t * (1 - t) ** 2, length * t * t * (t - 1)
    return (
        point[i, 0] + along * dx + leaving * heading[i, 0] + arriving * heading[j, 0],
        point[i, 1] + along * dy + leaving * heading[i, 1] + arriving * heading[j, 1],
    )
