"""One recipe made with many seeds, and a manifest of the files."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irongall.core.errors import BlowUp, InputError, WorkError
from irongall.core.log import logger
from irongall.formats.embedded import pictures_in, record_reader
from irongall.formats.record import NoRecord
from irongall.formats.staging import put_in_place, scratch_beside, through_links
from irongall.jobs.data import about_traits
from irongall.jobs.execution.installation import installation_hash
from irongall.jobs.execution.work_dir import file_hash
from irongall.jobs.loaded import LoadedRecipe, PathLike
from irongall.jobs.products import Product
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import from_arguments
from irongall.recipe.tables.recipe import MAX_SEED, Recipe
from irongall.recipe.tables.sweep import parse_values

Entry = dict[str, Any]

_MOST_SEEDS = 10_000


class Manifest(NamedTuple):
    """The JSON file that lists an edition's outputs."""

    path: Path
    recipe: str  # a hash of it, but for the seed

    def is_free(self) -> bool:
        """Whether it may be written: it does not exist, or it lists this recipe's edition."""
        return not self.path.exists() or bool(self.read())

    def read(self) -> dict[int, Entry]:
        """Its entries by seed; or none, if it is damaged or lists another recipe's edition."""
        try:
            listed = json.loads(self.path.read_bytes())
            entries = listed["edition"] if listed["recipe"] == self.recipe else []
            return {int(entry["seed"]): entry for entry in entries}
        except (OSError, ValueError, KeyError, TypeError, RecursionError, OverflowError):
            return {}

    def write(self, entries: list[Entry]) -> None:
        text = json.dumps({"recipe": self.recipe, "edition": entries}, indent=2)
        with scratch_beside(through_links(self.path)) as scratch:
            (scratch / "manifest").write_text(text + "\n")
            put_in_place(scratch / "manifest", self.path)


def seeds_in(given: Iterable[int] | str, label: str) -> list[int]:
    """The seeds in a list, or in a text such as 1..24. An error begins with the `label`."""
    try:
        listed = parse_values(given) if isinstance(given, str) else islice(given, _MOST_SEEDS + 1)
        seeds = [each.item() if isinstance(each, np.integer) else each for each in listed]
    except (ValueError, TypeError):
        seeds = []
    are_seeds = all(type(each) is int and 0 <= each <= MAX_SEED for each in seeds)
    if not (are_seeds and 0 < len(seeds) <= _MOST_SEEDS):
        cure = f"write a range or a list of up to {_MOST_SEEDS:,}, as 1..24 or 3,7,9"
        raise InputError(f"{label}: {cure}.")
    return list(dict.fromkeys(seeds))


def make_edition(
    loaded: LoadedRecipe, product: Product, seeds: Sequence[int], path: PathLike | None
) -> Iterator[Path]:
    """Make a file for each seed, yielding each path and last the manifest's.

    Each is named as `path` is, with its seed added.
    """
    given = loaded.output_of(product, path)
    loaded.warn_of_settled_traits()
    stem = loaded.name if given.is_default else given.stem
    stacks = (loaded.stack.with_options(*from_arguments("", seed=seed)) for seed in seeds)
    recipes = [resolve(stack) for stack in stacks]
    unseeded = repr(_keys_sorted(loaded.stack.unseeded()))
    digest = hashlib.sha256(unseeded.encode(errors="surrogatepass")).hexdigest()[:16]
    names = (f"{stem}-edition{f'-{n}' if n > 1 else ''}{given.suffix}.json" for n in count(1))
    manifests = (Manifest(given.path.with_name(name), digest) for name in names)
    manifest = next(each for each in manifests if each.is_free())

    def make(recipe: Recipe) -> Path:
        own_path = given.path.with_name(f"{stem}-{recipe.seed}{given.suffix}")
        return replace(given, path=own_path).make(recipe, product.write, context)

    with loaded.context() as context:
        yield from _make_each(recipes, make, manifest)
    yield manifest.path


def _keys_sorted(value: Any, name: str = "") -> Any:
    """A table with its keys sorted, except for layers, whose order alone means anything."""
    if isinstance(value, dict):
        names = value if name == "layers" else sorted(value)
        return {each: _keys_sorted(value[each], each) for each in names}
    return list(map(_keys_sorted, value)) if isinstance(value, list) else value


def _make_each(
    recipes: Sequence[Recipe], make: Callable[[Recipe], Path], manifest: Manifest
) -> Iterator[Path]:
    """Make the files that the manifest lacks. A seed that fails does not stop the rest."""
    earlier, entries = manifest.read(), []
    for recipe in recipes:
        entry = earlier.pop(recipe.seed, {})
        if _still_holds(entry, manifest.path.parent, recipe):
            logger.info("Seed %d is already done.", recipe.seed)
        else:
            try:
                entry = _entry(make(recipe), recipe)
            except BlowUp as error:
                logger.warning("Seed %d failed. %s", recipe.seed, error)
                entry = {"seed": recipe.seed, **about_traits(recipe), "error": str(error)}
        entries.append(entry)
        manifest.write([*entries, *earlier.values()])
        if "file" in entry:
            yield manifest.path.parent / entry["file"]
    if failed := ", ".join(str(entry["seed"]) for entry in entries if "error" in entry):
        raise WorkError(f"These seeds failed: {failed}. The rest are listed in {manifest.path}.")


def _entry(path: Path, recipe: Recipe) -> Entry:
    read_record = record_reader(path)
    record = read_record(path) if read_record else None
    if not record or repr(record.recipe) != repr(recipe.table()):
        raise NoRecord
    content = (
        [file_hash(frame) for frame in pictures_in(path)] if path.is_dir() else file_hash(path)
    )
    about = {"state_hash": record.state_hash, "time": record.time, "sha256": content}
    return {
        "seed": recipe.seed,
        "file": path.name,
        **about_traits(recipe),
        **about,
        "installation": installation_hash(recipe)[:16],
    }


def _still_holds(entry: Entry, folder: Path, recipe: Recipe) -> bool:
    try:
        return entry == _entry(folder / Path(entry["file"]).name, recipe)
    except (KeyError, TypeError, ValueError, OSError, NoRecord):
        return False
