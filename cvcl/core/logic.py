"""Comparisons, minima and maxima, and bitwise operations."""

import builtins
import math
import sys
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.arithmetic import common_dtype
from cvcl.core.convert import converted
from cvcl.core.masking import run_masked
from cvcl.core.operands import (
    Operand,
    as_key,
    as_values,
    beside,
    images_in,
    is_scalar,
    numeric_images,
    run_binary,
    scalar_for,
)
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, read, run
from cvcl.engine.graph import Value, constant, point, reduction
from cvcl.engine.layout import MAX_CHANNELS
from cvcl.engine.types import DType
from cvcl.errors import bad, error, public

__all__ = ["CMP_EQ", "CMP_GE", "CMP_GT", "CMP_LE", "CMP_LT", "CMP_NE", "bitwise_and", "bitwise_not", "bitwise_or"]
__all__ += ["bitwise_xor", "checkRange", "compare", "finiteMask", "inRange", "max", "min"]

CMP_EQ, CMP_GT, CMP_GE, CMP_LT, CMP_LE, CMP_NE = range(6)
_NAMES = dict(enumerate(("CMP_EQ", "CMP_GT", "CMP_GE", "CMP_LT", "CMP_LE", "CMP_NE")))
_OPERATORS = ("==", ">", ">=", "<", "<=", "!=")
_MIRRORED = (CMP_EQ, CMP_LT, CMP_LE, CMP_GT, CMP_GE, CMP_NE)


def _extreme(a: Operand, b: Operand, macro: str) -> Value:
    dtype = common_dtype(*numeric_images(a, b))
    return point("core/logic.cl:extreme", *as_values(a, b, dtype), dtype=dtype, macros={"EXTREME": macro}, cost=1)


def _bitwise(a: Operand, b: Operand, operator: str) -> Value:
    dtype = images_in(a, b)[0].dtype
    sources = (converted(each, dtype) for each in as_values(a, b, dtype))
    return point("core/logic.cl:bitwise", *sources, dtype=dtype, macros={"OPERATOR": operator}, cost=1)


def _bitwise_not(src: Value) -> Value | None:
    return point("core/logic.cl:inverted", src, dtype=src.dtype, cost=1) if src.size else None


def _integer_bounds(like: Value, ranges: list[tuple[float, float]]) -> list[Value]:
    """Constants for the ends of each channel's range, cut to an integer image's depth. An empty range is 1 to 0."""
    info = np.iinfo(like.dtype)
    cut = [(builtins.max(low, info.min), builtins.min(high, info.max)) for low, high in ranges]  # NaN stays NaN
    ends = [(int(low), int(high)) if low <= high else (1, 0) for low, high in cut]
    return [constant(like, np.array(each, like.dtype)) for each in zip(*ends, strict=True)]


def _passing(operation: int, number: float) -> tuple[float, float]:
    """The range of the integers that compare true with a number; for CMP_NE, false."""
    below, above = (math.floor(number), math.ceil(number)) if math.isfinite(number) else (number, number)
    if operation in (CMP_EQ, CMP_NE):
        return above, below
    if operation in (CMP_GT, CMP_GE):
        return below + 1 if operation == CMP_GT else above, math.inf
    return -math.inf, above - 1 if operation == CMP_LT else below


def _compare(a: Operand, b: Operand, cmpop: Any) -> Value:
    operation = checks.choice("cmpop", checks.integer("cmpop", cmpop), _NAMES)
    work = common_dtype(*numeric_images(a, b))
    if not isinstance(a, Value):
        a, b, operation = b, a, _MIRRORED[operation]
    if isinstance(a, Value) and not isinstance(b, Value) and work.kind != "f":
        # As a range of integers, any scalar is compared exactly, in the image's own type.
        bounds = _integer_bounds(a, [_passing(operation, each) for each in b.tolist()])
        inside = np.uint8(0 if operation == CMP_NE else 255)
        return point("core/logic.cl:between", a, *bounds, dtype=types.U8, args={"inside": inside})
    macros: dict[str, DType | str] = {"WORK_T": work, "OPERATOR": _OPERATORS[operation]}
    return point("core/logic.cl:compare", *as_values(a, b, work), dtype=types.U8, macros=macros, cost=1)


def _in_range(src: Value, lowerb: Value | None, upperb: Value | None, low: Any, high: Any) -> Value:
    checks.filled("src", src, types.NUMERIC)
    if lowerb and upperb:
        bounds = [checks.alike("lowerb", lowerb, "src", src), checks.alike("upperb", upperb, "src", src)]
    else:
        ends: list[NDArray[Any]] = [scalar_for("lowerb", low, src), scalar_for("upperb", high, src)]
        if src.dtype.kind == "f":
            bounds = [constant(src, checks.cast(each, src.dtype)) for each in ends]
        else:
            rounded = ([round(x) if math.isfinite(x) else x for x in each.tolist()] for each in ends)
            bounds = _integer_bounds(src, list(zip(*rounded, strict=True)))
    return _within(src, bounds)


