"""Sums and means over a rectangle."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_DEFAULT, BORDER_REPLICATE, Roi, with_parent
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType
from cvcl.errors import public
from cvcl.imgproc.linear import result_depth
from cvcl.imgproc.windows import MAX_SIDE, Fold, Placement, limits_for, placement, separable

__all__ = ["blur", "boxFilter"]


def _sum_type(dtype: DType, count: int) -> DType:
    """The narrowest type that holds a sum of `count` integers."""
    low, high = np.iinfo(dtype).min * count, np.iinfo(dtype).max * count
    sums = (types.U16, types.S32, types.S64)
    return next(each for each in sums if np.iinfo(each).min <= low and high <= np.iinfo(each).max)


def _box_fold(src: Value, dtype: DType, longest: int, area: int, normalize: bool) -> Fold:
    if src.dtype.kind == "f":
        mid = work = types.float_for(src.dtype, dtype)
    else:
        mid, work = _sum_type(src.dtype, longest), _sum_type(src.dtype, area)
    if not normalize or area == 1:
        return Fold(mid, work, dtype, "ADD_DELTA", {"delta": work.type(0)})
    if src.dtype == dtype == types.U8 and area <= 256:
        # cv2 divides these by a rounded 23-bit reciprocal, which decides how ties fall.
        inverse, rest = divmod(1 << 23, area)
        up = 2 * rest >= area
        inverse = 2 * (inverse + up)
        args = {"inverse": np.uint32(inverse), "rounding": np.uint32((area // 2 + (not up)) * inverse)}
        return Fold(mid, work, dtype, "DIVIDE", args)
    return Fold(mid, work, dtype, "SCALE", {"scale": types.float_for(src.dtype, dtype).type(1 / area)})


def _slid_down(src: Value, place: Placement, height: int, fold: Fold) -> Value:
    """Column sums, at a cost that does not grow with their height."""
    _, _, cols, rows = place.rectangle(src)
    wide = schedule_for(src.device).wide
    span = floor_power_of_two((4 if wide else 2048) // src.cn)
    band = max(32 if wide else 128, height)
    sums = fold.unfinished._replace(work=types.F64) if src.dtype.kind == "f" else fold.unfinished
    return whole(
        "imgproc/running.cl:slide_down",
        src,
        shape=place.shape(src),
        dtype=fold.mid,
        grid=(-(-cols // span), -(-rows // band)),
        group=(schedule_for(src.device).group, 1),
        macros={**sums.macros, "BORDER": place.border, "SPAN": span},
        args={**place.args(src), "side": height, "band": band},
        rereads=3,
        reach=span,
    )


def box_filter(src: Value, roi: Roi, ddepth: Any, ksize: Any, anchor: Any, normalize: Any, border_type: Any) -> Value:
    """The builder of `boxFilter` and `blur`."""
    dtype = result_depth(src, ddepth)
    width, height = checks.integers("ksize", ksize, 2, 1, MAX_SIDE)
    normalize = bool(checks.number("normalize", normalize))
    place = placement(roi, (width, height), anchor, border_type)
    fold = _box_fold(src, dtype, max(width, height), width * height, normalize)
    limit = limits_for(src).split
    # A float sum that slides needs float64, or it drifts.
    if max(width, height) <= limit or (src.dtype.kind == "f" and not src.device.fp64):
        return separable(src, place, width, height, fold)
    result = _sliding(src, place, width, height, fold)
    # The last bits of a float sum that slides depend on where it started, so tiles would not repeat them.
    return result if src.dtype.kind == "f" and height > limit else place.local(result, src, (width, height))


def _sliding(src: Value, place: Placement, width: int, height: int, fold: Fold) -> Value:
    limit = limits_for(src).split
    if height > 1:
        # The column sums reach as far as the rows' windows will, so those never meet a border.
        x, y, cols, rows = place.rectangle(src)
        columns = place._replace(roi=(x, y, cols + width - 1, rows))
        src = (
            _slid_down(src, columns, height, fold)
            if height > limit
            else separable(src, columns, 1, height, fold.unfinished)
        )
        place = Placement((0, 0, cols, rows), (0, 0), BORDER_REPLICATE)
    # Where a run starts depends on the stages around it, so sliding would make fused floats differ from plain ones.
    if width <= limit or src.dtype.kind == "f":
        return separable(src, place, width, 1, fold._replace(mid=fold.work))
    args = {**fold.args, "side": width}
    return place.gather("imgproc/running.cl:slide_across", src, fold.macros, args, dtype=fold.dtype)


@public
def boxFilter(
    src: Image,
    ddepth: Any,
    ksize: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    normalize: bool = True,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Return the mean, or without `normalize` the sum, of a rectangle around each pixel. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(box_filter, (src,), (roi, ddepth, ksize, anchor, normalize, borderType), dst)


@public
def blur(
    src: Image, ksize: Any, dst: Image | None = None, anchor: Any = (-1, -1), borderType: int = BORDER_DEFAULT
) -> Image:
    """Return the mean of a rectangle around each pixel. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(box_filter, (src,), (roi, -1, ksize, anchor, True, borderType), dst)
