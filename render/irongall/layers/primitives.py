"""Small figures that layers share, in page units."""

import numpy as np

from irongall.core.marks import Strokes, strokes
from irongall.kernels.arrays import Floats

_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 181)) for f in (np.cos, np.sin)], axis=1)


def polylines(lines: Floats, width: Floats | float, color: Floats, opacity: float = 1.0) -> Strokes:
    """Strokes from (lines, vertices, 2) points. A width or a color may be given for each line."""
    count, vertices, _ = lines.shape
    widths = np.repeat(np.broadcast_to(width, count), vertices)
    colors = np.repeat(color, vertices, axis=0) if color.ndim == 2 else color
    return strokes(vertices * np.arange(count + 1), lines.reshape(-1, 2), widths, opacity, colors)


def dots(centers: Floats, diameter: Floats | float, color: Floats) -> Strokes:
    return polylines(np.stack([centers, centers], axis=1), diameter, color)


def circles(centers: Floats, diameter: Floats | float, width: float, color: Floats) -> Strokes:
    radius = np.broadcast_to(diameter, len(centers))[:, None, None] / 2
    return polylines(centers[:, None] + radius * _CIRCLE, width, color)
