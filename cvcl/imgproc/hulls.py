"""Convex hulls and the rotated rectangles around them. This is host arithmetic."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine.array import Image, is_umat
from cvcl.errors import bad, public
from cvcl.imgproc.phases import handed_out
from cvcl.imgproc.polygons import FEW, Points, points_of

__all__ = ["boxPoints", "convexHull", "minAreaRect"]

Box: TypeAlias = tuple[tuple[float, float], tuple[float, float], float]
# A corner's x and y, and the indices of the points that lie there.
_Corner: TypeAlias = tuple[float, float, list[int]]


def _candidates(points: Points) -> list[_Corner]:
    """The distinct points in order of x and y, less most of those that others enclose."""
    order = np.lexsort(points.T[::-1])
    if len(order) > FEW:
        # A corner is a record of y, high or low, when seen from the left or from the right.
        y = points[order, 1]
        records = np.zeros(len(y), bool)
        for step in 1, -1:
            for extreme in np.minimum, np.maximum:
                records[::step] |= extreme.accumulate(y[::step]) == y[::step]
        order = order[records]
    places: dict[tuple[float, float], list[int]] = {}
    for index, (x, y) in zip(order.tolist(), points[order].tolist(), strict=True):
        places.setdefault((x, y), []).append(index)
    return [(x, y, indices) for (x, y), indices in places.items()]


def _half_hull(candidates: list[_Corner]) -> list[_Corner]:
    """The corners from the first candidate up to the last, which is left out."""
    chain: list[_Corner] = []
    for corner in candidates:
        x, y, _ = corner
        while len(chain) > 1:
            (x0, y0, _), (x1, y1, _) = chain[-2], chain[-1]
            if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append(corner)
    return chain[:-1]


def _hull(points: Points, clockwise: bool, as_indices: bool) -> list[int]:
    """The indices of the hull's corners, from the corner and among equal points the one that cv2 takes."""
    candidates = _candidates(points)
    if len(candidates) == 1:
        return [0]
    upper, lower = _half_hull(candidates[::-1]), _half_hull(candidates)
    top, bottom = (min((sign * y, x, y) for x, y, _ in upper + lower)[1:] for sign in (-1, 1))
    # For each corner, the index that cv2 takes, and then the later ones at the same place.
    choices = [at[-1:] if x < end[0] else at for half, end in ((upper, top), (lower, bottom)) for x, _, at in half]
    choices[0] = upper[0][2] if upper[0][:2] == (bottom if clockwise else top) else upper[0][2][-1:]
    choices[len(upper)] = lower[0][2]
    if clockwise:
        choices = choices[len(upper) :: -1] + choices[: len(upper) : -1]

    hull = [each[0] for each in choices]
    count = len(hull)
    for place, equal in enumerate(choices) if as_indices else ():
        low, high = sorted((hull[place - 1], hull[(place + 1) % count]))
        hull[place] = next((index for index in equal if low < index < high), hull[place])
    # A hull that follows the points' own order starts where its indices only rise, or only fall.
    rises = sum(hull[place - 1] < hull[place] for place in range(count))
    if count > 2 and rises in (1, count - 1):
        start = hull.index(max(hull) if rises == 1 else min(hull))
        return hull[start:] + hull[:start]
    return hull


@public
def convexHull(points: Image, hull: Image | None = None, clockwise: bool = False, returnPoints: bool = True) -> Image:
    """Return the hull's corners, shaped (N, 1, 2), or their indices, shaped (N, 1); None for no points."""
    given = points_of("points", points)
    clockwise, as_indices = checks.flag("clockwise", clockwise), not checks.flag("returnPoints", returnPoints)
    if not len(given):
        return None
    indices = np.array(_hull(given, clockwise, as_indices), np.int32)[:, None]
    return handed_out(indices if as_indices else given[indices], is_umat(points) or is_umat(hull), hull)


