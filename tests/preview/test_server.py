import asyncio
import http.client
import json
import signal
import socket
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import aiohttp
import pytest

from helpers import resolved, write
from irongall.preview import server
from previewing import served, unpack


def status(url, path=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("GET", path or f"/?{parts.query}", headers=headers)
    return connection.getresponse().status


def converse(url, talk):
    async def run():
        async with aiohttp.ClientSession() as client:
            line = await client.ws_connect(url.replace("/?", "/socket?"))
            return await asyncio.wait_for(talk(line), 120)

    return asyncio.run(run())


async def next_of(line, channel, test=lambda _: True):
    while True:
        message = unpack(await line.receive_bytes())
        if message["channel"] != "frame" or channel == "frame":
            await line.send_json({"seen": message["channel"]})
        if message["channel"] == channel and test(message):
            return message


def test_guards(small):
    with served(small) as preview:
        url, query = preview.url, urlsplit(preview.url).query
        assert urlsplit(url).hostname == "127.0.0.1"
        assert status(url) == 200
        assert status(url, Host="localhost:9000", Origin="http://localhost:9000") == 200  # a tunnel
        for path in ("/", "/?token=wrong", "/?token=%C3%A9", "/socket", "/file?path=small.toml"):
            assert status(url, path) == 403
        for headers in ({"Host": "example.test"}, {"Host": "localhost.example.test"}):
            assert status(url, **headers) == 403
        for origin in ("http://example.test", "http://127.0.0.1:1", "null"):
            assert status(url, f"/socket?{query}", Origin=origin) == 403
        for path in (f"/file?path=small.toml&{query}", "/static/..%2Fserver.py"):
            assert status(url, path) == 404


def upload(url, content, name, token=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    query = parts.query if token is None else f"token={token}"
    connection.request("POST", f"/upload?{query}&{urlencode({'name': name})}", content, headers)
    answer = connection.getresponse()
    return json.load(answer)["refusal"] if answer.status == 200 else answer.status


def test_the_guards_cover_uploads_and_what_the_page_fetches(small):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>'
    with served(small) as preview:
        url = preview.url
        assert upload(url, svg, "a.svg", token="wrong") == 403
        assert upload(url, svg, "a.svg", Host="example.test") == 403
        assert upload(url, svg, "a.svg", Origin="http://example.test") == 403
        assert [status(url, path) for path in ("/cell", "/sound", "/waveform")] == [403] * 3
        assert "larger than 1 GiB" in upload(url, None, "a.svg", **{"Content-Length": str(2 << 30)})
        assert "is empty" in upload(url, b"", "a.svg")
        assert upload(url, b"print(1)", "a.py")
        assert [path.name for path in Path().iterdir()] == ["small.toml"]
        assert upload(url, svg, "../../~/.up.svg") is None
        assert Path("up.svg").read_bytes() == svg


def test_a_slow_client_misses_frames(small):
    async def talk(line):
        await line.send_json({"do": "set", "key": ["video", "duration"], "value": 1000})
        await next_of(line, "status", lambda status: status["time"] > 2.5)  # It sees no frames.
        await line.send_json({"seen": "frame"})
        return await next_of(line, "frame")

    with served(small) as preview:
        assert converse(preview.url, talk)["time"] > 2


def test_nonsense_is_refused_and_the_session_lives(small):
    nonsense = [
        *(
            "",
            "[]",
            '{"do": "_edit"}',
            '{"do": "visited"}',
            '{"do": "receive", "upload": "small.toml", "key": []}',
            '{"do": "seek", "time": NaN}',
        ),
        *('{"do": "set", "key": [], "value": 1}', '{"do": "set", "key": ["sim", 3], "value": 1}'),
        *('{"do": "open", "name": "../x"}', '{"do": "forget", "path": "small.toml"}'),
        *('{"do": "set", "key": ["sim"], "value": null}', '{"do": "step", "size": 1}'),
    ]

    async def talk(line):
        refusals = []
        for text in [*nonsense, '{"do": "restart"}']:
            await line.send_str(text)
            refusals.append((await next_of(line, "reply"))["refusal"])
        return refusals

    with served(small) as preview:
        *refusals, last = converse(preview.url, talk)
    assert all(refusals)
    assert last is None
    assert "Traceback" not in preview.said


def test_ctrl_c_cancels_the_film_and_loses_no_change(small):
    async def talk(line):
        await line.send_json({"do": "set", "key": ["video", "duration"], "value": 3000})
        await line.send_json({"do": "make", "product": "film"})
        await next_of(line, "export", lambda export: export["state"] == "filming")
        preview.send_signal(signal.SIGINT)
        return await asyncio.to_thread(preview.wait)

    with served(small) as preview:
        assert converse(preview.url, talk) == 130
    assert "Traceback" not in preview.said
    assert [path.name for path in Path("output").iterdir()] == ["small-unsaved.toml"]
    assert resolved("output/small-unsaved.toml")["video"]["duration"] == 3000


def test_a_busy_port(cli, small, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        outcome = cli("preview --no-open --port", port, small)
        assert (outcome.code, "in use" in outcome.err) == (2, True)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as other:
            assert other.getsockname()[1] != port


@pytest.mark.parametrize("option", ["--set sim.count=-1", "--style nothing", "--threads 0"])
def test_bad_input_is_refused_before_serving(cli, option):
    outcome = cli(f"preview --no-open {option}", write('[sim]\nkind = "dipoles"'))
    assert (outcome.code, outcome.out) == (2, "")
