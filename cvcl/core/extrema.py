"""The smallest and largest elements of an image."""

import math
import struct
from functools import partial
from typing import Any

from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.sums import with_mask
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, read
from cvcl.engine.graph import Macros, Value, reduction
from cvcl.engine.schedule import schedule_for
from cvcl.errors import public

__all__ = ["minMaxLoc"]

Point = tuple[int, int]
_NOWHERE = 2**63 - 1
_INDEX_BITS = 46
_INDEX_MASK = (1 << _INDEX_BITS) - 1
# Two keys, and the floats of the same size.
_KEYS = {False: (struct.Struct("2i"), struct.Struct("2f")), True: (struct.Struct("2q"), struct.Struct("2d"))}


def _macros(src: Value, mask: Value | None, lanes: int) -> Macros:
    # A compiler that is poor at strides also takes apart a loop over eight lines at once.
    return {"MASKED": mask is not None, "LANES": lanes, "IN_LINES": schedule_for(src.device).strides}


def bounds(src: Value, mask: Value | None = None, per_channel: bool = False) -> Value:
    """The lowest values, then the highest, skipping NaN. Without any, the lowest is above the highest."""
    lanes = src.cn if per_channel else 1
    return reduction(
        "core/extrema.cl:bounds",
        *with_mask(src, mask),
        dtype={types.F16: types.F32, types.BOOL: types.U8}.get(src.dtype, src.dtype),
        count=2 * lanes,
        elementwise=lanes == 1,
        macros=_macros(src, mask, lanes),
    )


def _channel_bounds(src: Value) -> Value:
    return bounds(checks.image("src", src), per_channel=True)


def _lists(totals: NDArray[Any]) -> tuple[list[float], list[float]]:
    lows, highs = totals.reshape(2, -1).tolist()
    for c in range(len(lows)):
        if lows[c] > highs[c]:
            lows[c] = highs[c] = math.nan
    return lows, highs


def channel_ranges(src: Image) -> tuple[list[float], list[float]]:
    """Return each channel's minimum, and each one's maximum, in one launch. NaN is skipped unless there is no other."""
    return read(_channel_bounds, (src,), (), _lists)


def extremes(src: Value, mask: Value | None) -> Value:
    """The ranks of the first minimum and the first maximum, as kernels/core/extrema.cl describes them."""
    checks.image("src", src, cn=[1])
    count = 2 if src.dtype.itemsize <= 2 and src.dtype.kind != "f" else 4
    macros = _macros(src, mask, 1)
    return reduction("core/extrema.cl:extremes", *with_mask(src, mask), dtype=types.S64, count=count, macros=macros)


def _located(src: Image, masked: bool, totals: NDArray[Any]) -> tuple[float, float, Point, Point]:
    ranks = totals.tolist()
    if ranks[-1] == _NOWHERE:
        nothing = 0.0 if masked else math.nan
        return nothing, nothing, (-1, -1), (-1, -1)
    if len(ranks) == 2:
        low, high = ranks
        low, high, low_at, high_at = low >> _INDEX_BITS, ~high >> _INDEX_BITS, low & _INDEX_MASK, high & _INDEX_MASK
    else:
        low, high, low_at, high_at = ranks
        high, dtype = ~high, src.dtype
        if dtype.kind == "f":
            keys, floats = _KEYS[dtype.itemsize == 8]
            size = (1 << 4 * keys.size - 1) - 1
            low, high = floats.unpack(keys.pack(low ^ size if low < 0 else low, high ^ size if high < 0 else high))
        elif dtype.kind == "u" and dtype.itemsize == 8:
            low, high = low + 2**63, high + 2**63
    cols = src.shape[:2][-1] if high_at or low_at else 1
    return float(low), float(high), (low_at % cols, low_at // cols), (high_at % cols, high_at // cols)


@public
def minMaxLoc(src: Image, mask: Image | None = None) -> tuple[float, float, Point, Point]:
    """Return the minimum, the maximum, and the (x, y) of the first of each. NaN is skipped. Ends a fused kernel."""
    return read(extremes, (src, optional(mask)), (), partial(_located, src, mask is not None))
