"""The matrices that warps take. These are a few numbers, so they are computed on the host."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.numpy_like import NumpyLike
from cvcl.core.umat import UMat
from cvcl.engine.types import F32, F64
from cvcl.errors import Text, bad, public

__all__ = ["DECOMP_CHOLESKY", "DECOMP_EIG", "DECOMP_LU", "DECOMP_NORMAL", "DECOMP_QR", "DECOMP_SVD"]
__all__ += ["getAffineTransform", "getPerspectiveTransform", "getRotationMatrix2D", "invertAffineTransform"]

DECOMP_LU, DECOMP_SVD, DECOMP_EIG, DECOMP_CHOLESKY, DECOMP_QR = range(5)
DECOMP_NORMAL = 16
_SOLVERS = dict(enumerate(("DECOMP_LU", "DECOMP_SVD", "DECOMP_EIG", "DECOMP_CHOLESKY", "DECOMP_QR")))


def matrix(name: str, value: Any, rows: int) -> NDArray[Any]:
    """A matrix of three columns, in its own dtype."""
    found = checks.numbers(name, value, None)
    if found.shape != (rows, 3):
        raise bad(name, Text(f"of shape {found.shape}"), f"a {rows}x3 matrix")
    return found


def inverse(m: Sequence[float]) -> list[float]:
    """The inverse of a flat 2x3 or 3x3 matrix, or zeros if it has none. Plain floats, since numpy's calls cost more."""
    if len(m) == 6:
        a, b, x, c, d, y = m
        determinant = a * d - b * c
        scale = 1 / determinant if determinant else 0
        a, b, c, d = d * scale, -b * scale, -c * scale, a * scale
        return [a, b, -a * x - b * y, c, d, -c * x - d * y]
    a, b, c, d, e, f, g, h, i = m
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    scale = 1 / determinant if determinant else 0
    adjugate = (
        (e * i - f * h, c * h - b * i, b * f - c * e),
        (f * g - d * i, a * i - c * g, c * d - a * f),
        (d * h - e * g, b * g - a * h, a * e - b * d),
    )
    return [each * scale for row in adjugate for each in row]


def _points(name: str, value: Any, count: int) -> NDArray[Any]:
    found = checks.numbers(name, value)
    if found.shape not in ((count, 2), (count, 1, 2), (1, count, 2)) or not (np.abs(found) < 1e38).all():
        raise bad(name, value, f"{count} finite points (x, y)")
    return found.reshape(count, 2)


@public
def getRotationMatrix2D(center: Any, angle: float, scale: float) -> NDArray[Any]:
    """Return the 2x3 matrix that turns `angle` degrees anticlockwise about `center`, and scales."""
    plain = type(center) is tuple and all(map(isinstance, center, ((int, float),) * 2))
    point = center if plain else checks.numbers("center", center).tolist()
    if not isinstance(point, (tuple, list)) or len(point) != 2:
        raise bad("center", center, "two numbers (x, y)")
    # cv2 holds the point in float32.
    x, y = array("f", (checks.number("center", point[0]), checks.number("center", point[1])))
    radians, scale = checks.number("angle", angle) * (math.pi / 180), checks.number("scale", scale)
    radians = radians if math.isfinite(radians) else math.nan
    cos, sin = math.cos(radians) * scale, math.sin(radians) * scale
    return np.array([[cos, sin, (1 - cos) * x - sin * y], [-sin, cos, sin * x + (1 - cos) * y]])


@public
def getAffineTransform(src: Any, dst: Any) -> NDArray[Any]:
    """Return the 2x3 matrix that takes three points `src` to `dst`; zeros if `src` lie on a line. Any dtype works."""
    start, end = _points("src", src, 3), _points("dst", dst, 3)
    (a, c), (b, d) = (start[1:] - start[0]).tolist()
    if abs(a * d - b * c) <= 2**-50 * abs(a * d):
        return np.zeros((2, 3))
    linear = (end[1:] - end[0]).T @ np.array([[d, -b], [-c, a]]) / (a * d - b * c)
    return np.column_stack([linear, end[0] - linear @ start[0]])


@public
def getPerspectiveTransform(src: Any, dst: Any, solveMethod: int = DECOMP_LU) -> NDArray[Any]:
    """Return the 3x3 matrix that takes four points `src` to `dst`. Any dtype works.

    Its last element is 1 or, where no such matrix exists, its norm. Every `solveMethod` gives that same matrix.
    """
    start, end = _points("src", src, 4), _points("dst", dst, 4)
    checks.choice("solveMethod", checks.integer("solveMethod", solveMethod) & ~DECOMP_NORMAL, _SOLVERS)
    # With p = (x, y, 1), each pair of points gives row0 . p = u * (row2 . p), and the same for row 1 and v.
    lifted = np.column_stack([start, np.ones(4)])
    equations = np.zeros((8, 9))
    equations[:4, :3] = equations[4:, 3:6] = lifted
    equations[:, 6:] = -end.T.reshape(8, 1) * np.tile(lifted, (2, 1))
    try:
        solution = np.append(np.linalg.solve(equations[:, :8], -equations[:, 8]), 1)
    except np.linalg.LinAlgError:
        solution = np.linalg.svd(equations)[2][-1]
    return solution.reshape(3, 3)


@public
def invertAffineTransform(M: Any, iM: Any = None) -> Any:
    """Return the 2x3 matrix that undoes `M`, or zeros if none does. float32 stays float32."""
    found = matrix("M", M, 2)
    result = checks.cast(inverse(found.astype(F64).ravel().tolist()), F32 if found.dtype == F32 else F64).reshape(2, 3)
    if iM is not None and not isinstance(iM, (NumpyLike, np.ndarray)):
        raise bad("iM", iM, "an ndarray, a UMat or None")
    if iM is None or (iM.shape, iM.dtype) != (result.shape, result.dtype):
        return UMat(result) if isinstance(M, UMat) or isinstance(iM, UMat) else result
    if isinstance(iM, np.ndarray) and not iM.flags.writeable:
        raise bad("iM", Text("read-only"), "a writable array")
    iM[...] = result
    return iM
