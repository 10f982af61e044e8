"""Gaussian smoothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_DEFAULT, Roi, border_mode, with_parent
from cvcl.core.depths import CV_64F, dtype_for
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value
from cvcl.engine.types import DType
from cvcl.errors import bad, public
from cvcl.imgproc.hints import ALGO_HINT_DEFAULT, check_hint
from cvcl.imgproc.linear import correlated_apart
from cvcl.imgproc.windows import DEPTHS, MAX_SIDE, Fold, Placement, not_nan, separable

__all__ = ["GaussianBlur", "getGaussianKernel"]

# cv2's weights, in 256ths, where no sigma is given.
_SMALL = {
    1: (256,),
    3: (64, 128, 64),
    5: (16, 64, 96, 64, 16),
    7: (8, 28, 56, 72, 56, 28, 8),
    9: (4, 13, 30, 51, 60, 51, 30, 13, 4),
}
# The depths that cv2 smooths in fixed point, with the types of their row sums and of their totals.
_FIXED_POINT = {types.U8: (types.U16, types.U32), types.U16: (types.U32, types.U64)}
_LONGEST_KERNEL = 2**24


def _weights(size: int, sigma: float) -> NDArray[np.float64]:
    if sigma <= 0 and size in _SMALL:
        return np.asarray(np.array(_SMALL[size]) / 256)
    sigma = sigma if sigma > 0 else size * 0.15 + 0.35
    squares = (np.arange(size) - (size - 1) / 2) ** 2
    # cv2 weighs both middle taps of an even kernel as if they lay on the centre.
    squares[squares < 1] = 0
    with np.errstate(over="ignore"):
        weights = np.exp(-0.5 * (squares / sigma / sigma))
    return np.asarray(weights / weights.sum())


def _fixed_point(weights: NDArray[np.float64], dtype: DType) -> NDArray[Any]:
    """Weights with half of `dtype`'s bits as the fraction. Rounding errors carry inwards, as in cv2; zeros are cut."""
    one = 1 << 4 * dtype.itemsize
    side: list[int] = []
    error = 0.0
    for weight in weights[: len(weights) // 2].tolist():
        wanted = weight * one + error
        error = wanted - round(wanted)
        if side or round(wanted):
            side.append(round(wanted))
    return np.array([*side, one - 2 * sum(side), *side[::-1]]).astype(dtype)


def _side(size: int, sigma: float, dtype: DType, ksize: Any) -> int:
    if size <= 0 and sigma > 0:
        size = round(min(sigma, MAX_SIDE) * (6 if dtype == types.U8 else 8) + 1) | 1
        if size > MAX_SIDE:
            raise bad("sigma", sigma, f"one whose kernel is at most {MAX_SIDE} pixels long")
    if not 0 < size <= MAX_SIDE or size % 2 == 0:
        raise bad("ksize", ksize, f"odd sides of up to {MAX_SIDE}, or 0 with a positive sigma")
    return size


def gaussian_blur(src: Value, roi: Roi, ksize: Any, sigma_x: Any, sigma_y: Any, border_type: Any) -> Value:
    """The builder of `GaussianBlur`."""
    checks.image("src", src, DEPTHS)
    border = border_mode(border_type)
    sigmas = [not_nan("sigmaX", sigma_x), not_nan("sigmaY", sigma_y)]
    sigmas[1] = sigmas[1] if sigmas[1] > 0 else sigmas[0]
    sizes = (0, 0) if ksize is None else checks.integers("ksize", ksize, 2)
    lines = []
    for size, sigma, extent in zip(sizes, sigmas, (src.cols, src.rows), strict=True):
        side = _side(size, sigma, src.dtype, ksize)
        lines.append(_weights(1 if extent == 1 and border != BORDER_CONSTANT else side, sigma))
    if src.dtype in _FIXED_POINT:
        lines = [_fixed_point(each, _FIXED_POINT[src.dtype][0]) for each in lines]
    across, down = lines
    place = Placement(roi, (len(across) // 2, len(down) // 2), border)
    if src.dtype in _FIXED_POINT:
        mid, work = _FIXED_POINT[src.dtype]
        if src.dtype == types.U8 and not ((across % 16).any() or (down % 16).any()):
            # The default 3x3 and 5x5 kernels are in 16ths, so their totals fit 16 bits.
            across, down, work = across // 16, down // 16, types.U16
        return separable(src, place, across, down, Fold(mid, work, src.dtype, "SHIFT_DOWN"))
    return correlated_apart(src, place, across, down, src.dtype)


def _gaussian(src: Value, roi: Roi, ksize: Any, sigma_x: Any, sigma_y: Any, border_type: Any, hint: Any) -> Value:
    check_hint(hint)
    return gaussian_blur(src, roi, ksize, sigma_x, sigma_y, border_type)


@public
def GaussianBlur(
    src: Image,
    ksize: Any,
    sigmaX: float,
    dst: Image | None = None,
    sigmaY: float = 0,
    borderType: int = BORDER_DEFAULT,
    hint: int = ALGO_HINT_DEFAULT,
) -> Image:
    """Smooth with a Gaussian. uint8 and uint16 results are cv2's exact ones, whatever the `hint`. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(_gaussian, (src,), (roi, ksize, sigmaX, sigmaY, borderType, hint), dst)


def kernel_depth(ktype: Any) -> DType:
    dtype = dtype_for("ktype", ktype)
    if dtype not in (types.F32, types.F64):
        raise bad("ktype", ktype, "CV_32F or CV_64F")
    return dtype


@public
def getGaussianKernel(ksize: int, sigma: float, ktype: Any = CV_64F) -> NDArray[Any]:
    """Return a (ksize, 1) column of Gaussian weights that sum to 1. A `sigma` of 0 or less follows from `ksize`."""
    weights = _weights(checks.integer("ksize", ksize, 1, _LONGEST_KERNEL), not_nan("sigma", sigma))
    return weights.astype(kernel_depth(ktype)).reshape(-1, 1)
