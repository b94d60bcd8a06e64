"""The Python interface. The command line is a thin face over it."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from irongall.core.arrays import Bytes
from irongall.core.errors import InputError
from irongall.core.snapshot import Snapshot
from irongall.core.workers import Workers, check_threads
from irongall.jobs import film, printer, still
from irongall.jobs.cautions import warn_of_a_full_disk
from irongall.jobs.cluster import connect
from irongall.jobs.data import take_snapshot, write_data
from irongall.jobs.edition import make_edition
from irongall.jobs.estimate import Estimate, estimate_film, estimate_poster
from irongall.jobs.output import Output
from irongall.jobs.progress import Studio
from irongall.jobs.sweep import check_chartable, sweep, write_sweep
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import amend, resolve
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import Source, artwork_name, from_option, open_recipe
from irongall.recipe.sweeping import Variation
from irongall.recipe.writing import to_toml

PathLike = str | os.PathLike[str]
SizeLike = tuple[int, int] | str

_NOTEBOOK_SIDE = 720


def load(
    recipe: PathLike,
    *,
    seed: int | Literal["random"] | None = None,
    style: PathLike | Sequence[PathLike] | None = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    progress: bool = False,
    cluster: str | None = None,
) -> "Artwork":
    """Open a TOML recipe, a bundled one by name, or any file that irongall made.

    `overrides` maps dotted keys to values, as `--set` does. Raises InputError if anything is wrong.
    """
    if not isinstance(recipe, str | os.PathLike):
        raise InputError("recipe must be a path or a bundled name. Give values as overrides.")
    if not isinstance(overrides, Mapping | None):
        raise InputError('overrides must map keys to values, as in {"sim.count": 500}.')
    named = style if isinstance(style, list | tuple) else [style] if style else []
    styles = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in named]
    options = [from_option("style", "style.use", styles)]
    options += [
        from_option("overrides", str(key), value) for key, value in (overrides or {}).items()
    ]
    return open_artwork(recipe, [*options, *_arguments("", seed=seed)], threads, progress, cluster)


def open_artwork(
    name: PathLike,
    options: Iterable[Source],
    threads: int | None,
    progress: bool,
    cluster: str | None,
) -> "Artwork":
    check_threads(threads)
    source, path = open_recipe(os.fspath(name))
    stack = Stack(source, options)
    return Artwork(artwork_name(source, path), resolve(stack), stack, threads, progress, cluster)


@dataclass(frozen=True)
class Artwork:
    """A resolved recipe, ready to be drawn. Get one from `load`.

    Arguments left out take the recipe's values. With no path, a file goes to `output/NAME-SEED`.
    """

    name: str
    _recipe: Recipe = field(repr=False)
    _stack: Stack = field(repr=False, compare=False)
    _threads: int | None = field(repr=False)
    _progress: bool = field(repr=False)
    _cluster: str | None = field(repr=False)

    @property
    def seed(self) -> int:
        return self._recipe.seed

    def to_toml(self) -> str:
        """The resolved recipe, which needs no other file to give this artwork again."""
        return to_toml(self._recipe)

    def render(
        self,
        path: PathLike | None = None,
        *,
        size: SizeLike | None = None,
        fps: float | str | None = None,
        duration: float | None = None,
        start: float | None = None,
        quality: Literal["draft", "good", "master"] | None = None,
    ) -> Path:
        """Write the film as .mp4, .mov, .webm, .gif or "FOLDER/" of frames. Returns its path."""
        recipe = self._with(
            "video", size=size, fps=fps, duration=duration, start=start, quality=quality
        )
        with self._studio() as studio:
            return self._output(path, *film.SUFFIXES).make(recipe, film.write_film, studio)

    def poster(
        self,
        path: PathLike | None = None,
        *,
        at: float | None = None,
        paper: str | None = None,
        dpi: float | None = None,
        size: SizeLike | None = None,
        bleed: float | str | None = None,
        crop: tuple[int, int, int, int] | str | None = None,
    ) -> Path:
        """Write one moment, and return its path: .png, .tif, .jpg, .pdf or .svg.

        Give `paper` or `size`, not both.
        """
        if paper and size:
            raise InputError("paper and size both set the poster's size. Give only one.")
        recipe = self._with(
            "poster", at=at, paper=paper, dpi=dpi, size=size, bleed=bleed, crop=crop
        )
        with self._studio() as studio:
            return self._output(path, *self._poster_suffixes).make(
                recipe, still.write_poster, studio
            )

    def frame(self, at: float | None = None, size: SizeLike | None = None) -> Bytes:
        """One moment as a (height, width, 3) array of sRGB bytes, by default at the film's size.

        On transparent paper there is a fourth channel, alpha.
        """
        recipe = self._with("poster", at=at, size=size or self._recipe.video.size)
        with self._studio() as studio:
            return still.paint_still(recipe, recipe.poster_size, studio)

    def snapshot(self, at: float | None = None, *, save: PathLike | None = None) -> Snapshot:
        """The simulation's arrays and measures at the last whole step of a time.

        `save` also writes the arrays to an .npz file, or the measures of every step to a .csv.
        """
        recipe = self._with("poster", at=at)
        with self._studio() as studio:
            if save is None:
                return take_snapshot(recipe, studio)
            with self._output(save, ".npz", ".csv").draft() as draft:
                return write_data(recipe, draft, studio)

    def sweep(
        self,
        key: str,
        values: Iterable[Any] | str,
        *,
        at: float | None = None,
        save: PathLike | None = None,
    ) -> list[dict[str, Any]]:
        """The measures at a time for each value of a dotted key: a list, or "LOW..HIGH:COUNT".

        `save` also writes them to a .csv file, or charts them in a .png.
        """
        variation = Variation.of(key, values).suited_to(self._recipe.table())
        given = [
            *self._stack.options,
            *_arguments("", seed=self.seed),
            *_arguments("poster.", at=at),
        ]
        runs = [
            resolve(Stack(self._stack.recipe, [*given, from_option(f"{key}={value}", key, value)]))
            for value in variation.values
        ]
        # Left to their defaults, runs that end at different times would be measured at those.
        latest = from_option("the sweep", "poster.at", max(run.poster.at for run in runs))
        runs = (
            runs if key.strip() == "poster.at" else [amend(run, "poster", [latest]) for run in runs]
        )
        with self._studio() as studio:
            if save is None:
                return sweep(variation, runs, studio)
            output = self._output(save, ".csv", *printer.SUFFIXES)
            if output.suffix != ".csv":
                check_chartable(variation)
            with output.draft() as draft:
                rows = sweep(variation, runs, studio)
                write_sweep(draft, self._recipe, runs, rows, studio)
            return rows

    def _repr_png_(self) -> bytes:
        """A notebook shows the poster, small."""
        size = self._recipe.poster.pixels(self._recipe.sim.extent())
        width, height = (max(round(side * _NOTEBOOK_SIDE / max(size)), 1) for side in size)
        Image.fromarray(self.frame(size=(width, height))).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    def _edition(
        self, seeds: Sequence[int], path: PathLike | None, *, is_film: bool
    ) -> Iterator[Path]:
        """Each file is named as `path` is, with its seed added. The manifest comes last."""
        suffixes = film.SUFFIXES if is_film else self._poster_suffixes
        given, stack = self._output(path, *suffixes), self._stack
        stem = self.name if given.is_default else given.stem
        recipes = [
            resolve(Stack(stack.recipe, [*stack.options, *_arguments("", seed=seed)]))
            for seed in seeds
        ]
        manifest = given.path.with_name(f"{stem}-edition{given.suffix}.json")

        def make(number: int) -> Path:
            output = replace(
                given, path=given.path.with_name(f"{stem}-{seeds[number]}{given.suffix}")
            )
            return output.make(
                recipes[number], film.write_film if is_film else still.write_poster, studio
            )

        with self._studio() as studio:
            yield from make_edition(manifest, recipes, make)
        yield manifest

    def _estimate(self, path: PathLike | None, *, is_film: bool) -> tuple[Path, Estimate]:
        output = self._output(path, *(film.SUFFIXES if is_film else self._poster_suffixes))
        with self._studio() as studio:
            cost = (estimate_film if is_film else estimate_poster)(
                self._recipe, output.suffix, studio
            )
        warn_of_a_full_disk(output.path, cost.file_bytes)
        return output.path, cost

    @property
    def _poster_suffixes(self) -> tuple[str, ...]:
        """The first is the default."""
        return tuple(dict.fromkeys((still.usual_suffix(self._recipe), *printer.SUFFIXES)))

    def _with(self, table: str, **arguments: Any) -> Recipe:
        return amend(self._recipe, table, _arguments(f"{table}.", **arguments))

    def _output(self, path: PathLike | None, *suffixes: str) -> Output:
        given = None if path is None else os.fspath(path)
        return Output.choose(given, f"{self.name}-{self.seed}", suffixes)

    @contextmanager
    def _studio(self) -> Iterator[Studio]:
        with self._stack.blaming(), Workers(self._threads) as workers:
            joining = connect(self._cluster, workers.threads) if self._cluster else nullcontext()
            with joining as cluster:
                yield Studio(workers, self._progress, cluster)


def _arguments(table: str, **arguments: Any) -> list[Source]:
    given = {name: value for name, value in arguments.items() if value is not None}
    return [
        from_option(f"the argument {name}", table + name, value) for name, value in given.items()
    ]
