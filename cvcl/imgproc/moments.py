"""Moments of images and of polygons."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks, precise
from cvcl.core.delivery import delivered
from cvcl.core.sums import is_set
from cvcl.engine import types
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import read
from cvcl.engine.graph import Value, reduction
from cvcl.engine.schedule import schedule_for
from cvcl.engine.views import remapped
from cvcl.errors import bad, public

__all__ = ["HuMoments", "moments"]

# The powers of x and y, in the order of the kernel's totals.
_POWERS = [(p, q) for q in range(4) for p in range(4 - q)]
_NORMALISED = ("nu20", "nu11", "nu02", "nu30", "nu21", "nu12", "nu03")
_POINT_TYPES = (types.S32, types.S64, types.F32)
# As in cv2, a polygon with less than this area has no moments.
_LEAST_AREA = 2.0**-24


def _raw_moments(array: Value, binary: Any) -> Value | None:
    binary = checks.number("binaryImage", binary)
    checks.array("array", array, types.ALL if binary else (types.U8, types.U16, types.S16, types.F32, types.F64), [1])
    src = is_set(array) if binary else array
    if not src.size:
        return None
    checks.image("array", array)
    real = precise.real(src)
    # A view keeps packed rows from being joined, so that no run in registers spans two.
    rows = remapped(src, src.shape, (0, 0)) if schedule_for(src.device).wide else src
    macros = {"PIECE_T": types.S32 if src.dtype == types.U8 else real}
    return reduction(
        "imgproc/moments.cl:moments", rows, dtype=real, count=len(_POWERS), macros=macros, args={"cols": src.cols}
    )


def _polygon_moments(points: NDArray[Any]) -> list[float]:
    """The moments of the triangles between the origin and each edge, which are signed, added up."""
    x, y = np.asarray(points, np.float64).reshape(-1, 2).T
    u, v = np.concatenate([x[-1:], x[:-1]]), np.concatenate([y[-1:], y[:-1]])
    with np.errstate(all="ignore"):
        sx, sy, xx, yy, uu, vv = x + u, y + v, x * x, y * y, u * u, v * v
        terms = (
            np.ones_like(x),
            sx,
            xx + u * sx,
            sx * (xx + uu),
            sy,
            sx * sy + x * y + u * v,
            sx * sx * sy + 2 * (xx * y + uu * v),
            yy + v * sy,
            sy * sy * sx + 2 * (yy * x + vv * u),
            sy * (yy + vv),
        )
        raw = np.array(terms) @ (u * y - x * v) * (1 / np.array([2, 6, 12, 20, 6, 24, 60, 12, 60, 20]))
    found: list[float] = (raw * np.sign(raw[0])).tolist()
    return found if found[0] > _LEAST_AREA else [0.0] * len(_POWERS)


def _described(raw: Sequence[float]) -> dict[str, float]:
    m00, m10, m20, m30, m01, m11, m21, m02, m12, m03 = raw
    unit = 1 / m00 if abs(m00) > 2.0**-52 else 0.0
    x, y = m10 * unit, m01 * unit
    mu20, mu11, mu02 = m20 - m10 * x, m11 - m10 * y, m02 - m01 * y
    mu30, mu03 = m30 - x * (3 * mu20 + x * m10), m03 - y * (3 * mu02 + y * m01)
    mu21, mu12 = m21 - x * (2 * mu11 + x * m01) - y * mu20, m12 - y * (2 * mu11 + y * m10) - x * mu02
    second = unit * unit
    third = second * math.sqrt(abs(unit))
    return {
        "m00": m00, "m10": m10, "m01": m01, "m20": m20, "m11": m11, "m02": m02,
        "m30": m30, "m21": m21, "m12": m12, "m03": m03,
        "mu20": mu20, "mu11": mu11, "mu02": mu02, "mu30": mu30, "mu21": mu21, "mu12": mu12, "mu03": mu03,
        "nu20": mu20 * second, "nu11": mu11 * second, "nu02": mu02 * second,
        "nu30": mu30 * third, "nu21": mu21 * third, "nu12": mu12 * third, "nu03": mu03 * third,
    }  # fmt: skip


def _of_image(totals: NDArray[Any] | None) -> dict[str, float]:
    return _described([0.0] * len(_POWERS) if totals is None else precise.decoded(totals))


def _is_polygon(array: Image) -> bool:
    if not isinstance(array, (Array, np.ndarray)):
        return False
    shape, dtype = (
        (array._layout.form.shape, array._layout.form.dtype) if isinstance(array, Array) else (array.shape, array.dtype)
    )
    return shape[-1:] == (2,) and dtype in _POINT_TYPES and (len(shape) == 2 or (len(shape) == 3 and 1 in shape[:2]))


@public
def moments(array: Image, binaryImage: bool = False) -> dict[str, float]:
    """Return the moments, up to the third order, of an image or of a polygon of int32 or float32 points.

    An image's are one launch, which ends a fused kernel. A polygon's are computed on the host.
    """
    if _is_polygon(array):
        return _described(_polygon_moments(array))
    return read(_raw_moments, (array,), (binaryImage,), _of_image)


@public
def HuMoments(m: dict[str, float], hu: Image | None = None) -> Image:
    """Return Hu's seven invariants, as float64 (7, 1), from the result of `moments`."""
    if not isinstance(m, dict):
        raise bad("m", m, "the dict that moments returns")
    n20, n11, n02, n30, n21, n12, n03 = (checks.number(f"m[{key!r}]", m.get(key, 0)) for key in _NORMALISED)
    # The invariants are products of the complex moments, which a rotation only turns.
    c20, c21, c30 = complex(n20 - n02, 2 * n11), complex(n30 + n12, n21 + n03), complex(n30 - 3 * n12, 3 * n21 - n03)
    back = c21.conjugate()
    skew = c30 * back * back * back
    sizes = [(each * each.conjugate()).real for each in (c20, c30, c21)]
    return delivered(np.array([n20 + n02, *sizes, skew.real, (c20 * back * back).real, skew.imag])[:, None], hu)
