"""What an array is (`Form`) and where its elements lie (`Layout`).

Both are interned, so that they hash by identity and make cheap cache keys. The intern tables forget, so two equal ones
may be different objects: identity can cost a cache miss, but must never decide a result.
"""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cvcl.engine.types import DType
from cvcl.errors import error

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

MAX_CHANNELS = 512
# Kernels count rows, and bytes within a row, in 32 bits, with room for a run or a band past the end.
MAX_EXTENT = 2**31 - 2**20
# Steps up to this many elements are compiled in, which lets a run of pixels be loaded as whole words.
_STATIC_STEP = 8
# Grids may depend on whether an array starts on a multiple of this many bytes.
SECTOR = 32
VIEW = struct.Struct("4q2i")
_SIZE = struct.Struct("2i")
OFFSET = struct.Struct("q")


class Form:
    """A shape and dtype on a device, and the same seen as an image: `rows` x `cols` pixels of `cn` channels.

    Three dimensions, the last of at most 512, are (rows, cols, cn). Otherwise the last dimension is the columns, and
    the rest together are the rows.
    """

    def __init__(self, device: Device, shape: tuple[int, ...], dtype: DType) -> None:
        self._packed: Layout | None = None
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self.has_channels = len(shape) == 3 and shape[2] <= MAX_CHANNELS
        *self.lead, self.cols = shape[:2] if self.has_channels else shape or (1,)
        self.cn = shape[2] if self.has_channels else 1
        self.rows = math.prod(self.lead)
        self.size = math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        if self.rows > MAX_EXTENT or self.cols * self.cn * dtype.itemsize > MAX_EXTENT:
            raise error(f"shape {shape} is too large; the limit is {MAX_EXTENT:,} rows, and as many bytes in a row")
        # The `Size` struct of kernels/engine/types.h.
        self.sides = _SIZE.pack(self.cols, self.rows)

    @property
    def packed(self) -> Layout:
        """The C-contiguous layout."""
        # Not cached_property, whose lock costs more than this.
        if self._packed is None:
            self._packed = layout_of(self, packed_strides(self.shape, self.dtype.itemsize), 0)
        return self._packed


class Access(NamedTuple):
    """The part of a layout that kernels are compiled for. Steps are in elements; None is "known at launch"."""

    dtype: DType
    cn: int
    pitch: int | None
    channel_step: int | None
    rank: int

    @property
    def interleaved(self) -> bool:
        return self.pitch == self.cn and self.channel_step == 1


class Layout:
    """A form with strides and an offset, in bytes."""

    def __init__(self, form: Form, strides: tuple[int, ...], offset: int) -> None:
        self.form = form
        self.strides = strides
        self.offset = offset
        self._model: Layout | None = None
        item = form.dtype.itemsize
        lead = len(form.lead)
        self.cstep = strides[2] if form.cn > 1 else item
        self.xstep = strides[lead] if form.cols > 1 else item * form.cn
        self.axes = _merged(form.lead, strides) if lead > 1 else [(form.rows, strides[0] if lead else 0)]
        self.ystep = self.axes[-1][1] if form.rows > 1 else form.cols * self.xstep
        pitch, channel_step = self.xstep // item, self.cstep // item
        self.access = _access(
            form.dtype,
            form.cn,
            pitch if pitch == form.cn or abs(pitch) <= _STATIC_STEP else None,
            channel_step if abs(channel_step) <= 1 else None,
            len(self.axes),
        )
        self.contiguous = (
            pitch == form.cn and channel_step == 1 and len(self.axes) == 1 and self.ystep == form.cols * self.xstep
        )
        # Its rectangles are ROIs, around which filters may read.
        self.is_image = lead == 1 and self.xstep > 0 and self.ystep >= form.cols * self.xstep
        # All that the choice of kernels depends on.
        self.kind = self.access, self.contiguous
        # The `View` struct of kernels/engine/types.h, then an `Axis` for each further leading dimension.
        self.block = VIEW.pack(offset, self.ystep, self.xstep, self.cstep, form.cols, self.axes[-1][0])
        for axis in self.axes[-2::-1]:
            self.block += struct.pack("2q", *axis)

    @property
    def model(self) -> Layout:
        """Stands in a plan for all layouts that differ only by whole sectors of offset."""
        if self.offset < SECTOR:
            return self
        if self._model is None:
            self._model = layout_of(self.form, self.strides, self.offset % SECTOR)
        return self._model

    def moved(self, offset: int) -> Layout:
        return layout_of(self.form, self.strides, self.offset + offset) if offset else self

    def view(self, shape: tuple[int, ...], strides: tuple[int, ...], offset: int = 0) -> Layout:
        """Another layout over the same memory, starting `offset` bytes after this one."""
        return layout_of(form_of(self.form.device, shape, self.form.dtype), strides, self.offset + offset)

    def same_elements(self, other: Layout) -> bool:
        """Whether pixel (x, y) lies at the same address in both."""
        return self.access == other.access and self.block == other.block


def items_of(stack: Layout) -> Iterator[Layout]:
    """The views along the first axis."""
    (count, *shape), (step, *strides) = stack.form.shape, stack.strides
    form = form_of(stack.form.device, tuple(shape), stack.form.dtype)
    offsets = itertools.islice(itertools.count(stack.offset, step if form.size else 0), count)
    return map(layout_of, itertools.repeat(form), itertools.repeat(tuple(strides)), offsets)


def offset_in(block: bytes) -> int:
    """The offset in a packed view."""
    offset: int = OFFSET.unpack_from(block)[0]
    return offset


def moved_block(block: bytes, offset: int) -> bytes:
    """A packed view, `offset` bytes further on."""
    return OFFSET.pack(OFFSET.unpack_from(block)[0] + offset) + block[OFFSET.size :]


def _merged(sizes: list[int], strides: tuple[int, ...]) -> list[tuple[int, int]]:
    axes: list[tuple[int, int]] = []
    for size, stride in zip(sizes, strides, strict=False):
        if size == 1:
            continue
        if axes and axes[-1][1] == size * stride:
            size *= axes.pop()[0]
        axes.append((size, stride))
    return axes or [(1, 0)]


def packed_strides(shape: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    strides = []
    for size in reversed(shape):
        strides.append(itemsize)
        itemsize *= size
    return tuple(reversed(strides))


_access = lru_cache(256)(Access)
form_of = lru_cache(2048)(Form)
layout_of = lru_cache(2048)(Layout)
