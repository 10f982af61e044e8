"""raster: a tensor put together from strided blocks of others."""

import itertools
import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.depths import dtype_for
from cvcl.dnn import layer
from cvcl.engine import types
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, constant, shown_as, whole
from cvcl.engine.layout import form_of
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType
from cvcl.errors import Text, bad, public

__all__ = ["Region", "raster"]

_MAX_OFFSET = 2**62
# What fits a kernel's arguments on any device.
_SOURCES_A_LAUNCH = 14
_CPU_TILE_BITS = 13
_ROW = struct.Struct("8q16i")
_PRIME, _POINT = 2**127 - 1, 0x9E3779B97F4A7C15F39CC0605CEDC834 >> 1


class Region(NamedTuple):
    """A block of `size` = (d0, d1, d2) elements. Offsets and strides count elements, as if tensors were flattened.

    Element (i, j, k) comes from `src_offset + dot((i, j, k), src_stride)` and goes to the like place in the result.
    """

    src: Image
    size: tuple[int, int, int]
    src_offset: int
    src_stride: tuple[int, int, int]
    dst_offset: int
    dst_stride: tuple[int, int, int]


class _Axis(NamedTuple):
    size: int
    src: int
    dst: int


class _Block(NamedTuple):
    """A checked region, with three axes in the order of their strides in the result."""

    source: int
    src_offset: int
    dst_offset: int
    axes: list[_Axis]


def _placed(name: str, size: tuple[int, ...], offset: Any, stride: Any, limit: int) -> tuple[int, tuple[int, ...]]:
    offset = checks.integer(f"{name}_offset", offset, 0, _MAX_OFFSET)
    stride = checks.integers(f"{name}_stride", stride, 3, -_MAX_OFFSET, _MAX_OFFSET)
    reaches = [(count - 1) * step for count, step in zip(size, stride, strict=True)]
    low, high = (offset + sum(pick(each, 0) for each in reaches) for pick in (min, max))
    if all(size) and (low < 0 or high >= limit):
        raise bad(name, Text(f"reached from element {low} to {high}"), f"elements 0 to {limit - 1}")
    return offset, stride


def _block(name: str, region: tuple[Any, ...], sources: Sequence[Value], total: int) -> _Block:
    source, size, src_offset, src_stride, dst_offset, dst_stride = region
    size = checks.integers(f"{name}.size", size, 3, 0)
    src_offset, src_stride = _placed(f"{name}.src", size, src_offset, src_stride, sources[source].size)
    dst_offset, dst_stride = _placed(f"{name}.dst", size, dst_offset, dst_stride, total)
    if math.prod(size) > total:
        raise bad(f"{name}.size", size, f"at most the {total} elements of the result")
    axes: list[_Axis] = []
    for axis in sorted(map(_Axis, size, src_stride, dst_stride), key=lambda axis: abs(axis.dst)):
        last = axes[-1] if axes else _Axis(0, 0, 0)
        if axes and axis[1:] == (last.size * last.src, last.size * last.dst) and last.size * axis.size < 2**30:
            axes[-1] = last._replace(size=last.size * axis.size)
        elif axis.size != 1:
            axes.append(axis)
    return _Block(source, src_offset, dst_offset, axes + [_Axis(1, 0, 0)] * (3 - len(axes)))


@lru_cache(256)
def _series(count: int, step: int) -> int:
    """The sum of `_POINT ** (i * step)` for i below `count`."""
    ratio = pow(_POINT, step, _PRIME)
    return count if ratio == 1 else (pow(ratio, count, _PRIME) - 1) * pow(ratio - 1, -1, _PRIME) % _PRIME


def _cover(blocks: list[_Block], total: int) -> bool:
    """Whether the blocks write each element once, so that the result needs no zeroing.

    That is so when the sum of x ** place over their elements is 1 + x + ... + x ** (total - 1). The two polynomials
    are compared at one point modulo a prime; different ones agree at no more than `total` of its 2 ** 127 points.
    """
    if sum(math.prod(axis.size for axis in block.axes) for block in blocks) != total:
        return False
    terms = (
        pow(_POINT, block.dst_offset, _PRIME) * math.prod(_series(axis.size, axis.dst) for axis in block.axes)
        for block in blocks
    )
    return sum(terms) % _PRIME == _series(total, 1)


@lru_cache(256)
def _tile(axes: tuple[_Axis, ...], tile_bits: int) -> tuple[list[int], list[int], list[int]]:
    """For each axis, the bits of a tile's side, and their place in an element's number to read and to write."""
    read_order = sorted(range(3), key=lambda at: abs(axes[at].src) or _MAX_OFFSET)
    bits = [0, 0, 0]

    def dense_bits(order: Sequence[int]) -> tuple[int, int]:
        """The bits of the tile's unbroken stretches in this order, and the axis that would lengthen them."""
        full = list(itertools.takewhile(lambda at: 1 << bits[at] >= axes[at].size, order[:2]))
        return sum(bits[at] for at in order[: len(full) + 1]), order[len(full)]

    for _ in range(tile_bits):
        bits[min(dense_bits(range(3)), dense_bits(read_order))[1]] += 1
    read_shift = [sum(bits[other] for other in read_order[: read_order.index(at)]) for at in range(3)]
    return bits, read_shift, [sum(bits[:at]) for at in range(3)]


