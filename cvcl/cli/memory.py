"""Bounding and reusing the memory of the files that are in work at once."""

import contextlib
import math
import threading
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from cvcl.runtime import selection

# Sixteen 24-megapixel photographs. A larger image still goes through, alone.
PIXELS_IN_WORK = 400_000_000
_MAX_KEPT_BYTES = 80 << 20

_room = threading.Condition()
_in_work: dict[object, int] = {}
_kept = threading.local()


@contextlib.contextmanager
def admission() -> Iterator[Callable[[int], None]]:
    """Give one file a function that waits until there is room for its pixels."""
    ticket = object()

    def admit(pixels: int) -> None:
        with _room:
            # A file that is already in never waits again, so no two wait for each other.
            _room.wait_for(
                lambda: ticket in _in_work or not _in_work or sum(_in_work.values()) + pixels <= PIXELS_IN_WORK
            )
            _in_work[ticket] = max(pixels, _in_work.get(ticket, 0))

    try:
        yield admit
    finally:
        with _room:
            _in_work.pop(ticket, None)
            _room.notify_all()


def scratch(shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Memory to decode into, good until this thread's next call: pinned for a GPU, and with no fresh pages to fault."""
    size = math.prod(shape)
    if size > _MAX_KEPT_BYTES:
        return np.empty(shape, np.uint8)
    if size > len(getattr(_kept, "memory", ())):
        _kept.memory = selection.current().transfers.empty((size,), np.dtype(np.uint8))
    memory: NDArray[np.uint8] = _kept.memory
    return memory[:size].reshape(shape)
