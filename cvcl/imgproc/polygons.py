"""Measuring and simplifying lists of points. This is host arithmetic, but for the bounding box of a mask."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Array, Image, is_umat
from cvcl.engine.dispatch import read
from cvcl.engine.graph import Value, reduction
from cvcl.engine.pixels import download
from cvcl.errors import Text, bad, public
from cvcl.imgproc.bitmask import MASK_TYPES, checked_mask
from cvcl.imgproc.phases import handed_out

__all__ = ["approxPolyDP", "arcLength", "boundingRect", "contourArea"]

Points: TypeAlias = NDArray[Any]
Rect: TypeAlias = tuple[int, int, int, int]

_SHAPES = "int32 or float32 points, shaped (N, 2), (N, 1, 2) or (1, N, 2)"
# Coordinates must round to int32, as in cv2.
_LIMIT = 2**31
# Up to this many points, a loop in Python is quicker than numpy's calls.
FEW = 40


def points_of(name: str, array: Any) -> Points:
    """An argument as (N, 2) int32 or float32. As in cv2, int64 passes for int32 where its values fit."""
    if isinstance(array, Array):
        array = download(array)
    if not isinstance(array, np.ndarray):
        raise bad(name, array, f"an array of {_SHAPES}")
    if not array.size:
        return np.empty((0, 2), np.int32)
    shape, kind = array.shape, (array.dtype.kind, array.itemsize)
    listed = shape[-1:] == (2,) and (len(shape) < 3 or (len(shape) == 3 and 1 in shape[:2]))
    if not listed or kind not in (("i", 4), ("i", 8), ("f", 4)):
        raise bad(name, Text(f"{array.dtype} {shape}"), _SHAPES)
    if kind != ("i", 4) and not (array.min() >= -_LIMIT and array.max() < _LIMIT):
        raise bad(name, Text(f"an array from {array.min()} to {array.max()}"), "finite coordinates that fit int32")
    return np.asarray(array, np.int32 if kind[0] == "i" else np.float32).reshape(-1, 2)


def _extent(array: Value) -> Value:
    checked_mask("array", array)
    return reduction("imgproc/regions/extent.cl:extent", array, dtype=types.S32, count=4, args={"cols": array.cols})


def _rectangle(extent: NDArray[Any]) -> Rect:
    left, top, right, bottom = extent.tolist()
    return (0, 0, 0, 0) if right < 0 else (-left, -top, right + left + 1, bottom + top + 1)


@public
def boundingRect(array: Image) -> Rect:
    """Return the (x, y, width, height) around some points, or around the non-zero pixels of a mask, which fuses."""
    if isinstance(array, (Array, np.ndarray)):
        form = array._layout.form if isinstance(array, Array) else array
        if form.dtype in MASK_TYPES and form.size:
            return read(_extent, (array,), (), _rectangle)
    if array is None or not len(points := points_of("array", array)):
        return 0, 0, 0, 0
    if len(points) <= FEW:
        xs, ys = points.T.tolist()
        ends = min(xs), min(ys), max(xs), max(ys)
    else:
        xs, ys = points.T
        ends = xs.min(), ys.min(), xs.max(), ys.max()
    left, top, right, bottom = map(math.floor, ends)
    return left, top, right - left + 1, bottom - top + 1


@public
def contourArea(contour: Image, oriented: bool = False) -> float:
    """Return a polygon's area; with `oriented`, negative if it runs anticlockwise on the screen."""
    points, oriented = points_of("contour", contour), checks.flag("oriented", oriented)
    if len(points) < 3:
        return 0.0
    x, y = (points - points[0].astype(np.float64)).T
    # With the first point as the origin, the closing edge adds nothing.
    area = float(x[:-1].dot(y[1:]) - x[1:].dot(y[:-1])) / 2
    return area if oriented else abs(area)


@public
def arcLength(curve: Image, closed: bool) -> float:
    """Return the length of a curve. As in cv2, each step is measured in float32."""
    points = points_of("curve", curve).astype(np.float32)
    if checks.flag("closed", closed):
        points = np.concatenate((points[-1:], points))
    squares = np.square(points[1:] - points[:-1])
    return float(np.sqrt(squares[:, 0] + squares[:, 1]).sum(dtype=np.float64))


