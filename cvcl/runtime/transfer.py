"""Moving bytes between host and device: pinned staging, borrowed host memory and small constant tables."""

from __future__ import annotations

import contextlib
import math
import os
from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np
import pyopencl as cl
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from cvcl.errors import error
from cvcl.runtime import profiling
from cvcl.runtime.crew import Crew
from cvcl.runtime.memory import ALIGNMENT, HostMemory, Pool, Storage, address_of, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# Below these sizes, the driver's own staging is as quick as ours: for a download, and for an upload.
PIN_FROM, STAGE_FROM = 1 << 17, 3 << 19
# Pinned memory cannot be paged out: this bounds what results hold, and again what the pool keeps.
PINNED_CAP = 1 << 30
# One core copies at a tenth of the bus's speed, so large arrays are staged by several, a slice at a time.
SLICE_BYTES = 2 << 20
COPY_THREADS = min(6, os.cpu_count() or 1)
ARENA_BYTES = 1 << 18
# enqueue_copy reaches these same calls only after its own dispatch, which a small transfer would notice.
_read, _write = cl._cl._enqueue_read_buffer, cl._cl._enqueue_write_buffer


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
        self._copiers = Crew()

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
        elif array.nbytes >= STAGE_FROM and not (array.flags.c_contiguous and _is_pinned(array)):
            # Slices are cut along the first axis, which may be short.
            array = np.asarray(array).reshape(-1) if array.flags.c_contiguous else array
            self._stage(array, self.empty(array.shape, dtype), buffer)
        elif array.nbytes:
            self.device.enqueue(_write, buffer, np.ascontiguousarray(array, dtype))

    def _stage(self, array: NDArray[Any], staging: NDArray[Any], buffer: Any) -> None:
        """A helper takes as long to wake as a slice to copy, so this thread starts at once, and all send slices."""
        device, slice_bytes = self.device, SLICE_BYTES // (1 if array.nbytes > 4 * SLICE_BYTES else 2)
        rows = max(slice_bytes // staging.strides[0], 1)
        starts, copied, events, is_open = deque(range(0, len(array), rows)), deque[int](), [], True

        def send(queue: Any) -> None:
            while copied and is_open:
                start = copied.popleft()
                part, offset = staging[start : start + rows], start * staging.strides[0]
                events.append(_write(queue, buffer, part, offset, None, False))
            queue.flush()

        def copy_slices() -> None:
            with contextlib.suppress(IndexError):
                while True:
                    start = starts.popleft()
                    np.copyto(staging[start : start + rows], array[start : start + rows])
                    copied.append(start)
                    # The caller may hold the lock, while it waits for this thread.
                    if device.lock.acquire(blocking=False):
                        try:
                            device.enqueue(send)
                        finally:
                            device.lock.release()

        device.check_process()
        try:
            self._copiers.share(copy_slices, min(len(starts), COPY_THREADS) - 1)
            device.enqueue(send)
        finally:
            # After Ctrl-C, a late slice would overwrite what later commands put in the buffer.
            is_open = False
            starts.clear()
            device.finish()
            # Dropping such an event also calls the driver.
            device.call(events.clear)

    def download(self, storage: Storage, offset: int, into: NDArray[Any]) -> NDArray[Any]:
        """Fill a packed array with a storage's bytes, and return it."""
        profiling.note_transfer("download", into.nbytes)
        if into.size:
            self.device.enqueue(_read, storage.buffer, into, offset)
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
                sent = self.device.enqueue(_write, self._arena.buffer, bytes(self.unsent), offset, None, False)
                self._sending.append(sent)
                self.unsent.clear()
