"""The file that a draft comes from, and is saved to."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from irongall.core.errors import InputError
from irongall.formats.staging import replace_content
from irongall.preview.draft import Draft
from irongall.preview.version import DraftVersion
from irongall.recipe import text
from irongall.recipe.editing.copying import stands_alone, write_new
from irongall.recipe.editing.rewriting import rewritten
from irongall.recipe.editing.writing import to_toml
from irongall.recipe.loading import library
from irongall.recipe.loading.sources import artwork_name, open_recipe, read_file
from irongall.recipe.loading.stack import asks_for_any_seed

_Signature = tuple[int, int, int] | None
_OF_A_RECIPE = re.compile(rb"(?im)^\W{0,8}(sim|figures|shots|traits)\b")
_MOST_LOOKED_AT, _MOST_OWN = 2000, 48


class RecipeFile:
    """A recipe that is open in the preview: its draft, and the file to watch and to save to."""

    def __init__(self, recipe: str) -> None:
        source, self.path = open_recipe(recipe)
        self.name = artwork_name(source, self.path)
        self.is_bundled = self.path in library.bundled("recipes").values()
        self.is_own = not self.is_bundled and source.folder is not None  # and so can be saved to
        if not self.is_own:  # It will be saved in the working folder, and find its files there.
            source = replace(source, folder=source.folder and Path())
        version = DraftVersion.of(source)
        if source.folder is None and version.table != (resolved := version.recipe.table()):
            # It may yet be let read files, so no draw or trait may be left that names one.
            version = version.with_table(resolved)
        self.draft = Draft(version)
        self.fault: str | None = None  # why the file, as it now is, cannot be used
        self._seen: dict[Path, _Signature] = {}

    @property
    def argument(self) -> str:
        """What to type for RECIPE."""
        if self.is_bundled:
            return self.name
        return f"./{self.path}" if str(self.path).startswith("-") else str(self.path)

    @property
    def folder(self) -> Path:
        """Where its paths start, and where dropped files are kept."""
        return self.draft.now.source.folder or Path()

    def naming(self, recipe: str) -> str:
        """What this recipe must write to name another, given as a command would name it."""
        is_bundled = recipe in library.bundled("recipes")
        return recipe if is_bundled else Path(os.path.relpath(recipe, self.folder)).as_posix()

    def refresh(self, first: Callable[[], None] = lambda: None) -> bool:
        """Take in what an editor has saved. Returns whether there was anything new.

        `first` is called before the draft is changed.
        """
        now, seen = self.draft.now, self._seen
        styles = (source.path for source in now.stack.sources if source.path)
        self._seen = {path: signature_of(path) for path in (*styles, *now.stack.files_read)}
        has_changed = any(seen.get(path) != mark for path, mark in self._seen.items())
        if not has_changed and not self.fault:  # A fault may lie in a file not yet watched.
            return False
        fault = self.fault
        try:
            self._reload(first)
            self.fault = None
        except InputError as error:
            self.fault = str(error)
        return self.fault != fault or self.fault is None

    def rebuild(self) -> None:
        """Resolve the draft again, since a plugin's code has changed. Raises InputError."""
        draft = self.draft
        draft.now = DraftVersion.of(draft.now.source)._replace(drew_seed=draft.now.drew_seed)
        with suppress(InputError):  # It is only compared with.
            draft.saved = DraftVersion.of(draft.saved.source)._replace(
                drew_seed=draft.saved.drew_seed
            )

    def save(self) -> None:
        if not self.is_own:
            raise InputError(f"{self.name} is not a file of your own. Save it under a new name.")
        try:
            original = self.path.read_bytes()
            self._reload()
            content = rewritten(self.draft.saved.source.text, self.draft.now.table)
            if not os.access(self.path, os.W_OK):
                raise InputError("It is read-only. Save under another name.")
            if not replace_content(self.path, original, text.encode_like(content, original)):
                raise InputError("It changed just now. Save again.")
        except (OSError, InputError) as error:
            cause = f"{error.strerror}. Try Save as." if isinstance(error, OSError) else error
            raise InputError(f"{self.path} was left as it is. {cause}") from None
        self._adopt(self.path)

    def save_as(self, name: str) -> None:
        """Write a new file beside the recipe, or for a bundled one in the working folder."""
        stem = re.sub(r"(?i)\.toml$", "", name.strip())
        if not re.fullmatch(r"\w[^/\\:\x00-\x1f]{0,100}", stem):
            raise InputError(f'"{name[:100]}" will not do. Give a plain name, with no folder.')
        now = self.draft.now
        content = rewritten(self.draft.saved.source.text or to_toml(now.recipe), now.table)
        path = (now.source.folder or Path()) / f"{stem}.toml"
        write_new(path, content)
        self._adopt(path)

    def portable_text(self) -> str:
        """The draft as a recipe that would work in any folder."""
        now = self.draft.now
        if stands_alone(now.stack):
            with suppress(InputError):
                return rewritten(self.draft.saved.source.text, now.table)
        return to_toml(now.recipe)

    def _reload(self, first: Callable[[], None] = lambda: None) -> None:
        saved = self.draft.saved
        # An output may since have been given a file.
        source = (
            read_file(self.path)
            if self.is_own
            else replace(saved.source, folder=self.draft.now.source.folder)
        )
        if saved.drew_seed and asks_for_any_seed(source.table):  # It has had its draw.
            source = replace(source, table=source.table | {"seed": saved.recipe.seed})
            version = DraftVersion.of(source)._replace(drew_seed=True)
        else:
            version = DraftVersion.of(source)
        if version.table.get("plate") != saved.table.get("plate"):
            try:  # A file may be meant for only one of its pages.
                version.check_page(version.recipe.poster_size)
            except InputError:
                version.check_page(version.recipe.video.size)
        first()
        self.draft.rebase(version)

    def _adopt(self, path: Path) -> None:
        self.path, self.name, self.is_own, self.is_bundled = path, path.stem, True, False
        self.draft.saved = self.draft.now = DraftVersion.of(read_file(path))
        self.fault = None


def own_recipes() -> list[str]:
    """The TOML files in the working folder that look like recipes, newest first."""
    found = []
    for path in islice(Path().glob("*.toml"), _MOST_LOOKED_AT):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    if _OF_A_RECIPE.search(file.read(1 << 20).replace(b"\0", b"")):
                        found.append((-path.stat().st_mtime, str(path)))
    return [name for _, name in sorted(found)[:_MOST_OWN]]


def signature_of(path: Path) -> _Signature:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
