"""Saturating arithmetic on two operands."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.depths import dtype_for
from cvcl.core.operands import Operand, as_values, images_in, numeric_images, run_binary
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.graph import Value, point
from cvcl.engine.types import DType
from cvcl.errors import public

__all__ = ["absdiff", "add", "addWeighted", "divide", "multiply", "scaleAdd", "subtract"]


def common_dtype(*images: Value) -> DType:
    """The narrowest depth that holds the values of all."""
    return np.result_type(*(each.dtype for each in images))


def _largest(operand: Operand, like: Value) -> int | None:
    """The largest magnitude of an operand that integer arithmetic can take; None for any other."""
    if isinstance(operand, Value):
        bits = 8 * operand.dtype.itemsize
        return {"f": None, "i": 1 << bits - 1}.get(operand.dtype.kind, (1 << bits) - 1)
    # A float scalar keeps to the float kernel even when it is whole, so that a sweep of values builds once. Wide
    # integers are the exception: float64 may not hold them, or be missing.
    if operand.dtype.kind == "f" and (like.dtype.itemsize < 4 or not all(x.is_integer() for x in operand.tolist())):
        return None
    return max(abs(int(each)) for each in operand.tolist())


def _exact_bits(a: Operand, b: Operand, dtype: DType, product: bool = False) -> int | None:
    """The bits, sign included, that the exact sum or product takes; None unless all are integers."""
    like = images_in(a, b)[0]
    first, second = _largest(a, like), _largest(b, like)
    if first is None or second is None or dtype.kind == "f":
        return None
    return max(first * second if product else first + second, first, second).bit_length() + 1


def _is_of(operand: Operand, dtype: DType) -> bool:
    """Whether an operand is an image of an unsigned type, or a scalar that the type holds."""
    if isinstance(operand, Value):
        return operand.dtype == dtype
    return all(0 <= each < 1 << 8 * dtype.itemsize for each in operand.tolist())


def _has_narrow_lanes(a: Operand, b: Operand) -> bool:
    """A CPU's vectors hold more of a narrow type. A GPU has 32-bit registers, and spends instructions on narrowing."""
    return images_in(a, b)[0].device.is_cpu


def _integer_work(a: Operand, b: Operand, bits: int) -> DType:
    return types.S16 if bits <= 16 and _has_narrow_lanes(a, b) else types.S32 if bits <= 32 else types.S64


def _float_work(a: Operand, b: Operand, dtype: DType) -> DType:
    return types.float_for(dtype, *(each.dtype for each in images_in(a, b)))


def _product_work(a: Operand, b: Operand, dtype: DType) -> DType:
    """cv2 multiplies and divides integers by a scalar in float64, which decides ties such as 15 * 0.3."""
    like, *other = images_in(a, b)
    precise = not other and like.dtype.kind != "f" and dtype.kind != "f" and like.device.fp64
    return types.F64 if precise else _float_work(a, b, dtype)


def _result_dtype(a: Operand, b: Operand, depth: Any) -> DType:
    return dtype_for("dtype", depth, numeric_images(a, b)[0].dtype)


def _apply(function: str, a: Operand, b: Operand, dtype: DType, work: DType, cost: int = 2, **numbers: Any) -> Value:
    args = {name: checks.cast(checks.number(name, number), work) for name, number in numbers.items()}
    sources = as_values(a, b, work)
    macros: dict[str, DType | int] = {"WORK_T": work}
    if function == "divide":
        macros["INTEGERS"] = all(each.dtype.kind != "f" for each in images_in(a, b))
    return point(f"core/arithmetic.cl:{function}", *sources, dtype=dtype, macros=macros, args=args, cost=cost)


def _sum(a: Operand, b: Operand, function: str, depth: Any) -> Value:
    dtype = _result_dtype(a, b, depth)
    bits = _exact_bits(a, b, dtype)
    if bits is None or bits > 66:
        return _apply(function, a, b, dtype, _float_work(a, b, dtype))
    if dtype.kind == "u" and _is_of(a, dtype) and _is_of(b, dtype) and (dtype.itemsize >= 4 or _has_narrow_lanes(a, b)):
        return _apply(function, a, b, dtype, dtype)
    if bits <= 64:
        return _apply(function, a, b, dtype, _integer_work(a, b, bits))
    signed = any(not isinstance(each, Value) and each.min() < 0 for each in (a, b))
    sources = as_values(a, b, types.S64 if signed else types.U64)
    return point(f"core/arithmetic.cl:long_{function}", *sources, dtype=dtype, macros={"LONG_SUM": 1}, cost=8)


