"""Reductions along axes: reduce, reduceArgMin and reduceArgMax."""

import math
from dataclasses import dataclass
from typing import Any

from cvcl.core import checks, precise
from cvcl.core.depths import dtype_for
from cvcl.core.folds import Fold, along, folded
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather, shown_as
from cvcl.engine.types import DType
from cvcl.errors import bad, error, public

__all__ = [
    "REDUCE_AVG", "REDUCE_L1", "REDUCE_L2", "REDUCE_LOG_SUM", "REDUCE_LOG_SUM_EXP", "REDUCE_MAX", "REDUCE_MIN",
    "REDUCE_PROD", "REDUCE_SUM", "REDUCE_SUM2", "ReduceParams", "reduce", "reduceArgMax", "reduceArgMin",
]  # fmt: skip

REDUCE_SUM, REDUCE_AVG, REDUCE_MAX, REDUCE_MIN, REDUCE_SUM2 = range(5)
REDUCE_PROD, REDUCE_L1, REDUCE_L2, REDUCE_LOG_SUM, REDUCE_LOG_SUM_EXP = range(5, 10)

# Each operation's name, and its term, operator and finish.
_OPERATIONS = {
    REDUCE_SUM: ("REDUCE_SUM", "VALUE", "ADD", "VALUE"),
    REDUCE_AVG: ("REDUCE_AVG", "VALUE", "ADD", "SCALE"),
    REDUCE_MAX: ("REDUCE_MAX", "KEEP", "GREATER", "VALUE"),
    REDUCE_MIN: ("REDUCE_MIN", "KEEP", "LESSER", "VALUE"),
    REDUCE_SUM2: ("REDUCE_SUM2", "SQUARE", "ADD", "VALUE"),
    REDUCE_PROD: ("REDUCE_PROD", "VALUE", "MULTIPLY", "VALUE"),
    REDUCE_L1: ("REDUCE_L1", "ABSOLUTE", "ADD", "VALUE"),
    REDUCE_L2: ("REDUCE_L2", "SQUARE", "ADD", "ROOT"),
    REDUCE_LOG_SUM: ("REDUCE_LOG_SUM", "VALUE", "ADD", "LOG"),
    REDUCE_LOG_SUM_EXP: ("REDUCE_LOG_SUM_EXP", "KEEP", "LOG_ADD", "VALUE"),
}


@dataclass
class ReduceParams:
    """What `reduce` does to an n-dimensional array. No `axes` means all of them."""

    rtype: int = REDUCE_SUM
    axes: Any = ()
    keepdims: bool = True
    dtype: Any = -1


def _fold(src: Value, operation: Any, dtype: DType, count: int) -> Fold:
    """The fold of `count` elements, in the narrowest type that is exact, or else a precise one."""
    names = {code: row[0] for code, row in _OPERATIONS.items()}
    _, term, op, finish = _OPERATIONS[checks.choice("rtype", operation, names)]
    bits = 8 * src.dtype.itemsize * (2 if term == "SQUARE" else 1) + count.bit_length()
    if op == "LOG_ADD":
        work = types.float_for(src.dtype, dtype)
    elif term == "KEEP":
        work = {types.F16: types.F32, types.BOOL: types.U8}.get(src.dtype, src.dtype)
    elif src.dtype.kind == "f" or op == "MULTIPLY" or finish == "ROOT" or bits > 63:
        work = precise.real(src)
    else:
        work = types.S32 if bits < 32 else types.S64
    return Fold(op, work, dtype, term, finish, 1 / count)


def _sizes(src: Value) -> tuple[int, ...]:
    """The shape in pixels."""
    if not src.size:
        raise bad("src", checks.described(src), "a non-empty array")
    return (*src.form.lead, src.cols)


def _axis(name: str, axis: Any, sizes: tuple[int, ...]) -> int:
    return checks.integer(name, axis, -len(sizes), len(sizes) - 1) % len(sizes)


def _shaped(result: Value, sizes: tuple[int, ...]) -> Value:
    shape = (*sizes, result.cn) if result.cn > 1 else sizes
    return result if result.shape == shape else shown_as(result, shape)


