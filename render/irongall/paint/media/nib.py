"""How a dip pen lays a stroke: sepia where it is thin, and now and then running dry."""

import math
from typing import NamedTuple

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.paint.textures.noise import gaussian

_FULL_NIB = 0.24  # How thin the fullest stroke is, so that it can darken where another crosses it.
_HAIRLINE = 0.2  # Millimeters. A line so wide is half way to the palest sepia.
# A nib's flow is noise that lies along the stroke, so that it changes slowly along one line and
# quickly from one line to the next. It is fixed to the sheet, so nothing flickers in a film.
_FLOW_LENGTH, _FLOW_WIDTH = 22.0, 2.3
_TABLE = 256
_DIRECTIONS = np.array([(math.cos(n * math.pi / 8), math.sin(n * math.pi / 8)) for n in range(8)])
# What thinning takes from any ink's absorption; and what more from a black's red, green and blue.
_PLAIN_LOSS, _SEPIA_LOSS = 0.17, (0.29, 0.125, 0.0)


class Nib(NamedTuple):
    millimeters: float  # in a page unit
    sepia: float
    dry: float
    is_on_dark: bool


@kernel
def flow_table(salt: int) -> Floats:
    table = np.empty((_TABLE + 1, _TABLE + 1), np.float32)
    for row in range(_TABLE + 1):
        for column in range(_TABLE + 1):
            table[row, column] = gaussian(column % _TABLE, row % _TABLE, salt)
    return table


@kernel
def draw(given: Strokes, nib: Nib, flows: Floats, drawn: Strokes) -> None:
    """Fill in the width, opacity and absorption of each vertex, as the nib leaves them."""
    starts, point, width, opacity, color, _, _ = given
    for stroke in range(len(starts) - 1):
        first, last = starts[stroke], starts[stroke + 1] - 1
        for vertex in range(first, last + 1):
            i = np.uint64(vertex)
            before, after = np.uint64(max(vertex - 1, first)), np.uint64(min(vertex + 1, last))
            dx, dy = point[after, 0] - point[before, 0], point[after, 1] - point[before, 1]
            x, y = point[i, 0] * nib.millimeters, point[i, 1] * nib.millimeters
            flow = _flow(flows, x, y, dx, dy) if last > first + 1 else 0.0
            dry = min(max(nib.dry * 0.6 * (-0.6 - flow), 0.0), 1.0)

            fineness = width[i] * nib.millimeters * (1 / _HAIRLINE)
            faint = 1 - opacity[i]
            thinned = _FULL_NIB + 0.55 / (1 + fineness * fineness) - 0.15 * flow + 0.6 * faint
            thinned = min(max(thinned, 0.0), 1.1) + 0.75 * dry
            drawn.width[i] = width[i] * (1.06 + 0.04 * flow - 0.15 * dry)
            # A faint stroke is thinned ink, and not gray. It keeps its tone by covering more.
            drawn.opacity[i] = opacity[i] * (1 + 0.5 * faint) * (1 - 0.22 * dry)
            own = i if len(color) > 1 else np.uint64(0)
            _thin(color[own, 0], color[own, 1], color[own, 2], thinned, nib, drawn.color, i)


@kernel
def fill(absorption: Floats, nib: Nib) -> Floats:
    """(n, 3) absorptions as a full nib lays them."""
    filled = np.empty_like(absorption)
    for i in range(len(absorption)):
        red, green, blue = absorption[i]
        _thin(red, green, blue, _FULL_NIB, nib, filled, np.uint64(i))
    return filled


@inline
def _thin(
    red: float, green: float, blue: float, thinned: float, nib: Nib, color: Floats, i: np.uint64
) -> None:
    """Only a black turns brown. An ink that is thin already, or has a hue, just grows paler."""
    black = nib.sepia * min(max((min(red, green, blue) - 0.5) * 3, 0.0), 1.0)
    for channel, absorption in enumerate((red, green, blue)):
        sepia = _SEPIA_LOSS[2 - channel if nib.is_on_dark else channel]
        color[i, channel] = absorption * max(1 - thinned * (_PLAIN_LOSS + sepia * black), 0.0)


@inline
def _flow(flows: Floats, x: float, y: float, dx: float, dy: float) -> float:
    """The flow at a place for a heading, blended from the nearest two of eight directions."""
    # The cosine and sine of twice the heading, since a line is the same either way along.
    per_square = 1 / (dx * dx + dy * dy + 1e-30)
    cosine, sine = (dx * dx - dy * dy) * per_square, 2 * dx * dy * per_square
    most, least = max(abs(cosine), abs(sine)), min(abs(cosine), abs(sine))
    even = (0 if cosine > 0 else 4) if abs(cosine) > abs(sine) else (2 if sine > 0 else 6)
    odd = (1 if cosine > 0 else 3) if sine > 0 else (7 if cosine > 0 else 5)
    return 1.5 * (most - least) * _look_up(flows, x, y, even) + 2.1 * least * _look_up(
        flows, x, y, odd
    )


@inline
def _look_up(flows: Floats, x: float, y: float, direction: int) -> float:
    cosine, sine = _DIRECTIONS[direction, 0], _DIRECTIONS[direction, 1]
    along = (x * cosine + y * sine) * (1 / _FLOW_LENGTH) + 32 * direction
    aside = (y * cosine - x * sine) * (1 / _FLOW_WIDTH)
    whole_along, whole_aside = np.floor(along), np.floor(aside)
    row, column = np.uint64(int(whole_along) & _TABLE - 1), np.uint64(int(whole_aside) & _TABLE - 1)
    one, share = np.uint64(1), aside - whole_aside
    near = flows[row, column] + (flows[row, column + one] - flows[row, column]) * share
    far = (
        flows[row + one, column]
        + (flows[row + one, column + one] - flows[row + one, column]) * share
    )
    return near + (far - near) * (along - whole_along)
