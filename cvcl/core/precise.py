"""The types in which long sums are kept; kernels/core/precise.h has their arithmetic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.engine import types
from cvcl.engine.graph import Value
from cvcl.engine.types import DType

# Two float32 in one word, whose sum is the number.
PAIR = types.U64


def real(like: Value) -> DType:
    """float64, or what stands in for it on this value's device."""
    return types.F64 if like.device.fp64 else PAIR


def encoded(number: float, dtype: DType) -> NDArray[Any]:
    """A number as a kernel argument of a `real` type."""
    if dtype != PAIR:
        return np.array(number, dtype)
    with np.errstate(all="ignore"):
        leading = np.float32(number)
        trailing = number - float(leading) if np.isfinite(leading) else 0
    return np.array([leading, trailing], np.float32).view(PAIR).reshape(())


def decoded(totals: NDArray[Any]) -> list[Any]:
    """A row of totals as Python numbers."""
    if totals.dtype.kind == "u":
        totals = totals.view(np.float32).reshape(-1, 2).sum(1, np.float64)
    numbers: list[Any] = totals.tolist()
    return numbers
