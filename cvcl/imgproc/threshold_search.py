"""Choosing a threshold from a histogram, on the host: the caller is waiting for the number in any case."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# As in cv2, a class with less than this share of the pixels does not count.
_LEAST_SHARE = 2.0**-23


def otsu(counts: NDArray[Any]) -> int:
    """The first level that gives the two classes the largest variance between them."""
    counts = counts.ravel()
    below, moments = counts.cumsum(), (counts * np.arange(counts.size)).cumsum()
    total = below.item(-1)
    if not total:
        return 0
    mean = moments.item(-1) / total
    least = total * _LEAST_SHARE
    start, end = below.searchsorted(least), below.searchsorted(total - least, "right")
    if start >= end:
        return 0
    below = below[start:end].astype(np.float64)
    between = (moments[start:end] - mean * below) ** 2 / (below * (total - below))
    best = np.flatnonzero(between >= between.max() * (1 - 1e-9)) + start
    return int(best[0]) if best.size == 1 else _settled(counts[: best[-1] + 1].tolist(), total, moments.item(-1))


def _settled(counts: list[int], total: int, moment: int) -> int:
    """The same search with running means. Its rounding picks among tied levels as cv2's does."""
    unit = 1 / total
    mean, share, low_mean, largest, chosen = moment * unit, 0.0, 0.0, 0.0, 0
    for level, count in enumerate(counts):
        low_mean *= share
        share += count * unit
        if _LEAST_SHARE <= share <= 1 - _LEAST_SHARE:
            low_mean = (low_mean + level * (count * unit)) / share
            gap = low_mean - (mean - share * low_mean) / (1 - share)
            between = share * (1 - share) * gap * gap
            if between > largest:
                largest, chosen = between, level
    return chosen


def triangle(counts: NDArray[Any]) -> int:
    """The level next to the one that lies deepest under the line from the peak to the end of the longer tail."""
    counts = counts.ravel()
    used, last = np.flatnonzero(counts).tolist() or [0], counts.size - 1
    foot, far_foot, peak = max(used[0] - 1, 0), min(used[-1] + 1, last), int(counts.argmax())
    mirrored = peak - foot < far_foot - peak
    if mirrored:
        counts, foot, peak = counts[::-1], last - far_foot, last - peak
    depths = counts[peak] * np.arange(foot, peak + 1) - (peak - foot) * counts[foot : peak + 1]
    depths[0] = 0
    level = foot + int(depths.argmax()) - 1
    return last - level if mirrored else level
