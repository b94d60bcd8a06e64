"""One recipe made with many seeds, and a manifest of the files."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from irongall.core.errors import BlowUp, WorkError
from irongall.core.log import logger
from irongall.formats.embedded import frames_in, record_reader
from irongall.formats.record import NoRecord
from irongall.formats.staging import scratch_beside
from irongall.jobs.commission import Commission
from irongall.jobs.products import Product
from irongall.jobs.workshop import file_hash, installation
from irongall.recipe.resolve import resolve
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import from_arguments

Entry = dict[str, Any]


def make_edition(
    commission: Commission, product: Product, seeds: Sequence[int], path: str | None
) -> Iterator[Path]:
    """Yield each file, named as `path` is with its seed added, and last the manifest."""
    given = commission.output_of(product, path)
    stem = commission.name if given.is_default else given.stem
    stacks = (commission.stack.with_options(*from_arguments("", seed=seed)) for seed in seeds)
    recipes = [resolve(stack) for stack in stacks]
    manifest = given.path.with_name(f"{stem}-edition{given.suffix}.json")

    def make(recipe: Recipe) -> Path:
        own_path = given.path.with_name(f"{stem}-{recipe.seed}{given.suffix}")
        return replace(given, path=own_path).make(recipe, product.write, studio)

    with commission.studio() as studio:
        yield from _make_each(recipes, make, manifest)
    yield manifest


def _make_each(
    recipes: Sequence[Recipe], make: Callable[[Recipe], Path], manifest: Path
) -> Iterator[Path]:
    """Those that the manifest lacks. A seed that fails does not stop the rest."""
    earlier, entries = _read(manifest), []
    for recipe in recipes:
        entry = earlier.pop(recipe.seed, {})
        if _still_holds(entry, manifest.parent, recipe):
            logger.info("Seed %d is already done.", recipe.seed)
        else:
            try:
                entry = _entry(make(recipe), recipe)
            except BlowUp as error:
                logger.warning("Seed %d failed. %s", recipe.seed, error)
                entry = {"seed": recipe.seed, "error": str(error)}
        entries.append(entry)
        _write(manifest, [*entries, *earlier.values()])
        if "file" in entry:
            yield manifest.parent / entry["file"]
    if failed := ", ".join(str(entry["seed"]) for entry in entries if "error" in entry):
        raise WorkError(f"These seeds failed: {failed}. The rest are listed in {manifest}.")


def _entry(path: Path, recipe: Recipe) -> Entry:
    read_record = record_reader(path)
    record = read_record(path) if read_record else None
    if not record or repr(record.recipe) != repr(recipe.table()):
        raise NoRecord
    content = [file_hash(frame) for frame in frames_in(path)] if path.is_dir() else file_hash(path)
    about = {"state_hash": record.state_hash, "time": record.time, "sha256": content}
    return {"seed": recipe.seed, "file": path.name, **about, "installation": installation()[:16]}


def _still_holds(entry: Entry, folder: Path, recipe: Recipe) -> bool:
    try:
        return entry == _entry(folder / Path(entry["file"]).name, recipe)
    except (KeyError, TypeError, ValueError, OSError, NoRecord):
        return False


def _read(manifest: Path) -> dict[int, Entry]:
    try:
        return {int(entry["seed"]): entry for entry in json.loads(manifest.read_bytes())["edition"]}
    except (OSError, ValueError, KeyError, TypeError, RecursionError, OverflowError):
        return {}


def _write(manifest: Path, entries: list[Entry]) -> None:
    with scratch_beside(manifest) as scratch:
        (scratch / "manifest").write_text(json.dumps({"edition": entries}, indent=2) + "\n")
        (scratch / "manifest").replace(manifest)
