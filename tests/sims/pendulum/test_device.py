"""The OpenCL kernel itself, on whatever device there is. In CI that is PoCL."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyopencl
import pytest

import irongall
from benchmarks.plain_pendulum import square_grid
from irongall.kernels import device
from irongall.kernels.device import Device, device_for
from irongall.sims.pendulum import on_device
from tables import LAYOUTS, snapshot

RELEASE = square_grid(24) + 0.013


@pytest.fixture
def launches(monkeypatch):
    """The count of bobs in each launch of the kernel, on a device that is opened anew."""
    counts, launch = [], Device._launch

    def counted(self, kernel, count, *rest):
        counts.append(count)
        launch(self, kernel, count, *rest)

    monkeypatch.setattr(Device, "_launch", counted)
    device_for.cache_clear()
    yield counts
    device_for.cache_clear()


def assert_gives_the_cpus_bits(chosen, precise=False, **values):
    basins = snapshot(**values).samplers["basins"]
    found = replace(basins, device=chosen)(RELEASE, precise=precise)
    wanted = basins(RELEASE, precise=precise)
    assert [each.tobytes() for each in found] == [each.tobytes() for each in wanted]


@pytest.mark.parametrize("precise", [False, True])
@pytest.mark.parametrize("revision", [1, 2])
def test_it_gives_the_cpus_bits(launches, caplog, revision, precise):
    chosen, names = Device("opencl"), ("uneven", "repelling", "merged", "dipole law", "odd power")
    tables = [*(LAYOUTS[name] for name in names), {"height": 1.5}]  # The last has a tie.
    for values in tables:
        assert_gives_the_cpus_bits(chosen, precise, revision=revision, **values)
    assert launches.count(len(RELEASE)) == len(tables) and "CPU is used" not in caplog.text


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"sim.revision": 2},
        {"style.layers.basin.look": "engraved"},
        {"camera.zoom.keys": [[0, 1], [2, 3]]},
    ],
)
def test_a_picture_is_the_same(launches, changes):
    size = (120, 200)  # It is several bands high.
    on_cpu, on_opencl = (
        irongall.load("strong-magnet", overrides=changes, device=each).frame(at=1, size=size)
        for each in ("cpu", "opencl")
    )
    assert launches and np.array_equal(on_cpu, on_opencl)


@pytest.mark.parametrize("zoom", [1, {"keys": [[0, 1], [2, 3]]}])
def test_a_frame_is_sent_whole(launches, zoom):
    changes = {"style.layers.basin.samples": 1, "camera.zoom": zoom}
    irongall.load("strong-magnet", overrides=changes, device="opencl").frame(at=1, size=(240, 400))
    assert max(launches) >= 240 * 400


def test_a_device_that_fuses_float64_arithmetic_fails_its_trial(launches, monkeypatch, caplog):
    source = on_device._source().replace(
        "vector.x * vector.x + vector.y * vector.y", "fma(vector.x, vector.x, vector.y * vector.y)"
    )
    monkeypatch.setattr(on_device, "_source", lambda: source)
    assert_gives_the_cpus_bits(Device("opencl"), precise=True, friction=1.0)
    assert "does not give the CPU's bits" in caplog.text


def test_a_device_that_later_gives_nonsense_is_given_up(launches, monkeypatch, caplog):
    assert_gives_the_cpus_bits(chosen := Device("opencl"))
    monkeypatch.setattr(pyopencl, "enqueue_copy", lambda _, output, __: output.fill(np.nan))
    assert_gives_the_cpus_bits(chosen)
    assert "impossible result" in caplog.text and not chosen.is_usable()


def test_a_device_with_other_bits_fails_its_trial(launches, monkeypatch, caplog):
    source = on_device._source().replace("(square * sqrt(square))", "square / sqrt(square)")
    monkeypatch.setattr(on_device, "_source", lambda: source)
    assert_gives_the_cpus_bits(Device("opencl"))
    assert "does not give the CPU's bits. The CPU is used instead." in caplog.text
    assert len(RELEASE) not in launches


def test_a_device_that_rounds_otherwise_is_never_run(launches, monkeypatch, caplog):
    monkeypatch.setattr(device, "_rounds_correctly", lambda _: False)
    assert_gives_the_cpus_bits(Device("opencl"))
    assert "does not round as the CPU does" in caplog.text and not launches


def test_a_deep_zoom_leaves_a_device_with_no_float64(launches, caplog):
    chosen = Device("opencl")
    chosen._queue = SimpleNamespace(device=SimpleNamespace(double_fp_config=0, name="Small"))
    assert_gives_the_cpus_bits(chosen, precise=True)
    assert "Small has no float64" in caplog.text and not launches
    basins = replace(snapshot().samplers["basins"], device=chosen)
    assert basins.wants_large_batches(precise=False)
    assert not basins.wants_large_batches(precise=True)


def test_the_cpu_carries_on_when_a_device_is_lost(launches, monkeypatch, caplog):
    def lose(*_):
        raise pyopencl.RuntimeError("clEnqueueReadBuffer failed: OUT_OF_RESOURCES")

    assert_gives_the_cpus_bits(chosen := Device("opencl"))
    monkeypatch.setattr(pyopencl, "enqueue_copy", lose)
    for _ in range(2):
        assert_gives_the_cpus_bits(chosen)
    assert caplog.text.count("OUT_OF_RESOURCES. The CPU is used instead.") == 1


@pytest.mark.parametrize("is_a_gpu", [False, True])
def test_auto_takes_only_a_gpu(launches, monkeypatch, caplog, is_a_gpu):
    monkeypatch.setattr(device, "_is_a_gpu", lambda _: is_a_gpu)
    assert_gives_the_cpus_bits(Device("auto"))
    assert bool(launches) == is_a_gpu and "CPU is used" not in caplog.text


def test_without_pyopencl_only_an_explicit_choice_is_told(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "pyopencl", None)
    assert_gives_the_cpus_bits(Device("auto"))
    assert not caplog.text
    assert_gives_the_cpus_bits(Device("opencl"))
    assert "[gpu]" in caplog.text
