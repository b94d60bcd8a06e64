"""The functions that give an artwork, and that check one."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from irongall.artwork.arguments import Names, Seed, as_list, look_options
from irongall.artwork.artwork import Artwork
from irongall.core.errors import InputError
from irongall.jobs.contract import check_contract
from irongall.jobs.execution.context import JobOptions
from irongall.jobs.execution.progress import is_in_a_notebook
from irongall.jobs.loaded import LoadedRecipe, PathLike
from irongall.recipe.loading.sources import from_arguments
from irongall.registry.files import run_file


def load(
    recipe: PathLike | Mapping[str, Any],
    *,
    seed: Seed | None = None,
    style: Names | None = None,
    overrides: Mapping[str, Any] | None = None,
    traits: Mapping[str, str] | None = None,
    painter: Literal["ink", "cairo"] | None = None,
    plugins: PathLike | Sequence[PathLike] | None = None,
    threads: int | None = None,
    progress: bool = False,
    quiet: bool = False,
    cluster: str | None = None,
    device: Literal["cpu", "opencl", "auto"] = "auto",
) -> Artwork:
    """Open a TOML recipe, a bundled one by name, any file that irongall made, or a dict.

    `overrides` maps dotted keys to values, as `--set` does, and `traits` forces some of the
    recipe's, as `--trait` does. `plugins` are Python files to run first. Long work shows its
    `progress` if asked to, and in a notebook unless it is `quiet`. Raises InputError.
    """
    if not isinstance(recipe, str | os.PathLike | Mapping):
        raise InputError("recipe must be a path, a bundled name, or a dict of its tables.")
    for each in as_list(plugins):
        if not isinstance(each, str):
            raise InputError("plugins must name Python files. For a class, use irongall.register.")
        run_file(Path(each).expanduser())
    options = [*look_options(seed, style, overrides, traits), *from_arguments("", painter=painter)]
    job_options = JobOptions(
        threads, (progress or is_in_a_notebook()) and not quiet, cluster, device
    )
    return Artwork(LoadedRecipe.open(recipe, options, job_options))


def check(system: str | Artwork, at: float = 1.5) -> list[str]:
    """Test a system, given by its name or in an artwork, up to a time.

    It must give the same bits on any run, threads and CPU, and the same tone at any size. Returns
    the promises that it keeps, or raises WorkError with the cure for the first that it breaks.
    """
    if not isinstance(system, str | Artwork):
        raise InputError("check takes the name that a system is registered under, or an artwork.")
    art = load({"sim": {"kind": system}}) if isinstance(system, str) else system
    loaded = art._with("poster", at=at)
    with loaded.stack.locating_errors():
        return check_contract(loaded)
