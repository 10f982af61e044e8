"""Erosion, dilation, and the operations made of them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_REPLICATE, Roi, border_mode, with_parent
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, point, shown_as
from cvcl.errors import bad, public
from cvcl.imgproc.windows import (
    DEPTHS,
    MAX_SIDE,
    Fold,
    Placement,
    anchor_in,
    dense,
    kernel_matrix,
    limits_for,
    on_host,
    separable,
    swept,
)

__all__ = ["MORPH_BLACKHAT", "MORPH_CLOSE", "MORPH_CROSS", "MORPH_DIAMOND", "MORPH_DILATE", "MORPH_ELLIPSE"]
__all__ += ["MORPH_ERODE", "MORPH_GRADIENT", "MORPH_HITMISS", "MORPH_OPEN", "MORPH_RECT", "MORPH_TOPHAT"]
__all__ += ["dilate", "erode", "getStructuringElement", "morphologyEx"]

MORPH_RECT, MORPH_CROSS, MORPH_ELLIPSE, MORPH_DIAMOND = range(4)
MORPH_ERODE, MORPH_DILATE, MORPH_OPEN, MORPH_CLOSE = range(4)
MORPH_GRADIENT, MORPH_TOPHAT, MORPH_BLACKHAT, MORPH_HITMISS = range(4, 8)

_SHAPES = dict(enumerate(f"MORPH_{name}" for name in ("RECT", "CROSS", "ELLIPSE", "DIAMOND")))
_NAMES = ("ERODE", "DILATE", "OPEN", "CLOSE", "GRADIENT", "TOPHAT", "BLACKHAT", "HITMISS")
_OPERATIONS = dict(enumerate(f"MORPH_{name}" for name in _NAMES))
# Each iteration of a kernel that is not a full rectangle is a launch.
_MAX_ITERATIONS = 1000
# A wide rectangle is covered by small blocks, then by passes that each join this many earlier results.
_JOINED = 8


@public
def getStructuringElement(shape: int, ksize: Any, anchor: Any = (-1, -1)) -> NDArray[np.uint8]:
    """Return a kernel of ones and zeros for `erode` and `dilate`. Only MORPH_CROSS depends on `anchor`."""
    shape = checks.choice("shape", checks.integer("shape", shape), _SHAPES)
    width, height = checks.integers("ksize", ksize, 2, 1, MAX_SIDE)
    across, down = anchor_in((width, height), anchor)
    y, x = np.ogrid[:height, :width]
    radius = height // 2
    if shape == MORPH_RECT:
        inside = np.ones((height, width), bool)
    elif shape == MORPH_CROSS:
        inside = (x == across) | (y == down)
    elif shape == MORPH_DIAMOND:
        inside = abs(x - width // 2) <= radius - abs(y - radius)
    else:
        squares = (radius**2 - (y - radius) ** 2) * (1 / radius**2 if radius else 0)
        inside = abs(x - width // 2) <= np.rint(width // 2 * np.sqrt(squares))
    return inside.astype(np.uint8)


def _comb(side: int, covered: int) -> NDArray[np.bool_]:
    """Where to put blocks of `covered` pixels to cover as much of `side` as one pass should. They may overlap."""
    last = min(side, covered * _JOINED) - covered
    taps = np.zeros(last + 1, bool)
    taps[::covered] = taps[last] = True
    return taps


def _rectangle(src: Value, place: Placement, width: int, height: int, fold: Fold) -> Value:
    """The extreme of a rectangle, in a number of passes that grows with the logarithm of its sides."""
    limits = limits_for(src)
    if max(width, height) <= limits.extreme:
        return separable(src, place, width, height, fold)
    x, y, cols, rows = place.rectangle(src)
    wide, high = min(width, limits.block), min(height, limits.block)
    first = place._replace(roi=(x, y, cols + width - wide, rows + height - high))
    result = separable(src, first, wide, high, fold)
    while (wide, high) != (width, height):
        taps = np.outer(_comb(height, high), _comb(width, wide))
        if taps.sum() > 2 * _JOINED:
            taps = taps[:1]
        wide, high = wide + taps.shape[1] - 1, high + taps.shape[0] - 1
        inner = Placement((0, 0, cols + width - wide, rows + height - high), (0, 0), BORDER_REPLICATE)
        result = swept(result, inner, taps, fold)
    return place.local(result, src, (width, height))


def _is_solid(taps: NDArray[np.bool_], anchor: tuple[int, int]) -> bool:
    """Whether a step from any tap towards the anchor's row or column lands on a tap."""
    x, y = anchor
    outwards = taps[y:], taps[y::-1], taps.T[x:], taps.T[x::-1]
    return bool(taps.any()) and not any((each[1:] & ~each[:-1]).any() for each in outwards)


