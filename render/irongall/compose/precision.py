"""How deep a camera may zoom before rounding shows."""

from collections.abc import Iterable

from irongall.core.errors import SettingError
from irongall.core.page import Extent, View

_FINEST_PIXEL = 1e-14  # Of a coordinate: a few dozen roundings, as a swing gathers.
# The share of its coordinates that a page must span, or float32 would show on a large print.
_SINGLE_PRECISION_VIEW = 0.2


def needs_double_precision(views: Iterable[View], extent: Extent, magnified: float) -> bool:
    return any(_depth(view, extent) * magnified * _SINGLE_PRECISION_VIEW > 1 for view in views)


def check_resolution(views: Iterable[View], extent: Extent, pixels: float) -> None:
    """Raise SettingError if a view's pixels are finer than float64 can resolve."""
    if (excess := excess_depth(views, extent, pixels)) > 1:
        raise SettingError(
            ("camera", "zoom"),
            f"at this size that is {excess:.3g} times deeper than float64 can resolve, and the "
            "picture would be rounding error. Lower it.",
        )


def excess_depth(views: Iterable[View], extent: Extent, pixels: float) -> float:
    """How many times deeper the deepest view is than float64 can resolve, at so many pixels."""
    return _FINEST_PIXEL * max(_depth(view, extent) for view in views) * pixels


def _depth(view: View, extent: Extent) -> float:
    """The size of the coordinates in view, in pages."""
    return max(*map(abs, view.center), extent.spacing) * view.scale
