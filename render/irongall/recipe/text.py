"""Decodes and parses TOML as people save and type it."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import tomli

from irongall.core.errors import InputError, Key
from irongall.core.log import logger
from irongall.core.settings import canonical

MAX_BYTES = 40 << 20  # Room for the largest resolved recipe, as `show` or `new` writes it.
DOTTED_KEY = r'[\w-]+(\.[\w-]+|\."[^".=\[]+"|\[\d+\])*'

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Comments, and TOML's four kinds of string. One that never closes runs to the end.
_COMMENTS_AND_STRINGS = (
    r"#.*",
    r'"""(?s:[^"\\]|\\.|"(?!""))*+"{0,5}',
    r"'''(?:[^']|'(?!''))*+'{0,5}",
    r'"(?:[^"\\\n]|\\.)*+"?',
    r"'[^'\n]*+'?",
)
# What a line that does not parse may contain, and the cure. The first match is reported.
_COMMON_MISTAKES = (
    (r"^```", "Take out the lines of backticks, which are Markdown."),
    (r"[“”‘’„]", 'Replace the curly quotes with straight ones (").'),
    (r"[−–—]\s*\d", "Write the minus sign as a plain hyphen (-)."),
    (r"=\s*[-+]?[1-9]\d{0,2}(,\d{3})+\s*(#|$)", "Take the comma out, or make it a decimal point."),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point, not a comma."),
    (r"=\s*[-+]?(\.\d|\d+\.(\s|$))", "Put a digit on both sides of the point, as in 0.5."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*(#[0-9a-fA-F]{3}|[A-Za-z]|\d+[x×]\d)", 'Put text in quotes, as in kind = "dipoles".'),
    (r"^\s*[\w.-]+\s*:", "Write key = value, with an equals sign."),
)


def decode(data: bytes, label: str) -> str:
    """Decode UTF-8, -16, -32 or Windows-1252, and make the spaces and line ends plain."""
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{label} is too large for a recipe or style: the limit is {MAX_BYTES >> 20} MiB."
        )
    encoding = _encoding_of(data)
    if not encoding:
        raise InputError(f"{label} is neither TOML text nor a file that irongall made.")
    if encoding in ("utf-8", "cp1252"):
        _warn_if_partly_utf8(data, label)
    text = data.decode(encoding, errors="replace")
    return _plain_spaces(re.sub(r"\r+\n?", "\n", text).removesuffix("\x1a"))


def encode_like(text: str, original: bytes) -> bytes:
    """Encode text with the encoding and line ends of the file that it is to replace."""
    encoding = _encoding_of(original) or "utf-8"
    if "\r\n" in original.decode(encoding, errors="replace"):
        text = text.replace("\n", "\r\n")
    if original.startswith(codecs.BOM_UTF16_BE):  # Python would write the other byte order.
        text, encoding = f"\ufeff{text}", "utf-16-be"
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:  # It has outgrown ASCII or Windows-1252.
        return text.encode(errors="replace")


def _encoding_of(data: bytes) -> str | None:
    """Python's name for the encoding of some text, or None if it is not text."""
    import chardet  # It takes a tenth of a second, which bundled recipes need not pay.

    data = data.removesuffix(b"\x1a")  # DOS's end of file.
    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES, compat_names=False
    )
    return found["encoding"]


def _warn_if_partly_utf8(data: bytes, label: str) -> None:
    """Warn of a file that no one encoding can read rightly."""
    valid = data.decode(errors="ignore")
    if not valid.isascii() and valid.encode() != data:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        cure = "If letters come out wrong, retype that line and save the file as UTF-8."
        logger.warning("%s, line %d, is not UTF-8, though other parts are. %s", label, line, cure)


def _plain_spaces(text: str) -> str:
    """Replace the no-break and invisible spaces of pasted text, except in quotes and comments."""
    pattern = rf"({'|'.join(_COMMENTS_AND_STRINGS)})|[\u00a0\u202f\u200b\ufeff]"
    return re.sub(pattern, lambda match: match[1] or " ", text)


class _PointedThousands(float):
    """A number written as 18.000, which in much of the world is eighteen thousand."""


def _number(written: str) -> float:
    return _PointedThousands(written) if is_ambiguous(written) else float(written)


def is_ambiguous(value: object) -> bool:
    """Whether a value was written like 18.000, which as a whole number could be 18 or 18000."""
    if isinstance(value, str):
        return bool(re.fullmatch(r"\s*[-+]?[1-9]\d{0,2}\.000\s*", value))
    return isinstance(value, _PointedThousands)


def parse(text: str, label: str) -> dict[str, Any]:
    """Parse TOML. Raises InputError with the line at fault and a likely cure."""
    try:
        return tomli.loads(text, parse_float=_number)
    except RecursionError:
        raise InputError(f"{label} is nested too deeply to be a recipe or style.") from None
    except ValueError as error:
        lines = text.rstrip("\n").split("\n")
        cause, _, where = str(error).rpartition(" (at ")
        at = re.match(r"line (\d+)", where)
        number = min(int(at[1]), len(lines)) if at else len(lines)
        line = lines[number - 1].strip()[:200]
        if re.search("overwrite|twice|Duplicate|redefine|mutate", cause):
            cure = "This is already set above. Keep one of the two."
        else:
            cures = (cure for mistake, cure in _COMMON_MISTAKES if re.search(mistake, line))
            cure = next(cures, f"That is not valid TOML: {(cause or where).lower()}.")
        raise InputError(f"{label}, line {number}: {line}\n{cure}") from None


def parse_value(text: str) -> Any:
    """A value from the command line: TOML, or else a bare word."""
    try:
        table = tomli.loads(f"value = {text}", parse_float=_number)
    except (ValueError, RecursionError):
        table = {}
    if len(table) == 1 and not text.strip().startswith("0x"):  # 0x100 is a size with no width.
        return table["value"]
    if listed := re.fullmatch(r"\s*\[([^\[\]{}]*)\]\s*", text):  # The shell ate the quotes.
        return [parse_value(item) for item in listed[1].split(",") if item.strip()]
    return text.strip()


def parse_key(dotted: str) -> Key:
    """Split a key such as sim.magnets[0].at or sim.magnets.0.at. Names keep their spelling."""
    parts = re.sub(r"\[(\d+)\]", r".\1", dotted).replace('"', "").split(".")
    return tuple(int(part) if re.fullmatch(r"0|[1-9]\d{0,8}", part) else part for part in parts)


def line_of(text: str, key: Key) -> int | None:
    """The line that sets a key, or failing that the nearest thing around or within it."""
    best, most_shared = None, 0
    for number, path in _keys_by_line(text):
        shared = min(len(path), len(key))
        if path[:shared] == key[:shared] and shared > most_shared:
            best, most_shared = number, shared
    return best


def _keys_by_line(text: str) -> Iterator[tuple[int, Key]]:
    def split(dotted: str) -> tuple[str, ...]:
        return tuple(canonical(part.strip(" \t\"'")) for part in dotted.split("."))

    table: Key = ()
    members: Counter[Key] = Counter()
    for number, line in enumerate(text.split("\n"), start=1):
        if header := re.match(r"\s*+\[\[?\s*+([A-Za-z\"'][^\],]*+)\]", line):
            table, names = (), split(header[1])
            for depth, name in enumerate(names, start=1):
                table = (*table, name)
                members[table] += "[[" in header[0] and depth == len(names)
                table = (*table, members[table] - 1) if members[table] else table
            yield number, table
        elif assignment := re.match(r"([^=#\[{]++)=", line):
            yield number, table + split(assignment[1])
