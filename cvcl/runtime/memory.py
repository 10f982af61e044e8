"""Pooled memory: a capped pool, and the owner of one block from it."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_size_t
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# Every buffer starts and ends on this boundary, so kernels may load whole aligned words around their pixels.
ALIGNMENT = 128
# A size class of its own, for totals that the host is about to read: it lies in host memory where a device can do that.
MAILBOX = ALIGNMENT


def size_class(nbytes: int) -> int:
    """Round up by at most an eighth, so that similar sizes share buffers."""
    grain = max(ALIGNMENT * 2, 1 << max(nbytes.bit_length() - 4, 0))
    return max(-(-nbytes // grain), 1) * grain


class Pool:
    """Keeps freed blocks, up to `cap` bytes, for reuse. Blocks come back dirty.

    Reuse is safe because a device runs its commands as if in order. There is no lock: `give` runs in finalisers,
    which may interrupt `take`, so both stick to single list and dict operations.
    """

    def __init__(self, create: Callable[[int], Any], cap: int) -> None:
        self.create = create
        self.cap = cap
        self.held = 0
        self._free: dict[int, list[Any]] = {}

    def take(self, size: int) -> Any:
        try:
            block = self._free[size].pop()
        except (KeyError, IndexError):
            return self.create(size)
        self.held -= size
        return block

    def give(self, size: int, block: Any) -> None:
        if size > self.cap:
            return
        if self.held + size > self.cap:
            # The sizes in use have moved on; starting again keeps the pool useful for the new ones.
            self.clear()
        self.held += size
        self._free.setdefault(size, []).append(block)

    def clear(self) -> None:
        self._free = {}
        self.held = 0


class Storage:
    """The memory behind a UMat and its views.

    `buffer` is None until the pixels exist on the device. Until then either `node` holds the recorded call that will
    make them, or `host` the ndarray to upload. `size` is the pool's class for `nbytes`; it is 0 where the buffer is
    not the pool's, but `host`'s own memory. Once numpy has been given a stand-in's bytes, they are `exposed`, and
    those count in place of the buffer's.
    """

    __slots__ = ("__weakref__", "buffer", "device", "exposed", "host", "nbytes", "node", "size", "written")

    def __init__(self, device: Device, nbytes: int, size: int, buffer: Any = None, node: Any = None) -> None:
        self.device = device
        self.nbytes = nbytes
        self.size = size
        self.buffer = buffer
        self.node = node
        self.host: NDArray[Any] | None = None
        self.exposed: NDArray[Any] | None = None
        self.written = False

    def __del__(self) -> None:
        if self.size and self.buffer is not None:
            self.device.pool.give(self.size, self.buffer)


class HostMemory:
    """Bytes at an address, for numpy to wrap. Arrays made from it keep `owner` alive."""

    def __init__(self, address: int, nbytes: int, owner: object) -> None:
        self.__array_interface__ = {"data": (address, False), "shape": (nbytes,), "typestr": "|u1", "version": 3}
        self.owner = owner


def address_of(array: NDArray[Any]) -> int:
    # Read from behind the object's header, as numpy's C macros do: its Python spellings take five times as long.
    return c_size_t.from_address(id(array) + object.__basicsize__).value


def aligned_bytes(nbytes: int) -> NDArray[np.uint8]:
    raw = np.empty(nbytes + ALIGNMENT, np.uint8)
    start = -address_of(raw) % ALIGNMENT
    return raw[start : start + nbytes]
