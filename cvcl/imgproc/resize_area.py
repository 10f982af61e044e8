"""INTER_AREA when it shrinks: the mean of the cell of source pixels under each result pixel."""

from typing import Any

import numpy as np

from cvcl.engine.graph import Value, alias, gather, image_shape
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import F32, F64, S32, S64, DType
from cvcl.imgproc import resize_axes
from cvcl.imgproc.resize_axes import Axis, Taps
from cvcl.imgproc.resize_pieces import reading, vectors

# Whole factors up to this one have a kernel each, which reads rows as runs.
_MAX_UNROLLED_FACTOR = 4
# Other cells up to this width are read in one go.
_MAX_UNROLLED_CELL = 6
# Larger cells are too few to fill a device, so each of their rows is summed apart, and stored.
_MAX_CELL_PIXELS = 1024


def box_means(src: Value, x: Axis, y: Axis) -> Value:
    """For cells of whole pixels. The last ones may be cut short."""
    width, height = round(x.step), round(y.step)
    work = F64 if src.dtype == F64 else F32
    total = work if src.dtype.kind == "f" else S32 if width * height < 2**15 else S64
    # cv2 has a kernel of its own for these, which rounds ties up.
    ties_up = width == height == 2 and src.cn in (1, 3, 4) and src.dtype.kind != "f"
    macros: dict[str, Any] = {"WORK_T": work, "SUM_T": total, "TIES_UP": ties_up}
    share = np.float32(1) / np.float32(width * height)

    def boxes(of: Value, rows: int, width: int, height: int, dtype: DType, more: dict[str, int]) -> Value:
        unrolled = "WIDTH" in more
        return gather(
            "imgproc/resize.cl:boxes",
            of,
            shape=image_shape(rows, x.result, src.cn),
            dtype=dtype,
            macros=macros | more,
            args={"width": width, "height": height, "share": share},
            taps=width * height,
            has_run=unrolled,
            reach=(width, 0) if unrolled else (1, 0),
            cost=2 * min(width * height, 16),
        )

    cut = x.result * width > x.source or y.result * height > y.source
    if not cut and width * height > _MAX_CELL_PIXELS:
        sums = boxes(src, src.rows, width, 1, total, {"SUMS": 1})
        return boxes(alias(sums, sums.shape), y.result, 1, height, src.dtype, {})
    unrolled = {"WIDTH": width, "HEIGHT": height, "CUT": cut} if max(width, height) <= _MAX_UNROLLED_FACTOR else {}
    return boxes(src, y.result, width, height, src.dtype, unrolled)


def cell_means(src: Value, x: Axis, y: Axis) -> Value:
    """For cells whose edges cut through pixels."""
    across, down = resize_axes.coverage(x), resize_axes.coverage(y)
    if x.step * y.step <= _MAX_CELL_PIXELS:
        return _covered(src, across, down, x.step, src.dtype)
    rows = _covered(src, across, _unchanged(src.rows), x.step, F64 if src.dtype == F64 else F32)
    return _covered(alias(rows, rows.shape), _unchanged(x.result), down, 1, src.dtype)


def _unchanged(count: int) -> Taps:
    return np.arange(count), np.ones((count, 1))


def _covered(src: Value, across: Taps, down: Taps, step: float, dtype: DType) -> Value:
    work = F64 if src.dtype == F64 else F32
    first, weights = across
    taps = weights.shape[1] if weights.shape[1] <= _MAX_UNROLLED_CELL else _MAX_UNROLLED_FACTOR
    width, height = -(-weights.shape[1] // taps) * taps, down[1].shape[1]
    macros: dict[str, Any] = {"WORK_T": work, "TAPS": taps, "ONE_READ": width == taps}
    # Declaring the most makes a GPU's neighbouring work-items take neighbouring cells.
    reads: dict[str, Any] = {"reach": (0, _MAX_UNROLLED_CELL)}
    if max(width, height) <= _MAX_UNROLLED_CELL and not schedule_for(src.device).wide:
        reads = reading(src.device, taps)
        macros |= {"HEIGHT": height, **vectors(src.device)}
    return gather(
        "imgproc/resize_covered.cl:covered",
        src,
        shape=image_shape(len(down[0]), len(first), src.cn),
        dtype=dtype,
        macros=macros,
        args={"width": width, "height": height, "across": np.array([step], F32)},
        tables=resize_axes.tables(resize_axes.by_tap(across, width), down, work),
        taps=width * height,
        cost=40,
        **reads,
    )
