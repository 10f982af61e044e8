"""`applyColorMap`, and the colour maps that a formula defines."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.lookup import looked_up
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, copied, point, table
from cvcl.engine.recipe import Fixed
from cvcl.engine.types import U8
from cvcl.errors import bad, public
from cvcl.imgproc.color import codes
from cvcl.imgproc.color.table import converted

__all__ = ["applyColorMap"]

_Ramp = NDArray[np.float64]
_NAMES = {value: name for name, value in vars(codes).items() if name.startswith("COLORMAP_")}
_TABLE_SHAPES = ((256, 1), (256, 1, 1), (256, 1, 3))


def _heat(x: _Ramp) -> list[_Ramp]:
    """Black through red and yellow to white, which tints two of the maps."""
    return [np.clip(ramp, 0, 1) for ramp in (8 / 3 * x, 8 / 3 * x - 1, 4 * x - 3)]


def _rainbow(x: _Ramp) -> list[_Ramp]:
    stops = ((1, 1, 1, 0, 0, 2 / 3), (0, 0.5, 1, 1, 0, 0), (0, 0, 0, 0, 1, 1))
    return [np.interp(x, np.linspace(0, 1, 6), levels) for levels in stops]


# Red, green and blue on [0, 1], before clipping, and the number of samples that cv2 interpolates between.
_FORMULAS: dict[int, tuple[Callable[[_Ramp], Sequence[Any]], int]] = {
    codes.COLORMAP_AUTUMN: (lambda x: (1, x, 0), 64),
    codes.COLORMAP_BONE: (lambda x: [(7 * x + tint) / 8 for tint in _heat(x)[::-1]], 64),
    codes.COLORMAP_JET: (lambda x: [1.5 - abs(4 * x - peak) for peak in (3, 2, 1)], 256),
    codes.COLORMAP_WINTER: (lambda x: (0, x, 1 - x / 2), 11),
    codes.COLORMAP_RAINBOW: (_rainbow, 64),
    codes.COLORMAP_OCEAN: (lambda x: (3 * x - 2, 1.5 * x - 0.5, x), 64),
    codes.COLORMAP_SUMMER: (lambda x: (x, 0.5 + x / 2, 0.4), 64),
    codes.COLORMAP_SPRING: (lambda x: (1, x, 1 - x), 64),
    codes.COLORMAP_COOL: (lambda x: (x, 1 - x, 1), 64),
    codes.COLORMAP_HSV: (lambda x: (abs(6 * x - 3) - 1, 2 - abs(6 * x - 2), 2 - abs(6 * x - 4)), 64),
    codes.COLORMAP_PINK: (lambda x: [np.sqrt((2 * x + tint) / 3) for tint in _heat(x)], 64),
    codes.COLORMAP_HOT: (lambda x: (2.5 * x, 2.5 * x - 1, 5 * x - 4), 64),
    codes.COLORMAP_DEEPGREEN: (lambda x: (3 * x - 2, x, 1.5 * x - 0.5), 64),
}


@cache
def _colours(colormap: int) -> NDArray[np.uint8]:
    """A map as 256 rows of BGR. Many entries are ties, which fall as in cv2 only with these float32 steps."""
    formula, count = _FORMULAS[colormap]
    samples = np.stack(np.broadcast_arrays(*formula(np.linspace(0, 1, count))[::-1]), 1).clip(0, 1).astype(np.float32)
    knots, x = (np.arange(n, dtype=np.float32)[:, None] * np.float32(1 / (n - 1)) for n in (count, 256))
    low = (np.searchsorted(knots[:, 0], x[:, 0]) - 1).clip(0, count - 2)
    rise = (x - knots[low]) * np.diff(samples, axis=0)[low] / np.diff(knots, axis=0)[low]
    return checks.cast((samples[low] + rise) * np.float32(255), U8)


def _gray(src: Value) -> Value:
    return src if checks.image("src", src, [U8], (1, 3)).cn == 1 else converted(src, codes.COLOR_BGR2GRAY)


def _coloured(gray: Value, colours: NDArray[np.uint8]) -> Value:
    # A word for each colour makes it one read.
    words = (colours @ [1, 1 << 8, 1 << 16]).astype(np.int32)
    return point("imgproc/color/maps.cl:colour_of", gray, dtype=U8, cn=3, tables={"colours": words})


def _with_map(src: Value, colormap: Any) -> Value:
    if checks.integer("colormap", colormap) not in _FORMULAS:
        names = ", ".join(_NAMES[each] for each in _FORMULAS)
        raise bad("colormap", _NAMES.get(colormap, colormap), f"a table of your own, or one of {names}")
    return _coloured(_gray(src), _colours(colormap))


def _with_table(src: Value, colours: Value) -> Value | None:
    if colours.dtype != U8 or colours.shape not in _TABLE_SHAPES:
        raise bad("userColor", checks.described(colours), "uint8 of shape (256, 1) or (256, 1, 3)")
    return looked_up(copied(_gray(src), colours.cn), colours)


def _with_known_table(src: Value, known: Fixed) -> Value | None:
    colours = np.asarray(known)
    return _coloured(_gray(src), colours[:, 0]) if colours.size > 256 else _with_table(src, table(src.device, colours))


@public
def applyColorMap(
    src: Image, colormap: int | Image | None = None, dst: Image | None = None, *, userColor: Image | None = None
) -> Image:
    """Colour a uint8 image by its gray level, with a cv.COLORMAP_* or a table of shape (256, 1[, 3]). Fuses.

    The maps that exist only as data (PARULA, MAGMA, INFERNO, PLASMA, VIRIDIS, CIVIDIS, both TWILIGHTs and TURBO) are
    refused: pass their tables instead.

    >>> cv.applyColorMap(np.uint8([[0, 255]]), cv.COLORMAP_JET).tolist()
    [[[128, 0, 0], [0, 0, 128]]]
    """
    if colormap is not None and userColor is not None:
        raise bad("colormap", colormap, "None when userColor is given")
    colours = colormap if userColor is None else userColor
    if userColor is None and not getattr(colours, "ndim", 0):
        return run(_with_map, (src,), (colours,), dst)
    if isinstance(colours, np.ndarray) and colours.dtype == U8 and colours.shape in _TABLE_SHAPES:
        # As a plain argument it is uploaded once, however often it is used.
        return run(_with_known_table, (src,), (Fixed(colours),), dst)
    return run(_with_table, (src, colours), (), dst)
