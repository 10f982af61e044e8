"""The two operands of cv2's arithmetic: arrays that broadcast, or an array and a scalar."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.broadcasting import broadcast
from cvcl.core.masking import run_masked
from cvcl.engine.array import Array, Image, is_umat
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, constant
from cvcl.engine.layout import MAX_CHANNELS
from cvcl.engine.recipe import Builder, Fixed
from cvcl.engine.types import DType
from cvcl.errors import bad

# An image, or a scalar: one number for all channels, or one for each.
Operand: TypeAlias = Value | NDArray[Any]
Binary: TypeAlias = Callable[..., Value]
ARRAYS = (Array, np.ndarray)


def run_binary(
    build: Binary, src1: Any, src2: Any, args: tuple[Any, ...], dst: Any, mask: Any = None, spreads: bool = True
) -> Image:
    """Run `build(a, b, *args)` on two `Operand`s of one shape.

    With `spreads`, a bare number stands for every channel; otherwise for the first, with 0 for the rest.
    """
    if mask is None and isinstance(src1, Array) and isinstance(src2, Array) and src1._layout.form is src2._layout.form:
        return run(_two_images, (src1, src2), (build, args), dst)
    if src1 is None and src2 is None:
        return None
    builder: Builder = _two_images
    arrays: tuple[Image, ...] = src1, src2
    rest: tuple[Any, ...] = build, args
    if is_scalar(src2, src1):
        builder, arrays, rest = _image_first, (beside(src1, src2),), (as_key(src2), spreads, *rest)
    elif is_scalar(src1, src2):
        builder, arrays, rest = _image_second, (beside(src2, src1),), (as_key(src1), spreads, *rest)
    return run_masked(builder, arrays, rest, dst, mask, broadcasts=True)


def is_scalar(operand: Any, other: Any) -> bool:
    """Whether an operand is a scalar for the image `other`. An array of the image's own shape never is."""
    if not isinstance(operand, ARRAYS):
        return operand is not None
    if not isinstance(other, ARRAYS):
        return False
    pair: tuple[Image, Image] = operand, other
    shape: tuple[int, ...] = pair[0].shape
    theirs: tuple[int, ...] = pair[1].shape
    if shape == theirs or len(shape) > 2 or not 0 < math.prod(shape) <= max(math.prod(theirs), 4):
        return False
    cn = theirs[2] if len(theirs) == 3 and theirs[2] <= MAX_CHANNELS else 1
    if shape in ((), (1,), (cn,), (1, cn)) or (
        shape == (4, 1) and pair[0].dtype == np.float64 and math.prod(theirs) > 4
    ):
        return True
    # These are scalars unless they could be a column or a row of the image.
    if shape == (cn, 1):
        return theirs[0] != cn
    return len(shape) == 1 and shape[0] <= 4 and len(theirs) > 1 and theirs[-1 if cn == 1 else 1] not in (1, shape[0])


def beside(image: Any, scalar: Any) -> Any:
    """The image, as a UMat if its scalar is one, since the result then has to be."""
    if is_umat(scalar) and isinstance(image, np.ndarray):
        umat: Any = type(scalar)
        return umat(image)
    return image


def as_key(scalar: Any) -> Any:
    """A scalar in a form that a builder's cache can tell from others."""
    # As keys 0.0 and -0.0 are one, but not as divisors.
    negative_zero = type(scalar) is float and scalar == 0 and math.copysign(1, scalar) < 0
    return Fixed(scalar) if negative_zero or isinstance(scalar, ARRAYS) else scalar


def scalar_for(name: str, scalar: Any, like: Value, spreads: bool = False) -> NDArray[Any]:
    """One number for all of an image's channels, or one for each, as integers if that is what came."""
    values = checks.numbers(name, scalar, None)
    if values.ndim == 0 and (spreads or like.cn == 1):
        return values.reshape(1)
    if values.size == like.cn:
        return values.ravel()
    if not 0 < values.size <= 4 or like.cn > 4:
        raise bad(name, scalar, "an array, or up to four numbers; past four channels, one for each")
    return np.pad(values.ravel(), (0, 4 - values.size))[: like.cn]


def _image_first(src1: Value, src2: Any, spreads: bool, build: Binary, args: tuple[Any, ...]) -> Value | None:
    return build(src1, scalar_for("src2", src2, src1, spreads), *args) if src1.size else None


def _image_second(src2: Value, src1: Any, spreads: bool, build: Binary, args: tuple[Any, ...]) -> Value | None:
    return build(scalar_for("src1", src1, src2, spreads), src2, *args) if src2.size else None


def _two_images(src1: Value, src2: Value, build: Binary, args: tuple[Any, ...]) -> Value | None:
    if not src1.size and not src2.size:
        return None
    return build(*broadcast(src1, src2), *args)


def images_in(a: Operand, b: Operand) -> list[Value]:
    """The operands that are images."""
    return [each for each in (a, b) if isinstance(each, Value)]


def numeric_images(a: Operand, b: Operand) -> list[Value]:
    """As `images_in`, refusing an operation on bool alone."""
    images = images_in(a, b)
    if all(each.dtype.kind == "b" for each in images):
        raise bad("src1" if a is images[0] else "src2", checks.described(images[0]), "integers or floats")
    return images


def as_values(a: Operand, b: Operand, dtype: DType) -> tuple[Value, Value]:
    """Both operands as images; a scalar is converted to `dtype`."""
    like = images_in(a, b)[0]
    first, second = (each if isinstance(each, Value) else constant(like, checks.cast(each, dtype)) for each in (a, b))
    return first, second
