"""One OpenCL device: its queues, programs, pool and limits."""

from __future__ import annotations

import ctypes
import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl

from cvcl.errors import bad, error
from cvcl.runtime import caches, direct, profiling
from cvcl.runtime.memory import MAILBOX, Pool, aligned_bytes
from cvcl.runtime.queues import Queues
from cvcl.runtime.selection import FORKED_MESSAGE
from cvcl.runtime.transfer import Transfers

MAX_PROGRAMS = 2048
# The host runs at most twice this many launches ahead of the device.
LAUNCHES_AHEAD = 256
_PROBE = "__kernel void run(__global uchar *bytes) { bytes[0] = 1; }"


class Kernel(NamedTuple):
    """A built kernel, whose arguments are buffers followed by one block of bytes. It may write those at `written`."""

    handle: Any
    stages: tuple[str, ...]
    written: tuple[int, ...]
    max_group: int


def _limits() -> dict[str, int]:
    """CVCL_LIMITS makes a device look weaker than it is, to exercise the paths that such devices take."""
    text = os.environ.get("CVCL_LIMITS", "")
    pairs = [item.partition("=") for item in text.split(",") if item]
    if not all(name in ("group", "local", "fp64", "shared", "buffer") and value.isdigit() for name, _, value in pairs):
        raise bad("CVCL_LIMITS", text, "NAME=NUMBER pairs of group, local, fp64, shared and buffer, joined by commas")
    return {name: int(value) for name, _, value in pairs}


