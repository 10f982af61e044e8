"""One step down or up a Gaussian pyramid."""

from typing import Any

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_DEFAULT, border_mode
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Macros, Value, gather, image_shape
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import S16, S32, U8, U16
from cvcl.errors import bad, public
from cvcl.imgproc.interpolation import BLENDED

__all__ = ["pyrDown", "pyrUp"]

# What holds a sum of 256 values.
_SUMS = {U8: U16, U16: S32, S16: S32}


def _size(dstsize: Any, default: tuple[int, int]) -> tuple[int, ...]:
    size = default if dstsize is None else checks.integers("dstsize", dstsize, 2)
    return size if min(size) > 0 else default


def _step(function: str, src: Value, size: tuple[int, ...], border: int, taps: int, **reading: Any) -> Value:
    shape = image_shape(size[1], size[0], src.cn)
    macros: Macros = {"SUM_T": _SUMS.get(src.dtype, src.dtype), "BORDER": border}
    function = f"imgproc/pyramid.cl:{function}"
    return gather(function, src, shape=shape, dtype=src.dtype, macros=macros, taps=taps, cost=3 * taps, **reading)


def _down(src: Value, dstsize: Any, border_type: Any) -> Value:
    checks.image("src", src, BLENDED)
    size = _size(dstsize, ((src.cols + 1) // 2, (src.rows + 1) // 2))
    if abs(2 * size[0] - src.cols) > 2 or abs(2 * size[1] - src.rows) > 2:
        raise bad("dstsize", dstsize, f"half of {(src.cols, src.rows)}, give or take a pixel")
    if (border := border_mode(border_type)) == BORDER_CONSTANT:
        raise bad("borderType", border_type, "any mode but BORDER_CONSTANT")
    if schedule_for(src.device).wide and src.dtype.kind == "f":
        # Floats are summed down the columns first, and five rows of a run would not fit a GPU's registers.
        return _step("pyr_down", src, size, border, taps=25, reach=(0, 5))
    return _step("pyr_down", src, size, border, taps=10, reach=(2, 3), has_run=True)


def _up(src: Value, dstsize: Any, border_type: Any) -> Value:
    checks.image("src", src, BLENDED)
    size = _size(dstsize, (2 * src.cols, 2 * src.rows))
    if abs(size[0] - 2 * src.cols) > 1 or abs(size[1] - 2 * src.rows) > 1:
        raise bad("dstsize", dstsize, f"twice {(src.cols, src.rows)}, give or take a pixel")
    if border_mode(border_type) != BORDER_DEFAULT:
        raise bad("borderType", border_type, "BORDER_DEFAULT")
    return _step("pyr_up", src, size, BORDER_DEFAULT, taps=2, reach=(1, 3), has_run=True)


@public
def pyrDown(src: Image, dst: Image | None = None, dstsize: Any = None, borderType: int = BORDER_DEFAULT) -> Image:
    """Blur with a 5x5 Gaussian and keep the even rows and columns. A ROI does not read its parent. Fuses."""
    return run(_down, (src,), (dstsize, borderType), dst)


@public
def pyrUp(src: Image, dst: Image | None = None, dstsize: Any = None, borderType: int = BORDER_DEFAULT) -> Image:
    """Double the size, and fill the new rows and columns with a 5x5 Gaussian. Fuses."""
    return run(_up, (src,), (dstsize, borderType), dst)
