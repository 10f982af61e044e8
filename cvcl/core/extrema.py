"""The smallest and largest elements of an image."""

import math
from functools import partial
from typing import Any

from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, read
from cvcl.engine.graph import Value, reduction
from cvcl.errors import public

__all__ = ["minMaxLoc"]

Point = tuple[int, int]


def extremes(src: Value, mask: Value | None) -> Value:
    """Four int64: the ordered keys of the minimum and maximum, and their first indices, which are -1 without any."""
    checks.image("src", src, types.NUMERIC, cn=[1])
    sources = [src] if mask is None else [src, checks.mask(mask, src)]
    return reduction("core/extrema.cl:extremes", *sources, dtype=types.S64, count=4)


def _located(src: Image, masked: bool, totals: NDArray[Any]) -> tuple[float, float, Point, Point]:
    low, high, low_at, high_at = totals.tolist()
    if low_at < 0:
        nothing = 0.0 if masked else math.nan
        return nothing, nothing, (-1, -1), (-1, -1)
    dtype, cols = src.dtype, src.shape[:2][-1]
    if dtype.kind == "f":
        bits = types.S64 if dtype.itemsize == 8 else types.S32
        keys = totals[:2].astype(bits)
        keys[keys < 0] ^= (1 << 8 * bits.itemsize - 1) - 1
        low, high = keys.view(f"f{bits.itemsize}").tolist()
    elif dtype == types.U64:
        low, high = low + 2**63, high + 2**63
    return float(low), float(high), (low_at % cols, low_at // cols), (high_at % cols, high_at // cols)


@public
def minMaxLoc(src: Image, mask: Image | None = None) -> tuple[float, float, Point, Point]:
    """Return the minimum, the maximum, and the (x, y) of the first of each. NaN is skipped. One launch."""
    return read(extremes, (src, optional(mask)), (), partial(_located, src, mask is not None))