def _absdiff(a: Operand, b: Operand) -> Value:
    return _sum(a, b, "absdiff", common_dtype(*images_in(a, b)))


def _multiply(a: Operand, b: Operand, scale: Any, depth: Any) -> Value:
    dtype = _result_dtype(a, b, depth)
    bits = _exact_bits(a, b, dtype, product=True) if checks.number("scale", scale) == 1 else None
    # float32 is exact for every product that a 16-bit result does not saturate, and faster than 64-bit integers.
    if bits and (bits <= 32 or (bits <= 64 and _float_work(a, b, dtype) == types.F64)):
        return _apply("product", a, b, dtype, _integer_work(a, b, bits))
    return _apply("multiply", a, b, dtype, _product_work(a, b, dtype), scale=scale)


def _divide(a: Operand, b: Operand, scale: Any, depth: Any) -> Value:
    dtype = _result_dtype(a, b, depth)
    return _apply("divide", a, b, dtype, _product_work(a, b, dtype), cost=10, scale=scale)


def _weighted(a: Operand, b: Operand, alpha: Any, beta: Any, gamma: Any, depth: Any) -> Value:
    dtype = _result_dtype(a, b, depth)
    return _apply("weighted", a, b, dtype, _float_work(a, b, dtype), cost=4, alpha=alpha, beta=beta, gamma=gamma)


def _scale_add(a: Operand, b: Operand, alpha: Any) -> Value:
    dtype = _result_dtype(a, b, -1)
    return _apply("scale_add", a, b, dtype, _float_work(a, b, dtype), alpha=alpha)


@public
def add(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None, dtype: Any = -1) -> Image:
    """Return `src1 + src2`, saturated, also for 64-bit integers. Either may be a scalar; shapes broadcast. Fuses."""
    return run_binary(_sum, src1, src2, ("add", dtype), dst, mask)


@public
def subtract(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None, dtype: Any = -1) -> Image:
    """Return `src1 - src2`, saturated, also for 64-bit integers. Either may be a scalar; shapes broadcast. Fuses."""
    return run_binary(_sum, src1, src2, ("subtract", dtype), dst, mask)


@public
def absdiff(src1: Any, src2: Any, dst: Image | None = None) -> Image:
    """Return `|src1 - src2|`, saturated. A scalar outside the depth's range is used as it is. Fuses."""
    return run_binary(_absdiff, src1, src2, (), dst)


@public
def multiply(src1: Any, src2: Any, dst: Image | None = None, scale: float = 1, dtype: Any = -1) -> Image:
    """Return `src1 * scale * src2`, rounded and saturated. Fuses."""
    return run_binary(_multiply, src1, src2, (scale, dtype), dst)


@public
def divide(src1: Any = None, src2: Any = None, dst: Image | None = None, scale: Any = None, dtype: Any = -1) -> Image:
    """Return `src1 * scale / src2`, or without `src1`, `scale / src2`. Integers over zero give 0. Fuses."""
    if src1 is None and scale is not None:
        src1, scale = scale, None
    return run_binary(_divide, src1, src2, (1 if scale is None else scale, dtype), dst)


@public
def addWeighted(
    src1: Any, alpha: float, src2: Any, beta: float, gamma: float, dst: Image | None = None, dtype: Any = -1
) -> Image:
    """Return `src1 * alpha + src2 * beta + gamma`, rounded and saturated. Fuses."""
    return run_binary(_weighted, src1, src2, (alpha, beta, gamma, dtype), dst)


@public
def scaleAdd(src1: Image, alpha: float, src2: Image, dst: Image | None = None) -> Image:
    """Return `src1 * alpha + src2`, rounded and saturated. Fuses."""
    return run_binary(_scale_add, src1, src2, (alpha,), dst)
