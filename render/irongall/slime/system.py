"""Jones's model of the slime mould Physarum (Natural Computing 10, 2011)."""

import functools
import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
from numpy import float32, uint32

from irongall import plugin
from irongall.plugin import Array, State, Workers
from irongall.slime import starts
from irongall.slime.agents import (
    SOLID,
    SpeciesGrid,
    Steering,
    count_crowd,
    count_movers,
    order_by_place,
    reordered,
    step_agents,
)
from irongall.slime.dish import (
    FASTEST,
    STEPS_PER_SECOND,
    Morsel,
    cells_around,
    food_smell,
    solid_cells,
)
from irongall.slime.settings import SlimeSettings, Species
from irongall.slime.trail import spread_and_fade

_AGENTS_IN_A_TASK, _ROWS_IN_A_TASK = 32_768, 128
_SORTING_INTERVAL = 32  # Steps.
_VEIN = 1.0  # The least trail that counts as part of the network.
_NOTHING_CLOSED = np.empty(0, np.uint8)


def _unless_wrapped(before: Array, after: Array, share: float) -> Array:
    """Blend positions, but not the way across the grid of one that has gone over an edge."""
    step = after - before
    return before + np.where(np.abs(step) > FASTEST + 1, 0, step) * share


class Slime(SlimeSettings):
    """Agents that follow one another's trail, and so grow the networks of a slime mould."""

    steps_per_second: ClassVar = STEPS_PER_SECOND
    drawing: ClassVar = "veins"
    main_keys: ClassVar = ("count", "reach", "sensor_angle", "turn", "capacity", "crumbs")
    exports: ClassVar = {
        "position": _unless_wrapped,
        "velocity": plugin.linearly,
        "species": plugin.stepwise,
        "trail": plugin.linearly,
        "food": plugin.stepwise,
        "grid": plugin.stepwise,
    }
    legends: ClassVar = {
        "coverage": plugin.Legend("share of the grid under veins"),
        "fed": plugin.Legend("share of the food that is reached"),
    }
    pointer_uses: ClassVar = plugin.PointerUses(click="drop food")
    timed_lists: ClassVar = ("food",)

    def extent(self) -> plugin.Extent:
        columns, rows, boundary = self.dish
        spacing, wraps = math.sqrt(columns * rows / self.count), boundary == "wrap"
        return plugin.Extent(columns, rows, spacing, has_edge=boundary != "dish", wraps=wraps)

    def start_region(self) -> plugin.Region:
        return plugin.Region(*self.dish.half_sides, self.boundary == "dish")

    def begin(self, seed: int, workers: Workers) -> State:
        dish, now = self.dish, self.as_of(0)
        density = 1.0 * starts.starting_cells(
            dish, self.start, self.start_size, self.hole, self.clusters, seed
        )
        density *= ~now._solid(0)
        if self.density:
            density *= self.read_map(self.density).values(dish.centers())
        if not density.max() > 0:
            key = "density" if self.density else "obstacles" if self.obstacles else "start_size"
            raise plugin.SettingError((key,), "this leaves them nowhere to start. Give them room.")
        place = starts.scattered(dish, density, self.count, seed)
        heading = starts.first_headings(self.facing, place - np.array(dish[:2]) / 2, seed)
        half_width, half_height, is_round = self.start_region()
        well_within = plugin.Region(0.88 * half_width, 0.88 * half_height, is_round)
        return {
            "agents": np.vstack([place.T, heading.T]).astype(float32, order="C"),
            "number": np.arange(self.count, dtype=uint32)[None],  # of each, as they get sorted
            "trail": np.zeros((len(self.kinds), dish.rows, dish.stride), float32),
            "crowd": np.zeros(dish.rows * dish.stride if self.capacity else 0, np.uint8),
            "crumbs": starts.spaced_out(well_within, self.crumbs, seed, "crumb"),
            "clock": np.array([0, seed]),  # The step, and the seed of every draw in it.
        }

    def advance(self, state: State, step: int, workers: Workers) -> State:
        time = step / self.steps_per_second
        now, before, seed = self.as_of(time), state["agents"], int(state["clock"][1])
        after, cell = np.empty_like(before), np.empty(self.count, uint32)
        chance = uint32(plugin.uniform(seed, f"step {step}", 1)[0] * 2**32)
        food, is_closed = now._food_smell(state, time), now._closed(state["crowd"], time)
        for index, (species, first, last) in enumerate(now._members()):
            grid = SpeciesGrid(
                *self.dish[:2], self.dish.stride, now._smell(index, state["trail"], food), is_closed
            )
            steering = now._steering(species)
            move = functools.partial(
                step_agents, before, after, cell, steering, grid, chance, _headings(), first
            )
            workers.split(move, last - first, _AGENTS_IN_A_TASK)
        crowd = np.zeros_like(state["crowd"])
        if self.capacity:
            count_crowd(cell, crowd)
        trail = now._next_trail(state["trail"], cell, time, workers)
        changed = {"agents": after, "trail": trail, "crowd": crowd}
        if step % _SORTING_INTERVAL == 0:
            ranges = (each[1:] for each in self._members())
            order = np.concatenate(
                [order_by_place(after, *each, *self.dish[:2]) for each in ranges]
            )
            number = state["number"].copy()
            changed |= {"agents": reordered(after, order), "number": reordered(number, order)}
        return {**state, **changed, "clock": np.array([step + 1, seed])}

    def export(self, state: State) -> State:
        now, slot = self.as_of(self._time_of(state)), np.empty(self.count, uint32)
        slot[state["number"][0]] = np.arange(self.count, dtype=uint32)
        x, y, *heading = reordered(state["agents"], slot)
        members = list(now._members())
        counts = [last - first for _, first, last in members]
        speed = np.repeat([now._steering(species).speed for species, *_ in members], counts)
        columns, rows, _ = self.dish
        return {
            "position": np.stack([x - float32(columns / 2), y - float32(rows / 2)], axis=1),
            "velocity": np.stack([speed * each for each in heading], axis=1),
            "species": np.repeat(np.arange(len(counts), dtype=np.uint8), counts),
            "trail": state["trail"][:, ::-1, :columns],
            "food": np.reshape(now._morsels(state, self._time_of(state)), (-1, 4))[:, :3],
            "grid": np.array([columns, rows]),
        }

    def measure_names(self) -> tuple[str, ...]:
        return ("coverage", "fed")

    def measure(self, state: State) -> dict[str, float | None]:
        time, is_vein = self._time_of(state), state["trail"].max(axis=0) > _VEIN
        morsels = self.as_of(time)._morsels(state, time)
        fed = [is_vein[cells_around(self.dish, each)].any() for each in morsels]
        return {
            "coverage": int(np.count_nonzero(is_vein)) / (self.dish.columns * self.dish.rows),
            "fed": int(np.count_nonzero(fed)) / len(fed) if fed else None,
        }

    def ends_at(self) -> float:
        return max((each.time for each in self.food), default=0.0)

    def clicked(self, touch: plugin.Touch) -> dict[tuple[str | int, ...], Any]:
        return {("sim", "food", len(self.food)): {"at": [touch.x, touch.y], "time": touch.time}}

    def _time_of(self, state: State) -> float:
        return int(state["clock"][0]) / self.steps_per_second

    def _members(self) -> Iterator[tuple[Species, int, int]]:
        """Each species, with the numbers of its first agent and of the one after its last."""
        shares = [0.0, *accumulate(each.share for each in self.kinds)]
        ends = pairwise(round(self.count * (each / shares[-1])) for each in shares)
        return ((species, *own) for species, own in zip(self.kinds, ends, strict=True))

    def _steering(self, species: Species) -> Steering:
        reach, sensor, turn, speed = (
            getattr(self if getattr(species, name) is None else species, name)
            for name in ("reach", "sensor_angle", "turn", "speed")
        )
        farthest = min(self.dish[:2]) / 2  # Any farther is nearer the other way round.
        reach, speed = min(reach, farthest), min(speed, farthest)
        return Steering(float32(reach), _rotation(sensor), _rotation(turn), float32(speed))

    def _morsels(self, state: State, time: float) -> tuple[Morsel, ...]:
        crumb = self.crumb_radius, self.crumb_strength
        put_down = (each for each in self.food if each.time <= time)
        return (
            *(Morsel(x, y, *crumb) for x, y in state["crumbs"].tolist()),
            *(Morsel(*each.at, each.radius, each.strength) for each in put_down),
        )

    def _food_smell(self, state: State, time: float) -> Array | None:
        maps = tuple((self.read_map(each, time), each.strength) for each in self.food_maps)
        morsels = self._morsels(state, time)
        return food_smell(self.dish, morsels, maps) if morsels or maps else None

    def _smell(self, species: int, trail: Array, food: Array | None) -> Array:
        """What one species smells in each cell: each trail as much as it likes it, and food."""
        usual = [1.0 if other == species else self.others for other in range(len(trail))]
        liked = zip(self.kinds[species].likes or usual, trail.reshape(len(trail), -1), strict=True)
        smells = [own if liking == 1 else float32(liking) * own for liking, own in liked]
        smell = functools.reduce(np.add, smells if food is None else [*smells, food])
        smell.flags.writeable = False  # As a lone trail is, so that one kernel serves both.
        return smell

    def _solid(self, time: float) -> Array:
        obstacles = tuple((self.read_map(each, time), each.margin) for each in self.obstacles)
        return solid_cells(self.dish, obstacles)

    @property
    def _has_solids(self) -> bool:
        return self.boundary != "wrap" or bool(self.obstacles)

    def _closed(self, crowd: Array, time: float) -> Array:
        """For each cell, whether it is solid or full. This is `SpeciesGrid.is_closed`."""
        if not (self.capacity or self._has_solids):
            return _NOTHING_CLOSED
        closed = SOLID * self._solid(time).view(np.uint8)
        return closed | (crowd >= self.capacity) if self.capacity else closed

    def _next_trail(self, trail: Array, cell: Array, time: float, workers: Workers) -> Array:
        after, (columns, rows, _) = np.empty_like(trail), self.dish
        for old, new, (_, first, last) in zip(trail, after, self._members(), strict=True):
            # One deposit is such that the trail, spread evenly, would settle at 1.
            deposit = self.fade / (1 - self.fade) * columns * rows / max(last - first, 1)
            rates = float32(deposit), float32(self.spread), float32(self.fade)
            deposits = np.zeros(old.shape, uint32)
            count_movers(cell[first:last], deposits.reshape(-1))
            task = functools.partial(spread_and_fade, old, deposits, rates, columns, new)
            workers.split(task, len(old), _ROWS_IN_A_TASK)
        if self._has_solids:
            after *= ~self._solid(time).reshape(after[0].shape)
        return after


def _rotation(degrees: float) -> tuple[float32, float32]:
    cosine, sine = plugin.cos_sin(degrees * (math.pi / 180))
    return float32(cosine), float32(sine)


@functools.cache
def _headings() -> Array:
    """The ways that a blocked agent may face. Their number is a power of two."""
    return np.array([_rotation(360 * (index + 0.5) / 1024) for index in range(1024)])
