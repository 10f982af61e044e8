"""Thresholds: fixed, chosen from the histogram, and adaptive."""

import math
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_REPLICATE
from cvcl.core.convert import converted
from cvcl.core.masking import run_masked
from cvcl.core.sums import uploading_once
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, read, run
from cvcl.engine.graph import Value, point
from cvcl.errors import bad, public
from cvcl.imgproc.box import box_filter
from cvcl.imgproc.gaussian import gaussian_blur
from cvcl.imgproc.histogram import histogram
from cvcl.imgproc.threshold_search import otsu, triangle
from cvcl.imgproc.windows import MAX_SIDE

__all__ = [
    "ADAPTIVE_THRESH_GAUSSIAN_C", "ADAPTIVE_THRESH_MEAN_C",
    "THRESH_BINARY", "THRESH_BINARY_INV", "THRESH_DRYRUN", "THRESH_MASK", "THRESH_OTSU", "THRESH_TOZERO",
    "THRESH_TOZERO_INV", "THRESH_TRIANGLE", "THRESH_TRUNC", "adaptiveThreshold", "threshold", "thresholdWithMask",
]  # fmt: skip

THRESH_BINARY, THRESH_BINARY_INV, THRESH_TRUNC, THRESH_TOZERO, THRESH_TOZERO_INV = range(5)
THRESH_MASK, THRESH_OTSU, THRESH_TRIANGLE, THRESH_DRYRUN = 7, 8, 16, 128
ADAPTIVE_THRESH_MEAN_C, ADAPTIVE_THRESH_GAUSSIAN_C = 0, 1

_MODES = dict(enumerate(("THRESH_BINARY", "THRESH_BINARY_INV", "THRESH_TRUNC", "THRESH_TOZERO", "THRESH_TOZERO_INV")))
_METHODS = dict(enumerate(("ADAPTIVE_THRESH_MEAN_C", "ADAPTIVE_THRESH_GAUSSIAN_C")))
_FLAGS = THRESH_OTSU | THRESH_TRIANGLE | THRESH_DRYRUN


def _floor(thresh: float) -> int:
    """The threshold of an integer image. Nothing is above NaN."""
    return math.floor(max(thresh, -(2.0**65))) if thresh < 2.0**65 else 2**65


def thresholded(src: Value, thresh: Any, maxval: Any, mode: Any) -> Value:
    """The builder of `threshold`'s plain modes."""
    checks.array("src", src, types.NUMERIC)
    mode = checks.choice("type", mode, _MODES)
    limit, top = checks.number("thresh", thresh), checks.number("maxval", maxval)
    if src.dtype.kind != "f":
        limit = _floor(limit)
        if limit < np.iinfo(src.dtype).min:
            # Every pixel is above it. No limit of the type says that, but the opposite mode at the highest does.
            limit, top = math.inf, top if mode == THRESH_BINARY else 0
            mode = THRESH_TOZERO_INV if mode == THRESH_TOZERO else THRESH_BINARY_INV
    args = {"limit": checks.cast(limit, src.dtype), "top": checks.cast(top, src.dtype)}
    return point("imgproc/threshold.cl:threshold", src, dtype=src.dtype, macros={"MODE": mode}, args=args)


def _used(src: Image, thresh: float) -> float:
    return float(thresh if src.dtype.kind == "f" or not math.isfinite(thresh) else math.floor(thresh))


def _check_only(src: Value) -> None:
    checks.array("src", src, types.NUMERIC)


def _levels_in_use(src: Value, mask: Value | None, search: int) -> Value:
    checks.image("src", src, (types.U8, types.U16) if search == THRESH_OTSU else (types.U8,), [1])
    return histogram(src, mask, 1 << 8 * src.dtype.itemsize, types.S64)


@uploading_once
def _with_flags(src: Image, dst: Any, mask: Any, thresh: Any, maxval: Any, flags: Any) -> tuple[float, Image]:
    flags = checks.integer("type", flags, 0)
    mode, search = checks.choice("type", flags & ~_FLAGS, _MODES), flags & (THRESH_OTSU | THRESH_TRIANGLE)
    thresh, maxval = checks.number("thresh", thresh), checks.number("maxval", maxval)
    if search == THRESH_OTSU | THRESH_TRIANGLE:
        raise bad("type", flags, "THRESH_OTSU or THRESH_TRIANGLE, not both")
    if search:
        thresh = read(_levels_in_use, (src, optional(mask)), (search,), otsu if search == THRESH_OTSU else triangle)
    if flags & THRESH_DRYRUN:
        run(_check_only, (src,))
        return _used(src, thresh), dst
    result = run_masked(thresholded, (src,), (thresh, maxval, mode), dst, mask)
    return _used(src, thresh), result


@public
def threshold(src: Image, thresh: float, maxval: float, type: int, dst: Image | None = None) -> tuple[float, Image]:
    """Return the threshold that was used, and the thresholded image.

    Fuses. THRESH_OTSU and THRESH_TRIANGLE first wait for a histogram.
    """
    if not isinstance(type, int) or type & _FLAGS:
        return _with_flags(src, dst, None, thresh, maxval, type)
    result = run(thresholded, (src,), (thresh, maxval, type), dst)
    return _used(src, thresh), result


@public
def thresholdWithMask(
    src: Image, dst: Image | None, mask: Image | None, thresh: float, maxval: float, type: int
) -> tuple[float, Image]:
    """As `threshold`, for the pixels under `mask`. The others keep the values of a `dst` that fits, or are 0."""
    return _with_flags(src, dst, mask, thresh, maxval, type)


def _adaptive(src: Value, max_value: Any, method: Any, mode: Any, block_size: Any, offset: Any) -> Value:
    checks.image("src", src, [types.U8], [1])
    method = checks.choice("adaptiveMethod", method, _METHODS)
    inverted = checks.choice("thresholdType", mode, {each: _MODES[each] for each in (THRESH_BINARY, THRESH_BINARY_INV)})
    side = checks.integer("blockSize", block_size, 3, MAX_SIDE)
    if side % 2 == 0:
        raise bad("blockSize", block_size, "an odd number")
    top, offset = checks.cast(checks.number("maxValue", max_value), types.U8), checks.number("C", offset)
    if method == ADAPTIVE_THRESH_MEAN_C:
        mean = box_filter(src, None, -1, (side, side), (-1, -1), True, BORDER_REPLICATE)
    else:
        # cv2 smooths in float here, not in its fixed point.
        smooth = gaussian_blur(converted(src, types.F32), None, (side, side), 0, 0, BORDER_REPLICATE)
        mean = converted(smooth, types.U8)
    margin = min(max(-_floor(offset) if inverted else _floor(-offset), -256), 256)
    above, otherwise = (np.uint8(0), top) if inverted else (top, np.uint8(0))
    args: dict[str, Any] = {"margin": np.int16(margin), "above": above, "otherwise": otherwise}
    return point("imgproc/threshold.cl:exceeds", src, mean, dtype=types.U8, args=args)


@public
def adaptiveThreshold(
    src: Image,
    maxValue: float,
    adaptiveMethod: int,
    thresholdType: int,
    blockSize: int,
    C: float,
    dst: Image | None = None,
) -> Image:
    """Compare each pixel of a uint8 image with the mean, or Gaussian mean, around it less `C`. Fuses."""
    return run(_adaptive, (src,), (maxValue, adaptiveMethod, thresholdType, blockSize, C), dst)
