"""Random arrays, from a counter-based generator on the device."""

from __future__ import annotations

import hashlib
import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.convert import converted
from cvcl.core.operands import as_key, scalar_for
from cvcl.core.transform import transformed
from cvcl.engine import types
from cvcl.engine.array import Array, Image, wrap
from cvcl.engine.dispatch import device_of, run
from cvcl.engine.graph import Value, constant, gather, point
from cvcl.engine.layout import Layout, form_of
from cvcl.engine.recipe import Builder
from cvcl.errors import bad, public

if TYPE_CHECKING:
    from cvcl.runtime.device import Device
    from cvcl.runtime.memory import Storage

__all__ = ["randn", "randu", "setRNGSeed"]

# The seed and the number of each coming call. `next` of it is atomic, so threads never share a key.
_calls: Iterator[tuple[int, int]] = zip(itertools.repeat(0), itertools.count())
_NARROW_LIMIT = 2**30
_BATCH, _KEY_BYTES = 128, 16


@lru_cache(8)
def _keys(device: Device, seed: int, batch: int) -> tuple[Storage, Layout]:
    """The keys of many calls, since a transfer for each would take as long as its kernel; and the first one's place."""
    storage, offset = device.transfers.constant(hashlib.shake_128(b"%d %d" % (seed, batch)).digest(_BATCH * _KEY_BYTES))
    return storage, form_of(device, (_KEY_BYTES // 4,), types.U32).packed.moved(offset)


def _fill(build: Builder, dst: Image, first: Any, second: Any) -> Image:
    # The key is an array, so that a new one needs no new plan.
    seed, call = next(_calls)
    storage, layout = _keys(device_of((dst,)), seed, call // _BATCH)
    key = wrap(not isinstance(dst, Array) or dst._on_host, storage, layout.moved(call % _BATCH * _KEY_BYTES))
    return run(build, (dst, key), (as_key(first), as_key(second)), dst)


def _drawn(dst: Value, key: Value, dtype: types.DType) -> Value:
    """Random bits as uint32 or uint64, or normal numbers as float32."""
    shape, tables = checks.filled("dst", dst).shape, {"key": key}
    return gather(
        "core/random.cl:draw", shape=shape, dtype=dtype, tables=tables, has_run=True, cost=25, device=dst.device
    )


def _parameter(name: str, value: Any, dst: Value) -> list[Any]:
    """A number for each channel. As in cv2, a bare number is (v, 0, 0, 0), and a list of one is for all."""
    given = checks.numbers(name, value, None)
    if not np.isfinite(given).all():
        raise bad(name, value, "finite numbers")
    values = given.ravel() if given.ndim and given.size == 1 else scalar_for(name, value, dst)
    return list(values.tolist())


def _constants(like: Value, dtypes: tuple[types.DType, ...], rows: list[tuple[Any, ...]]) -> list[Value]:
    """A constant for each column of `rows`, which has a row for each channel, or one for all."""
    return [constant(like, np.array(each, dtype)) for dtype, each in zip(dtypes, zip(*rows, strict=True), strict=True)]


def _pairs(first: list[Any], second: list[Any]) -> list[tuple[Any, Any]]:
    count = max(len(first), len(second))
    return list(zip(first * (count // len(first)), second * (count // len(second)), strict=True))


def _uniform(dst: Value, key: Value, low: Any, high: Any) -> Value:
    dtype, work = dst.dtype, types.float_for(dst.dtype)
    bits = _drawn(dst, key, types.U32 if work == types.F32 else types.U64)
    ranges = [sorted(pair) for pair in _pairs(_parameter("low", low, dst), _parameter("high", high, dst))]
    if dtype.kind == "f":
        limit = np.finfo(dtype).max
        ends: NDArray[Any] = np.clip(checks.cast(np.array(ranges, np.float64), dtype), -limit, limit)
        rows = [(start, float(stop) / 2 - float(start) / 2, np.nextafter(stop, start)) for start, stop in ends]
        sources = _constants(dst, (work,) * 3, rows)
        return point("core/random.cl:uniform_float", bits, *sources, dtype=dtype, macros={"WORK_T": work}, cost=4)
    # cv2 draws narrow integers from the whole range, and saturates them.
    narrow = dtype.itemsize <= 2
    lowest, highest = (-_NARROW_LIMIT, _NARROW_LIMIT) if narrow else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    cut = [(min(max(math.ceil(start), lowest), highest), min(math.floor(stop), highest + 1)) for start, stop in ranges]
    counts = [(start, min(max(stop - start, 0), 2**64 - 1)) for start, stop in cut]
    sources = _constants(dst, (types.S32, types.U32) if narrow else (dtype, types.U64), counts)
    return point(f"core/random.cl:uniform_{'narrow' if narrow else 'wide'}", bits, *sources, dtype=dtype, cost=4)


def _normal(dst: Value, key: Value, mean: Any, stddev: Any) -> Value:
    normal = _drawn(dst, key, types.F32)
    work = types.float_for(dst.dtype) if dst.device.fp64 else types.F32
    if dst.cn > 1 and checks.numbers("stddev", stddev).shape == (dst.cn, dst.cn):
        normal, stddev = transformed(converted(normal, work), stddev, name="stddev"), (1,)
    numbers = (np.array(_parameter(*each, dst), np.float64) for each in (("mean", mean), ("stddev", stddev)))
    sources = [constant(dst, checks.cast(each, work)) for each in numbers]
    return point("core/random.cl:spread", normal, *sources, dtype=dst.dtype, macros={"WORK_T": work})


@public
def randu(dst: Image, low: Any, high: Any) -> Image:
    """Fill `dst` with uniform numbers in [low, high), and return it. The numbers are not cv2's. Fuses."""
    return _fill(_uniform, dst, low, high)


@public
def randn(dst: Image, mean: Any, stddev: Any) -> Image:
    """Fill `dst` with normal numbers, and return it. `stddev` may be a matrix that mixes the channels. Fuses."""
    return _fill(_normal, dst, mean, stddev)


@public
def setRNGSeed(seed: int) -> None:
    """Restart the numbers of `randu` and `randn`. All threads share one sequence, which is the same on any device."""
    global _calls
    _calls = zip(itertools.repeat(checks.integer("seed", seed, -(2**63), 2**64 - 1)), itertools.count())
