"""The range of a control's slider."""

import math
from typing import Any

from pydantic.fields import FieldInfo

from irongall.core.settings import hints
from irongall.recipe.loading.values import limits_of

_SLIDER_RATIO = 20  # A slider runs from the default over this, to the default times this.
_RANGES_BY_UNIT = {"degrees": (-180.0, 180.0), "s": (0.0, 30.0)}  # For a default of 0.


def slider(field: FieldInfo, *held: Any) -> dict[str, Any]:
    """A slider's range and scale, far narrower than the limits. It takes in the `held` values."""
    limits = limits_of(field)
    least = float(limits.get("ge", limits.get("gt", -math.inf)))
    most = float(limits.get("le", limits.get("lt", math.inf)))
    default, declared = field.default or 0, hints(field)
    scale = "linear"
    if declared.usual:
        low, high = declared.usual
    elif declared.geometric:
        low, high, scale = default / 10, default * 100, "log"
    elif most - least <= max(2, 12 * abs(default)):
        low, high = least, most
    elif default > 0 and least >= 0:
        low, high, scale = default / _SLIDER_RATIO, default * _SLIDER_RATIO, "log"
    else:
        span = 4 * abs(default) or 1
        low, high = _RANGES_BY_UNIT.get(declared.unit, (-span, span))
    numbers = [each for each in held if isinstance(each, int | float)]
    if scale == "log":
        numbers = [each for each in numbers if each > 0]
    low, high = max(min([low, *numbers]), least), min(max([high, *numbers]), most)
    is_open = limits.get("gt") == low
    return {
        "low": low + (high - low) / 100 if is_open else low,
        "high": high,
        "scale": scale,
        "zero": scale == "log" and limits.get("ge") == 0,  # at the very left
    }
