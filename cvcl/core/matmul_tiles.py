"""How a matrix product is cut up on each kind of device."""

from __future__ import annotations

from functools import lru_cache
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
    # Work-groups that a compute unit runs at once, which hide each other's waits for memory.
    resident: int = 4
    # The share of its speed that it keeps where rows are not whole vectors.
    ragged: float = 1

    @property
    def group(self) -> int:
        return self.rows // self.item_rows * (self.cols // self.item_cols) * self.slices

    @property
    def macros(self) -> dict[str, int]:
        return dict(zip(("BM", "BN", "BK", "TM", "TN", "SLICES"), self[:6], strict=True))


class Cut(NamedTuple):
    """A tile, the number of parts into which the terms are split, and the estimated microseconds."""

    tile: Tile
    parts: int
    time: float


class Costs(NamedTuple):
    """A kind of device's tiles, and the numbers that estimate their time. Only ratios between estimates matter."""

    tiles: tuple[Tile, ...]
    # Multiply-adds, and elements read or written, in a microsecond on one compute unit.
    peak: float
    streamed: float
    # Microseconds that 128 work-items wait for a panel, to start and end a kernel, and to launch one from Python.
    wait: float
    start: float
    launch: float
    # With one resident group, storing a result costs as much as this many terms. Gathering a patch costs these rows.
    store_terms: int
    gather_rows: int
    # The share of the peak that a convolution reaches without a product, counting its loads and stores.
    direct: float
    # The bytes of a sum, and whether the tiles multiply with NVIDIA's matrix instruction.
    itemsize: int = 4
    matrix_units: bool = False
    # The bytes of a factor, where they are not those of a sum.
    term_bytes: int = 0


