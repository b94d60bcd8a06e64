"""The recipes, styles, pictures and sounds that come with irongall, and finding one."""

import functools
import os
from pathlib import Path
from typing import Literal

from irongall.core.errors import Key

Collection = Literal["recipes", "styles", "pictures", "sounds", "thumbnails"]

_PACKAGE = Path(__file__).parents[2]
_FILES = {"pictures": "*.png", "sounds": "*.flac", "thumbnails": "*.jpg"}
_IN_A_CHECKOUT = {"thumbnails": "docs/gallery/thumbnails"}


@functools.cache
def bundled(collection: Collection) -> dict[str, Path]:
    installed = _PACKAGE / "bundled" / collection
    checked_out = _PACKAGE.parent.parent / _IN_A_CHECKOUT.get(collection, collection)
    paths = (installed if installed.is_dir() else checked_out).glob(
        _FILES.get(collection, "*.toml")
    )
    return {path.stem: path for path in sorted(paths)}


def is_bundled(path: Path) -> bool:
    """Whether a file is one of the bundled recipes or styles."""
    return path in (*bundled("recipes").values(), *bundled("styles").values())


def find(collection: Collection, name: str, folder: Path) -> Path | None:
    """The path of a recipe or a style, or None.

    A bare bundled name always means the bundled file. Any other is a path from `folder`.
    """
    bundled_files = bundled(collection)
    if name in bundled_files:
        return bundled_files[name]
    written = os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises for an unknown user)
    for path in (folder / written, folder / f"{written}.toml"):
        if os.path.isfile(path):  # noqa: PTH113 (pathlib's raises for a name that is too long)
            return path
    if collection == "recipes" and name.strip() and os.path.isdir(folder / written):  # noqa: PTH112
        return folder / written  # of frames
    return bundled_files.get(name.lower().removesuffix(".toml"))


def bundled_file(key: Key, name: str, *, is_recorded: bool) -> Path | None:
    """The bundled picture or sound that a key names, if any. An output records the whole name."""
    if key[-1] != "image" and key[:2] != ("video", "soundtrack"):
        return None
    files = bundled("pictures" if key[-1] == "image" else "sounds")
    by_whole_name = {path.name: path for path in files.values()} if is_recorded else {}
    return (files | by_whole_name).get(name)


def summary(path: Path) -> str:
    """A bundled file's first line, which says what it is."""
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
