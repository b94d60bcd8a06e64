"""Whether a file will fit on its disk."""

import shutil
from pathlib import Path

from irongall.core.log import logger

_UNITS = {"GB": 1e9, "MB": 1e6, "kB": 1e3}


def in_bytes(count: float) -> str:
    """A number of bytes for a message, such as "1.2 GB"."""
    unit = next((name for name, size in _UNITS.items() if count >= size), "kB")
    rounded = float(f"{count / _UNITS[unit]:.2g}")
    return f"{rounded:,g} {unit}"


def warn_of_a_full_disk(path: Path, needed: float) -> None:
    folder = next(each for each in path.absolute().parents if each.exists())
    free = shutil.disk_usage(folder).free
    if needed > free:
        warning = "This may need about %s, and the disk has %s free. Make room, or use -o."
        logger.warning(warning, in_bytes(needed), in_bytes(free))
