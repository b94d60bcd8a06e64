"""An artwork, and all that a program can do with one."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from irongall.artwork.arguments import Length, Names, Seed, Seeds, SizeLike, look_options
from irongall.artwork.notebook import FilmPath
from irongall.core import checks
from irongall.core.errors import InputError
from irongall.core.lines import Lines
from irongall.core.log import logger
from irongall.core.snapshot import Snapshot
from irongall.jobs.data import about_traits, write_data
from irongall.jobs.edition import make_edition, seeds_in
from irongall.jobs.execution.kept import KeptTimeline
from irongall.jobs.loaded import LoadedRecipe, PathLike
from irongall.jobs.moments import Still
from irongall.jobs.products import FILM, POSTER, Product
from irongall.jobs.sweep import sweep
from irongall.kernels.arrays import Bytes, Floats
from irongall.recipe.editing.writing import to_toml
from irongall.recipe.loading.sources import from_arguments
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sizes import shrunk
from irongall.recipe.tables.sweep import Variation

_JUPYTER_SIDE = 720


@dataclass(frozen=True, repr=False)
class Artwork:
    """A resolved recipe, ready to be drawn. Get one from `load`.

    Arguments left out take the recipe's values, and each means what the commands' option of its
    name does. With no path, a file goes to `output/NAME-SEED`.
    """

    _loaded: LoadedRecipe
    _kept: KeptTimeline = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_kept", KeptTimeline(self._loaded.job_options))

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

    def changed(
        self,
        overrides: Mapping[str, Any] | None = None,
        *,
        seed: Seed | None = None,
        style: Names | None = None,
        traits: Mapping[str, str] | None = None,
    ) -> "Artwork":
        """A copy with changes, as `load` makes them. One with only another look shares its runs."""
        copy = Artwork(self._loaded.with_options(look_options(seed, style, overrides, traits)))
        if copy._recipe.has_runs_of(self._recipe):
            object.__setattr__(copy, "_kept", self._kept)
        return copy

    def render(
        self,
        path: PathLike | None = None,
        *,
        size: SizeLike | None = None,
        fps: float | str | None = None,
        duration: float | Literal["track"] | None = None,
        start: float | None = None,
        quality: Literal["draft", "good", "master"] | None = None,
        codec: Literal["h264", "hevc"] | None = None,
        depth: Literal[8, 16] | None = None,
        shutter: float | None = None,
        loop: bool | None = None,
        seam: Literal["dissolve", "morph", "none"] | None = None,
        soundtrack: PathLike | None = None,
        seeds: Seeds | None = None,
        dry_run: bool = False,
    ) -> Path:
        """Write the film as .mp4, .mov, .webm, .gif, .webp or "FOLDER/". Returns its path."""
        video: dict[str, Any] = {"size": size, "fps": fps, "duration": duration, "start": start}
        video |= {"quality": quality, "codec": codec, "shutter": shutter}
        video |= {"loop": loop, "seam": seam, "soundtrack": soundtrack}
        options = [*from_arguments("video.", **video), *from_arguments("poster.", depth=depth)]
        return FilmPath(_make(self._loaded.with_options(options), FILM, path, seeds, dry_run))

    def poster(
        self,
        path: PathLike | None = None,
        *,
        at: float | None = None,
        paper: str | None = None,
        orientation: Literal["portrait", "landscape"] | None = None,
        dpi: float | None = None,
        size: SizeLike | None = None,
        bleed: Length | None = None,
        marks: bool | None = None,
        crop: tuple[int, int, int, int] | str | None = None,
        depth: Literal[8, 16] | None = None,
        inks: Mapping[str, str] | str | None = None,
        unmixed: bool | None = None,
        separations: bool | None = None,
        screen: Literal["none", "dots", "grain"] | None = None,
        lpi: float | None = None,
        knockout: bool | None = None,
        trap: Length | None = None,
        profile: PathLike | None = None,
        k_only: bool | None = None,
        ink_limit: float | None = None,
        paths: bool | None = None,
        plotter: bool | None = None,
        pen: Length | None = None,
        weight: bool | None = None,
        hatch: bool | None = None,
        single_stroke: bool | None = None,
        proof: bool | None = None,
        seeds: Seeds | None = None,
        dry_run: bool = False,
    ) -> Path:
        """Write one moment, and return its path: .png, .tif, .jpg, .pdf, .svg or "FOLDER/".

        Give `paper` or `size`, not both.
        """
        if paper and size:
            raise InputError("paper and size both set the poster's size. Give only one.")
        poster: dict[str, Any] = {"at": at, "paper": paper, "orientation": orientation, "dpi": dpi}
        poster |= {"size": size, "bleed": bleed, "marks": marks, "crop": crop, "depth": depth}
        poster |= {"inks": inks, "separations": separations, "screen": screen, "lpi": lpi}
        poster |= {"knockout": knockout, "trap": trap, "profile": profile, "k_only": k_only}
        poster |= {"ink_limit": ink_limit, "paths": paths, "plotter": plotter, "pen": pen}
        poster |= {"unmixed": unmixed, "proof": proof}
        plot = from_arguments(
            "poster.plot.", weight=weight, hatch=hatch, single_stroke=single_stroke
        )
        loaded = self._loaded.with_options([*from_arguments("poster.", **poster), *plot])
        if (weight or hatch or single_stroke) and not loaded.recipe.poster.plotter:
            logger.warning("weight, hatch and single_stroke need plotter=True.")
        return _make(loaded, POSTER, path, seeds, dry_run)

    def frame(self, at: float | None = None, size: SizeLike | None = None) -> Bytes:
        """One moment as a (height, width, 3) array of sRGB bytes, by default at the film's size.

        On transparent paper there is a fourth channel, alpha.
        """
        with self._still(at, size or self._recipe.video.size) as still:
            return still.pixels()

    def strokes(self, at: float | None = None, size: SizeLike | None = None) -> dict[str, Lines]:
        """The lines that each layer draws in that `frame`, in page units: the shorter side is 1."""
        with self._still(at, size or self._recipe.video.size) as still:
            return still.lines()

    def to_page(
        self, position: ArrayLike, at: float | None = None, size: SizeLike | None = None
    ) -> Floats:
        """Where (n, 2) points of the world, or one point, lie in that `frame`, in page units."""
        try:
            world = checks.numbers(position, "position")
            rows = checks.points(world[None] if world.shape == (2,) else world, "position")
        except ValueError as error:
            raise InputError(str(error)) from None
        with self._still(at, size or self._recipe.video.size) as still:
            return still.view().points(rows).reshape(world.shape)

    def snapshot(
        self, at: float | None = None, *, save: PathLike | None = None, size: SizeLike | None = None
    ) -> Snapshot:
        """The simulation's arrays and measures at the last whole step of a time.

        `save` also writes the arrays to an .npz file, or the measures of every step to a .csv.
        Given a `size`, the .npz has a pendulum's basin map too.
        """
        if size and not str(save).lower().endswith(".npz"):
            raise InputError('size adds a basin map to a file. Give save="NAME.npz" as well.')
        if save is None:
            with self._still(at) as still:
                return still.snapshot()
        loaded = self._with("poster", at=at, size=size)
        if size and not loaded.recipe.sim.has_map:
            logger.warning("This system has no basin map, so size adds nothing.")
        with loaded.context() as context, loaded.output(save, (".npz", ".csv")).staging() as staged:
            return write_data(loaded.recipe, staged, context)

    def snapshots(self, times: Iterable[float]) -> Iterator[Snapshot]:
        """The `snapshot` at each of some times, all from one run."""
        if isinstance(times, str) or not isinstance(times, Iterable) or np.ndim(times) > 1:  # type: ignore[arg-type]
            raise InputError("times must list seconds, as in [1, 2, 3]. For one, use snapshot.")
        return map(self.snapshot, times)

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
        return sweep(self._loaded.with_options(()), variation, at, save)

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

    @contextmanager
    def _still(self, at: float | None, size: SizeLike | None = None) -> Iterator[Still]:
        loaded = self._with("poster", at=at, size=size)
        with loaded.context() as context:
            yield Still(loaded.recipe, self._kept, context)


def _make(
    loaded: LoadedRecipe, product: Product, path: PathLike | None, seeds: Seeds | None, dry: bool
) -> Path:
    """Make a file, or an edition with its manifest, or only print the estimate."""
    edition: Sequence[int] = [] if seeds is None else seeds_in(seeds, "seeds")
    if dry:
        print(loaded.estimate_in_words(product, path, copies=len(edition) or 1))
        return loaded.output_of(product, path).path
    if edition:
        return list(make_edition(loaded, product, edition, path))[-1]
    return loaded.make(product, path)
