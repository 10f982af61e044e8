"""Stretching arrays along their axes of length 1."""

import numpy as np

from cvcl.engine.graph import Value, alias, copied, shape_with
from cvcl.engine.layout import packed_strides
from cvcl.engine.views import remapped
from cvcl.errors import error


def broadcast(src1: Value, src2: Value, names: tuple[str, str] = ("src1", "src2")) -> tuple[Value, Value]:
    """Stretch axes of length 1 as cv2 does: like numpy, but with channels apart, so (H, W) fits (H, W, C)."""
    cn = max(src1.cn, src2.cn)
    mismatch = error(
        f"{names[0]} is {src1.shape} and {names[1]} is {src2.shape}; expected one shape, or shapes that broadcast"
    )
    try:
        size = np.broadcast_shapes(shape_with(src1, 1), shape_with(src2, 1))
    except ValueError:
        raise mismatch from None
    if {src1.cn, src2.cn} - {1, cn} or 0 in size or (cn > 1 and len(size) > 2):
        raise mismatch

    def fitted(each: Value) -> Value:
        if shape_with(each, 1) == size:
            return each
        if len(size) > 2:
            return stretched(each, shape_with(each, 1), size)
        shape = (*size, each.cn) if each.cn > 1 else size
        return remapped(each, shape, (0, 0), (int(each.cols > 1), 0), (0, int(each.rows > 1)))

    return fitted(src1), fitted(src2)


def stretched(src: Value, own: tuple[int, ...], shape: tuple[int, ...]) -> Value:
    """The elements of `src`, seen in the shape `own` and broadcast to `shape` by numpy's rule."""
    strides = [step * (size > 1) for size, step in zip(own, packed_strides(own, src.dtype.itemsize), strict=True)]
    return copied(alias(src, shape, (*[0] * (len(shape) - len(own)), *strides)))
