"""Where files land, and what is left beside them."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pytest

import irongall
from helpers import resolved, write
from irongall.core.shell import command_line


def hidden():
    return list(Path().rglob(".irongall-*"))


@pytest.mark.parametrize(
    ("command", "suffix"),
    [("poster", "png"), ("render", "mp4"), ("data", "csv"), ("explore --seeds 1", "png")],
)
def test_a_link_stays_a_link_and_a_file_keeps_its_mode(cli, small, command, suffix):
    real = write("earlier", f"elsewhere/real.{suffix}")
    real.chmod(0o640)
    Path(f"link.{suffix}").symlink_to(real)
    assert cli(f"{command} {small} -o link.{suffix}").code == 0
    assert Path(f"link.{suffix}").is_symlink()
    assert (real.stat().st_size > 100, real.stat().st_mode & 0o777) == (True, 0o640)
    assert not hidden()


def test_a_link_to_nothing_yet_is_followed_and_a_pipe_is_refused(cli, small):
    Path("link.png").symlink_to("new.png")
    cli(f"poster {small} -o link.png")
    assert resolved("new.png") == resolved(small)
    os.mkfifo("pipe.png")
    assert "not an ordinary file" in cli(f"poster {small} -o pipe.png").err


def test_a_folder_of_frames_is_replaced_despite_what_file_browsers_leave(cli, small):
    cli(f"render {small} -o real/")
    Path("frames").symlink_to("real")
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._frame-00000.png"):
        write("litter", f"real/{name}")
    assert cli("verify frames").code == 0
    assert cli(f"render {small} --seed 2 -o frames/").code == 0
    assert (Path("frames").is_symlink(), resolved("real")["seed"]) == (True, 2)
    write("mine", "real/notes.txt")
    assert "in use for something else" in cli(f"render {small} -o frames/").err


def test_what_a_killed_job_left_is_cleared_but_not_what_a_live_one_uses(cli, small):
    command = [sys.executable, "-m", "irongall", "data", small, "--at", "9000", "-o", "a.csv"]
    with subprocess.Popen(command) as first:
        while not list(Path().glob(".irongall-*/staged.csv")):
            assert first.poll() is None
            time.sleep(0.01)
        cli(f"data {small} -o b.csv")
        still_there = len(hidden())
        first.kill()
    cli(f"data {small} -o a.csv")
    assert (still_there, hidden()) == (1, [])


def test_no_lock_is_removed_while_it_is_held(small, monkeypatch):
    """Windows refuses to."""
    held, acquire, unlink = [], filelock.BaseFileLock.acquire, os.unlink

    def noting(lock, *given, **options):
        held.append(lock)
        return acquire(lock, *given, **options)

    def as_on_windows(path, **options):
        if Path(path).name == "lock" and any(lock.is_locked for lock in held):
            raise PermissionError(path)
        unlink(path, **options)

    monkeypatch.setattr(filelock.BaseFileLock, "acquire", noting)
    monkeypatch.setattr(os, "unlink", as_on_windows)
    irongall.load(small).poster("a.png")
    irongall.load(small).snapshot(save="a.npz")
    assert (len(held) >= 2, hidden()) == (True, [])


def test_a_path_outside_the_code_page_is_printed_whole(small):
    command = [sys.executable, "-m", "irongall", "poster", small, "-o", "Łódź.png"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert (done.returncode, os.fsdecode(done.stdout)) == (0, "Łódź.png\n"), done.stderr


def test_a_command_is_quoted_for_the_systems_shell(monkeypatch):
    words = ["poster", "C:\\my art\\", "sim.count=5", 'title="Salt & iron"', "5%x%"]
    assert shlex.split(command_line(words)) == words
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(words) == (
        'poster "C:\\my art\\\\" sim.count=5 "title=""Salt & iron""" "5"^%"x"^%""'
    )