def _extreme(src: Value, place: Placement, op: str, taps: NDArray[np.bool_], iterations: int) -> Value:
    """Erode (LEAST) or dilate (GREATEST). Where `place` has no value for the outside, the outside never wins."""
    if not iterations or taps.size == 1:
        return place.unchanged(src)
    if place.border == BORDER_CONSTANT and place.outside is None and _is_solid(taps, place.anchor):
        # Replicated pixels are then under the kernel anyway, and cost less than a constant.
        place = place._replace(border=BORDER_REPLICATE)
    if place.outside is None:
        limits = (
            np.finfo(src.dtype) if src.dtype.kind == "f" else np.iinfo(types.U8 if src.dtype == bool else src.dtype)
        )
        place = place._replace(outside=np.full(4, limits.max if op == "LEAST" else limits.min).astype(src.dtype))
    fold = Fold(src.dtype, src.dtype, src.dtype, op=op)
    if taps.all():
        # Iterations make a larger rectangle. Past twice the image's size, no border brings new values.
        spans = zip(place.anchor, taps.shape[::-1], (src.cols, src.rows), strict=True)
        reaches = [[min(each * iterations, 2 * size) for each in (at, side - 1 - at)] for at, side, size in spans]
        width, height = (before + 1 + after for before, after in reaches)
        if max(width, height) > MAX_SIDE:
            raise bad("iterations", iterations, f"few enough to make a rectangle with sides of at most {MAX_SIDE}")
        return _rectangle(src, place._replace(anchor=(reaches[0][0], reaches[1][0])), width, height, fold)
    if not taps.any():
        # cv2 takes an empty kernel's first tap.
        taps = np.arange(taps.size).reshape(taps.shape) == 0
    apply = dense if max(taps.shape) <= limits_for(src).dense else swept
    for _ in range(checks.integer("iterations", iterations, 0, _MAX_ITERATIONS)):
        src = apply(src, place, taps, fold)
        place = place._replace(roi=None)
    return src


def _outside(src: Value, value: Any) -> NDArray[Any] | None:
    """None for cv2's default: four of the largest float64. A shorter sequence replaces only the first of those."""
    default = [float(np.finfo(np.float64).max)] * 4
    given = checks.numbers("borderValue", default if value is None else value)
    if given.ndim and src.cn <= 4:
        value = (*given.ravel().tolist(), *default[given.size :])
    if given.ravel().tolist() in ([], default):
        return None
    colour = checks.colour("borderValue", value, src.cn, src.dtype)
    if len({each.tobytes() for each in colour[3:]}) > 1:
        raise bad("borderValue", value, "one value for the fourth channel and all after it")
    return np.resize(colour, 4)


def _hit_or_miss(src: Value, place: Placement, kernel: NDArray[Any], iterations: int) -> Value:
    checks.image("src", src, (types.U8,), (1,))
    sides = (src, kernel == 1), (point("imgproc/morphology.cl:complement", src, dtype=src.dtype, cost=1), kernel == -1)
    found = [_extreme(image, place, "LEAST", taps, iterations) for image, taps in sides if taps.any()]
    if len(found) == 2:
        return point("imgproc/morphology.cl:both", *found, dtype=src.dtype)
    return found[0] if found else place.unchanged(src)


def _morphology(
    src: Value, roi: Roi, op: Any, kernel: Any, anchor: Any, iterations: Any, border_type: Any, value: Any, simple: bool
) -> Value:
    op = checks.choice("op", checks.integer("op", op), _OPERATIONS)
    checks.image("src", src, (*DEPTHS, types.BOOL) if op <= MORPH_CLOSE else DEPTHS)
    given = kernel is not None and checks.numbers("kernel", kernel).size > 0
    matrix = kernel_matrix("kernel", kernel) if given else np.ones((3, 3))
    iterations = checks.integer("iterations", iterations, 0)
    origin = anchor_in(matrix.shape[::-1], anchor)
    # cv2's erode and dilate ignore the anchor of their default kernel.
    place = Placement(roi, (1, 1) if simple and not given else origin, border_mode(border_type), _outside(src, value))
    if op == MORPH_HITMISS:
        return _hit_or_miss(src, place, matrix, iterations)

    least, greatest = (
        partial(_extreme, op=each, taps=matrix != 0, iterations=iterations) for each in ("LEAST", "GREATEST")
    )
    excess = partial(point, "imgproc/morphology.cl:excess", dtype=src.dtype)
    if op == MORPH_GRADIENT:
        return excess(greatest(src, place), least(src, place))
    first, second = (least, greatest) if op in (MORPH_ERODE, MORPH_OPEN, MORPH_TOPHAT) else (greatest, least)
    result = first(src, place)
    if op >= MORPH_OPEN:
        result = second(result, place._replace(roi=None))
    if op == MORPH_TOPHAT:
        return shown_as(excess(place.unchanged(src), result), result.shape)
    return excess(result, place.unchanged(src)) if op == MORPH_BLACKHAT else result


def _run(
    src: Image, dst: Any, op: Any, kernel: Any, anchor: Any, iterations: Any, border_type: Any, value: Any, simple: bool
) -> Image:
    src, roi = with_parent(src, border_type)
    return run(_morphology, (src,), (roi, op, on_host(kernel), anchor, iterations, border_type, value, simple), dst)


@public
def morphologyEx(
    src: Image,
    op: int,
    kernel: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Any = None,
) -> Image:
    """Open, close or otherwise combine erosion and dilation. A `kernel` of None is a 3x3 square. Fuses."""
    return _run(src, dst, op, kernel, anchor, iterations, borderType, borderValue, False)


@public
def erode(
    src: Image,
    kernel: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Any = None,
) -> Image:
    """Return the least value under the non-zero taps of `kernel`, which may have any dtype. Fuses."""
    return _run(src, dst, MORPH_ERODE, kernel, anchor, iterations, borderType, borderValue, True)


@public
def dilate(
    src: Image,
    kernel: Any,
    dst: Image | None = None,
    anchor: Any = (-1, -1),
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Any = None,
) -> Image:
    """Return the greatest value under the non-zero taps of `kernel`, which may have any dtype. Fuses."""
    return _run(src, dst, MORPH_DILATE, kernel, anchor, iterations, borderType, borderValue, True)
