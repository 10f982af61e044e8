"""How a matrix product is cut up on each kind of device."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from cvcl.engine.schedule import schedule_for

if TYPE_CHECKING:
    from cvcl.runtime.device import Device


class Tile(NamedTuple):
    """A work-group's block of results and terms, a work-item's block, and how many work-items share its terms."""

    rows: int
    cols: int
    depth: int
    item_rows: int
    item_cols: int
    slices: int = 1
    # The share of a compute unit's peak that it reaches.
    speed: float = 0.1

    @property
    def group(self) -> int:
        return self.rows // self.item_rows * (self.cols // self.item_cols) * self.slices


class Cut(NamedTuple):
    """A tile, the number of parts into which the terms are split, and the estimated microseconds."""

    tile: Tile
    parts: int
    time: float


LAUNCH_TIME = 10
GPU_TILES = (
    Tile(128, 128, 8, 8, 8, 1, 0.7),
    Tile(64, 128, 8, 8, 8, 1, 0.65),
    Tile(64, 64, 16, 8, 4, 1, 0.5),
    Tile(32, 32, 32, 4, 4, 4, 0.3),
    Tile(16, 16, 64, 4, 4, 16, 0.2),
)
CPU_TILES = (
    Tile(128, 128, 64, 8, 16, 1, 0.6),
    Tile(32, 64, 32, 8, 16, 1, 0.35),
    Tile(8, 16, 32, 8, 16, 1, 0.1),
)
# For devices that can run none of the above.
SMALL_TILES = (Tile(32, 16, 8, 4, 4), Tile(16, 8, 8, 4, 4), Tile(4, 4, 4, 4, 4))


def vector_width(device: Device, tile: Tile, itemsize: int) -> int:
    """Elements that move as one. Each row of a panel in local memory is padded by as many."""
    return min(tile.item_cols, (16 if schedule_for(device).wide else 64) // itemsize)


def _fits(device: Device, tile: Tile, itemsize: int) -> bool:
    panels = 2 * tile.depth * (tile.rows + tile.cols + 2 * vector_width(device, tile, itemsize))
    partial_sums = tile.slices * tile.rows * tile.cols * (tile.slices > 1)
    return tile.group <= device.max_group and max(panels, partial_sums) * itemsize <= device.local_bytes - 64


def cut_for(device: Device, batches: int, m: int, n: int, k: int, itemsize: int, gathered: bool = False) -> Cut:
    """The cut that is estimated to be quickest."""
    wide = schedule_for(device).wide
    tiles = [tile for tile in (GPU_TILES if wide else CPU_TILES) if _fits(device, tile, itemsize)]
    tiles = tiles or [next(tile for tile in SMALL_TILES if _fits(device, tile, itemsize))]
    cuts = []
    for tile in tiles:
        groups = batches * -(-m // tile.rows) * -(-n // tile.cols)
        steps = -(-k // tile.depth)
        rounds = -(-groups // device.compute_units)
        cuts.append(Cut(tile, 1, rounds * steps * tile.rows * tile.cols * tile.depth / tile.speed / 230e3))
    return min(cuts, key=lambda cut: cut.time)
