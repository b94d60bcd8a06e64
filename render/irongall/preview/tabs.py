"""Sends each tab the latest of every channel. A slow tab misses frames; only notices queue."""

import asyncio
import json
from collections import Counter, deque
from typing import Any

from aiohttp import web

_IN_FLIGHT = 2  # On one channel. Two keep a tunnel busy while an answer travels.
_MOST_NOTICES = 32  # That wait for a tab. One that has stalled loses the oldest.


def packet(channel: str, table: dict[str, Any], image: bytes = b"") -> bytes:
    """A message for the page: the length of a JSON header, that header, and perhaps an image."""
    header = json.dumps({"channel": channel} | table, default=str).encode()
    return len(header).to_bytes(4, "big") + header + image


class Tab:
    """One browser tab's socket, and the messages of each channel that wait for it."""

    def __init__(self, socket: web.WebSocketResponse, latest: dict[str, bytes]) -> None:
        self.socket = socket
        self._waiting = {channel: deque([content]) for channel, content in latest.items()}
        self.still_side = 0  # the pixels that a paused picture covers in it
        self._unseen: Counter[str] = Counter()
        self._wake = asyncio.Event()

    def post(self, channel: str, content: bytes) -> None:
        earlier = self._waiting.pop(channel, ())  # What is newer goes later.
        most = _MOST_NOTICES if channel == "notice" else 1
        self._waiting[channel] = deque(
            [*(each for each in earlier if each != content), content], most
        )
        self._wake.set()

    def has_seen(self, channel: str) -> None:
        if self._unseen[channel]:
            self._unseen[channel] -= 1
            self._wake.set()

    async def deliver(self) -> None:
        while True:
            self._wake.clear()
            while ready := [name for name in self._waiting if self._unseen[name] < _IN_FLIGHT]:
                self._unseen[ready[0]] += 1
                content = self._waiting[ready[0]].popleft()
                if not self._waiting[ready[0]]:
                    del self._waiting[ready[0]]
                try:
                    await self.socket.send_bytes(content)
                except ConnectionError:
                    return
            await self._wake.wait()


class Tabs:
    """The open tabs, and the latest message of each channel for a tab that opens later."""

    def __init__(self) -> None:
        self.open: set[Tab] = set()
        self.latest: dict[str, bytes] = {}
        self._loop = asyncio.get_running_loop()

    @property
    def still_side(self) -> int | None:
        """The size of paused picture that is sharp in every tab, if any has said."""
        return max((tab.still_side for tab in self.open), default=0) or None

    def publish(self, channel: str, table: dict[str, Any], image: bytes = b"") -> None:
        """Send a message to every tab. Any thread may call this."""
        self._loop.call_soon_threadsafe(self._post, channel, packet(channel, table, image))

    def reply(self, tab: Tab, table: dict[str, Any]) -> None:
        """Answer one tab's request. Any thread may call this."""
        self._loop.call_soon_threadsafe(tab.post, "reply", packet("reply", table))

    def _post(self, channel: str, content: bytes) -> None:
        if content != self.latest.get(channel) or channel in ("notice", "export"):
            if channel != "notice":  # A tab opened later has no use for it.
                self.latest[channel] = content
            for tab in self.open:
                tab.post(channel, content)
