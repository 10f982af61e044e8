"""numpy's operators and casts on the device: they wrap around where cv2's functions saturate."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cvcl.core import indexing
from cvcl.engine import types
from cvcl.engine.array import Array, adopt, wrap
from cvcl.engine.dispatch import device_of, run
from cvcl.engine.graph import Value, constant, copied, point, shown_as
from cvcl.engine.layout import Layout
from cvcl.engine.types import DType

_COMPARISONS: dict[np.ufunc, str] = {
    np.equal: "==",
    np.not_equal: "!=",
    np.less: "<",
    np.less_equal: "<=",
    np.greater: ">",
}
_COMPARISONS[np.greater_equal] = ">="
_PLAIN: dict[np.ufunc, str] = {np.add: "+", np.subtract: "-", np.multiply: "*", np.divide: "/"}
_PLAIN |= {np.bitwise_and: "&", np.bitwise_or: "|", np.bitwise_xor: "^"}
_OWN: tuple[np.ufunc, ...] = (np.floor_divide, np.remainder, np.power, np.left_shift, np.right_shift)
_OWN += (np.negative, np.positive, np.absolute, np.invert)
# The ufuncs behind Python's operators.
UFUNCS = frozenset((*_COMPARISONS, *_PLAIN, *_OWN))


def cast(src: Value, dtype: DType) -> Value:
    """`astype`: fractions are cut off, and integers wrap."""
    return src if src.dtype == dtype else point("core/numpy.cl:cast", src, dtype=dtype, cost=1)


def loop_for(ufunc: np.ufunc, operands: Sequence[Any], out: DType | None) -> tuple[DType, ...] | None:
    """The dtypes in which numpy would compute; None where only numpy itself can do the job."""
    kinds = []
    for each in operands:
        if isinstance(each, (Array, np.ndarray, np.generic)):
            kinds.append(each._layout.form.dtype if isinstance(each, Array) else each.dtype)
        elif type(each) in (int, float, bool):
            kinds.append(types.BOOL if type(each) is bool else type(each))
        else:
            return None
    return _loop(ufunc, tuple(kinds), out)


@lru_cache(1024, typed=True)
def _loop(ufunc: np.ufunc, kinds: tuple[Any, ...], out: DType | None) -> tuple[DType, ...] | None:
    loop: tuple[DType, ...] = ufunc.resolve_dtypes((*kinds, out))
    return loop if all(dtype in types.C_NAMES for dtype in loop) and len(set(loop[:-1])) == 1 else None


def _compute(*arguments: Any) -> Value:
    """The builder. A scalar comes as the bytes of its value in the loop's dtype, so that 0.0 and -0.0 stay apart."""
    *arrays, ufunc, scalars, loop, dtype, planar = arguments
    like, waiting = max(arrays, key=lambda each: each.cn), iter(arrays)
    sources = [
        cast(next(waiting), own) if scalar is None else constant(like, np.frombuffer(scalar, own))
        for scalar, own in zip(scalars, loop, strict=False)
    ]
    if ufunc is None:
        result = sources[0] if scalars[0] is None and sources[0].stage else copied(sources[0], like.cn)
    elif ufunc in _OWN:
        result = point(f"core/numpy.cl:{ufunc.__name__}", *sources, dtype=loop[-1])
    else:
        function, symbol = ("plain", _PLAIN[ufunc]) if ufunc in _PLAIN else ("comparison", _COMPARISONS[ufunc])
        result = point(f"core/numpy.cl:{function}", *sources, dtype=loop[-1], macros={"OPERATOR": symbol})
    result = cast(result, dtype)
    return shown_as(result, planar or like.shape, bool(planar))


@lru_cache(1024)
def _framed(layouts: tuple[Layout, ...], shape: tuple[int, ...], writes: bool) -> tuple[list[Layout], Any]:
    """The operands broadcast and seen as images, and the result's shape if it is to be stored as planes."""
    views = [indexing.broadcast(layout, shape) for layout in layouts]
    core = [axis for axis, size in enumerate(shape) if size > 1 or axis >= len(shape) - 2]
    if len(core) != 3 or shape[core[0]] > 4 or shape[-1] <= 4:
        return views, None
    # (C, H, W) is an image's planes: computing it pixel by pixel lets it fuse with the stages that made the image.
    order = (*core[1:], core[0])
    size = tuple(shape[axis] for axis in order)
    return [view.view(size, tuple(view.strides[axis] for axis in order)) for view in views], None if writes else shape


def elementwise(
    ufunc: np.ufunc | None, operands: Sequence[Any], loop: tuple[DType, ...], dtype: DType, out: Any = None
) -> Any:
    """Apply a ufunc (None: just copy) to broadcast operands, giving `dtype`, in `out` if there is one."""
    arrays: list[Array] = []
    scalars: list[bytes | None] = []
    for each, own in zip(operands, loop, strict=False):
        if isinstance(each, Array) or (isinstance(each, np.ndarray) and each.ndim):
            arrays.append(
                each if isinstance(each, Array) else adopt(each, device_of((*operands, out)), "operand", True)
            )
            scalars.append(None)
        else:
            scalars.append(np.array(each, own).tobytes())
    if out is not None:
        # Also an operand: it gives a fill its shape.
        arrays.append(out)
    shapes = [array._layout.form.shape for array in arrays]
    shape = shapes[-1] if out is not None or len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    layouts, planar = _framed(tuple([array._layout for array in arrays]), shape, out is not None)
    views = [wrap(array._on_host, array._storage, layout) for array, layout in zip(arrays, layouts, strict=True)]
    result = run(_compute, views, (ufunc, tuple(scalars), loop, dtype, planar), None if out is None else views[-1])
    return result if out is None else out
