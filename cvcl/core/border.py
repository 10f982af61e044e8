"""Border modes, `copyMakeBorder`, and how a ROI sees its parent's pixels."""

from typing import Any, TypeAlias

import numpy as np

from cvcl.core import checks
from cvcl.engine.array import Array, Image, wrap
from cvcl.engine.dispatch import run
from cvcl.engine.graph import BORDER_WRAP, Value, gather, image_shape
from cvcl.engine.layout import Layout
from cvcl.engine.views import remapped
from cvcl.errors import public

__all__ = ["BORDER_CONSTANT", "BORDER_DEFAULT", "BORDER_ISOLATED", "BORDER_REFLECT", "BORDER_REFLECT101"]
__all__ += ["BORDER_REFLECT_101", "BORDER_REPLICATE", "BORDER_TRANSPARENT", "BORDER_WRAP", "borderInterpolate"]
__all__ += ["copyMakeBorder"]

BORDER_CONSTANT, BORDER_REPLICATE, BORDER_REFLECT, BORDER_REFLECT_101, BORDER_TRANSPARENT = 0, 1, 2, 4, 5
BORDER_DEFAULT = BORDER_REFLECT101 = BORDER_REFLECT_101
BORDER_ISOLATED = 16

MODES = {
    BORDER_CONSTANT: "BORDER_CONSTANT",
    BORDER_REPLICATE: "BORDER_REPLICATE",
    BORDER_REFLECT: "BORDER_REFLECT",
    BORDER_WRAP: "BORDER_WRAP",
    BORDER_REFLECT_101: "BORDER_REFLECT_101",
}

# The (x, y, width, height) of a view in its parent, or None for a whole image.
Roi: TypeAlias = tuple[int, int, int, int] | None


def border_mode(border_type: Any, name: str = "borderType") -> int:
    """The mode in a border argument, less BORDER_ISOLATED."""
    return checks.choice(name, checks.integer(name, border_type) & ~BORDER_ISOLATED, MODES)


def rectangle_in(parent: Layout, view: Layout) -> tuple[int, int, int, int]:
    y, rest = divmod(view.offset - parent.offset, parent.ystep or 1)
    return rest // parent.xstep, y, view.form.cols, view.form.rows


def with_parent(src: Image, border_type: Any) -> tuple[Image, Roi]:
    """The image that a filter may read around `src`, and where `src` lies in it. Only a UMat's ROI has a parent."""
    parent = src._parent if isinstance(src, Array) else None
    if parent is None or not src._layout.form.size or checks.integer("borderType", border_type) & BORDER_ISOLATED:
        return src, None
    return wrap(False, src._storage, parent), rectangle_in(parent, src._layout)


def bordered(src: Value, top: int, bottom: int, left: int, right: int, mode: int, value: Any = None) -> Value:
    """`src` with borders of these widths; a negative one cuts pixels off."""
    shape = image_shape(src.rows + top + bottom, src.cols + left + right, src.cn)
    args: dict[str, Any] = {"left": left, "top": top}
    if mode == BORDER_CONSTANT:
        args["value"] = checks.colour("value", value, src.cn, src.dtype)
    return gather(
        "core/border.cl:border",
        src,
        shape=shape,
        dtype=src.dtype,
        macros={"BORDER": mode},
        args=args,
        has_run=True,
        taps=int(mode != BORDER_CONSTANT),
    )


def _border(src: Value, roi: Roi, top: Any, bottom: Any, left: Any, right: Any, border_type: Any, value: Any) -> Value:
    checks.image("src", src)
    widths = zip(("top", "bottom", "left", "right"), (top, bottom, left, right), strict=True)
    top, bottom, left, right = (checks.integer(name, width, 0) for name, width in widths)
    if roi:
        # cv2 takes as much of the border from the parent as there is, and extends that.
        x, y, cols, rows = roi
        real = np.minimum((top, bottom, left, right), (y, src.rows - y - rows, x, src.cols - x - cols)).tolist()
        shape = image_shape(rows + real[0] + real[1], cols + real[2] + real[3], src.cn)
        src = remapped(src, shape, (x - real[2], y - real[0]))
        top, bottom, left, right = top - real[0], bottom - real[1], left - real[2], right - real[3]
    return bordered(src, top, bottom, left, right, border_mode(border_type), value)


@public
def borderInterpolate(p: int, len: int, borderType: int) -> int:
    """Return the index in [0, len) that a border reads for the index `p`; -1 outside it for BORDER_CONSTANT."""
    p, size, mode = checks.integer("p", p), checks.integer("len", len, 1), border_mode(borderType)
    if mode == BORDER_CONSTANT:
        return p if 0 <= p < size else -1
    if mode == BORDER_REPLICATE or size == 1:
        return min(max(p, 0), size - 1)
    if mode == BORDER_WRAP:
        return p % size
    period = 2 * size - 2 * (mode == BORDER_REFLECT_101)
    return min(p % period, (-p - (mode == BORDER_REFLECT)) % period)


@public
def copyMakeBorder(
    src: Image,
    top: int,
    bottom: int,
    left: int,
    right: int,
    borderType: int,
    dst: Image | None = None,
    value: Any = None,
) -> Image:
    """Return `src` inside a border. A UMat's ROI uses its parent's pixels, unless BORDER_ISOLATED is set. Fuses."""
    src, roi = with_parent(src, borderType)
    return run(_border, (src,), (roi, top, bottom, left, right, borderType, value), dst)
