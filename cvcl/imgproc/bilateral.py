"""Smoothing that keeps edges."""

import math
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_DEFAULT, Roi, border_mode, with_parent
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value
from cvcl.errors import bad, public
from cvcl.imgproc.windows import Placement, not_nan

__all__ = ["bilateralFilter"]

_MAX_RADIUS = 255
# With a sigma this small, cv2 returns the source.
_LEAST_SIGMA = 1e-6


def _bilateral(src: Value, roi: Roi, d: Any, sigma_color: Any, sigma_space: Any, border_type: Any) -> Value:
    checks.image("src", src, (types.U8, types.F32), (1, 2, 3, 4))
    diameter = checks.integer("d", d)
    colour, space = not_nan("sigmaColor", sigma_color), not_nan("sigmaSpace", sigma_space)
    place = Placement(roi, (0, 0), border_mode(border_type))
    if min(colour, space) <= _LEAST_SIGMA:
        return place.unchanged(src)
    radius = max(diameter // 2 if diameter > 0 else round(min(space, _MAX_RADIUS) * 1.5), 1)
    if radius > _MAX_RADIUS:
        name, got = ("d", d) if diameter > 0 else ("sigmaSpace", sigma_space)
        raise bad(name, got, f"a window of at most {2 * _MAX_RADIUS + 1} pixels across")
    falls = [np.float32(-0.5 / math.log(2) / sigma / sigma) for sigma in (colour, space)]
    reaches = np.array([math.isqrt(radius**2 - dy**2) for dy in range(-radius, radius + 1)], np.int32)
    result = place.gather(
        "imgproc/bilateral.cl:bilateral",
        src,
        dtype=src.dtype,
        args={"radius": radius, "colour": falls[0], "space": falls[1]},
        tables={"reaches": reaches},
    )
    return place.local(result, src, (radius + 1, radius + 1))


@public
def bilateralFilter(
    src: Image,
    d: int,
    sigmaColor: float,
    sigmaSpace: float,
    dst: Image | None = None,
    borderType: int = BORDER_DEFAULT,
) -> Image:
    """Average each pixel with those that are near it in place and in colour. uint8 is within 1 of cv2. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(_bilateral, (src,), (roi, d, sigmaColor, sigmaSpace, borderType), dst)
