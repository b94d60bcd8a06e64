"""Commands for a user to copy into a terminal."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable


def program() -> list[str]:
    """The words that start this irongall: the script that did, or else its command or module."""
    if script := os.environ.get("IRONGALL_SCRIPT"):
        return [script]
    return ["irongall"] if shutil.which("irongall") else [sys.executable, "-m", "irongall"]


def command_line(words: Iterable[str]) -> str:
    """Words quoted for this system's shell: on Windows, the Command Prompt."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # A doubled quote keeps the prompt within quotes. It expands %NAME% even there, so steps out.
    parts = (re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
