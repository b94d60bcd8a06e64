"""Where the camera stands, for the layers that draw in perspective."""

from typing import NamedTuple

LOWEST, HIGHEST = 2.0, 90.0  # Degrees of elevation. The eye never goes under the table.


class Orbit(NamedTuple):
    """The camera's place on a sphere about the subject, and its zoom."""

    azimuth: float  # degrees anticlockwise, seen from above; at 0 it looks along y
    elevation: float  # degrees above the level
    distance: float  # from the middle of the subject, in radii of the subject
    zoom: float  # at 1 the subject just fits the frame


USUAL_ORBIT = Orbit(azimuth=25.0, elevation=30.0, distance=7.0, zoom=1.0)
