"""Histogram equalisation, of a whole image and by tiles."""

import math
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_REFLECT_101, bordered
from cvcl.core.lookup import looked_up
from cvcl.core.scan import group_size
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Args, Value, gather, point, whole
from cvcl.engine.types import DType
from cvcl.errors import bad, public
from cvcl.imgproc.histogram import tile_counts

__all__ = ["CLAHE", "createCLAHE", "equalizeHist"]

_MAX_COUNT = 2**32 - 1
# Tiles along a side, and the bins of all tiles together.
_MAX_TILES = 1 << 20
_MAX_LEVELS = 1 << 26


def _levels(
    function: str, counts: Value, tiles: int, size: int, dtype: DType, args: Args, cells: bool = False
) -> Value:
    group = group_size(counts, min(256, counts.cols))
    return whole(
        f"imgproc/equalize.cl:{function}",
        shape=(size,),
        dtype=dtype,
        grid=(tiles * group,),
        group=(group,),
        macros={"GROUP": group, "BINS": counts.cols, "CELLS": cells, "TURNS": 1 if group < counts.cols else 32},
        args={"parts": counts.rows // tiles, **args},
        tables={"counts": counts},
    )


def _countable(src: Value) -> Value:
    if src.size > _MAX_COUNT:
        raise bad("src", checks.described(src), f"at most {_MAX_COUNT:,} pixels")
    return src


def _equalized(src: Value) -> Value | None:
    if not checks.array("src", src, [types.U8], [1]).size:
        return None
    counts = tile_counts(_countable(src), None, 256)
    return looked_up(src, _levels("levels", counts, 1, 256, types.U8, {"clip": np.uint32(_MAX_COUNT)}))


@public
def equalizeHist(src: Image, dst: Image | None = None) -> Image:
    """Spread the levels of a uint8 image evenly. Nothing is read back; stages before and after it fuse."""
    return run(_equalized, (src,), (), dst)


def _clahe(src: Value, clip_limit: float, tiles: tuple[int, int], shift: int) -> Value:
    checks.image("src", src, (types.U8, types.U16), [1])
    across, down = tiles
    bins = 1 << 8 * src.dtype.itemsize - checks.integer("bitShift", shift, 0, 8 * src.dtype.itemsize - 1)
    if across * down * bins > _MAX_LEVELS:
        raise bad("tileGridSize", tiles, f"at most {_MAX_LEVELS // bins:,} tiles for {src.dtype}")
    padded = src
    if src.cols % across or src.rows % down:
        # As in cv2, a side that does divide grows too, by one pixel a tile.
        padded = bordered(src, 0, down - src.rows % down, 0, across - src.cols % across, BORDER_REFLECT_101)
    if shift:
        padded = point("imgproc/equalize.cl:shift_down", padded, dtype=src.dtype, macros={"SHIFT": shift})
    width, height = _countable(padded).cols // across, padded.rows // down
    area = width * height
    clip = max(int(min(clip_limit * area / bins, area)), 1) if clip_limit > 0 else area

    grid = {"tiles_across": across, "tiles_down": down}
    args = {"clip": np.uint32(clip), "area": np.uint32(area), "scale": np.float32(bins - 1) / np.float32(area)}
    cells = src.dtype == types.U8
    size = 4 * (across + 1) * (down + 1) * bins if cells else across * down * bins
    counts = tile_counts(padded, None, bins, tiles)
    return gather(
        "imgproc/equalize.cl:blend_tiles",
        src,
        shape=src.shape[:2],
        dtype=src.dtype,
        macros={"BINS": bins, "SHIFT": shift, "CELLS": cells},
        args={**grid, "step_x": 1 / np.float32(width), "step_y": 1 / np.float32(height)},
        tables={"levels": _levels("tile_levels", counts, across * down, size, src.dtype, {**grid, **args}, cells)},
        has_run=True,
        cost=30,
    )


class CLAHE:
    """Contrast-limited adaptive histogram equalisation; `createCLAHE` makes one. It holds settings and no memory."""

    def __init__(self) -> None:
        self._clip_limit = 40.0
        self._tiles = (8, 8)
        self._shift = 0

    @public
    def apply(self, src: Image, dst: Image | None = None) -> Image:
        """Equalise a uint8 or uint16 image of one channel. Nothing is read back; stages before and after it fuse."""
        return run(_clahe, (src,), (self._clip_limit, self._tiles, self._shift), dst)

    def getClipLimit(self) -> float:
        return self._clip_limit

    @public
    def setClipLimit(self, clipLimit: float) -> None:
        """Set how many times a tile's average count a bin may hold; 0 is no limit."""
        if math.isnan(checks.number("clipLimit", clipLimit)):
            raise bad("clipLimit", clipLimit, "a number other than NaN")
        self._clip_limit = float(clipLimit)

    def getTilesGridSize(self) -> tuple[int, int]:
        return self._tiles

    @public
    def setTilesGridSize(self, tileGridSize: Any) -> None:
        """Set the number of tiles across and down."""
        across, down = checks.integers("tileGridSize", tileGridSize, 2, 1, _MAX_TILES)
        self._tiles = across, down

    def getBitShift(self) -> int:
        return self._shift

    @public
    def setBitShift(self, bitShift: int) -> None:
        """Set how many low bits of each pixel the histograms leave out."""
        self._shift = checks.integer("bitShift", bitShift, 0, 15)

    def collectGarbage(self) -> None:
        """There is nothing to free: working memory goes back to the pool after each call."""


@public
def createCLAHE(clipLimit: float = 40.0, tileGridSize: Any = (8, 8)) -> CLAHE:
    """Return a `CLAHE` with these settings."""
    made = CLAHE()
    made.setClipLimit(clipLimit)
    made.setTilesGridSize(tileGridSize)
    return made
