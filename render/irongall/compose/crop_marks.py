"""The marks that show a printer where to cut, and how to line up the inks."""

from collections.abc import Sequence

import numpy as np

from irongall.core.marks import Clipped, Mark, Outline, Shape
from irongall.core.page import Box
from irongall.core.sheet import Sheet
from irongall.lettering.fonts import Font
from irongall.lettering.shaping import Type

_GAP, _LENGTH, _WEIGHT = 2.0, 5.0, 0.1  # Millimeters.
_TARGET, _NAME = 1.5, 3.2  # A target's radius, and the size of an ink's name.
_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 48, False)) for f in (np.cos, np.sin)], axis=1)


def with_crop_marks(marks: Sequence[Mark], sheet: Sheet) -> list[Mark]:
    """The picture cut off at the bleed, in a white margin with black crop marks."""
    whole = _in_page_units(sheet.outset(sheet.bleed + sheet.slug + 1), sheet)
    bled = _in_page_units(sheet.bled, sheet)
    margin = Outline.of_polygons(Outline.of_box(whole).point, Outline.of_box(bled).point[::-1])
    lines = (Shape(each, np.zeros(3)) for each in crop_marks(sheet))
    return [cut_at_the_bleed(marks, sheet), Shape(margin, np.ones(3)), *lines]


def cut_at_the_bleed(marks: Sequence[Mark], sheet: Sheet) -> Clipped:
    return Clipped(_in_page_units(sheet.bled, sheet), marks)


def crop_marks(sheet: Sheet) -> list[Outline]:
    """Two short lines at each corner."""
    millimeter, near, width, height = _measures(sheet)
    length, weight = _LENGTH * millimeter, _WEIGHT * millimeter
    boxes = []
    for x, beside in ((0, -near - length), (width, width + near)):
        for y, above in ((0, -near - length), (height, height + near)):
            boxes += [
                Box(beside, y - weight / 2, length, weight),
                Box(x - weight / 2, above, weight, length),
            ]
    return list(map(Outline.of_box, boxes))


def registration_marks(sheet: Sheet) -> list[Outline]:
    """The crop marks, and a ring and a cross beside the middle of each side."""
    millimeter, near, width, height = _measures(sheet)
    half, weight, out = (
        _LENGTH * millimeter / 2,
        _WEIGHT * millimeter,
        near + _LENGTH * millimeter / 2,
    )
    radius, outlines = _TARGET * millimeter, crop_marks(sheet)
    for x, y in (
        (width / 2, -out),
        (width / 2, height + out),
        (-out, height / 2),
        (width + out, height / 2),
    ):
        ring = (radius + weight) * _CIRCLE, radius * _CIRCLE[::-1]
        outlines += [
            Outline.of_polygons(*(each + np.array([x, y]) for each in ring)),
            Outline.of_box(Box(x - half, y - weight / 2, 2 * half, weight)),
            Outline.of_box(Box(x - weight / 2, y - half, weight, 2 * half)),
        ]
    return outlines


def ink_labels(labels: Sequence[str], fonts: Sequence[Font], sheet: Sheet) -> list[Outline | None]:
    """Each label, in the first font that has its letters, along the margin under the picture.

    They stand apart, so that all can be read on a proof. If none can, it is its first word.
    """
    millimeter, near, width, height = _measures(sheet)
    texts, faces = [], []
    for label in labels:
        able = [face for font in fonts if not (face := Type(font, _NAME * millimeter)).lacks(label)]
        texts.append(label if able else label.split()[0])
        faces.append(able[0] if able else Type(fonts[-1], _NAME * millimeter))
    advances = [
        face.width(text) + _NAME * millimeter for face, text in zip(faces, texts, strict=True)
    ]
    # They must end short of the target in the middle.
    scale = min(max(width / 2 - (_LENGTH + _GAP) * millimeter, width / 4) / sum(advances), 1.0)
    lefts = _GAP * millimeter + scale * np.cumsum([0, *advances])
    baseline = height + near + (_LENGTH + _NAME / 2) / 2 * millimeter
    return [
        Type(face.font, face.size * scale).outline(text, left, baseline)
        for face, text, left in zip(faces, texts, lefts.tolist(), strict=False)
    ]


def _measures(sheet: Sheet) -> tuple[float, float, float, float]:
    """In page units: a millimeter, the gap from the trim to the marks, and the page's sides."""
    scale, millimeter = min(sheet.trim), 1 / min(sheet.millimeters)
    near = sheet.bleed / scale + _GAP * millimeter
    return millimeter, near, sheet.trim.width / scale, sheet.trim.height / scale


def _in_page_units(box: Box, sheet: Sheet) -> Box:
    return Box(*(side / min(sheet.trim) for side in box))
