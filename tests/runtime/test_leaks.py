"""Over many calls with changing sizes and numbers, each kind of memory and every cache stays flat."""

import functools
import gc
import os
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from support import full

import cvcl as cv
from cvcl.runtime import selection
from cvcl.runtime.memory import Storage

MB = 1 << 20


def nvidia_bytes():
    """What the driver counts for this process; in a container it may only tell the card's total."""
    if selection.current().platform != "NVIDIA CUDA" or not shutil.which("nvidia-smi"):
        return 0

    def query(what):
        listed = subprocess.check_output(["nvidia-smi", what, "--format=csv,noheader,nounits"], text=True)
        return [line.split(", ") for line in listed.splitlines()]

    own = [used for pid, used in query("--query-compute-apps=pid,used_memory") if pid == str(os.getpid())]
    if not own and "PYTEST_XDIST_WORKER" not in os.environ:
        own = [used for (used,) in query("--query-gpu=memory.used")]
    return sum(map(int, own)) * MB


def unbounded_caches():
    """The sizes of cvcl's memoised functions that have no cap. The count of all objects covers other containers."""
    modules = [module for name, module in sys.modules.items() if name.startswith("cvcl.")]
    found = [each for module in modules for each in vars(module).values() if type(each) is type(functools.cache(id))]
    return {each: each.cache_info().currsize for each in found if each.cache_info().maxsize is None}


def usage():
    cv.ocl.finish()
    gc.collect()
    device, objects = selection.current(), gc.get_objects()
    return {
        "objects": len(objects),
        "host": psutil.Process().memory_info().rss,
        "device": device.pool.held + sum(each.size for each in objects if type(each) is Storage),
        "driver": nvidia_bytes(),
        "pinned": device.transfers.lent + device.transfers.pinned.held,
        "mailboxes": len(device.mailboxes),
        "kernels": len(device._programs),
    }


@pytest.mark.parametrize("calls", [20_000, full(100_000)])
def test_memory_stays_flat_as_sizes_and_numbers_change(rng, calls):
    frame, host = cv.UMat(np.zeros((200, 200), np.uint8)), np.zeros((600, 600), np.uint8)
    fused = cv.fuse(lambda a, table: cv.LUT(cv.bitwise_not(a), table))

    def refused(view, rows, cols):
        with pytest.raises(cv.error):
            cv.add(view, frame)

    # Between them they make temporaries, tables, totals and, on a GPU, pinned results.
    steps = [
        lambda view, rows, cols: cv.convertScaleAbs(view, alpha=rng.random()),
        lambda view, rows, cols: fused(view, rng.integers(0, 255, 256, np.uint8)),
        lambda view, rows, cols: cv.bitwise_not(host[: 6 * rows, : 6 * cols]),
        lambda view, rows, cols: cv.minMaxLoc(view),
        lambda view, rows, cols: cv.resize(view, (cols + 50, rows + 70), interpolation=cv.INTER_NEAREST),
        lambda view, rows, cols: cv.filter2D(view, -1, rng.random((3, 3)) + 1),
        refused,
    ]

    def work(count):
        for at, (top, left, rows, cols) in enumerate(rng.integers(5, 100, (count, 4)).tolist()):
            steps[at % len(steps)](frame[top : top + rows, left : left + cols], rows, cols)
        return usage(), unbounded_caches()

    # A full pool would start again midway, and hide a leak.
    selection.current().pool.clear()
    # The first calls fill the caches.
    (before, caches_before), (after, caches_after) = work(12_000), work(calls)
    allowed = {"objects": before["objects"] // 20, "host": 24 * MB, "device": 4 * MB, "driver": 8 * MB, "pinned": MB}
    grown = {name: after[name] - before[name] for name in before}
    assert all(growth <= allowed.get(name, 0) for name, growth in grown.items()), grown
    assert caches_after == caches_before
