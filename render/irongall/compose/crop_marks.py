"""The marks that show a printer where to cut."""

from collections.abc import Sequence

import numpy as np

from irongall.core.marks import Clipped, Mark, Outline, Shape
from irongall.core.page import Box
from irongall.core.sheet import Sheet

_GAP, _LENGTH, _WEIGHT = 2.0, 5.0, 0.1  # Millimeters.


def with_crop_marks(marks: Sequence[Mark], sheet: Sheet) -> list[Mark]:
    """The picture cut off at the bleed, in a white margin with two crop marks at each corner."""
    scale, millimeter = min(sheet.trim), 1 / min(sheet.millimeters)
    bled = Box(*(side / scale for side in sheet.bled))
    whole = Box(*(side / scale for side in sheet.outset(sheet.bleed + sheet.slug + 1)))
    near = sheet.bleed / scale + _GAP * millimeter
    length, weight = _LENGTH * millimeter, _WEIGHT * millimeter
    width, height = (side / scale for side in sheet.trim)
    boxes = []
    for x, beside in ((0, -near - length), (width, width + near)):
        for y, above in ((0, -near - length), (height, height + near)):
            boxes += [
                Box(beside, y - weight / 2, length, weight),
                Box(x - weight / 2, above, weight, length),
            ]
    margin = Outline.of_polygons(Outline.of_box(whole).point, Outline.of_box(bled).point[::-1])
    return [
        Clipped(bled, marks),
        Shape(margin, np.ones(3)),
        *(Shape(Outline.of_box(box), np.zeros(3)) for box in boxes),
    ]
