"""Finding the OpenCL devices of this machine, best first."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import platform
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

POCL = "Portable Computing Language"


class DeviceInfo(NamedTuple):
    """A device that a driver lists. It may still fail to build kernels."""

    number: int
    name: str
    platform: str
    kind: str
    memory: int
    handle: Any


def install_hint() -> str:
    """The command that gives this machine a CPU runtime."""
    if sys.platform == "linux" and Path("/etc/debian_version").exists():
        return "sudo apt-get install pocl-opencl-icd"
    if platform.machine().lower() in ("x86_64", "amd64") and sys.platform != "darwin":
        return "pip install intel-opencl-rt intel-cmplr-lib-rt"
    return "conda install -c conda-forge pocl"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))


@cache
def _make_room_for_caches() -> None:
    """Without a cache folder PoCL lists no device and pyopencl does not load, so lend them one for this process."""
    folder = cache_folder()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        temporary = tempfile.mkdtemp(prefix="cvcl-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        os.environ.setdefault("POCL_CACHE_DIR", temporary)
        os.environ.setdefault("PYOPENCL_NO_CACHE", "1")


def _platforms() -> list[Any]:
    import pyopencl as cl

    # The loader in pyopencl's wheels writes past its list of drivers if this is set but empty.
    if os.environ.get("OCL_ICD_FILENAMES") == "":
        del os.environ["OCL_ICD_FILENAMES"]
    found: list[Any] = []
    with contextlib.suppress(cl.Error):
        found += cl.get_platforms()
    # The `cpu` extra's .icd file holds a path of its build machine, and a loader that cv2 has started takes no more
    # drivers. So this one is asked directly, as a loader would.
    with contextlib.suppress(OSError):
        lookup = ctypes.CDLL(str(Path(sys.prefix, "lib", "libintelocl.so"))).clGetExtensionFunctionAddress
        lookup.restype = ctypes.c_void_p
        signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint, ctypes.c_void_p, ctypes.c_void_p)
        handle = ctypes.c_void_p()
        signature(lookup(b"clIcdGetPlatformIDsKHR"))(1, ctypes.byref(handle), None)
        if handle.value:
            found.insert(0, cl.Platform.from_int_ptr(handle.value))
    return found


def _devices_of(driver: Any) -> list[Any]:
    """A driver's devices. PoCL starts a thread for each core here, and each is then tied to one.

    Linux tends to wake them all on the caller's core, which doubles the time of a short call. POCL_AFFINITY would tie
    them too, but to cores that this process may not be allowed.
    """
    if driver.name != POCL or sys.platform != "linux":
        return list(driver.get_devices())
    threads = Path("/proc/self/task")
    earlier, cores = set(threads.glob("*")), os.sched_getaffinity(0)
    devices = list(driver.get_devices())
    started = sorted(int(thread.name) for thread in set(threads.glob("*")) - earlier)
    # PoCL 7 first starts one more, which runs no kernels.
    if len(started) - len(cores) in (0, 1):
        with contextlib.suppress(OSError):
            for thread, core in zip(reversed(started), cores, strict=False):
                os.sched_setaffinity(thread, {core})
    return devices


def list_devices() -> list[DeviceInfo]:
    """Return the devices, GPUs first. A driver that is registered twice counts once."""
    _make_room_for_caches()
    import pyopencl as cl

    found: dict[tuple[object, ...], Any] = {}
    for each in _platforms():
        try:
            for position, device in enumerate(_devices_of(each)):
                found.setdefault((each.name, each.version, device.name, position), device)
        except cl.Error:
            continue  # a driver without its hardware

    def kind(device: Any) -> str:
        return "GPU" if device.type & cl.device_type.GPU else "CPU" if device.type & cl.device_type.CPU else "other"

    def rank(device: Any) -> tuple[object, ...]:
        return ["GPU", "other", "CPU"].index(kind(device)), bool(device.host_unified_memory)

    return [
        DeviceInfo(number, device.name.strip(), device.platform.name, kind(device), device.global_mem_size, device)
        for number, device in enumerate(sorted(found.values(), key=rank))
    ]
