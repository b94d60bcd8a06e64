"""Notices and failures, worded for someone who has only the page.

The rest of irongall words its cures for the command line, where they can be pasted.
"""

import re

from irongall.core.errors import IrongallError, SettingError
from irongall.recipe.tables.plot import Plot
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.video import Video
from irongall.registry.files import fault_in_plugin

UNFORESEEN = "That went wrong in a way that irongall did not foresee. The terminal has the details."

_KEYS_BY_FLAG = {
    f"--{name.replace('_', '-')}": f"{table}.{name}"
    for table, section in (("poster.plot", Plot), ("video", Video), ("poster", Poster))
    for name in section.model_fields
}
_CURES = {
    r"--style (\S+) --style (\S+)": r"\1 and then \2",
    r"add --style (\w+)": r"pick the theme \1",
    r"--set (\S+)=PATH": r"press … beside \1.",
    r"use: irongall poster portrait --set \S+": "drop it on the page.",
    r"--set (\S+)=(\w+)": r"set \1 to \2",
    r"Use --set\.": "Drop the file on the page.",
    r"Give (one: )?--soundtrack FILE.*": "Drop a sound file on the page.",
    r"Lower --at\.": "Move the playhead back.",
    r"--paper or (?=poster\.paper)": "",
    r"give -o FOLDER/ or a PDF": "pick a format that has them",
    r"a FOLDER/ of": "a folder of",
    r", or use (another )?-o\.": ".",
    r"(Give|Name|Choose) [a-z ]+ with -o\.": "Start the preview in another folder.",
    r"make a PNG with --proof": "pick Proof of the plot",
    r"use irongall explore": "press Variations",
    # Only the command that starts the preview may name a plugin.
    r"(add|give it with) --plugin": "start the preview with --plugin",
    r"Give its file with --plugin": "Start the preview with --plugin FILE",
    r"add (?=--\w)": "turn on ",
}


def for_the_page(text: str) -> str:
    """A message with the page's own cure, or else the name of a control, in place of each flag."""
    for pattern, cure in _CURES.items():
        text = re.sub(pattern, cure, text)
    return re.sub(r"(?<!\S)--[a-z-]+", lambda flag: _KEYS_BY_FLAG.get(flag[0], flag[0]), text)


def explanation(error: Exception) -> str | None:
    """What to tell the page of a failure; or None if it is a fault in irongall itself."""
    if isinstance(error, IrongallError | SettingError | OSError):
        return for_the_page(str(error))
    if isinstance(error, MemoryError):
        return "Out of memory. Lower sim.count, or the size."
    return fault_in_plugin(error)
