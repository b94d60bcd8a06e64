"""The page and its one WebSocket, served on loopback to whoever has the token."""

import asyncio
import errno
import functools
import json
import logging
import re
import secrets
import socket
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web
from pydantic import TypeAdapter

from irongall.core.errors import InputError, IrongallError, Key, SettingError
from irongall.core.log import logger
from irongall.jobs.execution.context import JobOptions
from irongall.lettering.fonts import garamond_file
from irongall.preview import dropping
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.screen import LARGEST_SIDE
from irongall.preview.session import Session
from irongall.preview.sound import Track, Tracks
from irongall.preview.tabs import Tab, Tabs
from irongall.preview.wording import for_the_page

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
_KEY: TypeAdapter[Key] = TypeAdapter(Key)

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

    def __init__(self, file: RecipeFile, listener: socket.socket, options: JobOptions) -> None:
        self._file, self._listener, self._options = file, listener, options
        self._tracks = Tracks()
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
        app.router.add_get("/cell", self._cell)
        app.router.add_get("/sound", self._sound)
        app.router.add_get("/waveform", self._waveform)
        app.router.add_post("/upload", self._upload)
        app.router.add_get("/static/{name}", self._asset)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        self._tabs = Tabs()
        with self._options.workers() as workers, _notices_to(self._tabs):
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
                self._tracks.close()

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

    async def _cell(self, request: web.Request) -> web.StreamResponse:
        name, index = request.query.get("sheet", ""), request.query.get("index", "")
        if re.fullmatch(r"[0-9]{1,5}", index) and (
            image := self.session.sheet_picture(name, int(index))
        ):
            return web.Response(body=image, content_type="image/jpeg")
        return web.Response(status=HTTPStatus.NO_CONTENT)  # The sheet has just been closed.

    async def _sound(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse((await self._track()).path, headers={"Content-Type": "audio/flac"})

    async def _waveform(self, _: web.Request) -> web.StreamResponse:
        try:
            return web.json_response((await self._track()).waveform)
        except web.HTTPNotFound as error:
            return web.json_response({"problem": error.text})

    async def _track(self) -> Track:
        if not (soundtrack := self.session.soundtrack):
            raise web.HTTPNotFound(text="There is no soundtrack.")
        try:
            return await asyncio.to_thread(self._tracks.track, soundtrack)
        except (SettingError, IrongallError) as error:
            raise web.HTTPNotFound(text=for_the_page(str(error))) from None

    async def _upload(self, request: web.Request) -> web.StreamResponse:
        """Take a file as the body of a request, and answer with any refusal."""
        name = dropping.plain_name(request.query.get("name", ""))
        try:
            key = _KEY.validate_json(request.query.get("key", "[]"))
        except ValueError:
            raise web.HTTPBadRequest from None
        if not 0 < (request.content_length or 0) <= dropping.MAX_BYTES:
            refusal = (
                f"{name} is empty, or larger than {dropping.MAX_BYTES >> 30} GiB. Give another."
            )
            return web.json_response({"refusal": refusal})
        with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
            with (upload := Path(folder) / name).open("wb") as file:
                left = request.content_length or 0  # A body that swells as it is unpacked is cut.
                while left and (chunk := await request.content.read(min(left, 1 << 20))):
                    left -= file.write(chunk)
            answer: Future[dict[str, Any]] = Future()
            self.session.receive(upload, key, answer.set_result)
            return web.json_response(await asyncio.shield(asyncio.wrap_future(answer)))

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
            tabs.publish("notice", {"text": for_the_page(record.getMessage())})
        return record.levelno >= logging.ERROR

    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addFilter(divert)
    try:
        yield
    finally:
        logger.removeFilter(divert)
        logger.setLevel(level)
