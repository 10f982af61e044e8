"""The two kernels that transform lines short enough for local memory, and how each is set up for a length."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import F32, DType

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# What a GPU's memory reads and writes at once.
WORD_BYTES = 32
# A CPU's vectors, which are halved for lines that would not fit otherwise, and its longest line.
_VECTOR_BYTES, _LONGEST_LINE = 64, 8192


class Setup(NamedTuple):
    """A kernel for lines of one length. A group of `group` work-items transforms `tile` of them."""

    function: str
    tile: int
    group: int
    macros: dict[str, Any]
    args: dict[str, Any]
    tables: dict[str, Any]
    # Groups that work on the same lines.
    sharers: int = 1
    # The most pixels of the source that it reads at once.
    reach: int = 2


def roots(turns: NDArray[Any], period: int) -> NDArray[np.complex128]:
    """exp(-2 pi i turns / period) for integer turns; exact at the quarters."""
    quarter, rest = np.divmod(4 * (turns % period), period)
    return np.asarray(np.exp(-0.5j * np.pi * (rest / period)) * np.array([1, -1j, -1, 1j])[quarter])


def pairs(values: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Complex numbers as a table of real and imaginary parts."""
    return np.ascontiguousarray(values, np.complex128).reshape(-1).view(np.float64).astype(dtype)


def _butterflies(radices: tuple[int, ...], dtype: DType) -> dict[str, Any]:
    macros: dict[str, Any] = {"SLOTS": len(radices)}
    for slot, radix in enumerate(radices):
        numbers = pairs(roots(np.arange(radix), radix), dtype).tolist()
        macros[f"RADIX{slot}"] = radix
        macros[f"ROOTS{slot}"] = ", ".join(each.hex() + "f" * (dtype == F32) for each in numbers)
    return macros


