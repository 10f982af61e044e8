"""Sums, means, deviations and counts. Each is one launch, and adds in a fixed order."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks, precise
from cvcl.core.delivery import delivered
from cvcl.engine import types
from cvcl.engine.array import Array, Image, is_umat, wrap
from cvcl.engine.dispatch import optional, read
from cvcl.engine.fuse import fuse
from cvcl.engine.graph import Macros, Value, image_shape, point, reduction
from cvcl.engine.layout import Layout, form_of
from cvcl.engine.types import DType
from cvcl.engine.views import remapped
from cvcl.errors import bad, public
from cvcl.runtime.memory import Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

__all__ = ["countNonZero", "hasNonZero", "mean", "meanStdDev", "sumElems", "trace"]

R = TypeVar("R")
Scalar = tuple[float, float, float, float]
_SCALAR_CHANNELS = (1, 2, 3, 4)


def with_mask(src: Value, mask: Value | None) -> list[Value]:
    """The sources of a reduction that includes kernels/core/lanes.cl."""
    return [src] if mask is None else [src, checks.mask(mask, src)]


def _sum_types(src: Value, squares: bool) -> tuple[DType, DType]:
    """The types that sum a run's values, or their squares, and an image's: integers where those are exact."""
    bits = 8 * src.dtype.itemsize * (1 + squares)
    if src.dtype.kind == "f" or bits > 32 or src.size >> 63 - bits:
        return precise.real(src), precise.real(src)
    return types.S32 if bits <= 16 else types.S64, types.S64


def sums(
    src: Value, mask: Value | None = None, plain: bool = True, squares: bool = False, per_channel: bool = False
) -> Value:
    """The sums, then the sums of squares, then under a mask the pixel count. `precise.decoded` reads them."""
    square_type, dtype = _sum_types(src, squares)
    sum_type = _sum_types(src, False)[0] if dtype == types.S64 else dtype
    return _summed(with_mask(src, mask), dtype, sum_type, square_type, plain, squares, src.cn if per_channel else 1)


def _summed(
    sources: list[Value], dtype: DType, sum_type: DType, square_type: DType, plain: bool, squares: bool, lanes: int
) -> Value:
    masked = len(sources) > 1
    macros = {"MASKED": masked, "LANES": lanes, "PLAIN": plain, "SQUARES": squares}
    return reduction(
        "core/sums.cl:sums",
        *sources,
        dtype=dtype,
        count=lanes * (plain + squares) + masked,
        elementwise=lanes == 1,
        macros={**macros, "SUM_T": sum_type, "SQUARE_T": square_type},
    )


def uploading_once(function: Callable[..., R]) -> Callable[..., R]:
    """For a function that makes several passes over its first argument: fuse it if that is an ndarray."""
    fused = fuse(function)
    return lambda src, *rest: function(src, *rest) if isinstance(src, Array) else fused(src, *rest)


def first_total(totals: NDArray[Any] | None) -> float:
    """The number that a reduction left. A builder returns None for an empty array, which counts as 0."""
    return 0.0 if totals is None else float(precise.decoded(totals)[0])


def dot(src: Value, m: Value) -> Value | None:
    """The builder of `UMat.dot`."""
    checks.alike("m", m, "this array", checks.array("this array", src, types.NUMERIC))
    if not src.size:
        return None
    sum_type, dtype = _sum_types(src, True)
    macros: Macros = {"SUM_T": sum_type}
    return reduction("core/sums.cl:products", src, m, dtype=dtype, count=1, elementwise=True, macros=macros)


def _channel_sums(src: Value, mask: Value | None) -> Value | None:
    checks.array("src", src, cn=_SCALAR_CHANNELS)
    if not src.size:
        return None
    if src.dtype in (types.S64, types.U64):
        halves = point("core/sums.cl:halves", src, dtype=types.S64, cn=2 * src.cn)
        return _summed(with_mask(halves, mask), types.S64, types.S64, types.S64, True, False, halves.cn)
    return sums(src, mask, per_channel=True)


def _pixels_and_channels(src: Image) -> tuple[int, int]:
    if isinstance(src, Array):
        form = src._layout.form
        return form.size // form.cn, form.cn
    cn = src.shape[2] if src.ndim == 3 and src.shape[2] <= 512 else 1
    return src.size // cn, cn


def _scalar(src: Image, masked: bool, average: bool, totals: NDArray[Any] | None) -> Any:
    if totals is None:
        return 0.0, 0.0, 0.0, 0.0
    numbers = precise.decoded(totals)
    count, cn = _pixels_and_channels(src)
    if masked:
        count = numbers.pop() or 1
    if len(numbers) > cn:
        numbers = [low + (high << 32) for low, high in zip(numbers[:cn], numbers[cn:], strict=True)]
    divisor = count if average else 1
    return (*[each / divisor for each in numbers], 0.0, 0.0, 0.0)[:4]


@public
def sumElems(src: Image) -> Scalar:
    """Return each channel's sum, padded to four. Integers sum exactly, and round once. Ends a fused kernel."""
    total: Scalar = read(_channel_sums, (src, optional(None)), (), partial(_scalar, src, False, False))
    return total