def _within(src: Value, bounds: list[Value]) -> Value:
    return point("core/logic.cl:in_range", src, *bounds, dtype=types.U8, cn=1, cost=2 * src.cn)


def _in_half_open(src: Value, low: float, high: float) -> Value:
    """255 where all channels are finite and in [low, high)."""
    if src.dtype.kind != "f":
        return _within(src, _integer_bounds(src, [(_passing(CMP_GE, low)[0], _passing(CMP_LT, high)[1])]))
    start, stop = checks.cast((low, high), src.dtype)
    ends = np.maximum(start, np.finfo(src.dtype).min), np.nextafter(stop, src.dtype.type(-np.inf))
    return _within(src, [constant(src, each) for each in ends])


def _finite(src: Value) -> Value:
    return _in_half_open(checks.filled("src", src, types.FLOATS), -math.inf, math.inf)


def _first_outside(a: Value, low: Any, high: Any) -> Value | None:
    inside = _in_half_open(
        checks.array("a", a, types.NUMERIC), checks.number("minVal", low), checks.number("maxVal", high)
    )
    return reduction("core/first_zero.cl:first_zero", inside, dtype=types.S64, count=1) if a.size else None


def _verdict(a: Image, quiet: bool, bounds: Any, found: NDArray[Any] | None) -> tuple[bool, tuple[int, int]]:
    if found is None or found[0] >= a.size:
        return True, (0, 0)
    has_channels = a.ndim == 3 and a.shape[2] <= MAX_CHANNELS
    y, x = divmod(int(found[0]), a.shape[1] if has_channels else (a.shape or (1,))[-1])
    if not quiet:
        raise error(f"the element at (x, y) = {x, y} is out of range; expected values in [{bounds[0]}, {bounds[1]})")
    return False, (x, y)


@public
def min(src1: Any, src2: Any, dst: Image | None = None) -> Image:
    """Return the smaller of each pair of elements; with a NaN, `src1`'s. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_extreme, src1, src2, ("MIN",), dst, None, False)


@public
def max(src1: Any, src2: Any, dst: Image | None = None) -> Image:
    """Return the larger of each pair of elements; with a NaN, `src1`'s. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_extreme, src1, src2, ("MAX",), dst, None, False)


@public
def compare(src1: Any, src2: Any, cmpop: int, dst: Image | None = None) -> Image:
    """Return 255 for each element where the comparison holds, and 0 elsewhere. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_compare, src1, src2, (cmpop,), dst, None, False)


@public
def inRange(src: Image, lowerb: Any, upperb: Any, dst: Image | None = None) -> Image:
    """Return 255 where all channels lie within the bounds, which are inclusive and rounded to the depth. Fuses."""
    scalars = is_scalar(lowerb, src), is_scalar(upperb, src)
    if scalars == (False, False):
        return run(_in_range, (src, lowerb, upperb), (None, None), dst)
    if scalars != (True, True):
        raise bad("lowerb or upperb", upperb if scalars[0] else lowerb, "two scalars, or two arrays like src")
    arrays = beside(beside(src, lowerb), upperb), optional(None), optional(None)
    return run(_in_range, arrays, (as_key(lowerb), as_key(upperb)), dst)


@public
def checkRange(
    a: Image, quiet: bool = True, minVal: float = -sys.float_info.max, maxVal: float = sys.float_info.max
) -> tuple[bool, tuple[int, int]]:
    """Return whether all elements are finite and in [minVal, maxVal), and the (x, y) of the first that is not."""
    bounds = minVal, maxVal
    return read(_first_outside, (a,), bounds, partial(_verdict, a, checks.flag("quiet", quiet), bounds))


@public
def finiteMask(src: Image, mask: Image | None = None) -> Image:
    """Return 255 where no channel is NaN or infinite. Fuses."""
    return run(_finite, (src,), (), mask)


@public
def bitwise_and(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None) -> Image:
    """Return `src1 & src2`, on the bits of floats too. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_bitwise, src1, src2, ("&",), dst, mask, False)


@public
def bitwise_or(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None) -> Image:
    """Return `src1 | src2`, on the bits of floats too. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_bitwise, src1, src2, ("|",), dst, mask, False)


@public
def bitwise_xor(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None) -> Image:
    """Return `src1 ^ src2`, on the bits of floats too. A number is (v, 0, 0, 0). Fuses."""
    return run_binary(_bitwise, src1, src2, ("^",), dst, mask, False)


@public
def bitwise_not(src: Image, dst: Image | None = None, mask: Image | None = None) -> Image:
    """Return `~src`, on the bits of floats too; for bool, its negation. Fuses."""
    return run_masked(_bitwise_not, (src,), (), dst, mask, broadcasts=True)
