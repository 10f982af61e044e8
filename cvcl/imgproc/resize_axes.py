"""Which source pixels each position along one axis of `resize` reads, and with what weights.

`step` is the distance in source pixels from one result pixel to the next. Each table has one int32 row a position.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.types import DType
from cvcl.imgproc.interpolation import cubic_weights, lanczos_weights


class Axis(NamedTuple):
    source: int
    result: int
    factor: float

    @property
    def step(self) -> float:
        return 1 / self.factor


# For each position, the first pixel read, and the weights of that pixel and those after it.
Taps: TypeAlias = tuple[NDArray[Any], NDArray[Any]]
Filter: TypeAlias = Callable[[Axis], Taps]


def corners(axis: Axis) -> NDArray[Any]:
    """The pixels under the result's top left corners."""
    return np.asarray(np.minimum(np.arange(axis.result) * axis.step, axis.source - 1), np.int32)


def centres(axis: Axis) -> NDArray[Any]:
    """The pixels under the result's centres. cv2 adds the step up as Pillow does, which decides the exact ties."""
    steps = np.full(axis.result, axis.source / axis.result)
    steps[0] /= 2
    return np.asarray(np.minimum(np.cumsum(steps), axis.source - 1), np.int32)


def straddles(axis: Axis) -> NDArray[Any]:
    """INTER_AREA when enlarging: each position's pixel, and the float32 bits of the share that lies in the next."""
    at = np.arange(axis.result)
    first = np.floor(at * axis.step)
    share = np.maximum((at + 1) - (first + 1) * axis.factor, 0).astype(np.float32)
    return np.stack([first.astype(np.int32), (share - np.floor(share)).view(np.int32)], axis=1)


def _split(axis: Axis, dtype: Any) -> Taps:
    position = ((np.arange(axis.result) + 0.5) * axis.step - 0.5).astype(dtype)
    whole = np.floor(position)
    return whole, position - whole


def cubic(axis: Axis) -> Taps:
    whole, fraction = _split(axis, np.float32)
    return whole.astype(np.int64) - 1, cubic_weights(fraction)


def lanczos(axis: Axis) -> Taps:
    whole, fraction = _split(axis, np.float32)
    return whole.astype(np.int64) - 3, lanczos_weights(fraction)


def linear_exact(axis: Axis, bits: int) -> Taps:
    """Two weights of `bits` binary places that add up to 1."""
    whole, fraction = _split(axis, np.float64)
    second = np.rint(fraction * 2.0**bits) / 2.0**bits
    return whole, np.stack([1 - second, second], axis=1)


def coverage(axis: Axis) -> Taps:
    """INTER_AREA when shrinking: the share of each pixel in a cell. Slivers under 1/1000 of a pixel are dropped."""
    step = axis.step
    start = np.arange(axis.result)[:, None] * step
    end = start + step
    last = np.minimum(np.floor(end), axis.source - 1)
    inner = np.minimum(np.ceil(start), last)
    width = np.minimum(step, axis.source - start)
    first = inner - (inner - start > 1e-3)
    pixel = first + np.arange(min(math.ceil(step) + 1, axis.source))
    tail = np.where(end - last > 1e-3, np.minimum(np.minimum(end - last, 1), width), 0)
    shares = np.where(pixel < inner, inner - start, np.where(pixel < last, 1, np.where(pixel == last, tail, 0)))
    used = np.flatnonzero(shares.any(axis=0))[-1] + 1
    return first[:, 0], (shares[:, :used] / width).astype(np.float32)


def by_tap(taps: Taps, count: int) -> Taps:
    """Lay out `count` taps one after another, so that neighbouring positions have neighbouring weights.

    Each line ends in room for a whole vector.
    """
    first, weights = taps
    lines = np.zeros((count, len(first) + 16), weights.dtype)
    lines[: weights.shape[1], : len(first)] = weights.T
    return np.append(first, np.zeros(16)), lines


def tables(across: Taps, down: Taps, dtype: DType, bits: int = 0) -> dict[str, NDArray[Any]]:
    """Both axes' first pixels and weights, under the kernels' names. Integer weights have `bits` binary places."""

    def stored(weights: NDArray[Any]) -> NDArray[Any]:
        return np.ascontiguousarray(np.rint(weights * 2**bits) if dtype.kind == "i" else weights, dtype)

    firsts = {"cols": across[0].astype(np.int32), "rows": down[0].astype(np.int32)}
    return {**firsts, "weights": stored(across[1]), "downs": stored(down[1])}
