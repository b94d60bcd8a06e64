"""Where notices and warnings go. The command line and the preview each show them their own way."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

logger = logging.getLogger("irongall")
_is_muted = ContextVar("is_muted", default=False)
logger.addFilter(lambda _: not _is_muted.get())


@contextmanager
def muted() -> Iterator[None]:
    """Drop what this thread logs, during a trial of something that the user did not ask for."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)
