"""Argument checks for builders. Each returns the argument in a plain form, or raises `cv.error`."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cvcl.engine import types
from cvcl.engine.graph import Value
from cvcl.engine.recipe import Fixed
from cvcl.engine.types import DType
from cvcl.errors import Text, bad

T = TypeVar("T")
INT_MAX = 2**31 - 1


def described(value: Value) -> Text:
    return Text(f"{value.dtype} {value.shape}")


def array(name: str, value: Value, dtypes: Collection[DType] = types.ALL, cn: Collection[int] | None = None) -> Value:
    """An array of any number of dimensions, of one of these dtypes and channel counts."""
    if value.dtype not in dtypes:
        raise bad(name, described(value), _listed(dtypes))
    if cn is not None and value.cn not in cn:
        raise bad(name, described(value), f"{_listed(cn)} channel{'s' * (list(cn) != [1])}")
    return value


def image(name: str, value: Value, dtypes: Collection[DType] = types.ALL, cn: Collection[int] | None = None) -> Value:
    """As `array`, and a non-empty image: (N,), which is one row, (H, W) or (H, W, C)."""
    if not value.size or len(value.form.lead) > 1:
        raise bad(name, described(value), "a non-empty image: (H, W), or (H, W, C) with up to 512 channels")
    return array(name, value, dtypes, cn)


def filled(name: str, value: Value, dtypes: Collection[DType] = types.ALL, cn: Collection[int] | None = None) -> Value:
    """As `array`, and not empty."""
    if not value.size:
        raise bad(name, described(value), "a non-empty array")
    return array(name, value, dtypes, cn)


def alike(name: str, value: Value, other_name: str, other: Value) -> Value:
    """An array with the size, channels and dtype of another."""
    if (value.rows, value.cols, value.cn, value.dtype) != (other.rows, other.cols, other.cn, other.dtype):
        raise bad(name, described(value), f"the shape and dtype of {other_name}, which is {described(other)}")
    return value


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, (int, np.integer, np.bool_)):
        raise bad(name, value, "True or False")
    return bool(value)


def same_size(name: str, value: Value, other_name: str, other: Value) -> Value:
    """An array with as many rows and columns as another, whatever its channels."""
    if (value.rows, value.cols) != (other.rows, other.cols):
        raise bad(name, described(value), f"the size of {other_name}, which is {other.shape}")
    return value


def mask(value: Value, like: Value, per_channel: bool = False, name: str = "mask") -> Value:
    """A mask for `like`, in which non-zero selects."""
    array(name, value, (types.U8, types.S8, types.BOOL), dict.fromkeys((1, like.cn if per_channel else 1)))
    return same_size(name, value, "the image", like)


def integer(name: str, value: Any, low: int = -INT_MAX, high: int = INT_MAX) -> int:
    if not isinstance(value, (int, np.integer)) or not low <= value <= high:
        raise bad(name, value, "an integer" if (low, high) == (-INT_MAX, INT_MAX) else f"an integer, {low} to {high}")
    return int(value)


def integers(name: str, value: Any, count: int, low: int = -INT_MAX, high: int = INT_MAX) -> tuple[int, ...]:
    """A size, point or rectangle."""
    items = np.asarray(value).tolist() if isinstance(value, (Fixed, np.ndarray)) else value
    if not isinstance(items, (tuple, list)) or len(items) != count:
        raise bad(name, value, f"{count} integers")
    return tuple(integer(f"{name}[{at}]", item, low, high) for at, item in enumerate(items))


def number(name: str, value: Any) -> float:
    if not isinstance(value, (int, float, np.integer, np.floating, np.bool_)) or (
        isinstance(value, int) and value.bit_length() > 1023
    ):
        raise bad(name, value, "a number")
    # A builder's cache cannot tell -0.0 from 0.0, so neither may its result.
    return float(value) + 0.0


def numbers(name: str, value: Any, dtype: DType | None = types.F64) -> NDArray[Any]:
    """A matrix, kernel or list of numbers, as an ndarray; with no `dtype`, its own."""
    try:
        found = np.asarray(value)
    except ValueError:
        found = None
    if found is None or found.dtype.kind not in "biuf":
        raise bad(name, value, "an array of numbers")
    if found.dtype.kind == "f" and not isinstance(value, (Fixed, np.ndarray)):
        found = np.asarray(found + 0.0)  # as in `number`
    return found if dtype is None else cast(found, dtype)


def choice(name: str, value: Any, choices: Mapping[T, str]) -> T:
    """One of some constants, given with their names."""
    if value not in choices:
        raise bad(name, value, _listed(choices.values()))
    return next(each for each in choices if each == value)


def cast(values: Any, dtype: DType) -> NDArray[Any]:
    """Convert numbers as kernels do: round ties to even and saturate; NaN gives the integer 0."""
    values = np.asarray(values)
    with np.errstate(all="ignore"):
        if dtype.kind not in "iu":
            return np.asarray(values.astype(dtype))
        info = np.iinfo(dtype)
        # Python's integers, because a float64 cannot hold the ends of the 64-bit ranges.
        clamped = [round(min(max(each, info.min), info.max)) if each == each else 0 for each in values.ravel().tolist()]
        return np.array(clamped, dtype).reshape(values.shape)


def colour(name: str, value: Any, cn: int, dtype: DType) -> NDArray[Any]:
    """A cv2 Scalar as `cn` saturated values: a number is (v, 0, 0, 0), and past four channels all four must agree."""
    values = numbers(name, 0 if value is None else value, None).ravel()
    if values.size == cn:
        return cast(values, dtype)
    if values.size > 4:
        raise bad(name, value, "up to four numbers, or one for each channel")
    four = cast(np.pad(values, (0, 4 - values.size)), dtype)
    if cn > 4 and len({each.tobytes() for each in four}) > 1:
        raise bad(name, value, f"four equal numbers, or one for each of the {cn} channels")
    return np.resize(four, cn)


def _listed(items: Collection[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} or {last}" if most else last
