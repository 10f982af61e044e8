"""The two operands of cv2's arithmetic: arrays that broadcast, or an array and a scalar."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.masking import run_masked
from cvcl.engine.array import Array, Image
from cvcl.engine.graph import Value, alias, constant, copied, shape_with
from cvcl.engine.recipe import Fixed
from cvcl.engine.types import DType
from cvcl.engine.views import remapped
from cvcl.errors import bad, error

# An image, or a scalar: one number for all channels, or one for each.
Operand: TypeAlias = Value | NDArray[Any]
Binary: TypeAlias = Callable[..., Value]


def run_binary(
    build: Binary, src1: Any, src2: Any, args: tuple[Any, ...], dst: Any, mask: Any = None, spreads: bool = True
) -> Image:
    """Run `build(a, b, *args)` on two `Operand`s of one shape.

    With `spreads`, a bare number stands for every channel; otherwise for the first, with 0 for the rest.
    """
    if isinstance(src1, Array) and isinstance(src2, Array) and src1._layout.form is src2._layout.form:
        return run_masked(_two_images, (src1, src2), (build, args), dst, mask)
    if _is_scalar(src2, src1):
        return run_masked(_image_first, (src1,), (_key(src2), spreads, build, args), dst, mask)
    if _is_scalar(src1, src2):
        return run_masked(_image_second, (src2,), (_key(src1), spreads, build, args), dst, mask)
    return run_masked(_two_images, (src1, src2), (build, args), dst, mask)


def _is_scalar(operand: Any, other: Any) -> bool:
    if not isinstance(operand, (Array, np.ndarray)):
        return operand is not None
    # An array is a scalar only if its shape differs from the other's, and it has a value for each channel.
    shape, theirs = np.shape(operand), np.shape(other) if isinstance(other, (Array, np.ndarray)) else None
    if theirs is None or shape == theirs or math.prod(shape) > math.prod(theirs):
        return False
    cn = theirs[2] if len(theirs) == 3 else 1
    return shape in ((), (1,), (cn,), (1, cn), (cn, 1)) or (shape in ((4,), (4, 1)) and operand.dtype == np.float64)  # type: ignore[union-attr]


def _key(scalar: Any) -> Any:
    # As cache keys 0.0 and -0.0 are one, but not as divisors.
    return Fixed(scalar) if type(scalar) is float and scalar == 0 else scalar


def _scalar(name: str, scalar: Any, like: Value, spreads: bool) -> NDArray[Any]:
    values = checks.numbers(name, scalar, None)
    if values.ndim == 0 and (spreads or like.cn == 1):
        return values.reshape(1)
    if values.size == like.cn:
        return values.ravel()
    if not 0 < values.size <= 4 or like.cn > 4:
        raise bad(name, scalar, "an array, or up to four numbers; past four channels, one for each")
    return np.pad(values.ravel(), (0, 4 - values.size))[: like.cn]


def _image_first(src1: Value, src2: Any, spreads: bool, build: Binary, args: tuple[Any, ...]) -> Value | None:
    return build(src1, _scalar("src2", src2, src1, spreads), *args) if src1.size else None


def _image_second(src2: Value, src1: Any, spreads: bool, build: Binary, args: tuple[Any, ...]) -> Value | None:
    return build(_scalar("src1", src1, src2, spreads), src2, *args) if src2.size else None


def _two_images(src1: Value, src2: Value, build: Binary, args: tuple[Any, ...]) -> Value | None:
    if not src1.size and not src2.size:
        return None
    return build(*broadcast(src1, src2), *args)


def broadcast(src1: Value, src2: Value) -> tuple[Value, Value]:
    """Stretch axes of length 1 as cv2 does: like numpy, but with channels apart, so (H, W) fits (H, W, C)."""
    pair = src1, src2
    cn = max(src1.cn, src2.cn)
    try:
        size = np.broadcast_shapes(*(shape_with(each, 1) for each in pair))
    except ValueError:
        size = ()
    if {src1.cn, src2.cn} - {1, cn} or (not size and (src1.shape or src2.shape)) or 0 in size:
        raise error(f"src1 is {src1.shape} and src2 is {src2.shape}; expected one shape, or shapes that broadcast")

    def stretched(each: Value) -> Value:
        own = shape_with(each, 1)
        if own == size:
            return each
        if len(size) <= 2:
            shape = (*size, each.cn) if each.cn > 1 else size
            return remapped(each, shape, (0, 0), (int(each.cols > 1), 0), (0, int(each.rows > 1)))
        if cn > 1:
            raise error(f"src1 is {src1.shape} and src2 is {src2.shape}; expected two images, or two tensors")
        strides = np.broadcast_to(np.empty(own, each.dtype), size).strides
        return copied(alias(each, size, strides))

    return stretched(src1), stretched(src2)


def image_in(a: Operand, b: Operand) -> Value:
    """The operand that is an image; the first if both are."""
    like = a if isinstance(a, Value) else b
    assert isinstance(like, Value)
    return like


def as_values(a: Operand, b: Operand, dtype: DType) -> tuple[Value, Value]:
    """Both operands as images; a scalar is converted to `dtype`."""
    first, second = (
        each if isinstance(each, Value) else constant(image_in(a, b), checks.cast(each, dtype)) for each in (a, b)
    )
    return first, second
