"""Stopping a job on Ctrl-C or SIGTERM."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def _handled(numbers: list[signal.Signals], handler: Callable[..., Any]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            undo.callback(signal.signal, number, signal.signal(number, handler))
        yield


def stopping_on_sigterm() -> contextlib.AbstractContextManager[None]:
    return _handled([signal.SIGTERM], signal.default_int_handler)


@contextlib.contextmanager
def deferred_interrupts() -> Iterator[list[int]]:
    """Note the first interrupt in a list, and raise it at the end: elsewhere it can break `threading`'s locks."""
    noted: list[int] = []

    def note(number: int, _: object) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    stopping = [
        each for each in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(each) is signal.default_int_handler
    ]
    with _handled(stopping, note):
        yield noted
    if noted:
        raise KeyboardInterrupt
