"""`resize`."""

import math
import struct
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, copied, gather, image_shape, shown_as
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import F32, F64, S8, S16, S32, S64, U8, U16, DType
from cvcl.engine.views import remapped
from cvcl.errors import Text, bad, public
from cvcl.imgproc import resize_axes
from cvcl.imgproc.interpolation import (
    BLENDED,
    INTER_AREA,
    INTER_CUBIC,
    INTER_LINEAR,
    INTER_LINEAR_EXACT,
    INTER_NEAREST,
    INTER_NEAREST_EXACT,
    INTERPOLATIONS,
    MAX_SIDE,
)
from cvcl.imgproc.resize_axes import Axis, Filter, Taps

__all__ = ["resize"]

# INTER_LINEAR_EXACT: the binary places of a weight, and the type that holds a weighted sum.
_EXACT = {U8: (8, S32), S8: (16, S64), U16: (16, S64), S16: (16, S64), S32: (32, F64)}
# Whole factors up to this one have a kernel each, which reads rows as runs.
_MAX_UNROLLED_FACTOR = 4
# Other cells up to this width are read in one go.
_MAX_UNROLLED_CELL = 6


def resized(src: Value, dsize: Any, fx: Any = 0, fy: Any = 0, interpolation: Any = INTER_LINEAR) -> Value:
    """The builder of `resize`."""
    checks.image("src", src)
    mode = checks.choice("interpolation", interpolation, INTERPOLATIONS)
    x, y = _axes(src, dsize, checks.number("fx", fx), checks.number("fy", fy))
    shape = image_shape(y.result, x.result, src.cn)
    if (x.source, y.source) == (x.result, y.result):
        return copied(src) if src.shape == shape else shown_as(src, shape)
    wide = schedule_for(src.device).wide
    if mode == INTER_NEAREST and wide:
        args = {"across": _mantissa(x.step), "down": _mantissa(y.step)}
        return gather("imgproc/resize.cl:nearest", src, shape=shape, dtype=src.dtype, args=args)
    if mode in (INTER_NEAREST, INTER_NEAREST_EXACT):
        # A CPU spends less on making a table than on computing each position again in every row.
        listed = resize_axes.corners if mode == INTER_NEAREST else resize_axes.centres
        tables = {"cols": listed(x), "rows": listed(y)}
        return gather("imgproc/resize.cl:listed", src, shape=shape, dtype=src.dtype, tables=tables, has_run=not wide)

    halves = x.factor == y.factor == 0.5
    if mode == INTER_LINEAR_EXACT and src.dtype.kind != "f":
        checks.array("src", src, (*_EXACT, F32, F64))
        if not halves or src.cn == 2 or src.dtype not in BLENDED:
            bits, work = _EXACT[src.dtype]
            return _weighted(src, x, y, partial(resize_axes.linear_exact, bits=bits), work, bits, ties_up=True)
    checks.array("src", src, BLENDED)
    if mode in (INTER_LINEAR, INTER_LINEAR_EXACT):
        return _boxes(src, x, y) if halves else _linear(src, x, y)
    work = F64 if src.dtype == F64 else F32
    if mode != INTER_AREA:
        taps = resize_axes.cubic if mode == INTER_CUBIC else resize_axes.lanczos
        return _weighted(src, x, y, taps, S32 if src.dtype == U8 else work, 11)
    if x.step < 1 or y.step < 1:
        return _linear(src, x, y, listed=True)
    if all(abs(step - round(step)) < 2**-52 for step in (x.step, y.step)):
        return _boxes(src, x, y)
    return _covered(src, x, y, work)


def _axes(src: Value, dsize: Any, fx: float, fy: float) -> tuple[Axis, Axis]:
    cols, rows = (0, 0) if dsize is None else checks.integers("dsize", dsize, 2, high=MAX_SIDE)
    if cols > 0 and rows > 0:
        return Axis(src.cols, cols, cols / src.cols), Axis(src.rows, rows, rows / src.rows)
    if not (0.5 < src.cols * fx <= MAX_SIDE and 0.5 < src.rows * fy <= MAX_SIDE):
        got = Text(f"{dsize}, with fx = {fx} and fy = {fy}")
        raise bad("dsize", got, f"a positive (width, height), or factors that give sides of 1 to {MAX_SIDE} pixels")
    return Axis(src.cols, round(src.cols * fx), fx), Axis(src.rows, round(src.rows * fy), fy)


@lru_cache(4096)
def _mantissa(step: float) -> NDArray[Any]:
    """A float64 as the low and high words of its 53 bits, and its binary places."""
    fraction, exponent = math.frexp(step)
    high, low = divmod(int(fraction * 2**53), 2**32)
    return np.array((low, high, 53 - exponent), np.uint32)


