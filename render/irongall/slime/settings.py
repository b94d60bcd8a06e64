"""The keys of a slime's `[sim]`, and of the tables within it."""

from typing import Any

from irongall import plugin
from irongall.plugin import setting
from irongall.slime.dish import FASTEST, MOST_SPECIES, Boundary, Dish
from irongall.slime.starts import Facing, Start

MOST_CELLS = 4096  # A side.
_MOST_TRAIL_CELLS = 32 << 20
_LEAST_CELLS = 32


def _angle(default: float | None, help: str) -> Any:
    return setting(default, help, unit="degrees", ge=0, le=180, usual=(5, 90))


def _length(default: float | None, help: str, usual: tuple[float, float]) -> Any:
    return setting(default, help, unit="cells", ge=0, le=MOST_CELLS, usual=usual)


def _strength(default: float) -> Any:
    help = "How strongly it smells, where an even trail is 1. Below 0, it repels."
    return setting(default, help, ge=-1e4, le=1e4, usual=(0, 4 * default))


class Species(plugin.Section):
    """One of `sim.species`. What it leaves out is as `[sim]` has it."""

    share: float = setting(
        1.0, "Its share of the agents, relative to the other species.", gt=0, le=1000, fixed=True
    )
    reach: float | None = _length(None, "How far ahead it smells.", (2, 60))
    sensor_angle: float | None = _angle(None, "How far to each side it smells.")
    turn: float | None = _angle(None, "How far it turns in a step.")
    speed: float | None = setting(
        None, "How far it moves in a step.", unit="cells", ge=0, le=FASTEST
    )
    likes: tuple[float, ...] = setting(
        (),
        "How much it follows each species' trail, in place of `others`.",
        max_length=MOST_SPECIES,
    )


class Food(plugin.Section):
    """One of `sim.food`: a round morsel, which is never used up."""

    at: plugin.Point = setting(
        (0.0, 0.0), "Its place, measured from the middle of the grid.", unit="cells"
    )
    radius: float = setting(10.0, "How far its smell reaches.", unit="cells", ge=1, le=MOST_CELLS)
    strength: float = _strength(40.0)
    time: float = setting(0.0, "When it is put down.", unit="s", ge=0, le=86_400, fixed=True)


class FoodMap(plugin.MapUse):
    """One of `sim.food_maps`: a map, which smells as strongly as it is dark."""

    strength: float = _strength(15.0)


class Obstacle(plugin.MapUse):
    """One of `sim.obstacles`: a map, whose darker half no agent can enter."""

    margin: float = _length(1.0, "How far from it the agents stay.", (0, 12))


class SlimeSettings(plugin.System):
    """The keys of the slime, apart from what it does with them."""

    count: int = setting(60_000, "How many agents.", ge=1, le=8_000_000, usual=(1000, 1_000_000))
    cells: int = setting(
        512, "The grid's longer side.", ge=_LEAST_CELLS, le=MOST_CELLS, usual=(128, 1536)
    )
    aspect: float = setting(1.0, "The grid's width over its height.", ge=0.1, le=10, fixed=True)
    boundary: Boundary = setting(
        "dish", 'A round or a square wall. With "wrap", opposite sides join.'
    )

    reach: float = _length(
        9.0, "How far ahead an agent smells. This sets the size of the network's holes.", (2, 60)
    )
    sensor_angle: float = _angle(45.0, "How far to each side it smells.")
    turn: float = _angle(45.0, "How far it turns in a step.")
    speed: float = setting(1.0, "How far it moves in a step.", unit="cells", ge=0, le=FASTEST)
    capacity: int = setting(
        2,
        "No agent can enter a cell that holds this many. 0 is no limit.",
        ge=0,
        le=255,
        usual=(0, 12),
    )
    spread: float = setting(1.0, "How much of the trail spreads in a step.", ge=0, le=1)
    fade: float = setting(0.1, "How much of the trail fades in a step.", ge=0.001, le=0.9)

    species: tuple[Species, ...] = setting(
        (), "Kinds of agent, each with a trail of its own.", max_length=MOST_SPECIES
    )
    others: float = setting(
        -1.0,
        "How much a species follows the others' trails. Below 0, it avoids them.",
        ge=-10,
        le=10,
    )

    food: tuple[Food, ...] = setting(
        (), "Morsels of food, each with its own place and time.", max_length=2000
    )
    crumbs: int = setting(
        0, "How many more morsels the seed scatters.", ge=0, le=2000, usual=(0, 60)
    )
    crumb_radius: float = setting(
        10.0, "How far a crumb's smell reaches.", unit="cells", ge=1, le=256
    )
    crumb_strength: float = _strength(40.0)
    food_maps: tuple[FoodMap, ...] = setting((), "Maps that smell of food.", max_length=16)
    obstacles: tuple[Obstacle, ...] = setting(
        (), "Maps whose darker half no agent can enter.", max_length=16
    )

    start: Start = setting("box", "The shape in which the agents start.")
    start_size: float = setting(
        1.0, "The start's share of the width within the wall.", ge=0.01, le=1, fixed=True
    )
    hole: float = setting(
        0.7, "The share of a ring's radius that is left empty.", ge=0, lt=1, fixed=True
    )
    clusters: int = setting(
        7, "How many clusters, if they start in those.", ge=1, le=200, usual=(1, 24)
    )
    density: plugin.MapUse | None = setting(
        None, "A map. The agents start densest where it is darkest."
    )
    facing: Facing = setting("random", "Which way the agents first face, as seen from the middle.")

    @property
    def dish(self) -> Dish:
        shorter = max(round(self.cells * min(self.aspect, 1 / self.aspect)), _LEAST_CELLS // 2)
        columns, rows = (self.cells, shorter) if self.aspect >= 1 else (shorter, self.cells)
        return Dish(columns, rows, self.boundary)

    @property
    def kinds(self) -> tuple[Species, ...]:
        """Its species, of which there is always one at least."""
        return self.species or (Species(),)

    def check(self) -> None:
        count = len(self.kinds)
        if count * self.dish.columns * self.dish.rows > _MOST_TRAIL_CELLS:
            problem = f"the trails of {count} species would have over {_MOST_TRAIL_CELLS:,} cells"
            raise plugin.SettingError(("cells",), f"{problem}. Lower it.")
        for index, each in enumerate(self.species):
            if len(each.likes) not in (0, count) or max(map(abs, each.likes), default=0) > 10:
                problem = f"this needs a number from -10 to 10 for each of the {count} species."
                raise plugin.SettingError(("species", index, "likes"), problem)
        for index, food in enumerate(self.food):
            off = (abs(each) - side / 2 for each, side in zip(food.at, self.dish[:2], strict=True))
            if max(off) > food.radius and not food.is_animated:
                across, up = self.dish.half_sides
                cure = f"Keep it within {across:.0f} by {up:.0f} of the middle."
                raise plugin.SettingError(("food", index, "at"), f"this is off the grid. {cure}")
