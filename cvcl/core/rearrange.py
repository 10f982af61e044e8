"""Flips, repeats and concatenation."""

from typing import Any

from cvcl.core import checks
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, copied, image_shape
from cvcl.engine.views import remapped
from cvcl.errors import public

__all__ = ["flip"]


def flipped(src: Value, across: bool, down: bool) -> Value:
    """`src` with its columns reversed, its rows, or both."""
    origin = (src.cols - 1) * across, (src.rows - 1) * down
    shape = image_shape(src.rows, src.cols, src.cn)
    return remapped(src, shape, origin, (-1 if across else 1, 0), (0, -1 if down else 1))


def _flip(src: Value, code: Any) -> Value:
    code = checks.integer("flipCode", code)
    if not src.size or (code == 0 and len(src.shape) == 1):
        return copied(src)
    return flipped(checks.image("src", src), code != 0, code <= 0)


@public
def flip(src: Image, flipCode: int, dst: Image | None = None) -> Image:
    """Reverse the rows (`flipCode` 0), the columns (positive) or both (negative). Fuses."""
    return run(_flip, (src,), (flipCode,), dst)
