"""A device's command queues. Results are always those of running the commands in order.

In one queue, a GPU runs nearly empty for about 3 us between kernels. So in a long series of launches, one that needs
nothing from its predecessor goes to a second queue, and starts while that ends. The device's lock guards all here.
"""

from collections.abc import Sequence
from typing import Any

import pyopencl as cl

# Long launches in a row before any overlap, and the same after one that needed both queues: opening and closing the
# second costs as much as three overlaps gain.
PATIENCE, PATIENCE_AFTER_CLASH = 8, 256
# A buffer's mark has a bit for each queue that has used it, and above those, a bit for the one that has written it.
_MAIN, _SIDE, _BOTH, _WRITTEN = 1, 2, 3, 2


class Queues:
    """`main` takes all commands but some launches. Neither queue writes a buffer that the other may still be using."""

    def __init__(self, context: cl.Context, may_overlap: bool) -> None:
        self.main = cl.CommandQueue(context)
        self._side = cl.CommandQueue(context) if may_overlap else self.main
        self._side_is_open = False
        self._may_overlap = may_overlap
        self._patience = PATIENCE
        self._latest = _SIDE
        # By a buffer's id. A new buffer that inherits one is only ordered more strictly.
        self.marks: dict[int, int] = {}

    def for_launch(self, buffers: Sequence[Any], written: Sequence[int]) -> cl.CommandQueue:
        """The queue for a kernel that writes its buffers at the positions `written`.

        While there are `marks`, every launch must ask; at other times, only one that is worth overlapping.
        """
        marks = self.marks
        if not marks:
            self._patience -= 1
            if self._patience > 0 or not self._may_overlap:
                return self.main
        ids, needs = list(map(id, buffers)), 0
        for each in ids:
            needs |= marks.get(each, 0)
        needs >>= _WRITTEN
        for at in written:
            needs |= marks.get(ids[at], 0) & _BOTH
        if needs == _BOTH:
            return self.joined(PATIENCE_AFTER_CLASH)
        self._latest = chosen = needs or self._latest ^ _BOTH
        for each in ids:
            marks[each] = marks.get(each, 0) | chosen
        for at in written:
            marks[ids[at]] = chosen | chosen << _WRITTEN
        if chosen == _MAIN:
            return self.main
        if not self._side_is_open:
            _order(self.main, self._side)
            self._side_is_open = True
        return self._side

    def joined(self, patience: int = PATIENCE) -> cl.CommandQueue:
        """The main queue, ready for a command that follows all earlier ones and precedes all later ones."""
        if self.marks:
            if self._side_is_open:
                _order(self._side, self.main)
            self._side_is_open, self._latest = False, _SIDE
            self.marks.clear()
        self._patience = patience
        return self.main

    def finish(self) -> None:
        """Wait for everything enqueued."""
        if self._side_is_open:
            self._side.finish()
            self._side_is_open = False
        self.joined().finish()

    def handed_out(self) -> cl.CommandQueue:
        """The main queue, for a program's own commands. Their buffers are unknown, so nothing overlaps any more."""
        self._may_overlap = False
        return self.joined()


def _order(first: cl.CommandQueue, then: cl.CommandQueue) -> None:
    """Make what `then` gets from now on wait for what `first` holds."""
    marker = cl.enqueue_marker(first)
    # OpenCL demands this before another queue waits for an event.
    first.flush()
    cl.enqueue_barrier(then, [marker])
