"""Moving bytes between host and device: pinned staging, borrowed host memory and small constant tables."""

from __future__ import annotations

import math
import os
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyopencl as cl
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from cvcl.errors import error
from cvcl.runtime import profiling
from cvcl.runtime.memory import ALIGNMENT, HostMemory, Pool, Storage, address_of, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# Below this, the driver's own staging is as quick as ours.
PIN_FROM = 1 << 17
# Pinned memory cannot be paged out: this bounds what results hold, and again what the pool keeps.
PINNED_CAP = 1 << 30
# One core copies at a fifth of the bus's speed, so large arrays are staged by several, a slice each.
SLICE_BYTES = 1 << 20
COPY_THREADS = 6
ARENA_BYTES = 1 << 18


class _Pinned:
    """One block of pinned memory on loan, returned when the last array on it goes."""

    def __init__(self, transfers: Transfers, size: int) -> None:
        self.block = transfers.pinned.take(size)
        self.transfers = transfers
        self.size = size
        transfers.lent += size

    def __del__(self) -> None:
        if hasattr(self, "size"):
            self.transfers.lent -= self.size
            self.transfers.pinned.give(self.size, self.block)


def _is_pinned(array: NDArray[Any]) -> bool:
    base: Any = array
    while isinstance(base, np.ndarray):
        base = base.base
    return isinstance(base, HostMemory) and isinstance(base.owner, _Pinned)


class Transfers:
    """A device's transfers. Each has finished with the host's memory when it returns."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.pinned = Pool(self._pin, PINNED_CAP)
        self.lent = 0
        self.unsent = bytearray()
        self._arena: Storage | None = None
        self._arena_used = 0
        # Dropping a transfer's event waits for it, so the latest are kept.
        self._sending: deque[Any] = deque(maxlen=8)
        self._copiers = ThreadPoolExecutor(min(COPY_THREADS, os.cpu_count() or 1), "cvcl-upload")

    def _pin(self, size: int) -> Any:
        with self.device.lock:
            buffer = cl.Buffer(self.device.context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
            flags: Any = cl.map_flags.READ | cl.map_flags.WRITE
            queue = self.device.queues.joined()
            return cl.enqueue_map_buffer(queue, buffer, flags, 0, (size,), np.dtype(np.uint8))[0]

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        """A new ndarray to download into: in pinned memory, if it is large and the cap allows."""
        nbytes = math.prod(shape) * dtype.itemsize
        if nbytes < PIN_FROM or self.device.shares_memory or self.lent + size_class(nbytes) > PINNED_CAP:
            return np.empty(shape, dtype)
        try:
            loan = _Pinned(self, size_class(nbytes))
        except cl.Error:
            return np.empty(shape, dtype)
        return np.ndarray(shape, dtype, np.asarray(HostMemory(address_of(loan.block), nbytes, loan)))

    def upload(self, array: NDArray[Any], buffer: Any) -> None:
        """Copy an array of any strides and byte order into a buffer, packed."""
        profiling.note_transfer("upload", array.nbytes)
        dtype = array.dtype.newbyteorder("=")
        if self.device.shares_memory:
            self.device.finish()
            np.copyto(np.ndarray(array.shape, dtype, buffer.memory), array)
        elif array.nbytes >= PIN_FROM and not (array.flags.c_contiguous and _is_pinned(array)):
            self._stage(array, self.empty(array.shape, dtype), buffer)
        elif array.nbytes:
            self.device.enqueue(cl.enqueue_copy, buffer, np.ascontiguousarray(array, dtype))

    def _stage(self, array: NDArray[Any], staging: NDArray[Any], buffer: Any) -> None:
        # Two slices for each thread: the first ones cross the bus while the rest are copied.
        rows = -(-len(array) // min(array.nbytes // SLICE_BYTES + 1, 2 * COPY_THREADS))

        def copy(start: int) -> int:
            np.copyto(staging[start : start + rows], array[start : start + rows])
            return start

        starts = range(0, len(array), rows)
        send = partial(self.device.enqueue, cl.enqueue_copy, buffer, is_blocking=False)
        copied = self._copiers.map(copy, starts) if len(starts) > 2 else map(copy, starts)
        events = [send(staging[start : start + rows], dst_offset=start * staging.strides[0]) for start in copied]
        self.device.call(cl.wait_for_events, events)
        # Dropping such an event also calls the driver.
        self.device.call(events.clear)

    def download(self, storage: Storage, offset: int, into: NDArray[Any]) -> NDArray[Any]:
        """Fill a packed array with a storage's bytes, and return it."""
        profiling.note_transfer("download", into.nbytes)
        if into.size:
            # enqueue_copy reaches this same call only after its own dispatch, which a small read would notice.
            self.device.enqueue(cl._cl._enqueue_read_buffer, storage.buffer, into, offset)
        return into

    def read(self, storage: Storage, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        """Return a packed array in a storage as a new ndarray."""
        mailbox = self.device.mailboxes.get(id(storage.buffer))
        if mailbox is None:
            return self.download(storage, offset, self.empty(shape, dtype))
        # What is done before the wait costs no time.
        result = np.ndarray(shape, dtype, mailbox[0], offset)
        profiling.note_transfer("download", result.nbytes)
        self.device.finish()
        return result.copy()

    def hand_over(self, storage: Storage) -> NDArray[Any]:
        """Return the bytes of a storage that no UMat uses; without a copy, where memory is shared."""
        if not storage.size and storage.host is not None:
            self.device.finish()
            return np.asarray(storage.buffer.hostbuf)
        if not self.device.shares_memory:
            return self.read(storage, 0, (storage.nbytes,), np.dtype(np.uint8))
        self.device.finish()
        return np.asarray(HostMemory(address_of(storage.buffer.memory), storage.nbytes, storage))

    def borrow(self, array: NDArray[Any]) -> tuple[Storage, int]:
        """Return a storage over an array's own memory, and the offset of its first element."""
        self.device.check_process()
        address = address_of(array)
        low, high = (address, address + array.nbytes) if array.flags.c_contiguous else byte_bounds(array)
        # Rounding stays within the pages that hold the array.
        low -= low % ALIGNMENT
        high += -high % ALIGNMENT
        if high - low > self.device.max_buffer:
            raise error(f"an array spans {high - low:,} bytes; the largest buffer is {self.device.max_buffer:,}")
        storage = Storage(self.device, high - low, 0, self.device.wrap(np.asarray(HostMemory(low, high - low, array))))
        storage.host = array
        return storage, address - low

    def constant(self, data: bytes) -> tuple[Storage, int]:
        """Place a read-only table on the device, and return its storage and offset.

        Tables share buffers and travel together before the next launch, so a batch with one per image has one transfer.
        """
        if len(data) % 16:
            data += bytes(-len(data) % 16)
        with self.device.lock:
            if self._arena is None or self._arena_used + len(data) > self._arena.size:
                self.send_constants()
                size = size_class(max(len(data), ARENA_BYTES))
                self._arena, self._arena_used = Storage(self.device, size, size, self.device.pool.take(size)), 0
            offset = self._arena_used
            self._arena_used += len(data)
            self.unsent += data
            return self._arena, offset

    def send_constants(self) -> None:
        with self.device.lock:
            if self._arena is not None and self.unsent:
                offset = self._arena_used - len(self.unsent)
                send = partial(self.device.enqueue, cl.enqueue_copy, self._arena.buffer, bytes(self.unsent))
                self._sending.append(send(dst_offset=offset, is_blocking=False))
                self.unsent.clear()