@dataclass(frozen=True)
class LaneKernel:
    """For CPUs: vectors that hold one element of several lines. One build serves every length."""

    dtype: DType
    local_bytes: int
    primes = (2, 3, 5, 7)
    radices = (8, 4, 2, 3, 5, 7)
    # A long line that ends in one of these steps is read in whole vectors.
    last_factors = range(16, 257, 16)

    def capacity(self, vector_bytes: int = _VECTOR_BYTES // 2) -> int:
        """The longest line that local memory holds, in vectors of this size."""
        return min(floor_power_of_two(self.local_bytes // (2 * vector_bytes)), _LONGEST_LINE)

    def convolves(self, length: int, across: bool) -> bool:
        return self.fits(length, across)

    def strip(self, rows: int) -> int:
        return _VECTOR_BYTES // self.dtype.itemsize

    def fits(self, length: int, across: bool) -> bool:
        return length <= self.capacity()

    def setup(self, length: int, across: bool, twice: bool, buffered: bool, turning: bool) -> Setup:
        radices, twiddles, span = [], [np.ones(0, np.complex128)], length
        order = np.zeros(1, np.int32)
        for radix in self.radices:
            while span % radix == 0:
                radices.append(radix)
                twiddles.append(roots(np.outer(np.arange(span // radix), np.arange(1, radix)), span).ravel())
                span //= radix
                order = np.add.outer(np.arange(radix, dtype=np.int32) * span, order).ravel()
        vector_bytes = _VECTOR_BYTES if length <= self.capacity(_VECTOR_BYTES) else _VECTOR_BYTES // 2
        lanes = vector_bytes // self.dtype.itemsize
        macros = {"LANES": lanes, "CAPACITY": self.capacity(vector_bytes), **_butterflies(self.radices, self.dtype)}
        tables = {
            "twiddles": pairs(np.concatenate([*twiddles, np.ones(1)]), self.dtype),
            "radices": np.array([*radices, 1], np.int32),
        }
        # Where each element of the spectrum lies, or for a convolution, which element lies in each place.
        tables |= {"elements": np.argsort(order).astype(np.int32)} if twice else {"order": order}
        args = {"length": length, "passes": len(radices)}
        return Setup("core/fourier/lanes.cl:fft", lanes, 1, macros, args, tables, reach=2 * lanes)


class Shape(NamedTuple):
    """How a group holds its lines: `threads` work-items to each of `tile`, exchanged in one or two `halves`.

    With two `sharers`, the radices multiply to half the length, and each of two groups computes half the outputs.
    """

    radices: tuple[int, ...]
    threads: int
    tile: int
    halves: int
    sharers: int = 1


def _factorings(length: int, radices: tuple[int, ...], most: int) -> Iterator[tuple[int, ...]]:
    if length == 1:
        yield ()
    elif most:
        for at, radix in enumerate(radices):
            if length % radix == 0:
                yield from ((radix, *rest) for rest in _factorings(length // radix, radices[at:], most - 1))


def _held(length: int, radices: tuple[int, ...], threads: int) -> list[int]:
    """The values that a work-item holds in each pass."""
    return [-(-length // (radix * threads)) * radix for radix in radices]


@dataclass(frozen=True)
class GroupKernel:
    """For GPUs: lines in the registers of a work-group. The length is compiled in."""

    dtype: DType
    max_group: int
    local_bytes: int
    # The values that a work-item should hold, the work-items that a group should have, and the bytes that its lines
    # should cover side by side.
    values: int = 16
    group: int = 128
    width_bytes: int = 64
    # Of a butterfly's twiddles, those below this and its multiples are loaded, and the rest are their products.
    loaded_roots: int = 4
    primes = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)
    radices = (31, 29, 25, 23, 20, 19, 18, 17, *range(16, 1, -1))
    last_factors = ()

    def convolves(self, length: int, across: bool) -> bool:
        """Whether one launch can transform such lines, weigh them and transform them back."""
        return self.shape(length, across, self.values) is not None

    def fits(self, length: int, across: bool) -> bool:
        return all(self.plain_shape(length, across, buffered) for buffered in (False, True))

    def strip(self, rows: int) -> int:
        """The width of the strips in which columns of this length are best kept between two kernels."""
        shape = self.plain_shape(rows, True)
        return WORD_BYTES // self.dtype.itemsize // (shape.sharers if shape else 1)

    def plain_shape(self, length: int, across: bool, buffered: bool = False) -> Shape | None:
        """None also if lines side by side would cover less than a memory word: writing parts of those is slow."""
        least = WORD_BYTES // (2 * self.dtype.itemsize) if across and length > 32 else 1
        shape = self.shape(length, across, self.values)
        if shape and shape.tile >= least:
            return shape
        if not across or length % 2:
            return None
        # Measured: reading strips, half as many work-items with twice the values are quicker; reading an image, slower.
        shape = self.shape(length // 2, across, self.values * (1 + buffered))
        return shape._replace(sharers=2) if shape and shape.tile >= least else None

    @lru_cache(1024)  # noqa: B019 (there is one instance for each device and dtype)
    def shape(self, length: int, across: bool, values: int) -> Shape | None:
        """The cheapest way to hold lines of this length; `across` if neighbours in memory are in different lines."""
        item = self.dtype.itemsize
        best: tuple[float, Shape] | None = None
        for radices in _factorings(length, self.radices, 4):
            radices = radices or (1,)
            room = (length + length // radices[0] * (1 - radices[0] % 2)) * item * (len(radices) > 1)
            for threads in {-(-length // (radix * turns)) for radix in radices for turns in (1, 2, 3, 4)}:
                held = _held(length, radices, threads)
                most = min(self.max_group * 4 // item // threads, self.max_group // threads)
                most = min(most, (self.local_bytes - 64) // max(room, 1))
                if not most or max(held) > 32:
                    continue
                wanted = max(self.group // threads, self.width_bytes // (2 * item) if across else 1)
                tile = floor_power_of_two(min(wanted, most))
                halves = 1 if 2 * room * tile <= self.local_bytes - 64 else 2
                # Passes count most, then idle work-items, then registers, then narrow tiles.
                cost = len(radices) + sum(held) * threads / length + abs(math.log2(max(held) / values))
                cost += 8 / (tile * item) * across + max(max(held) * threads * tile * item / 40960 - 1, 0) * 4
                # Two groups should fit a compute unit, so that one computes while the other waits for memory.
                cost += (threads * tile > 512 and max(held) <= self.values) / 2
                if best is None or cost < best[0]:
                    best = cost, Shape(radices, threads, tile, halves)
        return best and best[1]

    def setup(self, length: int, across: bool, twice: bool, buffered: bool, turning: bool) -> Setup:
        """`turning` says that lines which lie side by side are written one after the other."""
        shape = self.shape(length, across, self.values) if twice else self.plain_shape(length, across, buffered)
        assert shape is not None
        radices, threads, tile, halves, sharers = shape
        length //= sharers
        if turning and threads >= 4:
            # Each 32 work-items then write whole memory words.
            tile = min(tile, 8)
        if twice and len(radices) > 2 and radices[0] == radices[1]:
            # With equal radices at both ends, the second transform starts from the registers that the first ends in.
            radices = (*radices[1:], radices[0])
        spans = [math.prod(radices[:slot]) for slot in range(len(radices))]
        macros = {"LANES": 1, "LENGTH": length, "THREADS": threads, "TILE": tile, "HALVES": halves}
        macros |= {"LAST": len(radices) - 1, "HELD_VALUES": max(_held(length, radices, threads))}
        macros |= {"SHARERS": sharers, "LOADED_ROOTS": self.loaded_roots, **_butterflies(radices, self.dtype)}
        macros |= {f"SPAN{slot}": span for slot, span in enumerate(spans)}
        twiddles = [
            roots(np.outer(np.arange(1, radix), np.arange(span)), span * radix).ravel()
            for radix, span in zip(radices[1:], spans[1:], strict=True)
        ]
        tables = {"twiddles": pairs(np.concatenate([*twiddles, np.ones(1)]), self.dtype)}
        if sharers > 1:
            tables["odd_roots"] = pairs(roots(np.arange(length), 2 * length), self.dtype)
        return Setup("core/fourier/group.cl:fft", tile, threads * tile, macros, {}, tables, sharers)


def kernel_for(device: Device, dtype: DType) -> LaneKernel | GroupKernel:
    if schedule_for(device).wide:
        return GroupKernel(dtype, min(device.max_group, 1024), min(device.local_bytes, 49152))
    return LaneKernel(dtype, device.local_bytes)
