"""A bounded cache for costly results that threads may ask for at the same moment."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class SharedCache:
    """Keeps the `capacity` results last used. Two threads never compute the same one."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()

    def get_all(self, keys: Sequence[Key], compute: Callable[[Key], Result]) -> list[Result]:
        """The result for each key, computed if it is not cached.

        A thread first computes what no other is at work on, and only then waits for the rest.
        """
        entries = [self._entry(key) for key in keys]
        for waits in (False, True):
            for key, (lock, result) in zip(keys, entries, strict=True):
                if not result and lock.acquire(blocking=waits):
                    try:
                        if not result:  # Another thread may have had the lock meanwhile.
                            result.append(compute(key))
                    finally:
                        lock.release()
        return [result[0] for _, result in entries]

    def _entry(self, key: Hashable) -> tuple[threading.Lock, list[Any]]:
        with self._lock:
            entry = self._entries.setdefault(key, (threading.Lock(), []))
            self._entries.move_to_end(key)
            if len(self._entries) > self._capacity:
                self._entries.popitem(last=False)
            return entry
