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
    check_result,
)
from cvcl.imgproc.resize_area import box_means, cell_means
from cvcl.imgproc.resize_axes import Axis, Filter
from cvcl.imgproc.resize_pieces import reading, vectors

__all__ = ["resize"]

# INTER_LINEAR_EXACT: the binary places of a weight, and the type that holds a weighted sum.
_EXACT = {U8: (8, S32), S8: (16, S64), U16: (16, S64), S16: (16, S64), S32: (32, F64)}


def resized(src: Value, dsize: Any, fx: Any = 0, fy: Any = 0, interpolation: Any = INTER_LINEAR) -> Value:
    """The builder of `resize`."""
    checks.image("src", src)
    mode = checks.choice("interpolation", interpolation, INTERPOLATIONS)
    x, y = _axes(src, dsize, checks.number("fx", fx), checks.number("fy", fy))
    check_result(src, x.result, y.result)
    shape = image_shape(y.result, x.result, src.cn)
    if x.source == x.result and y.source == y.result:
        return copied(src) if src.shape == shape else shown_as(src, shape)
    wide = schedule_for(src.device).wide
    if mode == INTER_NEAREST and wide:
        args = {"across": _mantissa(x.step), "down": _mantissa(y.step)}
        return gather("imgproc/resize.cl:nearest", src, shape=shape, dtype=src.dtype, args=args, reach=(0, 1))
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
        return box_means(src, x, y) if halves else _linear(src, x, y)
    work = F64 if src.dtype == F64 else F32
    if mode != INTER_AREA:
        taps = resize_axes.cubic if mode == INTER_CUBIC else resize_axes.lanczos
        return _weighted(src, x, y, taps, S32 if src.dtype == U8 else work, 11)
    if x.step < 1 or y.step < 1:
        return _linear(src, x, y, listed=True)
    if all(abs(step - round(step)) < 2**-52 for step in (x.step, y.step)):
        return box_means(src, x, y)
    return cell_means(src, x, y)


def _axes(src: Value, dsize: Any, fx: float, fy: float) -> tuple[Axis, Axis]:
    cols, rows = (0, 0) if dsize is None else checks.integers("dsize", dsize, 2, high=MAX_SIDE)
    if cols > 0 and rows > 0:
        return _axis(src.cols, cols), _axis(src.rows, rows)
    if not (0.5 < src.cols * fx <= MAX_SIDE and 0.5 < src.rows * fy <= MAX_SIDE):
        got = Text(f"{dsize}, with fx = {fx} and fy = {fy}")
        raise bad("dsize", got, f"a positive (width, height), or factors that give sides of 1 to {MAX_SIDE} pixels")
    return Axis(src.cols, round(src.cols * fx), fx), Axis(src.rows, round(src.rows * fy), fy)


@lru_cache(4096)
def _axis(source: int, result: int) -> Axis:
    return Axis(source, result, result / source)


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


@lru_cache(4096)
def linear_step(source: int, result: int) -> bytes:
    """One axis's share of INTER_LINEAR's args, packed, for a resize to a given size."""
    return _two_floats(_axis(source, result).step).tobytes()


def _linear(src: Value, x: Axis, y: Axis, listed: bool = False) -> Value:
    if src.cols == 1:
        # The kernel reads pairs of pixels.
        src = remapped(src, image_shape(src.rows, 2, src.cn), (0, 0), across=(0, 0))
    return gather(
        "imgproc/resize_linear.cl:linear",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={"WORK_T": F64 if src.dtype == F64 else F32, "LISTED": listed, **vectors(src.device)},
        args={"across": _two_floats(x.step), "down": _two_floats(y.step)},
        tables={"cols": resize_axes.straddles(x), "rows": resize_axes.straddles(y)} if listed else {},
        taps=4,
        cost=16,
        **reading(src.device, 2),
    )


def _weighted(src: Value, x: Axis, y: Axis, along: Filter, work: DType, bits: int, ties_up: bool = False) -> Value:
    """A separable filter whose weights differ from one position to the next."""
    across = along(x)
    taps = across[1].shape[1]
    if not schedule_for(src.device).wide:
        across = resize_axes.by_tap(across, taps)
    tables = resize_axes.tables(across, along(y), S16 if src.dtype == U8 else work, bits)
    rounding = {"BITS": 2 * bits * (work.kind == "i"), "TIES_UP": ties_up}
    return gather(
        "imgproc/resize_weighted.cl:weighted",
        src,
        shape=image_shape(y.result, x.result, src.cn),
        dtype=src.dtype,
        macros={"WORK_T": work, "TAPS": taps, **rounding, **vectors(src.device)},
        args={"across": _two_floats(x.step)},
        tables=tables,
        taps=taps * taps,
        cost=40,
        **reading(src.device, taps),
    )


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