def _over_axes(src: Value, operation: Any, axes: Any, keep: Any, depth: Any) -> Value:
    sizes = _sizes(src)
    if not isinstance(axes, tuple):
        raise bad("axes", axes, "a list of integers")
    chosen = sorted(_axis("an axis", each, sizes) for each in axes or range(len(sizes)))
    if len(set(chosen)) < len(chosen):
        raise bad("axes", axes, "each axis once")
    fold = _fold(src, operation, dtype_for("dtype", depth, src.dtype), math.prod(sizes[axis] for axis in chosen))
    for axis in reversed(chosen):
        image, down, span = along(src, sizes, axis)
        src = folded(image, down, fold if axis == chosen[0] else fold.unfinished, span)
        fold, sizes = fold.resumed, (*sizes[:axis], 1, *sizes[axis + 1 :])
    if not checks.number("keepdims", keep):
        sizes = tuple(size for axis, size in enumerate(sizes) if axis not in chosen)
    return _shaped(src, sizes)


def _reduce(src: Value, dim: Any, operation: Any, depth: Any) -> Value:
    sizes = _sizes(checks.image("src", src))
    # As in cv2, any `dim` but 0 folds the rows.
    axis, dtype = (
        len(sizes) - 1 if checks.integer("dim", dim, -len(sizes), len(sizes) - 1) else 0,
        dtype_for("dtype", depth, src.dtype),
    )
    if operation in (REDUCE_SUM, REDUCE_SUM2) and dtype.itemsize < 4 and dtype.kind != "f":
        raise bad("dtype", depth, f"a depth that can hold sums of {src.dtype}, such as CV_32S or CV_32F")
    return folded(src, len(sizes) > 1 and not axis, _fold(src, operation, dtype, sizes[axis]))


def _by_dim(src: Image, dim: int, rtype: int, dst: Image | None = None, dtype: Any = -1) -> tuple[Any, ...]:
    return _reduce, (src,), (dim, rtype, dtype), dst


def _by_params(src: Image, params: ReduceParams, dst: Image | None = None) -> tuple[Any, ...]:
    return _over_axes, (src,), (params.rtype, params.axes, params.keepdims, params.dtype), dst


@public
def reduce(src: Image, *args: Any, **kwargs: Any) -> Image:
    """Fold an image to one row (`dim` 0) or one column (1), or an array over some axes. Ends a fused kernel.

    It is `reduce(src, dim, rtype, dst=None, dtype=-1)` or `reduce(src, params, dst=None)`. Sums are exact or in double
    precision until they are rounded and saturated to `dtype`. REDUCE_MIN and REDUCE_MAX skip NaN.
    """
    form: Any = _by_params if isinstance(args[0] if args else kwargs.get("params"), ReduceParams) else _by_dim
    try:
        call = form(src, *args, **kwargs)
    except TypeError:
        raise error("expected the arguments (src, dim, rtype[, dst[, dtype]]) or (src, params[, dst])") from None
    return run(*call)


def _arg_extreme(src: Value, axis: Any, last: Any, operation: int) -> Value:
    sizes = _sizes(checks.array("src", src, cn=[1]))
    axis, last = _axis("axis", axis, sizes), checks.number("lastIndex", last) != 0
    image, down, span = along(src, sizes, axis)
    best = [folded(image, down, _fold(src, operation, src.dtype, 1), span)] if src.dtype.itemsize == 8 else []
    ranks = gather(
        "core/ranks.cl:ranks",
        image,
        *best,
        shape=(image.rows, image.cols),
        dtype=types.S64,
        macros={"DOWN": down, "LAST": last, "GREATEST": operation == REDUCE_MAX},
        args={"span": sizes[axis]},
        has_run=True,
    )
    indices = folded(ranks, down, Fold("GREATER" if last else "LESSER", types.S64, types.S32, "KEEP", "LOW_WORD"), span)
    return _shaped(indices, (*sizes[:axis], 1, *sizes[axis + 1 :]))


@public
def reduceArgMin(src: Image, axis: int, dst: Image | None = None, lastIndex: bool = False) -> Image:
    """Return the int32 index of the first, or last, minimum along an axis, which keeps size 1. NaN is skipped."""
    return run(_arg_extreme, (src,), (axis, lastIndex, REDUCE_MIN), dst)


@public
def reduceArgMax(src: Image, axis: int, dst: Image | None = None, lastIndex: bool = False) -> Image:
    """Return the int32 index of the first, or last, maximum along an axis, which keeps size 1. NaN is skipped."""
    return run(_arg_extreme, (src,), (axis, lastIndex, REDUCE_MAX), dst)
