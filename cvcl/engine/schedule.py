"""How work is cut up on each kind of device. These numbers change speed, never an integer result."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from cvcl.errors import bad

if TYPE_CHECKING:
    from cvcl.runtime.device import Device


@dataclass(frozen=True)
class Schedule:
    """A work-item computes a *run* of neighbouring pixels at a time, in each row of a *band*."""

    # Runs live in registers and move as whole words. Otherwise they are loops, for the compiler to vectorise.
    wide: bool
    # Work-items in a group, in a reduction's group, and along a tile's row where pixels are gathered from afar.
    group: int
    reduce_group: int
    gather_width: int
    # A run's size in the pixels written, in those that a reduction reads, and in pixels where each is gathered alone.
    run_bytes: int
    reduce_bytes: int
    gather_run: int
    # Runs that one work-item does in a row.
    span: int
    # The most elements that a work-item's stencil windows hold, and the most rows in its band.
    ring_elements: int
    band: int
    # Work-groups for each compute unit: the most that a reduction has, and as many of a stencil's as run at once.
    reduce_groups: int
    stencil_groups: int
    # A group's writes can be made visible to other groups. OpenCL 1.2 promises no way, and without one a reduction
    # finishes in a second launch.
    global_fence: bool = False
    # NVIDIA's compute capability (90 for 9.0) where kernels may use its instructions, each beside a portable form.
    ptx: int = 0
    # Rows in a band at the edge of a stencil's image, and the most where pixels are gathered alone.
    edge_band: int = 2
    gather_band: int = 8
    # Private and global memory are one, so stages may read and write an image's rows in place of copies.
    flat_memory: bool = False
    # The compiler does well with loops over interleaved channels, or words of them. Otherwise their sources are
    # prefetched, and they fill planes, which shuffles then join.
    strides: bool = True
    # With flat memory: a kernel that moves more than this would find none of its results in a cache later.
    cache_bytes: int = 0


CPU = Schedule(
    wide=False,
    group=1,
    reduce_group=1,
    gather_width=1,
    run_bytes=8192,
    reduce_bytes=8192,
    gather_run=2048,
    span=16,
    ring_elements=24576,
    band=96,
    reduce_groups=8,
    stencil_groups=8,
    global_fence=True,
)
GPU = Schedule(
    wide=True,
    group=128,
    reduce_group=256,
    gather_width=8,
    run_bytes=16,
    reduce_bytes=32,
    gather_run=4,
    span=1,
    ring_elements=144,
    band=32,
    reduce_groups=4,
    stencil_groups=4,
)
NVIDIA = replace(GPU, global_fence=True, ptx=90)

_NAMED = {"cpu": CPU, "gpu": GPU}


@cache
def schedule_for(device: Device) -> Schedule:
    """Look the schedule up by platform, then by kind. CVCL_SCHEDULE forces a portable one, to test it anywhere."""
    forced = os.environ.get("CVCL_SCHEDULE")
    if forced and forced not in _NAMED:
        raise bad("CVCL_SCHEDULE", forced, " or ".join(_NAMED))
    by_device = GPU
    if device.is_cpu:
        # Intel's runtime reports one core's cache.
        cache_bytes = max(device.handle.global_mem_cache_size, 32 << 20)
        strides = not device.platform.startswith("Intel")
        by_device = replace(CPU, flat_memory=True, strides=strides, cache_bytes=cache_bytes)
    if device.platform == "NVIDIA CUDA":
        capability = 10 * device.handle.compute_capability_major_nv + device.handle.compute_capability_minor_nv
        by_device = replace(NVIDIA, ptx=capability)
    schedule = _NAMED[forced] if forced else by_device
    most = floor_power_of_two(device.max_group)
    return replace(schedule, group=min(schedule.group, most), reduce_group=min(schedule.reduce_group, most))


def floor_power_of_two(number: int) -> int:
    return 1 << max(number.bit_length() - 1, 0)
