"""The page and its one WebSocket, served on loopback to whoever has the token."""

import asyncio
import errno
import functools
import json
import logging
import re
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aiohttp import WSMsgType, web

from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.kernels.workers import Workers
from irongall.lettering.fonts import garamond_file
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import LARGEST_SIDE
from irongall.preview.session import Session
from irongall.preview.tabs import Tab, Tabs

USUAL_PORT = 8734

_STATIC = Path(__file__).parent / "static"
_TYPES = {".js": "text/javascript", ".css": "text/css", ".ttf": "font/ttf", ".svg": "image/svg+xml"}
# Any port, since an SSH tunnel may begin on another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_LARGEST_MESSAGE = 1 << 20

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def listen(port: int | None) -> socket.socket:
    """Open a socket on loopback. With no port given, it takes the usual one, or else any."""
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = "it is in use" if error.errno == errno.EADDRINUSE else "it is not allowed"
        cure = "Give another, or leave it out to get a free one."
        raise InputError(f"--port {port}: {cause}. {cure}") from None


class Preview:
    """The web server of the page, which passes messages between the tabs and the session."""

    def __init__(self, file: RecipeFile, listener: socket.socket, threads: int | None) -> None:
        self._file, self._listener, self._threads = file, listener, threads
        self._token = secrets.token_urlsafe(16)
        self._assets = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}
        self._assets |= {"roman.ttf": garamond_file(), "italic.ttf": garamond_file(italic=True)}
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={self._token}"
        self.session: Session
        self._tabs: Tabs

    async def serve(self, on_ready: Callable[[], object], stopping: asyncio.Event) -> None:
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/", self._page)
        app.router.add_get("/socket", self._socket)
        app.router.add_get("/file", self._download)
        app.router.add_get("/static/{name}", self._asset)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        self._tabs = Tabs()
        with Workers(self._threads) as workers, _notices_to(self._tabs):
            self.session = Session(self._file, workers, self._tabs.publish)
            self.session.start()
            try:
                await runner.setup()
                await web.SockSite(runner, self._listener).start()
                on_ready()
                await stopping.wait()
            finally:
                await runner.cleanup()
                await asyncio.to_thread(self.session.stop)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            raise web.HTTPForbidden(text="Use 127.0.0.1 or localhost, through SSH if need be.")
        if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}".lower():
            raise web.HTTPForbidden(text="Other pages may not use the preview.")
        token = request.query.get("token", "").encode(errors="replace")
        is_public = request.path.startswith("/static/")  # The same in every copy of irongall.
        if not is_public and not secrets.compare_digest(token, self._token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that irongall printed.")
        response = await handler(request)
        if not response.prepared:
            response.headers.update(_HEADERS)
        return response

    async def _page(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse(_STATIC / "index.html")

    async def _asset(self, request: web.Request) -> web.StreamResponse:
        if path := self._assets.get(request.match_info["name"]):
            return web.FileResponse(path, headers={"Content-Type": _TYPES[path.suffix]})
        raise web.HTTPNotFound

    async def _download(self, request: web.Request) -> web.StreamResponse:
        path = request.query.get("path", "")
        if self.session.offers(path):
            return web.FileResponse(path)
        raise web.HTTPNotFound

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        websocket = web.WebSocketResponse(
            max_msg_size=_LARGEST_MESSAGE, compress=False, heartbeat=30
        )
        await websocket.prepare(request)
        tab = Tab(websocket, self._tabs.latest)
        delivery = asyncio.create_task(tab.deliver())
        self._tabs.open.add(tab)
        self.session.is_watched = True
        try:
            async for message in websocket:
                if message.type == WSMsgType.TEXT:
                    self._receive(tab, message.data)
        finally:
            delivery.cancel()
            self._tabs.open.discard(tab)
            self.session.is_watched = bool(self._tabs.open)
            self.session.ask({"do": "look", "still_side": self._tabs.still_side}, lambda _: None)
        return websocket

    def _receive(self, tab: Tab, text: str) -> None:
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            message = None
        if isinstance(message, dict) and "seen" in message:
            tab.has_seen(str(message["seen"]))
            return
        if isinstance(message, dict) and message.get("still_side") in range(64, LARGEST_SIDE + 1):
            tab.still_side = message["still_side"]
            message["still_side"] = self._tabs.still_side
        self.session.ask(message, functools.partial(self._tabs.reply, tab))


@contextmanager
def _notices_to(tabs: Tabs) -> Iterator[None]:
    """Send notices to the page, where the artist is looking. Faults still reach the terminal."""

    def divert(record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR:
            tabs.publish("notice", {"text": record.getMessage()})
        return record.levelno >= logging.ERROR

    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addFilter(divert)
    try:
        yield
    finally:
        logger.removeFilter(divert)
        logger.setLevel(level)
