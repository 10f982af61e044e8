"""Image derivatives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_DEFAULT, Roi, with_parent
from cvcl.core.depths import CV_32F
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, point
from cvcl.errors import Text, bad, public
from cvcl.imgproc.gaussian import kernel_depth
from cvcl.imgproc.linear import correlated, correlated_apart, result_depth
from cvcl.imgproc.windows import placement

__all__ = ["FILTER_SCHARR", "Laplacian", "Scharr", "Sobel", "getDerivKernels", "spatialGradient"]

FILTER_SCHARR = -1

_MAX_SIDE = 31
_LAPLACIANS = {1: ((0, 1, 0), (1, -4, 1), (0, 1, 0)), 3: ((2, 0, 2), (0, -8, 0), (2, 0, 2))}


def _side(ksize: Any) -> int:
    side = checks.integer("ksize", ksize)
    if not 0 < side <= _MAX_SIDE or side % 2 == 0:
        raise bad("ksize", ksize, f"an odd number, 1 to {_MAX_SIDE}")
    return side


def _kernels(dx: Any, dy: Any, ksize: Any, normalize: bool = False) -> list[NDArray[np.float64]]:
    """The weights across and down."""
    orders = checks.integer("dx", dx, 0), checks.integer("dy", dy, 0)
    if checks.integer("ksize", ksize) <= 0:
        if sum(orders) != 1:
            raise bad("(dx, dy)", orders, "(1, 0) or (0, 1) for Scharr's kernel")
        return [np.array([-1.0, 0, 1]) if each else np.array([3, 10, 3]) / (32 if normalize else 1) for each in orders]
    lines = []
    for order in orders:
        side = max(_side(ksize), 3 if order else 1)
        if order >= side or not any(orders):
            raise bad("(dx, dy)", Text(orders), f"orders below {max(side, 3)}, not both 0")
        line = np.ones(1)
        for step in range(side - 1):
            line = np.convolve(line, [-1, 1] if step < order else [0.5, 0.5] if normalize else [1, 1])
        lines.append(line + 0.0)
    return lines


@public
def getDerivKernels(
    dx: int, dy: int, ksize: int, kx: Any = None, ky: Any = None, normalize: bool = False, ktype: Any = CV_32F
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the two columns of weights of `Sobel`, or with FILTER_SCHARR for `ksize`, of `Scharr`."""
    results = []
    for line, given in zip(_kernels(dx, dy, ksize, bool(checks.number("normalize", normalize))), (kx, ky), strict=True):
        column = line.astype(kernel_depth(ktype)).reshape(-1, 1)
        fits = isinstance(given, np.ndarray) and (given.shape, given.dtype) == (column.shape, column.dtype)
        if fits and given.flags.writeable:
            given[...] = column
            column = given
        results.append(column)
    return results[0], results[1]


def sobel(
    src: Value, roi: Roi, ddepth: Any, dx: Any, dy: Any, ksize: Any, scale: Any, delta: Any, border: Any
) -> Value:
    """The builder of `Sobel` and `Scharr`."""
    dtype = result_depth(src, ddepth)
    lines = _kernels(dx, dy, ksize)
    with np.errstate(all="ignore"):
        lines[1 if dx else 0] *= checks.number("scale", scale)
    place = placement(roi, (len(lines[0]), len(lines[1])), None, border)
    return correlated_apart(src, place, lines[0], lines[1], dtype, checks.number("delta", delta))


@public
def Sobel(
    src: Image,
    ddepth: Any,
    dx: int,
    dy: int,
    dst: Image | None = None,
    ksize: int = 3,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Return a smoothed derivative of order `dx` across and `dy` down, times `scale`, plus `delta`. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(sobel, (src,), (roi, ddepth, dx, dy, ksize, scale, delta, borderType), dst)


@public
def Scharr(
    src: Image,
    ddepth: Any,
    dx: int,
    dy: int,
    dst: Image | None = None,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Return a first derivative by Scharr's 3x3 kernel. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(sobel, (src,), (roi, ddepth, dx, dy, FILTER_SCHARR, scale, delta, borderType), dst)


def gradients(src: Value, ksize: int, scale: float, border_type: Any) -> tuple[Value, Value]:
    """Both first derivatives, as int16."""
    across, down = (sobel(src, None, types.S16, dx, 1 - dx, ksize, scale, 0, border_type) for dx in (1, 0))
    return across, down


def _gradients(src: Value, ksize: Any, border_type: Any) -> tuple[Value, Value]:
    checks.image("src", src, (types.U8,), (1,))
    return gradients(src, checks.integer("ksize", ksize, 3, 3), 1, border_type)


@public
def spatialGradient(
    src: Image, dx: Image | None = None, dy: Image | None = None, ksize: int = 3, borderType: int = BORDER_DEFAULT
) -> tuple[Image, Image]:
    """Return both of Sobel's first derivatives of a gray image, as int16, in one pass. Fuses."""
    across, down = run(_gradients, (src,), (ksize, borderType), (dx, dy))
    return across, down


def _laplacian(src: Value, roi: Roi, ddepth: Any, ksize: Any, scale: Any, delta: Any, border_type: Any) -> Value:
    dtype, side = result_depth(src, ddepth), _side(ksize)
    scale, delta = checks.number("scale", scale), checks.number("delta", delta)
    place = placement(roi, (max(side, 3),) * 2, None, border_type)
    if side in _LAPLACIANS:
        with np.errstate(all="ignore"):
            return correlated(src, place, np.array(_LAPLACIANS[side]) * scale, dtype, delta)
    second, smooth = _kernels(2, 0, side)
    work = types.float_for(src.dtype, dtype)
    part = types.S16 if src.dtype == types.U8 and side == 5 else work
    parts = correlated_apart(src, place, second, smooth, part), correlated_apart(src, place, smooth, second, part)
    args = {"scale": checks.cast(scale, work), "delta": checks.cast(delta, work)}
    return point("imgproc/laplacian.cl:laplacian", *parts, dtype=dtype, macros={"WORK_T": work}, args=args)


@public
def Laplacian(
    src: Image,
    ddepth: Any,
    dst: Image | None = None,
    ksize: int = 1,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Return the sum of the second derivatives across and down, times `scale`, plus `delta`. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(_laplacian, (src,), (roi, ddepth, ksize, scale, delta, borderType), dst)
