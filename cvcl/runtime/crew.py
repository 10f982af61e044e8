"""Threads that share a short piece of work with their caller.

ThreadPoolExecutor passes the GIL around several times for each task, which costs as much as a helper's share.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any


class Crew:
    """Helpers start when they are first needed."""

    def __init__(self) -> None:
        self._inboxes: list[SimpleQueue[Any]] = []

    def share(self, work: Callable[[], None], helpers: int) -> None:
        """Call `work` here and on this many helpers at once, wait for all, and raise what any of them raised."""
        while len(self._inboxes) < helpers:
            inbox: SimpleQueue[Any] = SimpleQueue()
            threading.Thread(target=_serve, args=(inbox,), name="cvcl-helper", daemon=True).start()
            self._inboxes.append(inbox)
        done: SimpleQueue[Exception | None] = SimpleQueue()
        for inbox in self._inboxes[:helpers]:
            inbox.put((work, done))
        work()
        for _ in range(helpers):
            if failure := done.get():
                raise failure


def _serve(inbox: SimpleQueue[Any]) -> None:
    while True:
        # In a call of its own, so that nothing of the last work is kept alive.
        _do(*inbox.get())


def _do(work: Callable[[], None], done: SimpleQueue[Exception | None]) -> None:
    try:
        work()
    except Exception as failure:
        done.put(failure)
    else:
        done.put(None)