def _box(centre: Any, along: tuple[float, float], breadth: float) -> Box:
    """The rectangle with one side `along`, turned by quarters into cv2's range of angles, from -90 up to 0."""
    (x, y), size = along, (math.hypot(*along), breadth)
    while (x or y) and not x >= 0 > y:
        x, y, size = y, -x, size[::-1]
    angle = math.degrees(math.atan2(y, x)) if x else -90
    x, y, width, height, angle = np.array((*centre, *size, angle), np.float32).tolist()
    return (x, y), (width, height), angle


def _smallest(corners: NDArray[np.float32]) -> Box:
    """Try a rectangle along each edge of a hull. The arithmetic is float32, so that ties break as they do in cv2."""
    edges = np.concatenate((corners[1:], corners[:1])) - corners
    exact = edges.astype(np.float64)
    units = (exact * (1 / np.hypot(*exact.T)).astype(np.float32)[:, None]).astype(np.float32)
    # (a, b) is each edge's direction, turned by quarters to point between +x and +y.
    x, y = units.T
    quarter = np.where(y > 0, x <= 0, np.where(y < 0, 2 + (x >= 0), 2 * (x < 0)))
    if not (x[-1] and y[-1]):
        # cv2 tries an upright edge first, unless it is the one that closes the hull.
        quarter[-1] = (quarter[-1] - 1) % 4
    a, b = np.abs(np.where(quarter & 1, (y, x), (x, y)))
    ex, ey = np.abs(np.where(quarter & 1, exact.T[::-1], exact.T))
    # As calipers turn, they meet the edges in this order; each side then rests on the start of its next edge.
    tried = np.lexsort((quarter, ey / (ex + ey)))
    count, times = len(tried), tried.argsort()
    keys = quarter * count + times
    order = keys.argsort()
    places = keys[order].searchsorted(times + count * np.arange(4)[:, None], "right") % count
    bottom, right, top, left = corners[order[places]]
    (wx, wy), (hx, hy) = (right - left).T, (top - bottom).T
    widths, heights = wx * a + wy * b, hy * a - hx * b
    best = tried[::-1][(widths * heights)[tried[::-1]].argmin()]

    a, b, width, height = a[best], b[best], widths[best], heights[best]
    across, down = a * left[best, 0] + left[best, 1] * b, -b * bottom[best, 0] + bottom[best, 1] * a
    scale = 1 / (a * a + b * b)
    x, y = (across * a - down * b) * scale, (a * down + b * across) * scale
    centre = x + (a * width - b * height) / 2, y + (b * width + a * height) / 2
    return _box(centre, (float(a * width), float(b * width)), math.hypot(b * height, a * height))


@public
def minAreaRect(points: Image) -> Box:
    """Return the smallest rectangle around some points: ((x, y), (width, height), angle), with -90 <= angle < 0."""
    given = points_of("points", points).astype(np.float32)
    if not len(given):
        return _box((0, 0), (0, 0), 0)
    corners = given[_hull(given, False, False)]
    if len(corners) > 2:
        return _smallest(corners)
    dx, dy = (corners[-1] - corners[0]).tolist()
    return _box((corners[0] + corners[-1]) / 2, (dx, dy), 0)


@public
def boxPoints(box: Any, points: Image | None = None) -> Image:
    """Return the four corners of a rectangle ((x, y), (width, height), angle), as float32 (4, 2)."""
    try:
        (x, y), (width, height), angle = box
    except (TypeError, ValueError):
        raise bad("box", box, "((x, y), (width, height), angle)") from None
    numbers = [checks.number("box", each) for each in (x, y, width, height, angle)]
    if not all(abs(each) < 1e37 for each in numbers):
        raise bad("box", box, "finite numbers")
    x, y, width, height, angle = np.array(numbers, np.float32)
    cos, sin = (np.float32(each(math.radians(angle)) / 2) for each in (math.cos, math.sin))
    signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
    corners = [(x + up * sin * height + on * cos * width, y - up * cos * height + on * sin * width) for up, on in signs]
    return handed_out(np.array(corners, np.float32), is_umat(points), points)
