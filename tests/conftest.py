import logging
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from composing import steps  # noqa: F401 (a fixture)
from irongall.cli import main
from irongall.kernels.workers import Workers
from irongall.registry import files, plugins

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def without_plugins():
    yield
    plugins.restore({})
    files.FILES.clear()


@pytest.fixture
def workers():
    with Workers(2) as pool:
        yield pool


@pytest.fixture
def cli(capsys):
    """Runs the command in this process. A single string is split at spaces."""

    def run(*arguments):
        words = arguments[0].split() + [str(each) for each in arguments[1:]]
        with pytest.raises(SystemExit) as stop:
            main(words)
        return Outcome(stop.value.code, *capsys.readouterr())

    handlers = {each: signal.getsignal(each) for each in (signal.SIGTERM, signal.SIGHUP)}
    yield run
    for each, handler in handlers.items():
        signal.signal(each, handler)
    logging.getLogger("irongall").handlers.clear()


@pytest.fixture
def small(tmp_path):
    """A recipe that is quick to draw."""
    path = tmp_path / "small.toml"
    path.write_text(
        '[sim]\nkind = "dipoles"\ncount = 600\nswim = 0.005\n'
        '[video]\nsize = "160x120"\nstart = 1\nduration = 0.2\n'
        '[poster]\nat = 1\nsize = "160x120"\n'
    )
    return path
