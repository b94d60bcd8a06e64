"""A map's edge as closed contours, and the areas that contours enclose."""

from typing import Any

import contourpy
import numpy as np
import shapely

from irongall.core.marks import Outline
from irongall.kernels.arrays import Floats
from irongall.maps.cache import cached
from irongall.maps.edges import EDGE
from irongall.maps.grid import Grid, inverted, transformed
from irongall.maps.pictures import Picture
from irongall.maps.tones import Grade, tones

_TOLERANCE = 0.05  # Cells.


def is_sharp_type(picture: Picture, grade: Grade) -> bool:
    """Whether a map is just as its letters' outlines are."""
    return bool(picture.outline) and grade == Grade(grade.grade, 0, (0, 1), 1, False, (0, 1))


@cached
def outline(picture: Picture, grade: Grade) -> Outline | None:
    """The edge of a map's darker half within its own frame, or None if it has none."""
    if is_sharp_type(picture, grade):
        return picture.outline
    return outline_of_values(tones(picture, grade, False))


def outline_of_values(grid: Grid) -> Outline | None:
    back = inverted(grid.to_cells)
    contours = [transformed(back, each) for each in traced(grid.values[..., 0], EDGE)]
    return Outline.of_polygons(*contours) if contours else None


def traced(values: Floats, level: float) -> list[Floats]:
    """Closed contours, in columns and rows, around the values above a level. Holes run backward."""
    walled = np.pad(values, 1, constant_values=min(float(values.min()), level) - 1)
    lines: Any = contourpy.contour_generator(z=walled, line_type="Separate").lines(level)
    rings = (shapely.simplify(shapely.linestrings(each - 1), _TOLERANCE) for each in lines)
    return [each for each in map(shapely.get_coordinates, rings) if len(each) > 3]


def area_within(contours: list[Floats]) -> Any:
    """The area within some closed contours. Those that run against the largest are holes."""
    rings = np.array([shapely.LinearRing(each) for each in contours if len(each) > 2], object)
    if not len(rings):
        return shapely.Polygon()
    parts = shapely.make_valid(shapely.polygons(rings), method="structure", keep_collapsed=False)
    turns, areas = shapely.is_ccw(rings), shapely.area(parts)
    is_solid = turns == turns[areas.argmax()]
    solids, holes = parts[is_solid], parts[~is_solid]
    solid, hole = shapely.STRtree(holes).query(solids, "intersects")
    is_within = areas[~is_solid][hole] < areas[is_solid][solid]  # Or the solid is an island in it.
    for index in np.unique(solid[is_within]):
        own = holes[hole[is_within & (solid == index)]]
        solids[index] = shapely.difference(solids[index], shapely.union_all(own))
    return shapely.union_all(solids)


def outline_of_area(area: Any) -> Outline | None:
    parts = shapely.get_parts(shapely.orient_polygons(area))
    rings = shapely.get_rings(parts[shapely.area(parts) > 0])
    return Outline.of_polygons(*map(shapely.get_coordinates, rings)) if len(rings) else None