def _copied(
    blocks: list[_Block], sources: dict[int, Value], shape: tuple[int, ...], dtype: DType, onto: Value | None
) -> Value:
    """One launch, for sources of one dtype."""
    first = next(iter(sources.values()))
    device, places = first.device, {source: place for place, source in enumerate(sources)}
    wide = schedule_for(device).wide
    group = floor_power_of_two(min(128, device.max_group, device.local_bytes // 256)) if wide else 1
    # A work-item needs more narrow elements on their way to keep memory busy.
    item_bits = 4 + (first.dtype.itemsize < 4)
    tile_bits = group.bit_length() - 1 + item_bits if wide else _CPU_TILE_BITS
    rows, count, turns = [], 0, False
    for source, src_offset, dst_offset, axes in blocks:
        bits, read_shift, write_shift = _tile(tuple(axes), tile_bits)
        sizes, src_strides, dst_strides = zip(*axes, strict=True)
        tiles = [-(-size >> each) for size, each in zip(sizes, bits, strict=True)]
        numbers = (*sizes, *bits, *read_shift, *write_shift, *tiles[:2], places[source], count)
        rows.append(_ROW.pack(src_offset, dst_offset, *src_strides, *dst_strides, *numbers))
        count = layer.counted("tiles", count + math.prod(tiles))
        turns |= wide and any(bits[at] and read_shift[at] != write_shift[at] for at in range(3))
    tables = {f"s{place}": sources[source] for source, place in places.items()}
    largest = max(math.prod(shape), *(each.size for each in sources.values()))
    macros: dict[str, Any] = {"GROUP": group, "TILE_BITS": tile_bits, "TURNS": turns, "SAME_TYPE": first.dtype == dtype}
    macros |= {"ITEM_BITS": item_bits, "OFFSET_T": types.S32 if largest < 2**31 else types.S64}
    macros["SOURCES"] = ", ".join(f"TABLE({name})" for name in tables)
    return whole(
        "dnn/raster.cl:raster",
        shape=shape,
        dtype=dtype,
        grid=(count * group,),
        group=(group,),
        macros=macros,
        args={"count": len(blocks)},
        tables={**tables, "regions": np.frombuffer(b"".join(rows), np.int64)},
        update=onto,
    )


def _raster(*given: Any) -> Value:
    *sources, regions, shape, dtype = given
    if not isinstance(shape, tuple) or not 1 <= len(shape) <= 32:
        raise bad("shape", shape, "a tuple of 1 to 32 sizes")
    shape = checks.integers("shape", shape, len(shape), 1)
    form = form_of(sources[0].device, shape, dtype_for("dtype", dtype, sources[0].dtype))
    blocks = [_block(f"regions[{at}]", region, sources, form.size) for at, region in enumerate(regions)]
    blocks = [block for block in blocks if all(axis.size for axis in block.axes)]

    result = None
    if not _cover(blocks, form.size):
        flat = Value(form_of(form.device, (form.rows, form.cols * form.cn), form.dtype))
        result = shown_as(constant(flat, form.dtype.type(0)), shape)
    by_source: dict[DType, dict[int, list[_Block]]] = {}
    for block in blocks:
        by_source.setdefault(sources[block.source].dtype, {}).setdefault(block.source, []).append(block)
    for alike in by_source.values():
        used = list(alike)
        for start in range(0, len(used), _SOURCES_A_LAUNCH):
            chosen = {source: sources[source] for source in used[start : start + _SOURCES_A_LAUNCH]}
            result = _copied([each for source in chosen for each in alike[source]], chosen, shape, form.dtype, result)
    assert result is not None
    return result


@public
def raster(regions: Sequence[Region], shape: tuple[int, ...], dtype: Any = None) -> Image:
    """Return a tensor of zeros into which each region is copied, rounded and saturated to `dtype`.

    `dtype` defaults to the first region's. An element that is written more than once gets any one of its values.
    """
    if not isinstance(regions, (list, tuple)) or not regions:
        raise bad("regions", regions, "a non-empty list of Regions")
    places: dict[int, int] = {}
    sources: list[Image] = []
    numbers: list[tuple[Any, ...]] = []
    for region in regions:
        if not isinstance(region, (tuple, list)) or len(region) != len(Region._fields):
            raise bad(f"regions[{len(numbers)}]", region, "a Region")
        place = places.get(id(region[0]))
        if place is None:
            if not isinstance(region[0], (Array, np.ndarray)):
                raise bad(f"regions[{len(numbers)}].src", region[0], "an ndarray or a UMat")
            place = places[id(region[0])] = len(sources)
            sources.append(region[0])
        numbers.append((place, *region[1:]))
    return run(_raster, sources, (tuple(numbers), shape, dtype))
