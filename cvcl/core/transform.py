"""Multiplying each pixel by a matrix."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.channels import with_channel_axis
from cvcl.core.operands import as_key, beside
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, point
from cvcl.engine.layout import MAX_CHANNELS
from cvcl.engine.types import DType
from cvcl.errors import bad, public

__all__ = ["perspectiveTransform", "transform"]

# A matrix of up to this many numbers travels with the kernel's arguments.
_MAX_ARGUMENTS = 25


def transformed(src: Value, m: Any, perspective: bool = False, name: str = "m") -> Value:
    """Each pixel times a matrix."""
    checks.filled("src", src, (types.F32, types.F64) if perspective else types.NUMERIC)
    matrix = np.atleast_2d(checks.numbers(name, m))
    cn = len(matrix) - perspective
    widths = (src.cn + 1,) if perspective else (src.cn, src.cn + 1)
    if matrix.ndim != 2 or matrix.shape[1] not in widths or not 0 < cn <= MAX_CHANNELS:
        columns = " or ".join(map(str, widths))
        raise bad(name, m, f"a matrix of {columns} columns and {1 + perspective} to {MAX_CHANNELS + perspective} rows")
    # The weight of a point near the horizon is a small difference, which cv2 too computes in float64.
    work = types.F64 if perspective and src.device.fp64 else types.float_for(src.dtype)
    numbers = {"matrix": checks.cast(np.pad(matrix, ((0, 0), (0, src.cn + 1 - matrix.shape[1]))).ravel(), work)}
    args, tables = (numbers, {}) if numbers["matrix"].size <= _MAX_ARGUMENTS else ({}, numbers)
    macros: dict[str, DType | int] = {"WORK_T": work, "PERSPECTIVE": perspective}
    function, cost = "core/transform.cl:transform", 2 + 2 * src.cn
    result = point(function, src, dtype=src.dtype, cn=cn, macros=macros, args=args, tables=tables, cost=cost)
    return with_channel_axis(result, src)


@public
def transform(src: Image, m: Image, dst: Image | None = None) -> Image:
    """Multiply each pixel by `m`, whose extra column, if any, is added. Integers are within 1 of cv2's. Fuses."""
    return run(transformed, (beside(src, m),), (as_key(m), False), dst)


@public
def perspectiveTransform(src: Image, m: Image, dst: Image | None = None) -> Image:
    """Map points, whose coordinates are the channels, through a homography. Fuses."""
    return run(transformed, (beside(src, m),), (as_key(m), True), dst)
