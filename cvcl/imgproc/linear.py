"""Correlation with a kernel that the caller gives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_DEFAULT, Roi, bordered, with_parent
from cvcl.core.channels import channels_of, mixed
from cvcl.core.convert import converted, scaled
from cvcl.core.depths import dtype_for
from cvcl.core.fft import smooth_from
from cvcl.core.spectra import real_spectrum, real_values, spectrum_product
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, alias, table
from cvcl.engine.types import DType
from cvcl.engine.views import pick_channels, remapped
from cvcl.errors import Text, bad, public
from cvcl.imgproc.windows import (
    DEPTHS,
    Fold,
    Placement,
    dense,
    kernel_matrix,
    limits_for,
    on_host,
    placement,
    separable,
    swept,
)

__all__ = ["filter2D", "sepFilter2D"]

# A kernel with more non-zero taps than this goes through the DFT.
_MOST_TAPS = 500


def result_depth(src: Value, ddepth: Any) -> DType:
    """Check a linear filter's source, and return the dtype of its result."""
    checks.image("src", src, DEPTHS)
    dtype = dtype_for("ddepth", ddepth, src.dtype)
    if dtype not in DEPTHS:
        raise bad("ddepth", ddepth, "-1, CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F or CV_64F")
    return dtype


def _weighted(src: Value, dtype: DType, delta: float, *kernels: NDArray[Any]) -> Fold:
    """The narrowest arithmetic for these kernels, applied in turn: integers where they are exact, else floats."""
    mid = work = types.float_for(src.dtype, dtype)
    if src.dtype.kind != "f" and delta.is_integer() and all(np.array_equal(each, np.rint(each)) for each in kernels):
        peak = float(max(np.iinfo(src.dtype).max, -np.iinfo(src.dtype).min))
        with np.errstate(over="ignore"):
            for each in kernels:
                peak *= max(float(np.abs(each).sum()), 1)
        if peak + abs(delta) < 2**31:
            mid = work = types.S16 if peak + abs(delta) < 2**15 else types.S32
    return Fold(mid, work, dtype, "ADD_DELTA", {"delta": checks.cast(delta, work)})


def _as(kernel: NDArray[Any], dtype: DType) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        return kernel.astype(dtype)


def correlated_apart(
    src: Value, place: Placement, across: NDArray[Any], down: NDArray[Any], dtype: DType, delta: float = 0.0
) -> Value:
    """Correlate rows with `across`, then columns with `down`."""
    fold = _weighted(src, dtype, delta, across, down)
    first, second = (1 if each.tolist() == [1] else _as(each, fold.work) for each in (across, down))
    return separable(src, place, first, second, fold)


def _by_spectra(src: Value, place: Placement, kernel: NDArray[Any], dtype: DType, delta: float) -> Value:
    """Correlate each channel through the DFT, in the kernel's dtype. The padding keeps windows from wrapping around."""
    (x, y, cols, rows), (height, width) = place.rectangle(src), kernel.shape
    top, left = place.anchor[1] - y, place.anchor[0] - x
    shape = smooth_from(rows + height - 1)[0], smooth_from(cols + width - 1)[0]
    padded = bordered(src, top, rows + height - 1 - top - src.rows, left, shape[1] - left - src.cols, place.border)
    weights = real_spectrum(bordered(table(src.device, kernel), 0, 0, 0, shape[1] - width, BORDER_CONSTANT), shape[0])
    planes = []
    for channel in range(src.cn):
        plane = converted(pick_channels(padded, 1, channel), kernel.dtype)
        # The aliases store these: a transform reads single values, and they are much quicker to compute in runs.
        product = spectrum_product(real_spectrum(alias(plane, plane.shape), shape[0]), weights, 0, True)
        values = real_values(alias(product, shape), rows, 1 / product.size)
        planes.append(scaled(remapped(values, (rows, cols), (0, 0)), dtype, 1, delta))
    return mixed(planes[0], channels_of(*planes))


def correlated(src: Value, place: Placement, kernel: NDArray[Any], dtype: DType, delta: float = 0.0) -> Value:
    """Correlate with a (height, width) kernel."""
    height, width = kernel.shape
    if min(height, width) == 1:
        across, down = (kernel[0], np.ones(1)) if height == 1 else (np.ones(1), kernel[:, 0])
        return correlated_apart(src, place, across, down, dtype, delta)
    precise = types.float_for(src.dtype, dtype)
    if np.count_nonzero(kernel) > _MOST_TAPS and (precise == types.F32 or src.device.fp64):
        return _by_spectra(src, place, _as(kernel, precise), dtype, delta)
    fold = _weighted(src, dtype, delta, kernel)
    weights = _as(kernel, fold.work)
    if max(height, width) > limits_for(src).dense:
        return swept(src, place, weights, fold)
    # A zero weight must not spread a NaN, and skipping the zeros of the usual 3x3 kernels is worth a build for each.
    skips = kernel.size <= 9 or src.dtype.kind == "f"
    if skips and kernel.size > 9 and not weights.all():
        return swept(src, place, weights, fold)
    return dense(src, place, weights != 0 if skips else np.ones(kernel.shape, bool), fold, weights)


def _filter(src: Value, roi: Roi, ddepth: Any, kernel: Any, anchor: Any, delta: Any, border_type: Any) -> Value:
    dtype = result_depth(src, ddepth)
    matrix = kernel_matrix("kernel", kernel)
    place = placement(roi, matrix.shape[::-1], anchor, border_type)
    return correlated(src, place, matrix, dtype, checks.number("delta", delta))


@public
def filter2D(
    src: Image,
    ddepth: Any,
    kernel: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Correlate each channel with `kernel`, and add `delta`. Integer results are within 1 of cv2's.

    Fuses up to 500 non-zero taps. More go through the DFT, where one NaN or infinity spoils its whole channel.
    """
    src, roi = with_parent(src, borderType)
    return run(_filter, (src,), (roi, ddepth, on_host(kernel), anchor, delta, borderType), dst)


def _vector(name: str, kernel: Any) -> NDArray[Any]:
    matrix = kernel_matrix(name, kernel)
    if min(matrix.shape) > 1:
        raise bad(name, Text(f"an array of shape {matrix.shape}"), "one row or one column")
    return matrix.ravel()


def _sep_filter(src: Value, roi: Roi, ddepth: Any, kx: Any, ky: Any, anchor: Any, delta: Any, border: Any) -> Value:
    dtype = result_depth(src, ddepth)
    across, down = _vector("kernelX", kx), _vector("kernelY", ky)
    place = placement(roi, (len(across), len(down)), anchor, border)
    return correlated_apart(src, place, across, down, dtype, checks.number("delta", delta))


@public
def sepFilter2D(
    src: Image,
    ddepth: Any,
    kernelX: Any,
    kernelY: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Correlate rows with `kernelX`, then columns with `kernelY`. Integer results are within 1 of cv2's. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(_sep_filter, (src,), (roi, ddepth, on_host(kernelX), on_host(kernelY), anchor, delta, borderType), dst)
