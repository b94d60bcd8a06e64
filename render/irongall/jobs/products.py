"""The two things that a recipe can be made into."""

from collections.abc import Callable
from typing import NamedTuple

from irongall.jobs.estimate import Estimate
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.output import Writer
from irongall.jobs.film.estimate import estimate_film
from irongall.jobs.film.job import FILM_SUFFIXES, write_film
from irongall.jobs.poster.estimate import estimate_poster
from irongall.jobs.poster.job import write_poster
from irongall.jobs.poster.writers import poster_suffixes
from irongall.recipe.tables.recipe import Recipe


class Product(NamedTuple):
    """A film or a poster: its file formats, how to write one, and how to estimate the cost."""

    suffixes: Callable[[Recipe], tuple[str, ...]]  # The first is the default.
    write: Writer
    estimate: Callable[[Recipe, str, JobContext], Estimate]


FILM = Product(lambda recipe: FILM_SUFFIXES, write_film, estimate_film)
POSTER = Product(poster_suffixes, write_poster, estimate_poster)
