"""A recipe copied for editing."""

import os
from pathlib import Path

from irongall.core.errors import InputError
from irongall.recipe import library
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import resolve
from irongall.recipe.sources import open_recipe
from irongall.recipe.writing import to_toml


def copy_recipe(origin: str, name: str) -> Path:
    """Write NAME.toml, which gives the same artwork as `origin`. Never replaces a file."""
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    if name.endswith(("/", os.sep)) or not name.strip(". "):
        raise InputError(f'"{name}" is not a file name. Give one, as in: irongall new mine')
    source, _ = open_recipe(origin)
    stack = Stack(source)
    uses_style_files = _uses_style_files(stack)  # Before resolving adds a default drawing.
    recipe = resolve(stack)
    # The author's own file keeps its comments and its draws. Without one that can stand alone,
    # every value is written out with its help.
    own_words = source.text and not stack.files_read and not uses_style_files
    content = source.text if own_words else to_toml(recipe, explained=True)
    write_new(path, content)
    return path


def write_new(path: Path, content: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(content)
    except FileExistsError as error:
        raise InputError(f"{error.filename} already exists. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _uses_style_files(stack: Stack) -> bool:
    bundled = {path.parent for path in library.bundled("styles").values()}
    return any(style.folder not in bundled for style in stack.sources[:-1])
