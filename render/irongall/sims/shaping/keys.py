"""The keys of `[sim]` that name a map, which several systems share."""

from typing import Any

from irongall.core.settings import setting
from irongall.maps.uses import MapUse

MAX_OBSTACLES = 16


class Guide(MapUse):
    """A map along whose contours the particles would rather lie, either way round."""

    strength: float = setting(
        1.6, "Where its contours are clear. A magnet's neighbour has 1 to 2.", ge=0, le=10
    )
    across: bool = setting(False, "Lie across the contours, and not along them.")
    smoothing: float = setting(
        0.008,
        "The size of the finest contour that counts.",
        unit="shares of the map's longer side",
        ge=0.001,
        le=0.2,
        fixed=True,
    )


class Obstacle(MapUse):
    """One of `sim.obstacles`: a map, whose darker half nothing can enter."""

    margin: float = setting(1.0, "How far off they stay.", unit="spacings", ge=0, le=1000)


class HuggedObstacle(Obstacle):
    """One of `sim.obstacles`: a map, whose darker half they cannot enter, and lie along."""

    hug: float = setting(3.0, "How strongly they lie along its edge.", ge=0, le=10)
    reach: float = setting(
        8.0, "How far beyond the margin that is felt.", unit="spacings", gt=0, le=1000
    )


def guide_setting() -> Any:
    return setting(None, "A map along whose contours they lie.")


def obstacles_setting() -> Any:
    return setting((), "Maps that they cannot enter.", max_length=MAX_OBSTACLES)


def density_setting() -> Any:
    return setting(None, "A map: they start as dense as it is dark.")


def shape_setting() -> Any:
    return setting(None, "A map whose width over height the start takes.")
