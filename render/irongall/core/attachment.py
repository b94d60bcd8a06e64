"""A user's file, such as a font: given as a path, recorded by name and hash, asked for again."""

import functools
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr

from irongall.core.errors import Key, SettingError, dotted
from irongall.core.settings import ReadFile, Section, ShortForm


class Attachment(Section):
    """A file that a recipe names and records by its hash, but whose content it does not hold."""

    short_form: ClassVar = ShortForm(str, "name")
    what: ClassVar[str] = "file"
    most_bytes: ClassVar[int] = 64 << 20
    goes_to_workers: ClassVar[bool] = True  # of a cluster

    name: str = ""
    sha256: str = ""
    _path: Path | None = PrivateAttr(None)
    _key: Key = PrivateAttr(())  # in the recipe, if it must be asked for again

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        if not (name := values.get("name")):
            raise SettingError((), f"give the path of the {cls.what}, in quotes.")
        if not (recorded := values.get("sha256")):
            return cls._found(name, read_file)
        for each in (name, Path(name).stem):  # A bundled file goes by its stem.
            with suppress(SettingError):
                if (found := cls._found(each, read_file)).sha256 == recorded:
                    return found
        missing = cls(**values)  # It is not needed until something is made.
        missing._key = read_file.section
        return missing

    @classmethod
    def _found(cls, name: str, read_file: ReadFile) -> Self:
        try:
            path = read_file.locate("name", name, cls.most_bytes).absolute()
        except SettingError as error:
            raise SettingError((), error.problem) from None
        status = path.stat()
        found = cls(name=path.name, sha256=_hash(path, status.st_mtime_ns, status.st_size))
        found._path = path
        return found

    @property
    def is_available(self) -> bool:
        """Whether the file has been found on this machine."""
        return self._path is not None

    def restore(self, content: bytes, folder: Path) -> None:
        """Write the file into a folder, on another machine that was sent its content."""
        self._path = folder / self.sha256
        self._path.write_bytes(content)

    def path(self, key: Key) -> Path:
        """Where the file is. Raises SettingError at `key` if it must be given again."""
        if self._path is None:
            file = f"the {self.what} {self.name} (SHA-256 {self.sha256[:12]}...)"
            cure = f"Give it again: --set {dotted(self._key)}=PATH"
            raise SettingError(key, f"this was made with {file}. {cure}")
        return self._path


@functools.lru_cache(maxsize=16)
def _hash(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
