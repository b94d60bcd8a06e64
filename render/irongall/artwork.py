"""The Python interface."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from irongall.core.errors import InputError
from irongall.core.snapshot import Snapshot
from irongall.jobs.data import about_traits, take_snapshot, write_data
from irongall.jobs.execution.context import JobOptions
from irongall.jobs.loaded import LoadedRecipe, PathLike
from irongall.jobs.poster.job import paint_still
from irongall.jobs.products import FILM, POSTER
from irongall.jobs.sweep import sweep
from irongall.kernels.arrays import Bytes
from irongall.recipe.editing.writing import to_toml
from irongall.recipe.loading.sources import from_arguments, from_option
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sizes import shrunk
from irongall.recipe.tables.sweep import Variation

SizeLike = tuple[int, int] | str

_JUPYTER_SIDE = 720


def load(
    recipe: PathLike,
    *,
    seed: int | Literal["random"] | None = None,
    style: PathLike | Sequence[PathLike] | None = None,
    overrides: Mapping[str, Any] | None = None,
    traits: Mapping[str, str] | None = None,
    threads: int | None = None,
    progress: bool = False,
    cluster: str | None = None,
) -> "Artwork":
    """Open a TOML recipe, a bundled one by name, or any file that irongall made.

    `overrides` maps dotted keys to values, as `--set` does, and `traits` forces some of the
    recipe's, as `--trait` does. Raises InputError if anything is wrong.
    """
    if not isinstance(recipe, str | os.PathLike):
        raise InputError("recipe must be a path or a bundled name. Give values as overrides.")
    if not isinstance(overrides, Mapping | None):
        raise InputError('overrides must map keys to values, as in {"sim.count": 500}.')
    options = [from_option("style", "style.use", _style_names(style))]
    for key, value in (overrides or {}).items():
        options.append(from_option("overrides", str(key), value))
    options += from_arguments("", seed=seed, traits=traits)
    return Artwork(LoadedRecipe.open(recipe, options, JobOptions(threads, progress, cluster)))


def _style_names(style: PathLike | Sequence[PathLike] | None) -> list[object]:
    if not style:
        return []
    named = style if isinstance(style, list | tuple) else [style]
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in named]


@dataclass(frozen=True, repr=False)
class Artwork:
    """A resolved recipe, ready to be drawn. Get one from `load`.

    Arguments left out take the recipe's values. With no path, a file goes to `output/NAME-SEED`.
    """

    _loaded: LoadedRecipe

    @property
    def name(self) -> str:
        return self._loaded.name

    @property
    def seed(self) -> int:
        return self._recipe.seed

    @property
    def traits(self) -> dict[str, str]:
        """The option that each trait took. Those of a part have such names as figures.0.mood."""
        return dict(about_traits(self._recipe).get("traits", {}))

    def to_toml(self) -> str:
        """The resolved recipe, which needs no other file to give this artwork again."""
        return to_toml(self._recipe)

    def render(
        self,
        path: PathLike | None = None,
        *,
        size: SizeLike | None = None,
        fps: float | str | None = None,
        duration: float | Literal["track"] | None = None,
        start: float | None = None,
        quality: Literal["draft", "good", "master"] | None = None,
        depth: Literal[8, 16] | None = None,
    ) -> Path:
        """Write the film as .mp4, .mov, .webm, .gif, .webp or "FOLDER/". Returns its path."""
        timing = {"fps": fps, "duration": duration, "start": start}
        film = self._with("video", size=size, **timing, quality=quality)
        return film.with_options(from_arguments("poster.", depth=depth)).make(FILM, path)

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
        depth: Literal[8, 16] | None = None,
    ) -> Path:
        """Write one moment, and return its path: .png, .tif, .jpg, .pdf or .svg.

        Give `paper` or `size`, not both.
        """
        if paper and size:
            raise InputError("paper and size both set the poster's size. Give only one.")
        sheet = {"paper": paper, "dpi": dpi, "size": size, "bleed": bleed, "crop": crop}
        return self._with("poster", at=at, **sheet, depth=depth).make(POSTER, path)

    def frame(self, at: float | None = None, size: SizeLike | None = None) -> Bytes:
        """One moment as a (height, width, 3) array of sRGB bytes, by default at the film's size.

        On transparent paper there is a fourth channel, alpha.
        """
        recipe = self._with("poster", at=at, size=size or self._recipe.video.size).recipe
        with self._loaded.context() as context:
            return paint_still(recipe, recipe.poster_size, context)

    def snapshot(self, at: float | None = None, *, save: PathLike | None = None) -> Snapshot:
        """The simulation's arrays and measures at the last whole step of a time.

        `save` also writes the arrays to an .npz file, or the measures of every step to a .csv.
        """
        recipe = self._with("poster", at=at).recipe
        with self._loaded.context() as context:
            if save is None:
                return take_snapshot(recipe, context)
            with self._loaded.output(save, (".npz", ".csv")).staging() as staged:
                return write_data(recipe, staged, context)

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
        return sweep(self._loaded, variation, at, save)

    def __repr__(self) -> str:
        return f"Artwork(name={self.name!r})"

    def _repr_png_(self) -> bytes:
        """A small PNG of the poster, which Jupyter shows for this object."""
        pixels = self.frame(size=shrunk(self._recipe.poster_size, _JUPYTER_SIDE))
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "PNG")
        return file.getvalue()

    @property
    def _recipe(self) -> Recipe:
        return self._loaded.recipe

    def _with(self, table: str, **arguments: Any) -> LoadedRecipe:
        return self._loaded.with_options(from_arguments(f"{table}.", **arguments))
