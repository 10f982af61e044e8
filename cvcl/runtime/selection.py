"""Which device is current. Nothing starts until a call needs one."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
from typing import TYPE_CHECKING

from cvcl.errors import bad, error
from cvcl.runtime import discovery

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

FORKED_MESSAGE = "OpenCL was started before this process was forked; use multiprocessing's 'spawn' start method"

_lock = threading.RLock()
_started: dict[int, Device] = {}
_current: Device | None = None
_driver_loaded = False
_forked = False


def devices() -> list[discovery.DeviceInfo]:
    """List the devices, best first."""
    global _driver_loaded
    if _forked:
        raise error(FORKED_MESSAGE)
    with _lock:
        _driver_loaded = True
        return discovery.list_devices()


def current() -> Device:
    """Return the current device, starting the best one that works if there is none yet."""
    if _current is not None:
        return _current
    with _lock:
        return _current or select(os.environ.get("CVCL_DEVICE") or None, "CVCL_DEVICE")


def started() -> list[Device]:
    return list(_started.values())


def select(choice: int | str | None, argument: str = "device") -> Device:
    """Make a device current, by number, by kind ("gpu", "cpu") or by part of its name or its platform's."""
    global _current
    with _lock:
        found = devices()
        if not found:
            raise error(f"no OpenCL device was found; install a GPU driver, or run: {discovery.install_hint()}")
        candidates = [info for info in found if choice is None or _matches(info, str(choice).lower())]
        if not candidates:
            raise bad(argument, choice, "one of " + ", ".join(f"{info.number} ({info.name})" for info in found))
        _current = _first_working(candidates)
        return _current


def _matches(info: discovery.DeviceInfo, choice: str) -> bool:
    if choice.isdecimal():
        return int(choice) == info.number
    if choice in ("gpu", "cpu"):
        return choice == info.kind.lower()
    return choice in f"{info.name} {info.platform}".lower()


def _first_working(candidates: list[discovery.DeviceInfo]) -> Device:
    import pyopencl as cl

    from cvcl.runtime.device import Device

    failures = []
    for info in candidates:
        try:
            if info.number not in _started:
                _started[info.number] = Device(info.handle)
            return _started[info.number]
        except (cl.Error, error) as failure:
            failures.append(f"{info.name}: {str(failure).splitlines()[0]}")
    raise error(f"no OpenCL device works ({'; '.join(failures)}); for a CPU runtime, run: {discovery.install_hint()}")


def _after_fork() -> None:
    global _forked, _lock
    _forked, _lock = _driver_loaded, threading.RLock()
    for device in _started.values():
        device.abandon()


@atexit.register
def _drain() -> None:
    # PoCL crashes if the process ends while its threads run a kernel.
    for device in started():
        with contextlib.suppress(error):
            device.finish()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