class Device:
    """A started device. Constructing it proves that it builds and runs a kernel."""

    def __init__(self, handle: cl.Device) -> None:
        limits = _limits()

        def limited(name: str, value: int) -> int:
            return min(value, limits.get(name, value))

        self.handle = handle
        self.name: str = handle.name.strip()
        self.platform: str = handle.platform.name
        self.is_cpu = bool(handle.type & cl.device_type.CPU) and not handle.type & cl.device_type.GPU
        self.compute_units: int = handle.max_compute_units
        self.max_group = limited("group", min(handle.max_work_group_size, handle.max_work_item_sizes[0]))
        self.local_bytes = limited("local", handle.local_mem_size)
        self.max_buffer = limited("buffer", handle.max_mem_alloc_size)
        self.max_argument_bytes: int = handle.max_parameter_size
        self.fp64 = bool(limited("fp64", "cl_khr_fp64" in handle.extensions))
        self._options = ["-w"]
        if handle.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT:
            self._options.append("-cl-fp32-correctly-rounded-divide-sqrt")

        self.context = cl.Context([handle])
        # A CPU has no gap between kernels to fill, and other GPUs have not been measured.
        self.queues = Queues(self.context, self.platform == "NVIDIA CUDA")
        self.lock: Any = threading.RLock()
        self._programs: dict[str, Kernel] = {}
        self.mailboxes: dict[int, tuple[Any, cl.Buffer]] = {}
        self._enqueue: Callable[..., Any] = cl.enqueue_nd_range_kernel
        if self.platform == "NVIDIA CUDA" and sys.platform == "linux":
            self._enqueue = direct.enqueue_without_event
        self._countdown = LAUNCHES_AHEAD
        self._marker: cl.Event | None = None
        self.transfers = Transfers(self)
        # Kernels then work on ndarrays' own memory, and pooled buffers are host memory.
        self.shares_memory = self._probe() and bool(limited("shared", self.is_cpu))
        self.pool = Pool(self._new_buffer, min(handle.global_mem_size // 8, (1 if self.is_cpu else 8) << 30))

    def _probe(self) -> bool:
        """Run a kernel, and tell whether its write showed in host memory without a copy."""
        memory = aligned_bytes(256)
        memory[0] = 0
        buffer = self.wrap(memory)
        # Not through `launch`, which would show it in a profile.
        kernel = self._compile(_PROBE)
        kernel.set_arg(0, buffer)
        self.enqueue(self._enqueue, kernel, (1,), (1,))
        self.finish()
        return bool(memory[0])

    def wrap(self, memory: Any) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR, hostbuf=memory)

    def _new_buffer(self, size: int) -> Any:
        self.check_process()
        if size > self.max_buffer:
            raise error(f"an array needs {size:,} bytes; the largest buffer on {self.name} is {self.max_buffer:,}")
        for records in profiling.active:
            records.allocations.append(size)
        try:
            return self._allocate(size)
        except (cl.Error, MemoryError):
            self.pool.clear()
            self.finish()
        try:
            return self._allocate(size)
        except (cl.Error, MemoryError) as failure:
            raise error(f"{self.name} is out of memory for {size:,} more bytes") from failure

    def _allocate(self, size: int) -> Any:
        if self.shares_memory:
            return _HostBuffer(self, size)
        with self.lock:
            if size == MAILBOX and "cl_nv_create_buffer" in self.handle.extensions and sys.platform == "linux":
                return self._mailbox()
            buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, size)
            # Drivers commit memory at first use; doing it now makes a shortage show here, where it can be retried.
            cl.enqueue_migrate_mem_objects(self.queues.joined(), [buffer], cl.mem_migration_flags.CONTENT_UNDEFINED)
            return buffer

    def _mailbox(self) -> Any:
        """A buffer that kernels write across the bus, which saves the 10 us of a read command."""
        buffer = direct.buffer_on_host(self.context, self.handle, MAILBOX)
        # A map of it is the memory itself, and stays valid. Few mailboxes are ever in use at once, so all are kept.
        queue = self.queues.joined()
        mapped = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, (MAILBOX,), np.dtype(np.uint8))[0]
        self.mailboxes[id(buffer)] = mapped, buffer
        return buffer

    def build(self, source: str, stages: tuple[str, ...], written: tuple[int, ...]) -> Kernel:
        """Return the kernel called `run` in `source`, building it unless it is cached."""
        with self.lock:
            return self._programs.get(source) or self._build(source, stages, written)

    def _compile(self, source: str) -> cl.Kernel:
        with _building, warnings.catch_warnings(action="ignore"):
            return caches.kernel(self.context, source, self._options)

    def _build(self, source: str, stages: tuple[str, ...], written: tuple[int, ...]) -> Kernel:
        start = time.perf_counter()
        try:
            handle = self._compile(source)
        except cl.Error as failure:
            raise error(f"{self.name} could not build {' + '.join(stages)}: {failure}") from failure
        limit: Any = handle.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self.handle)
        if len(self._programs) >= MAX_PROGRAMS:
            self._programs = {}
        kernel = self._programs[source] = Kernel(handle, stages, written, min(limit, self.max_group))
        for records in profiling.active:
            records.builds.append(profiling.Build(stages, time.perf_counter() - start))
        return kernel

    def launch(
        self,
        kernel: Kernel,
        buffers: Sequence[Any],
        block: bytes,
        size: tuple[int, ...],
        group: tuple[int, ...],
        is_long: bool = False,
    ) -> None:
        """Enqueue a kernel; `is_long` if it likely outlasts this call.

        The lock keeps another thread from changing its arguments midway.
        """
        handle, queues = kernel.handle, self.queues
        with self.lock:
            try:
                if self.transfers.unsent:
                    self.transfers.send_constants()
                index = 0
                for buffer in buffers:
                    handle.set_arg(index, buffer)
                    index += 1
                # set_arg reaches this same call only after 6 us of failed casts.
                handle._set_arg_buf(index, block)
                if profiling.active:
                    self._timed(kernel, size, group)
                    return
                queue = queues.for_launch(buffers, kernel.written) if is_long or queues.marks else queues.main
                self._enqueue(queue, handle, size, group)
                self._countdown -= 1
                if not self._countdown:
                    self._countdown = LAUNCHES_AHEAD
                    earlier, self._marker = self._marker, cl.enqueue_marker(queues.joined())
                    if earlier is not None:
                        earlier.wait()
            except cl.Error as failure:
                raise error(f"{self.name} could not run {' + '.join(kernel.stages)}: {failure}") from failure

    def _timed(self, kernel: Kernel, size: tuple[int, ...], group: tuple[int, ...]) -> None:
        self.queues.finish()
        start = time.perf_counter()
        self._enqueue(self.queues.main, kernel.handle, size, group)
        self.queues.finish()
        launch = profiling.Launch(kernel.stages, math.prod(size), time.perf_counter() - start)
        for records in profiling.active:
            records.launches.append(launch)

    def finish(self) -> None:
        """Wait for everything enqueued."""
        self.call(self.queues.finish)

    def enqueue(self, command: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Call `command(queue, ...)`, which then follows all earlier commands and precedes all later ones."""
        return self.call(lambda: command(self.queues.joined(), *args, **kwargs))

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Call the driver. OpenCL allows threads to do so at once, but NVIDIA's driver 580 then crashes."""
        with self.lock:
            try:
                return function(*args, **kwargs)
            except cl.Error as failure:
                raise error(f"{self.name} failed: {failure}") from failure

    def check_process(self) -> None:
        if self.lock is _FORKED:
            _FORKED.__enter__()

    def abandon(self) -> None:
        """Refuse all further use: the driver's threads did not survive a fork."""
        self.lock = _FORKED
        # The child shares the driver's state with its parent, whose queue breaks if the child releases any of it.
        self.pool.cap = self.transfers.pinned.cap = sys.maxsize
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))


class _HostBuffer(cl.Buffer):
    """A buffer over host memory of its own, which outlives the kernels that use it."""

    def __init__(self, device: Device, size: int) -> None:
        self.memory = aligned_bytes(size)
        self._device = device
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR
        super().__init__(device.context, flags, hostbuf=self.memory)

    def __del__(self) -> None:
        if self._device.lock is not _FORKED:
            self._device.queues.main.finish()


class _Forked:
    """Stands in for a device's lock in a forked child, so that launches need no check of their own."""

    def __enter__(self) -> None:
        raise error(FORKED_MESSAGE)

    def __exit__(self, *_: object) -> None:
        pass


_FORKED = _Forked()
# catch_warnings changes process-wide state.
_building = threading.Lock()
