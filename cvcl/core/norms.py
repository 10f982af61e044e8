"""Norms, PSNR and normalize."""

import math
import sys
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks, precise
from cvcl.core.depths import dtype_for
from cvcl.core.extrema import bounds
from cvcl.core.masking import run_masked
from cvcl.core.sums import first_total, sums, uploading_once
from cvcl.engine import types
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import optional, read
from cvcl.engine.graph import Value, point, whole
from cvcl.engine.schedule import schedule_for
from cvcl.errors import error, public

__all__ = [
    "NORM_HAMMING", "NORM_HAMMING2", "NORM_INF", "NORM_L1", "NORM_L2", "NORM_L2SQR", "NORM_MINMAX", "NORM_RELATIVE",
    "NORM_TYPE_MASK", "PSNR", "norm", "normalize",
]  # fmt: skip

NORM_INF, NORM_L1, NORM_L2, NORM_L2SQR, NORM_HAMMING, NORM_HAMMING2 = 1, 2, 4, 5, 6, 7
NORM_TYPE_MASK, NORM_RELATIVE, NORM_MINMAX = 7, 8, 32

_LENGTHS = {NORM_INF: "NORM_INF", NORM_L1: "NORM_L1", NORM_L2: "NORM_L2"}
_NORMS = {**_LENGTHS, NORM_L2SQR: "NORM_L2SQR", NORM_HAMMING: "NORM_HAMMING", NORM_HAMMING2: "NORM_HAMMING2"}


def _norm(src1: Value, src2: Value | None, mask: Value | None, kind: Any) -> Value | None:
    """The totals of a norm: it is the second of the two bounds for NORM_INF, and otherwise the first sum."""
    kind = checks.choice("normType", kind, _NORMS)
    sources = [src1] if src2 is None else [src1, checks.alike("src2", src2, "src1", src1)]
    if not src1.size:
        return None
    squares, terms = kind in (NORM_L2, NORM_L2SQR), src1
    if kind in (NORM_HAMMING, NORM_HAMMING2):
        checks.array("src1", src1, [types.U8], [1])
        function = "core/norms.cl:bits_apart" if src2 else "core/norms.cl:bits"
        terms = point(function, *sources, dtype=types.U8, macros={"PAIRS": kind == NORM_HAMMING2}, cost=8)
    elif src2 or (src1.dtype.kind in "if" and not squares):
        dtype = (
            np.promote_types(src1.dtype, types.F32) if src1.dtype.kind == "f" else np.dtype(f"u{src1.dtype.itemsize}")
        )
        in_words = src1.dtype == types.U8 and schedule_for(src1.device).ptx > 0
        function = "core/norms.cl:distance" if src2 else "core/norms.cl:size_of"
        terms = point(function, *sources, dtype=dtype, has_run=in_words)
    return bounds(terms, mask) if kind == NORM_INF else sums(terms, mask, not squares, squares)


def _largest(totals: NDArray[Any] | None) -> float:
    return 0.0 if totals is None else max(float(totals.item(1)), 0.0)


def _root(totals: NDArray[Any] | None) -> float:
    return math.sqrt(first_total(totals))


def _measured(src1: Image, src2: Image | None, kind: int, mask: Image | None) -> float:
    finish = _largest if kind == NORM_INF else _root if kind == NORM_L2 else first_total
    return read(_norm, (src1, optional(src2), optional(mask)), (kind,), finish)


@uploading_once
def _relative(src1: Image, src2: Image, kind: int, mask: Image | None) -> float:
    distance, size = _measured(src1, src2, kind, mask), _measured(src2, None, kind, mask)
    return distance / size if size else distance * math.inf


def _of_one(normType: int = NORM_L2, mask: Image | None = None) -> tuple[Any, Any, Any]:
    return None, normType, mask


def _of_two(src2: Image, normType: int = NORM_L2, mask: Image | None = None) -> tuple[Any, Any, Any]:
    return src2, normType, mask


@public
def norm(src1: Image, *args: Any, **kwargs: Any) -> float:
    """Return the norm of an array, or of the difference of two, over all channels. Ends a fused kernel.

    It is `norm(src1, normType=NORM_L2, mask=None)` or `norm(src1, src2, normType=NORM_L2, mask=None)`.
    """
    two = isinstance(args[0], (Array, np.ndarray)) if args else "src2" in kwargs
    try:
        src2, kind, mask = (_of_two if two else _of_one)(*args, **kwargs)
    except TypeError:
        raise error("expected the arguments (src1[, normType[, mask]]) or (src1, src2[, normType[, mask]])") from None
    if type(kind) is not int:
        kind = NORM_L2 if kind is None else checks.integer("normType", kind)
    if kind & NORM_RELATIVE and src2 is not None:
        return _relative(src1, src2, kind & ~NORM_RELATIVE, mask)
    return _measured(src1, src2, kind & ~NORM_RELATIVE, mask)


def _squared_error(src1: Value, src2: Value) -> Value | None:
    return _norm(src1, src2, None, NORM_L2SQR)


def _decibels(src: Image, peak: float, totals: NDArray[Any] | None) -> float:
    if totals is None:
        return math.nan
    ratio = peak / (math.sqrt(first_total(totals) / src.size) + sys.float_info.epsilon)
    return 20 * math.log10(ratio) if ratio > 0 else -math.inf if ratio == 0 else math.nan


@public
def PSNR(src1: Image, src2: Image, R: float = 255.0) -> float:
    """Return the peak signal-to-noise ratio in decibels, for a peak of `R`. Ends a fused kernel."""
    return read(_squared_error, (src1, src2), (), partial(_decibels, src1, checks.number("R", R)))


def _normalized(src: Value, mask: Value | None, alpha: Any, beta: Any, kind: Any, depth: Any) -> Value:
    kind = checks.choice("norm_type", kind, {**_LENGTHS, NORM_MINMAX: "NORM_MINMAX"})
    alpha, beta = checks.number("alpha", alpha), checks.number("beta", beta)
    dtype, real = dtype_for("dtype", depth, src.dtype), precise.real(src)
    if not src.size:
        return point("core/convert.cl:convert", src, dtype=dtype)
    ranged = kind == NORM_MINMAX
    totals = bounds(src, mask) if ranged else _norm(src, None, mask, kind)
    assert totals is not None
    bounded = ranged or kind == NORM_INF
    start, width = (min(alpha, beta), abs(beta - alpha)) if ranged else (0, alpha)
    gain = whole(
        "core/norms.cl:gain",
        shape=(2,),
        dtype=types.float_for(src.dtype, dtype),
        grid=(1,),
        group=(1,),
        macros={
            "REAL_T": real,
            "IS_REAL": not bounded and totals.dtype == real,
            "RANGE": ranged,
            "LAST": bounded,
            "ROOT": kind == NORM_L2,
        },
        args={"start": precise.encoded(start, real), "width": precise.encoded(width, real)},
        tables={"totals": totals},
    )
    return point("core/norms.cl:rescale", src, dtype=dtype, tables={"gain": gain})


@public
def normalize(
    src: Image,
    dst: Image | None,
    alpha: float = 1,
    beta: float = 0,
    norm_type: int = NORM_L2,
    dtype: Any = -1,
    mask: Image | None = None,
) -> Image:
    """Scale an array to the norm `alpha`, or with NORM_MINMAX onto the range between `alpha` and `beta`.

    Nothing is read back from the device. Stages before and after it fuse with its two passes.
    """
    return run_masked(_normalized, (src, optional(mask)), (alpha, beta, norm_type, dtype), dst, mask)