@public
def mean(src: Image, mask: Image | None = None) -> Scalar:
    """Return each channel's mean, padded to four; 0 where the mask selects nothing. Ends a fused kernel."""
    average: Scalar = read(_channel_sums, (src, optional(mask)), (), partial(_scalar, src, mask is not None, True))
    return average


def _diagonal_sums(mtx: Value) -> Value | None:
    if len(mtx.form.lead) != 1:
        raise bad("mtx", checks.described(mtx), "a matrix: (H, W) or (H, W, C)")
    checks.array("mtx", mtx, cn=_SCALAR_CHANNELS)
    shape = image_shape(1, min(mtx.rows, mtx.cols), mtx.cn)
    return _channel_sums(remapped(mtx, shape, (0, 0), (1, 1)), None)


@public
def trace(mtx: Image) -> Scalar:
    """Return the sum of the diagonal for each channel, padded to four."""
    total: Scalar = read(_diagonal_sums, (mtx,), (), partial(_scalar, mtx, False, False))
    return total


def _spread(src: Value, mask: Value | None) -> Value:
    if not checks.array("src", src, types.NUMERIC).size:
        raise bad("src", checks.described(src), "a non-empty array")
    if _sum_types(src, True)[1] == types.S64:
        return sums(src, mask, squares=True, per_channel=True)
    macros = {"MASKED": mask is not None, "LANES": src.cn}
    count = 3 * src.cn + 1
    return reduction("core/sums.cl:spread", *with_mask(src, mask), dtype=precise.real(src), count=count, macros=macros)


@lru_cache(64)
def _halves_of(device: Device, cn: int) -> tuple[Layout, Layout, int]:
    layout = form_of(device, (cn, 1), types.F64).packed
    return layout, layout.moved(8 * cn), size_class(16 * cn)


def _mean_and_deviation(src: Image, device: Device | None, totals: NDArray[Any]) -> tuple[Image, Image]:
    """The two results: UMats on `device`, or without one ndarrays."""
    numbers = precise.decoded(totals)
    count, cn = _pixels_and_channels(src)
    if len(numbers) > 2 * cn:
        count = numbers[-1] or 1
    both = np.empty(2 * cn)
    for c in range(cn):
        total, squares = numbers[c], numbers[cn + c]
        if type(total) is int:
            both[c], both[cn + c] = total / count, math.sqrt(squares * count - total * total) / count
        else:
            offset = total / count
            both[c], both[cn + c] = numbers[2 * cn + c] + offset, math.sqrt(max(squares / count - offset * offset, 0))
    if device is None:
        return both[:cn, None], both[cn:, None]
    # The numbers stay on the host until a kernel reads them, so `get` costs no second transfer.
    first, second, size = _halves_of(device, cn)
    storage = Storage(device, 16 * cn, size)
    storage.host = both
    return wrap(False, storage, first), wrap(False, storage, second)


@public
def meanStdDev(
    src: Image, mean: Image | None = None, stddev: Image | None = None, mask: Image | None = None
) -> tuple[Image, Image]:
    """Return each channel's mean and standard deviation, as two float64 (cn, 1) arrays. Ends a fused kernel.

    Unlike cv2's, the deviation stays accurate when the mean is far larger. It waits for the device, also on UMats.
    """
    device = None
    for each in (src, mask, mean, stddev):
        if each is not None and is_umat(each):
            device = each._storage.device
            break
    results = read(_spread, (src, optional(mask)), (), partial(_mean_and_deviation, src, device))
    return results if mean is stddev is None else (delivered(results[0], mean), delivered(results[1], stddev))


def is_set(src: Value) -> Value:
    """uint8 1 where an element is not zero. NaN and denormals are set, and -0.0 is not."""
    return point("core/sums.cl:is_set", src, dtype=types.U8, cost=1)


def _count(src: Value) -> Value | None:
    checks.array("src", src, cn=[1])
    return sums(is_set(src)) if src.size else None


def _counted(totals: NDArray[Any] | None) -> int:
    return 0 if totals is None else int(totals.item())


def _any(totals: NDArray[Any] | None) -> bool:
    return _counted(totals) > 0


@public
def countNonZero(src: Image) -> int:
    """Return how many elements of a one-channel array are not zero. Ends a fused kernel."""
    return read(_count, (src,), (), _counted)


@public
def hasNonZero(src: Image) -> bool:
    """Return whether any element of a one-channel array is not zero. Ends a fused kernel."""
    return read(_count, (src,), (), _any)
