"""What every output says about itself. It holds no date, user name or path."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

KEYWORD = "irongall"
MAX_BYTES = 32 << 20
MAX_RECIPE_BYTES = 23 << 20  # As JSON. In Base64, and with the rest of a record, that still fits.
PREFIX = f"{KEYWORD}:"
WORD = re.compile(PREFIX.encode() + rb"([A-Za-z0-9+/=]+)")
_OF_A_PLUGIN = ("role", "name", "file", "sha256")


def compact_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


class NoRecord(Exception):
    """The file holds no record, or a damaged one."""


class Record(NamedTuple):
    """The resolved recipe and the state hash, as stored inside an output."""

    recipe: dict[str, Any]  # resolved
    version: str
    time: float  # of the state that was hashed: a still's moment, or the end of a film
    state_hash: str
    # Or "frame N" of its film, "separation N" or their "proof", or one run of a "sweep".
    shows: str = "artwork"
    plugins: Sequence[Mapping[str, str]] = ()  # each with its role, name, file and SHA-256

    def to_json(self) -> str:
        return compact_json(
            {n: each for n, each in self._asdict().items() if n != "plugins" or each}
        )

    def to_word(self) -> str:
        """The record as one word, for where quotes, commas and backslashes would need escaping."""
        return PREFIX + base64.b64encode(self.to_json().encode()).decode()

    @classmethod
    def from_json(cls, text: bytes) -> "Record":
        try:
            fields = json.loads(text)
            record = cls(**{name: fields[name] for name in cls._fields if name in fields})
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise NoRecord from error
        if not all(map(isinstance, record, (dict, str, int | float, str, str, list | tuple))):
            raise NoRecord
        for each in record.plugins:
            if not (
                isinstance(each, dict) and all(isinstance(each.get(k), str) for k in _OF_A_PLUGIN)
            ):
                raise NoRecord
        return record

    @classmethod
    def find_word(cls, text: bytes) -> "Record":
        """Read the first word of `to_word` in some text."""
        found = WORD.search(text)
        if not found:
            raise NoRecord
        try:
            return cls.from_json(base64.b64decode(found[1]))
        except ValueError as error:
            raise NoRecord from error

    @classmethod
    def find_near_start(cls, path: Path) -> "Record":
        with path.open("rb") as file:
            return cls.find_word(file.read(MAX_BYTES))
