"""One recipe made with many seeds, and a manifest of the files."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from irongall.core.errors import BlowUp, WorkError
from irongall.core.log import logger
from irongall.formats.embedded import frames_in, record_reader
from irongall.formats.record import NoRecord
from irongall.formats.staging import scratch_beside
from irongall.jobs.workshop import file_hash, installation
from irongall.recipe.schema import Recipe

Entry = dict[str, Any]


def make_edition(
    manifest: Path, recipes: Sequence[Recipe], make: Callable[[int], Path]
) -> Iterator[Path]:
    """Yield each file. `make` takes a recipe's number. A seed that fails does not stop the rest."""
    earlier, entries = _read(manifest), []
    for number, recipe in enumerate(recipes):
        entry = earlier.pop(recipe.seed, {})
        if _still_holds(entry, manifest.parent, recipe):
            logger.info("Seed %d is already done.", recipe.seed)
        else:
            try:
                entry = _entry(make(number), recipe)
            except BlowUp as error:
                logger.warning("Seed %d failed. %s", recipe.seed, error)
                entry = {"seed": recipe.seed, "error": str(error)}
        entries.append(entry)
        _write(manifest, [*entries, *earlier.values()])
        if "file" in entry:
            yield manifest.parent / entry["file"]
    if failed := [str(entry["seed"]) for entry in entries if "error" in entry]:
        raise WorkError(
            f"These seeds failed: {', '.join(failed)}. The rest are listed in {manifest}."
        )


def _entry(path: Path, recipe: Recipe) -> Entry:
    read_record = record_reader(path)
    if not read_record or repr((record := read_record(path)).recipe) != repr(recipe.table()):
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