def _furthest(points: NDArray[Any], start: int, stop: int) -> tuple[int, float]:
    """The first point between two others that lies furthest from the segment joining them, and its squared distance."""
    x, y = points[:, start + 1 : stop] - points[:, start : start + 1]
    dx, dy = (points[:, stop] - points[:, start]).tolist()
    length, along = dx * dx + dy * dy, x * dx + y * dy
    # Scaled by the squared length, distances between whole coordinates are exact, and so are their ties.
    past = np.maximum(np.maximum(-along, along - length), 0)
    scaled = np.square(y * dx - x * dy) + past * past if length else x * x + y * y
    at = int(scaled.argmax())
    return start + 1 + at, float(scaled[at]) / (length or 1)


def _corners(points: NDArray[Any], pieces: list[tuple[int, int]], limit: float) -> list[int]:
    """Douglas-Peucker: the first point of each piece, once all stay within the squared distance `limit`."""
    kept = []
    while pieces:
        start, stop = pieces.pop()
        at, distance = _furthest(points, start, stop) if stop - start > 1 else (0, 0)
        if distance > limit:
            pieces += (at, stop), (start, at)
        else:
            kept.append(start)
    return kept


def _ring_corners(points: NDArray[Any], hops: int, limit: float) -> list[int]:
    """A ring is first cut at two points far apart, found by hopping from a point to the one furthest from it."""
    count = points.shape[1]
    twice = np.tile(points, 2)
    start = step = 0
    for _ in range(hops):
        start = (start + step) % count
        distances = np.square(twice[:, start : start + count] - twice[:, start : start + 1]).sum(axis=0)
        step = int(distances.argmax())
    if distances[step] <= limit:
        return [start]
    return [at % count for at in _corners(twice, [(start + step, start + count), (start, start + step)], limit)]


def _is_needless(before: list[float], point: list[float], after: list[float], limit: float) -> bool:
    dx, dy, x, y = after[0] - before[0], after[1] - before[1], point[0] - before[0], point[1] - before[1]
    near = (x * dy - y * dx) ** 2 <= 0.5 * limit * (dx * dx + dy * dy)
    return near and dx != 0 and dy != 0 and x * (dx - x) + y * (dy - y) >= 0


def _thinned(corners: list[list[float]], closed: bool, limit: float) -> list[list[float]]:
    """cv2's last pass, which drops corners that lie nearly on a slanted line, but never two in a row."""
    count = left = len(corners)
    at, kept = int(not closed), corners[: not closed]
    while at < count - (not closed) and left > 2:
        after = corners[at + 1] if at + 1 < count else kept[0]
        if _is_needless(kept[-1] if kept else corners[-1], corners[at], after, limit):
            left, at = left - 1, at + 1
        kept += corners[at : at + 1]
        at += 1
    # When two corners are left, cv2 stops short and returns what is first in its list.
    return (kept + corners[len(kept) :])[:left] if closed else (kept + corners[-1:])[:left]


@public
def approxPolyDP(curve: Image, epsilon: float, closed: bool, approxCurve: Image | None = None) -> Image:
    """Return a curve of fewer points, shaped (N, 1, 2), that stays within about `epsilon`; None for no points."""
    points, closed = points_of("curve", curve), checks.flag("closed", closed)
    if not 0 <= checks.number("epsilon", epsilon) < 1e30:
        raise bad("epsilon", epsilon, "a number from 0 to 1e30")
    if not len(points):
        return None
    exact, limit, last = np.array(points.T, np.float64, order="C"), float(epsilon) ** 2, len(points) - 1
    if closed or (points[0] == points[-1]).all():
        kept = _ring_corners(exact, 3 if closed else 1, limit)
    else:
        kept = [*_corners(exact, [(0, last)], limit), last]
    corners = np.array(_thinned(points[kept].tolist(), closed, limit), points.dtype)
    return handed_out(corners[:, None], is_umat(curve) or is_umat(approxCurve), approxCurve)
