"""Canny's edge detector."""

import math
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_REPLICATE
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, Window, point, stencil
from cvcl.errors import bad, public
from cvcl.imgproc.derivatives import gradients
from cvcl.imgproc.labelling import hysteresis
from cvcl.imgproc.windows import not_nan

__all__ = ["Canny"]

# For each aperture: what cv2 scales its derivatives by, so that they fit int16, and the largest that they can be.
_APERTURES = {3: (1, 1020), 5: (1, 12240), 7: (1 / 16, 10200)}


def _edges(dx: Value, dy: Value, steepest: int, scale: float, first: Any, second: Any, l2: Any) -> Value:
    squared = bool(checks.number("L2gradient", l2))
    highest = 2 * steepest**2 if squared else 2 * steepest
    dtype = next(each for each in (types.U16, types.U32, types.U64) if highest * 4 + 7 <= np.iinfo(each).max)
    args = {}
    thresholds = sorted((not_nan("threshold1", first) * scale, not_nan("threshold2", second) * scale))
    for name, threshold in zip(("low", "high"), thresholds, strict=True):
        # A ridge is above its neighbours and so above 0, which therefore serves for negative thresholds.
        threshold = min(max(threshold, 0), 32767) ** 2 if squared else min(max(threshold, 0), highest)
        args[name] = dtype.type(min(math.floor(threshold), highest))
    slopes = point("imgproc/canny.cl:slope", dx, dy, dtype=dtype, cn=1, macros={"SQUARED": squared}, cost=12)
    where: dict[str, Any] = {"anchor": (1, 1), "border": BORDER_CONSTANT}
    return hysteresis(stencil("imgproc/canny.cl:ridge", slopes, Window(3, 3), dtype=types.U8, args=args, **where))


def _of_image(image: Value, first: Any, second: Any, aperture: Any, l2: Any) -> Value:
    checks.image("image", image, (types.U8,))
    if checks.integer("apertureSize", aperture) not in _APERTURES:
        raise bad("apertureSize", aperture, "3, 5 or 7")
    scale, steepest = _APERTURES[aperture]
    return _edges(*gradients(image, aperture, scale, BORDER_REPLICATE), steepest, scale, first, second, l2)


def _of_gradients(dx: Value, dy: Value, first: Any, second: Any, l2: Any) -> Value:
    checks.image("dx", dx, (types.S16,))
    checks.same_size("dy", checks.image("dy", dy, (types.S16,), (dx.cn,)), "dx", dx)
    return _edges(dx, dy, 2**15, 1, first, second, l2)


def _from_image(
    image: Image,
    threshold1: float,
    threshold2: float,
    edges: Image | None = None,
    apertureSize: int = 3,
    L2gradient: bool = False,
) -> Image:
    return run(_of_image, (image,), (threshold1, threshold2, apertureSize, L2gradient), edges)


def _from_gradients(
    dx: Image, dy: Image, threshold1: float, threshold2: float, edges: Image | None = None, L2gradient: bool = False
) -> Image:
    return run(_of_gradients, (dx, dy), (threshold1, threshold2, L2gradient), edges)


_FORMS = [public(_from_image), public(_from_gradients)]


@public
def Canny(*args: Any, **kwargs: Any) -> Image:
    """Return 255 on edges and 0 elsewhere. Nothing is read back, and the stages before and after it fuse.

    Takes `(image, threshold1, threshold2, edges=None, apertureSize=3, L2gradient=False)`, or with int16 derivatives,
    `(dx, dy, threshold1, threshold2, edges=None, L2gradient=False)`.
    """
    has_gradients = "dy" in kwargs or (len(args) > 1 and getattr(args[1], "ndim", 0) > 0)
    return _FORMS[has_gradients](*args, **kwargs)
