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
    recipe = resolve(stack)
    # The author's own file keeps its comments and its draws. Without one that can stand alone,
    # every value is written out with its help.
    own_words = source.text and stands_alone(stack)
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


def stands_alone(stack: Stack) -> bool:
    """Whether a resolved stack took in no file but its recipe and bundled styles."""
    files = {source.path for source in stack.sources} - {None, stack.recipe.path}
    return not stack.files_read and files <= set(library.bundled("styles").values())
