"""One kernel of a plan: its program, and the grid that it runs over for a given size."""

from __future__ import annotations

import struct
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from cvcl.engine.codegen import argument_bytes, generate, needs_fp64
from cvcl.engine.graph import Kind
from cvcl.engine.layout import MAX_EXTENT, SECTOR, Form, Layout
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.tiling import Part, Tiling
from cvcl.errors import error
from cvcl.runtime.memory import Storage

if TYPE_CHECKING:
    from cvcl.runtime.device import Device, Kernel

SCRATCH_BYTES = 1 << 20
# The most tiles in one launch; a 32-bit index and NVIDIA's grid both end here.
_MAX_TILES = 2**31 - 1
# What a fast GPU streams in the time of a call.
_LONG_BYTES = 22 << 20
# Groups for each compute unit that must remain when a gather's work-items take several rows.
_BANDED_GROUPS = 64
_GRID = struct.Struct("10iI4x")
NO_GRID = bytes(_GRID.size)


@cache
def scratch(device: Device) -> Storage:
    """Where reductions keep their partial totals, after a counter that each leaves at zero."""
    storage = Storage(device, SCRATCH_BYTES, SCRATCH_BYTES, device.pool.take(SCRATCH_BYTES))
    device.transfers.upload(np.zeros(64, np.uint8), storage.buffer)
    return storage


class Step:
    """A kernel for one structure on one device."""

    def __init__(self, device: Device, parts: tuple[Part, ...]) -> None:
        self.device = device
        schedule = schedule_for(device)
        self.tiling = tiling = Tiling(parts, schedule)
        self.batches = tiling.last.kind not in (Kind.REDUCTION, Kind.WHOLE)
        self._max_groups = device.compute_units * schedule.reduce_groups
        if tiling.reduces:
            total_bytes = tiling.last.totals * tiling.last.dtype.itemsize
            tiling.group = min(tiling.group, floor_power_of_two((device.local_bytes - 64) // total_bytes))
            self._max_groups = min(self._max_groups, (SCRATCH_BYTES - 64) // total_bytes)
        # Arguments too long for the device are read from a table, as a batch's are; this is then its `choices`.
        ranks = [part.access.rank for part in parts if part.access]
        size = argument_bytes([part.stage for part in parts if part.stage], ranks)
        self.spills = len(ranks) if self.batches and size > device.max_argument_bytes else 0
        self._kernels: dict[int, Kernel] = {}

    def kernel(self, choices: int = 0) -> Kernel:
        """The built kernel; see `generate` for `choices`."""
        if choices not in self._kernels:
            source = generate(self.tiling, choices)
            if not self.device.fp64 and needs_fp64(source):
                raise error(f"this call needs float64, which {self.device.name} does not have")
            stages = [part.stage for part in self.tiling.parts if part.stage and part.stage.kind is not Kind.CONSTANT]
            written = tuple(range(choices)) or self._written()
            self._kernels[choices] = self.device.build(source, tuple(stage.function for stage in stages), written)
        return self._kernels[choices]

    def _written(self) -> tuple[int, ...]:
        """The positions of the buffers that the kernel may write. One with a grid of its own may work in its tables."""
        tiling, held = self.tiling, self.tiling.held
        targets = {*tiling.outputs, *(tiling.parts[-1].tables if tiling.last.kind is Kind.WHOLE else ())}
        return *(position for position, at in enumerate(held) if at in targets), *[len(held)] * tiling.reduces

    def is_long(self, layouts: list[Layout]) -> bool:
        """Whether the kernel, on these arrays, likely takes longer than Python takes to launch it."""
        tiling = self.tiling
        weight = 3 if tiling.windows or tiling.scattered else 2 if tiling.last.kind is Kind.WHOLE else 1
        return weight * sum(each.form.nbytes for each in layouts) >= _LONG_BYTES

    @cached_property
    def group(self) -> int:
        """Work-items in a group: the schedule's, unless the built kernel allows fewer."""
        return min(self.tiling.group, floor_power_of_two(self.kernel(self.spills).max_group))

    def grids(self, domain: Form, layouts: list[Layout]) -> list[tuple[bytes, int]]:
        """For each launch over `domain`: its `Grid` struct and its number of groups.

        `layouts` are the images that the kernel moves, the first output leading.
        """
        tiling, schedule, group = self.tiling, self.tiling.schedule, self.group
        cols, rows = domain.cols * tiling.unfolded, domain.rows
        joins = tiling.pointwise and all(each.contiguous and each.form.nbytes <= MAX_EXTENT for each in layouts)
        if joins and rows * cols <= MAX_EXTENT:
            cols, rows = rows * cols, 1
        aligned = not tiling.peels or not (layouts[0].offset % SECTOR or (rows > 1 and not _rows_aligned(layouts[0])))
        stretch = tiling.run * (1 if tiling.windows else schedule.span)
        items = -(-(cols if aligned else cols + tiling.run - 1) // stretch)
        width = _tile_width(items, rows, min(group, tiling.widest_tile), group)
        across, height = -(-items // width), group // width

        edge_tiles = 0
        if tiling.edge_runs and not tiling.reduces:
            edge_tiles = -(-min(2 * tiling.edge_runs + 1, items) * -(-rows // schedule.edge_band) // group)
        if tiling.windows:
            # Bands are as long as fills the device a whole number of times: a last, thin wave takes as long as any.
            room = max(self.device.compute_units * schedule.stencil_groups - edge_tiles, across) // across * height
            waves = -(-rows // (room * tiling.longest_band))
            band = max(-(-rows // (room * waves)), 2)
            # A reduction's work-item must meet its runs in order, which tall tiles side by side would break.
            band = 1 if tiling.reduces and across > self._max_groups else max(band, tiling.warm_up // 2)
        elif not schedule.wide:
            band = max(stretch // cols, 1)
        else:
            spare = across * rows // (height * self.device.compute_units * _BANDED_GROUPS)
            band = min(max(spare, 1), tiling.gather_band)
        tiles = across * -(-rows // (height * band)) + edge_tiles
        if tiles > _MAX_TILES:
            raise error(f"shape {domain.shape} is too large; the limit is {_MAX_TILES:,} tiles")

        groups = min(tiles, self._max_groups) if tiling.reduces else tiles
        numbers = (cols, rows, across, tiles, width.bit_length() - 1, band, edge_tiles, groups)
        counts = (groups, 1) if tiling.reduces and not schedule.global_fence else (groups,)
        # A stencil only prefetches, which costs little where it was not needed.
        uncached = sum(each.form.nbytes for each in layouts) > schedule.cache_bytes // (4 if tiling.windows else 1)
        return [(_GRID.pack(*numbers, at, uncached, (2**32 - 1) // across), count) for at, count in enumerate(counts)]


def _rows_aligned(layout: Layout) -> bool:
    return not any(step % SECTOR for _, step in layout.axes)


def _tile_width(items: int, rows: int, widest: int, group: int) -> int:
    """Work-items along a tile's row: the most, up to `widest`, that leave few idle at the image's right edge."""
    width = group if rows == 1 else widest
    while width > 1 and (width >= 2 * items or (width > 32 and -items % width > items // 16)) and rows > 1:
        width //= 2
    return width


step_for = lru_cache(1024)(Step)
