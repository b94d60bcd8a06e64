"""Interrupted jobs carry on, here or on a cluster, and end with the same bytes."""

import errno
import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import irongall
from helpers import EVERY_MEDIUM, resolved, write
from irongall.core.log import logger
from irongall.jobs.execution import checkpoints, work_dir
from irongall.jobs.execution.cluster import Cluster
from irongall.jobs.execution.portable import PortableRecipe
from irongall.jobs.execution.work_dir import WorkDir
from irongall.lettering.fonts import garamond_file
from irongall.sims.dipoles.system import Dipoles

LONG = """
[sim]
kind = "dipoles"
count = 200
swim = 0.005
[plate]
text_size = 0.5
notes = [{ text = "Fast.", when = "rms_speed", above = 0.03 }]
[video]
size = "120x68"
duration = 16
[poster]
size = "600x1100"
at = 3
"""


@pytest.fixture
def long():
    return write(LONG, "long.toml")


def hidden():
    return list(Path().glob(".irongall-*"))


def saved_states():
    return [path for path in hidden()[0].glob("state-*") if not path.suffix]


def fail_at(patch, part, error):
    mark_done = WorkDir.mark_done

    def failing(self, name):
        if name == f"part-{part}":
            raise error
        mark_done(self, name)

    patch.setattr(WorkDir, "mark_done", failing)


@pytest.fixture
def interrupted(cli, long, monkeypatch):
    def run(job, error=KeyboardInterrupt, part=3):
        with monkeypatch.context() as patch:
            patch.setattr(checkpoints, "INTERVAL", 0.0)
            patch.setattr(checkpoints, "_PATIENCE", 0)
            fail_at(patch, part, error)
            return cli(f"{job} {long}")

    return run


@pytest.mark.parametrize(
    ("command", "suffix", "error", "code"),
    [
        ("render", "mp4", KeyboardInterrupt, 130),
        ("render", "mp4", OSError(errno.ENOSPC, "No space left on device"), 1),
        ("poster", "png", KeyboardInterrupt, 130),
        ("poster", "tif", KeyboardInterrupt, 130),
    ],
)
def test_the_same_command_carries_on(
    cli, long, interrupted, monkeypatch, command, suffix, error, code
):
    cli(f"{command} {long} -o whole.{suffix}")
    stopped = interrupted(f"{command} -o a.{suffix}", error)
    assert (stopped.code, "with seed 1, carries on" in stopped.err) == (code, True)
    assert not list(hidden()[0].glob("staged*"))
    for path in saved_states():
        assert all(array.dtype != object for array in np.load(path, allow_pickle=False).values())

    steps, advance = [], Dipoles.advance
    monkeypatch.setattr(Dipoles, "advance", lambda *given: steps.append(1) or advance(*given))
    assert "Carrying on: 3 of" in cli(f"{command} {long} -o a.{suffix}").err
    assert len(steps) < (600 if command == "render" else 120)  # Of 960, and of 180.
    assert Path(f"a.{suffix}").read_bytes() == Path(f"whole.{suffix}").read_bytes()
    assert not hidden()


def test_what_is_damaged_is_redone(cli, long, interrupted):
    cli(f"render {long} -o whole.mp4")
    interrupted("render -o a.mp4")
    for path in [hidden()[0] / "part-1", *saved_states()]:
        path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    said = cli(f"render {long} -o a.mp4").err
    assert ("2 of 4 parts" in said, "damaged" in said) == (True, True)
    assert Path("a.mp4").read_bytes() == Path("whole.mp4").read_bytes()


@pytest.mark.parametrize("change", ["recipe", "version"])
def test_a_change_never_uses_old_parts(cli, long, interrupted, monkeypatch, change):
    interrupted("poster -o a.png")
    if change == "version":
        monkeypatch.setattr(work_dir, "installation_hash", lambda _: "another")
    outcome = cli(f"poster {long} -o a.png" + " --seed 2" * (change == "recipe"))
    assert (outcome.code, "Carrying on" in outcome.err, hidden()) == (0, False, [])


