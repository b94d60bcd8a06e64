"""An OpenCL device, which is used only for as long as it gives the CPU's bits."""

import functools
import logging
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from irongall.kernels.arrays import Array

DeviceChoice = Literal["cpu", "opencl", "auto"]

_EXACT_OPTIONS = ["-cl-fp32-correctly-rounded-divide-sqrt"]
_GROUP = 64  # Work items are launched in multiples of this.
_logger = logging.getLogger("irongall")


class Unfit(Exception):
    """Why a device cannot be used."""


class Device:
    """The best device that a choice allows. It is looked for on first use, by any thread."""

    def __init__(self, choice: DeviceChoice) -> None:
        self._choice, self._lock = choice, threading.RLock()
        self._queue: Any = None
        self._is_given_up = False
        self._kernels: dict[tuple[str, ...], Any] = {}
        self._said: set[str] = set()

    def is_usable(self, *, needs_double: bool = False) -> bool:
        with self._lock:
            if self._queue is None and not self._is_given_up:
                self._attempt(self._open)
            if self._is_given_up:
                return False
            if needs_double and not self._queue.device.double_fp_config:
                self._say(f"{self._name} has no float64, which this map needs.")
                return False
            return True

    def run(
        self,
        source: str,
        options: Sequence[str],
        task: Callable[["Launch"], Any],
        trial: Callable[["Launch"], bool],
    ) -> Any:
        """The result of a task that launches a source's one kernel; or None, if the CPU must do it.

        Each program first has a `trial`, which says whether it gives the CPU's bits.
        """

        def run_checked() -> Any:
            if (key := (source, *options)) not in self._kernels:
                kernel = self._built(source, options)
                if not trial(functools.partial(self._launch, kernel)):
                    raise Unfit(f"{self._name} does not give the CPU's bits.")
                self._kernels[key] = kernel
            return task(functools.partial(self._launch, self._kernels[key]))

        with self._lock:
            return None if self._is_given_up else self._attempt(run_checked)

    @property
    def _name(self) -> str:
        return f"The OpenCL device {self._queue.device.name.strip()}"

    def _open(self) -> None:
        try:
            found = _devices()
        except ImportError:
            found, cure = [], 'In irongall\'s folder, run: pip install ".[gpu]"'
        else:
            cure = "Install the OpenCL driver for your GPU."
        if self._choice == "auto" and not any(map(_is_a_gpu, found)):
            self._is_given_up = True
            return
        if not found:
            raise Unfit(f"There is no OpenCL device. {cure}")
        import pyopencl

        allowed = found if self._choice == "opencl" else filter(_is_a_gpu, found)
        best = max(allowed, key=lambda d: (_rounds_correctly(d), _is_a_gpu(d), d.max_compute_units))
        self._queue = pyopencl.CommandQueue(pyopencl.Context([best]))
        if not _rounds_correctly(best):
            raise Unfit(f"{self._name} does not round as the CPU does.")
        _logger.info("%s computes the maps.", self._name)

    def _built(self, source: str, options: Sequence[str]) -> Any:
        import pyopencl

        with warnings.catch_warnings(action="ignore", category=pyopencl.CompilerWarning):
            program = pyopencl.Program(self._queue.context, source)
            return program.build([*_EXACT_OPTIONS, *options]).all_kernels()[0]

    def _launch(self, kernel: Any, count: int, inputs: Sequence[Any], output: Array) -> None:
        import pyopencl

        context, flags = self._queue.context, pyopencl.mem_flags
        given = [
            pyopencl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=each)
            if isinstance(each, np.ndarray)
            else each
            for each in inputs
        ]
        result = pyopencl.Buffer(context, flags.WRITE_ONLY, output.nbytes)
        kernel(self._queue, (-(-count // _GROUP) * _GROUP,), None, np.int32(count), *given, result)
        pyopencl.enqueue_copy(self._queue, output, result)

    def _attempt(self, task: Callable[[], Any]) -> Any:
        try:
            return task()
        except Exception as error:
            if not (isinstance(error, Unfit) or type(error).__module__.startswith("pyopencl")):
                raise
            cause = str(error).partition("\n")[0]
            self._say(cause if isinstance(error, Unfit) else f"The OpenCL device failed: {cause}.")
            self._is_given_up = True
            return None

    def _say(self, problem: str) -> None:
        if problem not in self._said:
            self._said.add(problem)
            _logger.warning("%s The CPU is used instead.", problem)


Launch = Callable[[int, Sequence[Any], Array], None]
"""Runs a kernel for so many items, on some arrays and numbers, and fills an array of results."""


@functools.cache
def device_for(choice: DeviceChoice) -> Device | None:
    """The one `Device` of this process for a choice, or None for the CPU."""
    return None if choice == "cpu" else Device(choice)


def _devices() -> list[Any]:
    import pyopencl

    try:
        platforms = pyopencl.get_platforms()
    except pyopencl.Error:  # There is no driver at all.
        return []
    return [device for each in platforms for device in each.get_devices() if device.available]


def _is_a_gpu(device: Any) -> bool:
    import pyopencl

    return bool(device.type & pyopencl.device_type.GPU)


def _rounds_correctly(device: Any) -> bool:
    from pyopencl import device_fp_config as config

    needed = config.CORRECTLY_ROUNDED_DIVIDE_SQRT | config.ROUND_TO_NEAREST | config.DENORM
    return bool(device.single_fp_config & needed == needed)