# Fitted to the times of these tiles on Hopper, over products and convolutions.
GPU = Costs(
    tiles=(
        Tile(128, 128, 8, 16, 8, 1, 0.87, 2, 0.84),
        Tile(128, 128, 8, 8, 8, 1, 0.77, 2),
        Tile(64, 128, 16, 8, 8, 1, 0.72, 3),
        Tile(128, 64, 16, 8, 8, 1, 0.72, 3),
        Tile(64, 128, 16, 8, 8, 2, 0.7, 2),
        Tile(64, 64, 16, 8, 4, 1, 0.66, 5),
        Tile(64, 64, 32, 8, 8, 2, 0.68, 3),
        Tile(32, 64, 32, 8, 4, 2, 0.61),
        Tile(32, 128, 16, 8, 4, 1, 0.66),
        Tile(128, 32, 16, 8, 4, 1, 0.59),
        Tile(16, 128, 16, 4, 4, 1, 0.52, 6),
        Tile(16, 64, 64, 4, 4, 4, 0.42, 3),
        Tile(64, 16, 64, 4, 4, 4, 0.41, 3),
        Tile(32, 16, 64, 4, 4, 8, 0.38),
        Tile(8, 128, 8, 4, 4, 1, 0.51, 12),
        Tile(128, 8, 8, 4, 4, 1, 0.22, 12),
        Tile(32, 4, 128, 4, 4, 16, 0.16, 3),
    ),
    peak=250e3,
    streamed=3000,
    wait=0.23,
    start=3,
    launch=10,
    store_terms=42,
    gather_rows=5,
    direct=0.9,
)
# The matrix instruction has twice the rate of `fma`.
HOPPER_FLOAT64 = GPU._replace(
    tiles=(
        Tile(128, 128, 8, 8, 8, 1, 1.03, 1),
        Tile(128, 64, 8, 8, 8, 1, 1.3, 2),
        Tile(64, 64, 16, 4, 8, 1, 1.04, 3),
        Tile(64, 64, 16, 4, 8, 2, 0.8, 2),
        Tile(32, 32, 32, 4, 8, 4, 0.55, 3),
        Tile(16, 64, 32, 2, 8, 2, 0.27),
        Tile(64, 16, 32, 4, 4, 2, 0.28),
        Tile(16, 16, 64, 2, 4, 4, 0.22),
        Tile(16, 128, 8, 2, 16, 1, 0.38, 6),
        Tile(128, 8, 8, 8, 2, 1, 0.15, 8),
    ),
    streamed=1200,
    wait=0.28,
    store_terms=100,
    itemsize=8,
    matrix_units=True,
)
# For dnn/octets.py, where a term is eight float16 products.
OCTETS = GPU._replace(
    tiles=(
        Tile(128, 128, 4, 8, 16, 1, 0.91, 2),
        Tile(128, 64, 4, 4, 16, 1, 0.81, 2),
        Tile(64, 256, 4, 8, 16, 1, 0.62, 2),
        Tile(64, 128, 4, 8, 8, 1, 0.69, 2),
        Tile(64, 64, 4, 4, 8, 1, 0.73, 2),
        Tile(32, 128, 4, 4, 8, 1, 0.55, 2),
        Tile(16, 128, 4, 2, 8, 1, 0.45, 2),
    ),
    wait=0.12,
    store_terms=35,
    gather_rows=3,
    matrix_units=True,
    term_bytes=16,
)
CPU = Costs(
    tiles=(
        Tile(128, 128, 256, 8, 32, 1, 0.8),
        Tile(128, 128, 64, 8, 32, 1, 0.6),
        Tile(64, 64, 32, 8, 32, 1, 0.45),
        Tile(16, 128, 16, 8, 32, 1, 0.3),
        Tile(8, 16, 32, 8, 16, 1, 0.1),
    ),
    peak=60e3,
    streamed=600,
    wait=0,
    start=10,
    launch=20,
    store_terms=120,
    gather_rows=100,
    direct=0.2,
)
# As many vectors of sums as for float32, which then still fit the registers.
CPU_FLOAT64 = CPU._replace(
    tiles=tuple(tile._replace(cols=tile.cols // 2, item_cols=tile.item_cols // 2) for tile in CPU.tiles), itemsize=8
)
# For devices that can run none of the above.
SMALL_TILES = (Tile(64, 64, 8, 8, 4), Tile(32, 16, 8, 4, 4), Tile(16, 8, 8, 4, 4), Tile(4, 4, 4, 4, 4))
_MAX_SUM_BYTES = 512


def costs_for(device: Device, itemsize: int = 4) -> Costs:
    schedule = schedule_for(device)
    if not schedule.wide:
        return CPU_FLOAT64 if itemsize == 8 else CPU
    return HOPPER_FLOAT64 if itemsize == 8 and schedule.ptx == 90 else GPU._replace(itemsize=itemsize)


def vector_width(device: Device, tile: Tile, costs: Costs) -> int:
    """Elements that move as one."""
    return min(tile.item_cols, (16 if schedule_for(device).wide else 64) // costs.itemsize)


def padding(device: Device, tile: Tile, costs: Costs) -> int:
    """Elements after each row of a panel in local memory, which spread its columns over the banks."""
    return max(vector_width(device, tile, costs), 1 if costs.matrix_units else 4)


def fits(device: Device, tile: Tile, costs: Costs) -> bool:
    panels = 2 * tile.depth * (tile.rows + tile.cols + 2 * padding(device, tile, costs))
    band = tile.group * tile.item_cols * vector_width(device, tile, costs)
    spills = schedule_for(device).wide and tile.item_rows * tile.item_cols * costs.itemsize > _MAX_SUM_BYTES
    local_bytes = (
        max(panels * (costs.term_bytes or costs.itemsize), band * schedule_for(device).wide * costs.itemsize) + 64
    )
    return tile.group <= device.max_group and local_bytes <= device.local_bytes and not spills


@lru_cache(1024)
def cut_for(device: Device, costs: Costs, batches: int, m: int, n: int, k: int, gathered: bool = False) -> Cut:
    """The cut that is estimated to be quickest. `gathered` says that the second matrix is computed as it is read."""
    units = device.compute_units
    tiles = [tile for tile in costs.tiles if fits(device, tile, costs)]
    cuts = []
    for tile in tiles or [next(tile for tile in SMALL_TILES if fits(device, tile, costs))]:
        groups = batches * -(-m // tile.rows) * -(-n // tile.cols)
        speed = tile.speed * (tile.ragged if (m | n | k) % 4 and not gathered else 1)
        term_time = (tile.rows + gathered * costs.gather_rows) * tile.cols / (speed * costs.peak)
        store_terms = costs.store_terms * tile.slices**0.5 / tile.resident
        # Where the results alone leave compute units idle, the terms are split too.
        most = max(k // max(2 * tile.depth, 32), 1)
        for parts in sorted({min(max(each * units // groups, 1), most) for each in range(5)}):
            turns, steps = -(-groups * parts // units), -(-k // (parts * tile.depth))
            time = costs.start + turns * term_time * (steps * tile.depth + store_terms)
            time += -(-turns // tile.resident) * (steps + 1) * costs.wait * min(128 / tile.group, 1)
            if parts > 1:
                time += costs.start + parts * batches * m * n / (costs.streamed * units)
                # Python's two launches may take longer still; the quicker kernels then break the tie.
                time = max(time, 2 * costs.launch + time / 16)
            cuts.append(Cut(tile, parts, time))
    return min(cuts, key=lambda cut: cut.time)
