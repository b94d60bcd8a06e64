"""The two things that a recipe can be made into."""

from collections.abc import Callable
from typing import NamedTuple

from irongall.jobs import film, printer, still
from irongall.jobs.estimate import Estimate, estimate_film, estimate_poster
from irongall.jobs.output import Writer
from irongall.jobs.progress import Studio
from irongall.recipe.schema import Recipe


class Product(NamedTuple):
    suffixes: Callable[[Recipe], tuple[str, ...]]  # The first is the default.
    write: Writer
    estimate: Callable[[Recipe, str, Studio], Estimate]


def _poster_suffixes(recipe: Recipe) -> tuple[str, ...]:
    return tuple(dict.fromkeys((still.usual_suffix(recipe), *printer.SUFFIXES)))


FILM = Product(lambda recipe: film.SUFFIXES, film.write_film, estimate_film)
POSTER = Product(_poster_suffixes, still.write_poster, estimate_poster)
