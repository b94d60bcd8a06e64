"""The `[poster.plot]` table."""

from typing import Annotated

from irongall.core.settings import IS_HIDDEN, Section, setting


class Plot(Section):
    """The `[poster.plot]` table, for `--plotter`."""

    weight: bool = setting(False, "Build a line that is wider than the pen from several passes.")
    hatch: bool = setting(False, "Hatch filled shapes, wide dots and basin maps.")
    single_stroke: bool = setting(False, "Set type in single strokes, and not as outlines.")
    speed: float = setting(
        25.0,
        "How fast the pen draws, for the estimate.",
        unit="mm/s",
        ge=0.1,
        le=10_000,
        fixed=True,
    )
    travel_speed: float = setting(
        100.0, "How fast it moves when lifted.", unit="mm/s", ge=0.1, le=10_000, fixed=True
    )
    lift: float = setting(0.3, "The time to lift and lower it.", unit="s", ge=0, le=60, fixed=True)
    revision: Annotated[int, IS_HIDDEN] = setting(
        2,
        "1 keeps hidden and doubled lines, as a plot that was stored without this key did.",
        ge=1,
        le=2,
    )

    @property
    def has_choices(self) -> bool:
        return self.weight or self.hatch or self.single_stroke
