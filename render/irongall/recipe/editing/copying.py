"""A recipe copied for editing."""

import os
from dataclasses import replace
from pathlib import Path

from irongall.core.errors import InputError, Key, dotted
from irongall.core.log import logger
from irongall.core.revisions import Revised
from irongall.recipe.editing.changes import put
from irongall.recipe.editing.restyling import with_drawing_named
from irongall.recipe.editing.rewriting import rewritten
from irongall.recipe.editing.writing import to_toml
from irongall.recipe.loading import library
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source, open_recipe
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import layer_key


def copy_recipe(origin: str, name: str) -> Path:
    """Write a copy of a recipe as NAME.toml. Never replaces a file.

    The copy of a bundled recipe starts new work, and so asks for the latest revisions. Any other
    copy gives the same artwork as its origin.
    """
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    if name.endswith(("/", os.sep)) or not name.strip(". "):
        raise InputError(f'"{name}" is not a file name. Give one, as in: irongall new mine')
    source, origin_path = open_recipe(origin)
    stack = SourceStack(source)
    recipe = resolve(stack)
    # The author's own file keeps its comments and its draws. Without one that can stand alone,
    # every value is written out with its help.
    keeps_text = source.text and stands_alone(stack)
    content = source.text if keeps_text else to_toml(recipe, explained=True)
    if origin_path in library.bundled("recipes").values():
        content = _at_latest_revisions(content, source, recipe)
    write_new(path, content)
    return path


def _at_latest_revisions(content: str, source: Source, recipe: Recipe) -> str:
    sections: dict[Key, Revised] = {("sim",): recipe.sim}
    sections |= {layer_key(name): layer for name, layer in recipe.style.layers.items()}
    table = source.table
    for key, section in sections.items():
        if section.revision < (latest := max(section.revisions)):
            if key != ("sim",):
                table = with_drawing_named(replace(source, table=table), recipe.seed)
            raised = put(table, (*key, "revision"), latest, recipe)
            try:
                resolve(SourceStack(replace(source, table=raised)))
            except InputError:  # The recipe uses a key that the latest does not have.
                continue
            table = raised
            notice = "%s.revision is %d, the latest. For the bundled recipe's look, make it %d."
            logger.info(notice, dotted(key), latest, section.revision)
    return content if table is source.table else rewritten(content, table)


def write_new(path: Path, content: str) -> None:
    """Write a file that must not yet exist. Raises InputError if it cannot."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(content)
    except FileExistsError as error:
        raise InputError(f"{error.filename} already exists. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def stands_alone(stack: SourceStack) -> bool:
    """Whether a resolved stack took in no file but its recipe and bundled styles."""
    files = {source.path for source in stack.sources} - {None, stack.recipe.path}
    return not stack.files_read and files <= set(library.bundled("styles").values())
