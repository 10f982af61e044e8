"""OpenCL calls that pyopencl does not offer, made through ctypes. They serve NVIDIA's driver under Linux."""

import ctypes
from ctypes import c_size_t, c_uint64, c_void_p
from functools import cache, lru_cache
from typing import Any

import pyopencl as cl

from cvcl.errors import error

_LOCATION_HOST_NV = 1


@cache
def loader() -> ctypes.CDLL:
    """Looking through pyopencl's own module finds the loader that it uses."""
    return ctypes.CDLL(cl._cl.__file__)


@lru_cache(1024)
def _arguments(queue: int, kernel: int, size: tuple[int, ...], group: tuple[int, ...]) -> tuple[Any, ...]:
    sizes = c_size_t * 3
    return c_void_p(queue), c_void_p(kernel), len(size), None, sizes(*size), sizes(*group), 0, None, None


def enqueue_without_event(queue: Any, kernel: Any, size: tuple[int, ...], group: tuple[int, ...]) -> None:
    """pyopencl always asks for an event, which keeps the GPU idle for 1.4 us between kernels."""
    if status := loader().clEnqueueNDRangeKernel(*_arguments(queue.int_ptr, kernel.int_ptr, size, group)):
        raise error(f"the device could not run a kernel: OpenCL error {status}")


def buffer_on_host(context: Any, device: Any, size: int) -> Any:
    """A buffer with no copy on the device (`cl_nv_create_buffer`); one made with ALLOC_HOST_PTR has one."""
    lookup = loader().clGetExtensionFunctionAddressForPlatform
    lookup.restype = c_void_p
    signature = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_uint64, c_uint64, c_size_t, c_void_p, c_void_p)
    create = signature(lookup(c_void_p(device.platform.int_ptr), b"clCreateBufferNV"))
    memory = create(context.int_ptr, cl.mem_flags.READ_WRITE, _LOCATION_HOST_NV, size, None, None)
    if not memory:
        raise MemoryError
    return cl.Buffer.from_int_ptr(memory, retain=False)
