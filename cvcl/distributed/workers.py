"""Dask, and the device that each of its workers takes."""

import contextlib
import getpass
import importlib
import os
import sys
import tempfile
import threading
from functools import cache
from typing import Any

from cvcl.errors import error
from cvcl.runtime import selection

_lock = threading.Lock()


def imported(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as failure:
        raise error(f"{failure}; run: pip install 'cvcl[dask]'") from None


@cache
def _claim() -> tuple[int, Any]:
    """The lowest number whose lock file is free, and the lock, which the cache keeps for the life of the process."""
    locket, number = imported("locket"), 0
    while True:
        lock = locket.lock_file(os.path.join(tempfile.gettempdir(), f"cvcl-{_user()}-worker-{number}.lock"), timeout=0)
        with contextlib.suppress(locket.LockError):
            lock.acquire()
            return number, lock
        number += 1


def turn() -> int:
    """This process's number among the host's workers.

    The system frees the lock of a worker that dies, so its replacement takes over the same GPU.
    """
    return _claim()[0]


def _user() -> object:
    return os.getuid() if hasattr(os, "getuid") else getpass.getuser()


def take_device(choice: str | None = None) -> None:
    """Start the device that was asked for. Left to itself, or asked for "gpu", a worker takes the next GPU."""
    with _lock:
        if choice is None and (selection.started() or not _in_worker()):
            return
        choice = choice or os.environ.get("CVCL_DEVICE") or None
        found = selection.devices()
        # Those of the best driver only: an integrated GPU beside them would hold the job up.
        gpus = [each.number for each in found if each.kind == "GPU" and each.platform == found[0].platform]
        selection.select(gpus[turn() % len(gpus)] if len(gpus) > 1 and choice in (None, "gpu") else choice)


def _in_worker() -> bool:
    try:
        sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return False
    return True
