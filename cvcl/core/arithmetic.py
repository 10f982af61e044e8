"""Saturating arithmetic on two operands."""

from typing import Any

from cvcl.core import checks
from cvcl.core.depths import dtype_for
from cvcl.core.operands import Operand, as_values, image_in, run_binary
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.graph import Value, point
from cvcl.errors import public

__all__ = ["absdiff", "add", "subtract"]


def _sum(a: Operand, b: Operand, function: str, depth: Any) -> Value:
    like = checks.array("the image", image_in(a, b), types.NUMERIC)
    dtype = dtype_for("dtype", depth, like.dtype)
    used = [dtype, *(each.dtype for each in (a, b) if isinstance(each, Value))]
    if isinstance(a, Value) and isinstance(b, Value) and all(each.kind != "f" for each in used):
        work = types.S32 if max(each.itemsize for each in used) <= 2 else types.S64
    else:
        work = types.float_for(*used)
    return point(f"core/arithmetic.cl:{function}", *as_values(a, b, work), dtype=dtype, macros={"WORK_T": work})


@public
def add(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None, dtype: Any = -1) -> Image:
    """Return `src1 + src2`, saturated. Fuses."""
    return run_binary(_sum, src1, src2, ("add", dtype), dst, mask)


@public
def subtract(src1: Any, src2: Any, dst: Image | None = None, mask: Image | None = None, dtype: Any = -1) -> Image:
    """Return `src1 - src2`, saturated. Fuses."""
    return run_binary(_sum, src1, src2, ("subtract", dtype), dst, mask)


@public
def absdiff(src1: Any, src2: Any, dst: Image | None = None) -> Image:
    """Return `|src1 - src2|`, saturated. Fuses."""
    return run_binary(_sum, src1, src2, ("absdiff", -1), dst)