def test_after_kill_and_beside_a_twin(cli, long):
    job = f"render {long} --duration 40 -o"
    with subprocess.Popen([sys.executable, "-m", "irongall", *job.split(), "a.mp4", "-q"]) as first:
        while not list(Path().glob(".irongall-*/part-1.sha256")):
            assert first.poll() is None
            time.sleep(0.01)
        first.send_signal(signal.SIGSTOP)
        twin = cli(f"{job} a.mp4")
        first.kill()
    assert (twin.code, "already making" in twin.err) == (2, True)
    assert "Carrying on" in cli(f"{job} a.mp4").err
    cli(f"{job} whole.mp4")
    assert Path("a.mp4").read_bytes() == Path("whole.mp4").read_bytes()
    assert not hidden()


def test_an_edition_has_a_manifest_and_keeps_what_is_done(cli, small):
    job = f"poster {small} --seeds 4..6 -o prints/a.png"
    *files, manifest = cli(job).out.split()
    listed = json.loads(Path(manifest).read_text())["edition"]
    assert (
        files
        == [f"prints/{entry['file']}" for entry in listed]
        == [f"prints/a-{n}.png" for n in (4, 5, 6)]
    )
    assert listed[1]["state_hash"] == irongall.load(small, seed=5).snapshot().measures["state_hash"]
    assert listed[1]["sha256"] == work_dir.file_hash(Path(files[1]))
    write("spoilt", files[1])
    assert re.findall(r"Seed (\d) is already done", cli(job).err) == ["4", "6"]
    assert resolved(files[1])["seed"] == 5
    assert "already done" not in cli(f"{job} --at 0.5").err


def test_one_seed_that_fails_does_not_stop_an_edition(cli, small):
    outcome = cli(f"poster {small} --seeds 1..6 --set", "sim.permeability={choice=[0.02,900]}")
    listed = json.loads(Path("output/small-edition.png.json").read_text())["edition"]
    assert (outcome.code, len(listed)) == (1, 6)
    assert 0 < sum("blew up" in entry.get("error", "") for entry in listed) < 6


def test_a_cluster_gives_the_same_bytes_though_a_worker_dies(cli, long, monkeypatch):
    distributed = pytest.importorskip("distributed")
    font = write(garamond_file().read_bytes(), "mine.ttf")
    jobs = {
        "a.mp4": f"render {long} --duration 24 --set plate.font={font}",
        "a.png": f"poster {long}",
        "sheet.png": f"explore {long} --seeds 1..3 --cell 64",
    }
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        address, workers = scheduler.scheduler_address, []
        try:
            for number in range(2):
                (elsewhere := Path(f"worker{number}")).mkdir()
                command = [
                    sys.executable,
                    "-m",
                    "distributed.cli.dask_worker",
                    address,
                    "--no-nanny",
                ]
                command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-dashboard"]
                workers.append(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))
            scheduler.wait_for_workers(2, timeout=60)
            mark_done = WorkDir.mark_done
            with monkeypatch.context() as patch:
                patch.setattr(
                    WorkDir, "mark_done", lambda *given: (workers[0].kill(), mark_done(*given))
                )
                for name, job in jobs.items():
                    outcome = cli(f"{job} --cluster {address} -o far-{name}")
                    assert outcome.code == 0, outcome.err
            assert workers[0].wait() == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    for name, job in jobs.items():
        cli(f"{job} -o {name}")
        assert Path(f"far-{name}").read_bytes() == Path(name).read_bytes()


def test_a_local_cluster(small):
    write(small.read_text() + EVERY_MEDIUM, small)
    command = [
        sys.executable,
        "-m",
        "irongall",
        "poster",
        small,
        "--cluster",
        "local",
        "--threads",
        "1",
    ]
    done = subprocess.run([*command, "-o", "far.png"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert Path("far.png").read_bytes() == irongall.load(small).poster("near.png").read_bytes()


def test_a_worker_with_other_libraries_says_which(small):
    portable = PortableRecipe.of(irongall.load(small)._recipe)
    older = portable._replace(installation=portable.installation | {"numpy": "1.0"})
    with pytest.raises(irongall.WorkError, match=rf"has numpy {np.__version__} where .* has 1.0. "):
        older.unpack(Path())


def test_a_cluster_whose_workers_have_paused_says_so(caplog):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, memory_limit=0, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):

        def set_status(name):
            client.run(lambda dask_worker: setattr(dask_worker, "status", distributed.Status[name]))

        def resume_once_told(notice):
            set_status("running")
            return True

        set_status("paused")
        logger.addFilter(resume_once_told)
        try:
            assert list(Cluster(client).map(abs, [-3])) == [(0, 3)]
        finally:
            logger.removeFilter(resume_once_told)
    assert "Every worker has paused" in caplog.text
