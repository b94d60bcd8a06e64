"""Which variations to try, and a small picture of each."""

import itertools
import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from irongall.compose.composer import Composer
from irongall.core.errors import InputError, SettingError, WorkError
from irongall.core.settings import IS_ACCURACY
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.portable import PortableRecipe
from irongall.jobs.simulating import timeline_at
from irongall.kernels import chance
from irongall.kernels.arrays import Bytes
from irongall.kernels.workers import Workers
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import from_option
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.loading.traits import MAX_SEEDS_SEARCHED
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.recipe import MAX_SEED, Recipe
from irongall.recipe.tables.sizes import shrunk
from irongall.recipe.tables.sweep import Variation
from irongall.recipe.tables.traits import describe_traits
from irongall.sims.system import System

MAX_CELLS = 1000
_NUDGED = 3  # Parameters that each neighbour changes.
Changes = dict[str, Any]


class Thumbnail(NamedTuple):
    """A cell's small picture, and its blank paper to compare it with."""

    pixels: Bytes
    paper: Bytes  # the same with nothing on it


class Failure(NamedTuple):
    """Why a cell could not be painted."""

    flag: str
    reason: str


@dataclass
class Cell:
    """One variation on a contact sheet, with its picture and what was judged of it."""

    changes: Changes  # by dotted key, with the seed first
    recipe: Recipe | None = None
    picture: Thumbnail | None = None
    traits: Sequence[str] = ()  # in words
    flag: str = ""  # why it is not worth a look, in a word or two
    reason: str = ""
    structure: float = 0.0
    place: int = 0  # on the sheet, from 1


def grid(seeds: Sequence[int], variations: Sequence[Variation]) -> list[Changes]:
    """The changes for every combination of the seeds and the variations' values."""
    count = len(seeds) * math.prod(len(each.values) for each in variations)
    if count > MAX_CELLS:
        problem = f"That makes {count:,} cells, and the limit is {MAX_CELLS:,}"
        raise InputError(f"{problem}. Ask for fewer.")
    keys = ["seed", *(each.key for each in variations)]
    rows = itertools.product(seeds, *(each.values for each in variations))
    return [dict(zip(keys, row, strict=True)) for row in rows]


def seeds_having(
    stack: SourceStack, wanted: Mapping[str, str], among: Sequence[int], first: int, count: int
) -> list[int]:
    """The seeds that draw some traits: all of those `among` some, or so many from the `first`."""
    searched = among or range(first, min(first + MAX_SEEDS_SEARCHED, MAX_SEED + 1))
    seeds = stack.chooser.traits.seeds_with(wanted, searched)
    if not (found := list(itertools.islice(seeds, None if among else count))):
        raise InputError(
            f"None of {len(searched):,} seeds has those traits. Force them with --trait."
        )
    return found


def neighbours(recipe: Recipe, count: int, amount: float) -> list[Changes]:
    """The artwork itself, and then others with a few of its parameters each nudged by a share."""
    systems = recipe.systems().items()
    values = [(f"{at}sim.{n}", v) for at, sim in systems for n, v in _worth_nudging(sim)]
    found: list[Changes] = [{"seed": recipe.seed}]
    for number in range(1, count):
        draws = chance.uniform(recipe.seed, f"around {number}", 2 * len(values))
        order, shares = draws.reshape(2, -1)
        changes: Changes = {"seed": recipe.seed}
        for index in sorted(order.argsort()[:_NUDGED].tolist()):
            name, value = values[index]
            nudged = value * (1 + amount) ** (2 * shares[index] - 1)
            changes[name] = float(f"{nudged:.3g}")
        found.append(changes)
    return found


def _worth_nudging(sim: System) -> list[tuple[str, float]]:
    fields = type(sim).model_fields
    numbers = [
        (name, value)
        for name, value in sim
        if type(value) is float
        and value
        and name not in sim.animated_names()
        and IS_ACCURACY not in fields[name].metadata
    ]
    # Those that the recipe bothers to set are the likeliest to matter, then the first declared.
    own = [(name, value) for name, value in numbers if value != fields[name].default]
    return own if len(own) >= _NUDGED else list(dict.fromkeys([*own, *numbers[: 2 * _NUDGED]]))


def resolved(stack: SourceStack, wanted: Sequence[Changes], side: int) -> list[Cell]:
    """A cell for each set of changes, without its plate and with its poster shrunk.

    Raises InputError if none of them resolves.
    """
    cells = [Cell(changes, place=place) for place, changes in enumerate(wanted, start=1)]
    for cell in cells:
        options = [from_option(f"{key}={value}", key, value) for key, value in cell.changes.items()]
        try:
            recipe = resolve(stack.with_options(*options))
        except InputError as error:
            cell.flag, cell.reason = "refused", str(error)
            continue
        own, size = recipe.poster, shrunk(recipe.poster_size, side)
        poster = Poster(at=own.at, size=size, paper=own.paper, inks=own.inks, unmixed=own.unmixed)
        cell.recipe = recipe.model_copy(update={"plate": None, "poster": poster})
        cell.traits = describe_traits(recipe.traits)
    if not any(cell.recipe for cell in cells):
        raise InputError(cells[0].reason)
    return cells


def paint(cells: Sequence[Cell], context: JobContext) -> None:
    """Give each cell its picture or its failure. A thread or a cluster's worker paints each."""
    to_paint = [(cell, cell.recipe) for cell in cells if cell.recipe]
    recipes = [recipe for _, recipe in to_paint]
    results: Iterator[tuple[int, Thumbnail | Failure]]
    if context.cluster:
        results = context.cluster.map(_thumbnail_as_worker, map(PortableRecipe.of, recipes))
    else:
        results = enumerate(context.workers.stream(thumbnail, recipes))
    for number, result in context.progress.track(results, len(recipes), "Exploring", "cells"):
        cell = to_paint[number][0]
        if isinstance(result, Thumbnail):
            cell.picture = result
        else:
            cell.flag, cell.reason = result


def _thumbnail_as_worker(recipe: PortableRecipe) -> Thumbnail | Failure:
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        return thumbnail(recipe.unpack(Path(folder)))


def thumbnail(recipe: Recipe) -> Thumbnail | Failure:
    size, time = recipe.poster_size, recipe.poster.at
    try:
        with Workers(1) as alone:
            composer = Composer(recipe, size, is_opaque=True)
            marks = composer.marks(
                timeline_at(recipe, time, JobContext(alone), is_still=True).moment(time)
            )
    except WorkError as error:
        return Failure("blew up", str(error))
    except SettingError as error:
        return Failure("refused", str(error))
    return Thumbnail(composer.picture(marks), composer.picture(composer.paper(time)))
