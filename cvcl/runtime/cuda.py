"""Memory that both OpenCL and CUDA can address, on NVIDIA under Linux.

CUDA allocates a block and exports it as a file descriptor, which OpenCL imports (`cl_khr_external_memory_opaque_fd`).
pyopencl does not wrap those calls, so they are made through ctypes. The two sides take turns, and each is waited for
before the other starts.
"""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from typing import TYPE_CHECKING, Any

from cvcl.errors import error
from cvcl.runtime.memory import Pool, Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

_POOL_CAP = 1 << 30
_CL_DEVICE_UUID, _CL_OPAQUE_FD, _CL_DEVICE_LIST = 0x106A, 0x2060, 0x2051
# CUDA's enumerations: pinned memory, on a device, shared as a POSIX descriptor, readable and writable.
_PINNED = _ON_DEVICE = _POSIX_FD = 1
_READ_WRITE = 3


class _Block:
    """One allocation, with its CUDA `address` and its OpenCL `buffer`."""

    def __init__(self, bridge: Bridge, size: int) -> None:
        import pyopencl as cl

        handle, address, descriptor, status = c_uint64(), c_uint64(), c_int(), c_int()
        length, zero = c_size_t(size), c_uint64(0)
        with ExitStack() as undo:
            bridge.call("cuMemCreate", byref(handle), length, bridge.properties, zero)
            undo.callback(bridge.driver.cuMemRelease, handle)
            bridge.call("cuMemAddressReserve", byref(address), length, zero, zero, zero)
            undo.callback(bridge.driver.cuMemAddressFree, address, length)
            bridge.call("cuMemMap", address, length, zero, handle, zero)
            undo.callback(bridge.driver.cuMemUnmap, address, length)
            undo.callback(bridge.wait_for_cuda)
            access = (c_int * 3)(_ON_DEVICE, bridge.ordinal, _READ_WRITE)
            bridge.call("cuMemSetAccess", address, length, access, c_size_t(1))
            bridge.call("cuMemExportToShareableHandle", byref(descriptor), handle, _POSIX_FD, zero)
            # The import takes the descriptor over.
            device = bridge.device
            wanted = (c_uint64 * 6)(_CL_OPAQUE_FD, descriptor.value, _CL_DEVICE_LIST, device.handle.int_ptr, 0, 0)
            create = bridge.opencl.clCreateBufferWithProperties
            create.restype = c_void_p
            flags = c_uint64(cl.mem_flags.READ_WRITE)
            memory = create(c_void_p(device.context.int_ptr), wanted, flags, length, None, byref(status))
            if status.value:
                raise error(f"OpenCL could not import CUDA's memory (error {status.value})")
            self.address = address.value
            self.buffer = cl.Buffer.from_int_ptr(memory, retain=False)
            weakref.finalize(self, undo.pop_all().close).atexit = False


class Bridge:
    """The CUDA side of one OpenCL device."""

    def __init__(self, device: Device) -> None:
        from cvcl.runtime.direct import loader

        self.device = device
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.opencl = loader()
        self.call("cuInit", 0)
        self.ordinal = self._ordinal()
        self._context = c_void_p()
        self.call("cuDevicePrimaryCtxRetain", byref(self._context), self.ordinal)
        self.properties = (c_int * 8)(_PINNED, _POSIX_FD, _ON_DEVICE, self.ordinal)
        grain = c_size_t()
        self.call("cuMemGetAllocationGranularity", byref(grain), self.properties, 0)
        self._grain = grain.value
        self._pool = Pool(lambda size: _Block(self, size), _POOL_CAP)

    def _ordinal(self) -> int:
        ours, theirs, count = ctypes.create_string_buffer(16), ctypes.create_string_buffer(16), c_int()
        self.opencl.clGetDeviceInfo(c_void_p(self.device.handle.int_ptr), _CL_DEVICE_UUID, c_size_t(16), ours, None)
        self.call("cuDeviceGetCount", byref(count))
        for ordinal in range(count.value):
            self.call("cuDeviceGetUuid_v2", theirs, ordinal)
            if ours.raw == theirs.raw:
                return ordinal
        raise error(f"CUDA does not list {self.device.name}")

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise error(f"{name} failed with CUDA error {status}")

    @contextmanager
    def _current(self) -> Iterator[None]:
        self.device.check_process()
        self.call("cuCtxPushCurrent_v2", self._context)
        try:
            yield
        finally:
            self.call("cuCtxPopCurrent_v2", byref(c_void_p()))

    def wait_for_cuda(self) -> None:
        with self._current():
            self.call("cuCtxSynchronize")

    def storage(self, nbytes: int) -> tuple[Storage, int]:
        """Return a storage in shared memory, and its CUDA address. CUDA is done with whatever it held before."""
        size = -(-size_class(nbytes) // self._grain) * self._grain
        with self._current():
            block = self._pool.take(size)
        # A tensor's last owner may have dropped it with kernels still pending.
        self.wait_for_cuda()
        storage = Storage(self.device, nbytes, 0, block.buffer)
        weakref.finalize(storage, self._pool.give, size, block).atexit = False
        return storage, block.address

    def copied_in(self, address: int, nbytes: int) -> Storage:
        """Return a storage with a copy of CUDA's bytes, as they are once all its pending work is done."""
        storage, target = self.storage(nbytes)
        self.device.finish()
        with self._current():
            self.call("cuMemcpyDtoD_v2", c_uint64(target), c_uint64(address), c_size_t(nbytes))
        self.wait_for_cuda()
        return storage


@cache
def bridge_for(device: Device) -> Bridge | None:
    """The device's bridge to CUDA; None where arrays must go through the host."""
    if device.platform != "NVIDIA CUDA" or "cl_khr_external_memory_opaque_fd" not in device.handle.extensions:
        return None
    try:
        return Bridge(device)
    except (OSError, error):
        # A container may be given the OpenCL driver alone, or hide this GPU from CUDA.
        return None
