"""Thresholds: fixed, chosen from the histogram, and adaptive."""

import math
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, point
from cvcl.errors import public

__all__ = [
    "THRESH_BINARY", "THRESH_BINARY_INV", "THRESH_DRYRUN", "THRESH_MASK", "THRESH_OTSU", "THRESH_TOZERO",
    "THRESH_TOZERO_INV", "THRESH_TRIANGLE", "THRESH_TRUNC", "threshold",
]  # fmt: skip

THRESH_BINARY, THRESH_BINARY_INV, THRESH_TRUNC, THRESH_TOZERO, THRESH_TOZERO_INV = range(5)
THRESH_MASK, THRESH_OTSU, THRESH_TRIANGLE, THRESH_DRYRUN = 7, 8, 16, 128

_MODES = dict(enumerate(("THRESH_BINARY", "THRESH_BINARY_INV", "THRESH_TRUNC", "THRESH_TOZERO", "THRESH_TOZERO_INV")))


def _floor(thresh: float) -> int:
    """The threshold of an integer image. Nothing is above NaN."""
    return math.floor(max(thresh, -(2.0**65))) if thresh < 2.0**65 else 2**65


def thresholded(src: Value, thresh: Any, maxval: Any, mode: Any) -> Value:
    """The builder of `threshold`'s plain modes."""
    checks.array("src", src, types.NUMERIC)
    mode = checks.choice("type", mode, _MODES)
    limit, under = checks.number("thresh", thresh), False
    if src.dtype.kind != "f":
        limit = _floor(limit)
        under = limit < np.iinfo(src.dtype).min
    maxval = checks.number("maxval", maxval)
    top = (0 if under else limit) if mode == THRESH_TRUNC else maxval
    args = {"limit": checks.cast(limit, src.dtype), "top": checks.cast(top, src.dtype), "under": np.uint8(under)}
    return point("imgproc/threshold.cl:threshold", src, dtype=src.dtype, macros={"MODE": mode}, args=args)


@public
def threshold(src: Image, thresh: float, maxval: float, type: int, dst: Image | None = None) -> tuple[float, Image]:
    """Return the threshold that was used, and the thresholded image. Fuses."""
    result = run(thresholded, (src,), (thresh, maxval, type), dst)
    return float(thresh if src.dtype.kind == "f" else _floor(thresh)), result