@lru_cache(4096)
def _two_floats(step: float) -> NDArray[Any]:
    """A float64 as the sum of two float32s."""
    (high,) = struct.unpack("f", struct.pack("f", step))
    return np.array((high, step - high), np.float32)


def _linear(src: Value, x: Axis, y: Axis, listed: bool = False) -> Value:
    if src.cols == 1:
        # The kernel reads pairs of pixels.
        src = remapped(src, image_shape(src.rows, 2, src.cn), (0, 0), across=(0, 0))
    return gather(
        "imgproc/resize_linear.cl:linear",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={"WORK_T": F64 if src.dtype == F64 else F32, "LISTED": listed},
        args={"across": _two_floats(x.step), "down": _two_floats(y.step)},
        tables={"cols": resize_axes.straddles(x), "rows": resize_axes.straddles(y)} if listed else {},
        taps=4,
        cost=16,
        **_reading(src, 2),
    )


def _boxes(src: Value, x: Axis, y: Axis) -> Value:
    """The means of blocks of whole pixels."""
    width, height = round(x.step), round(y.step)
    cut = x.result * width > x.source or y.result * height > y.source
    unrolled = not cut and max(width, height) <= _MAX_UNROLLED_FACTOR
    work = F64 if src.dtype == F64 else F32
    exact = S32 if width * height < 2**15 else S64
    # cv2 has a kernel of its own for these, which rounds ties up.
    ties_up = width == height == 2 and src.cn in (1, 3, 4) and src.dtype.kind != "f"
    macros = {"WORK_T": work, "SUM_T": work if src.dtype.kind == "f" else exact, "TIES_UP": ties_up}
    return gather(
        "imgproc/resize.cl:boxes",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={**macros, "WIDTH": width, "HEIGHT": height} if unrolled else macros,
        args={"width": width, "height": height, "share": np.float32(1) / np.float32(width * height)},
        taps=width * height,
        has_run=unrolled,
        reach=(width, 0) if unrolled else (1, 0),
        cost=2 * min(width * height, 16),
    )


def _tables(across: Taps, down: Taps, work: DType, bits: int = 0) -> dict[str, NDArray[Any]]:
    both = *resize_axes.packed(across, work, bits), *resize_axes.packed(down, work, bits)
    return dict(zip(("cols", "weights", "rows", "downs"), both, strict=True))


def _covered(src: Value, x: Axis, y: Axis, work: DType) -> Value:
    """The means of cells whose edges cut through pixels."""
    (first, weights), down = resize_axes.coverage(x), resize_axes.coverage(y)
    taps = weights.shape[1] if weights.shape[1] <= _MAX_UNROLLED_CELL else _MAX_UNROLLED_FACTOR
    weights = np.pad(weights, [(0, 0), (0, -weights.shape[1] % taps)])
    width, height = weights.shape[1], down[1].shape[1]
    tables = _tables((first, weights), down, work)
    # Tap by tap, so that neighbouring work-items read neighbouring weights.
    tables["weights"] = np.ascontiguousarray(tables["weights"].T)
    return gather(
        "imgproc/resize.cl:covered",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={"WORK_T": work, "TAPS": taps, "ONE_READ": width == taps},
        args={"width": width, "height": height},
        tables=tables,
        taps=width * height,
        reach=(0, taps),
        cost=40,
    )


def _weighted(src: Value, x: Axis, y: Axis, along: Filter, work: DType, bits: int, ties_up: bool = False) -> Value:
    """A separable filter whose weights differ from one position to the next."""
    tables = _tables(along(x), along(y), S16 if src.dtype == U8 else work, bits)
    taps = tables["weights"].shape[1]
    return gather(
        "imgproc/resize_weighted.cl:weighted",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={"WORK_T": work, "TAPS": taps, "BITS": 2 * bits * (work.kind == "i"), "TIES_UP": ties_up},
        args={"across": _two_floats(x.step)},
        tables=tables,
        taps=taps * taps,
        cost=40,
        **_reading(src, taps),
    )


def _reading(src: Value, taps: int) -> dict[str, Any]:
    """A GPU reads each pixel's taps, and a CPU pieces of rows (resize_pieces.cl)."""
    return {"reach": (0, taps)} if schedule_for(src.device).wide else {"reach": (2, 16), "has_run": True}


@public
def resize(
    src: Image,
    dsize: Any,
    dst: Image | None = None,
    fx: float = 0,
    fy: float = 0,
    interpolation: int = INTER_LINEAR,
) -> Image:
    """Return `src` at the size `dsize` (width, height) or, if that is None or has a 0, scaled by `fx` and `fy`. Fuses.

    INTER_AREA takes any number of channels at any ratio.
    """
    return run(resized, (src,), (dsize, fx, fy, interpolation), dst)
