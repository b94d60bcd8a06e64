"""Python's arguments, as the sources that the commands' options would be."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from irongall.core.errors import InputError
from irongall.jobs.loaded import PathLike
from irongall.recipe.loading.sources import Source, from_arguments, from_option

Seed = int | Literal["random"]
Names = PathLike | Sequence[PathLike]
SizeLike = tuple[int, int] | str
Length = float | str
Seeds = Iterable[int] | str


def look_options(
    seed: Seed | None,
    style: Names | None,
    overrides: Mapping[str, Any] | None,
    traits: Mapping[str, str] | None,
) -> list[Source]:
    if not isinstance(overrides, Mapping | None):
        raise InputError('overrides must map keys to values, as in {"sim.count": 500}.')
    return [
        from_option("style", "style.use", as_list(style)),
        *(from_option("overrides", str(key), value) for key, value in (overrides or {}).items()),
        *from_arguments("", seed=seed, traits=traits),
    ]


def as_list(names: Names | None) -> list[object]:
    if not names:
        return []
    named = names if isinstance(names, list | tuple) else [names]
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in named]
