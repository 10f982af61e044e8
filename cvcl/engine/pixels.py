"""Getting at an array's pixels: in its buffer, or on the host. What was recorded for them runs first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.array import Array, allocated, is_plain, shaped, write_back
from cvcl.engine.tape import NeedsValues, buffer_of, readers_of, realise, ref_of, state
from cvcl.runtime.memory import Storage


def stored(array: Array) -> Storage:
    """An array's storage, with its pixels in the buffer."""
    storage = array._storage
    if storage.node is not None:
        realise([storage])
    if storage.buffer is None:
        buffer_of(storage)
    return storage


def _check_readable() -> None:
    tape = state.tape
    if tape is not None and tape.captured is not None:
        raise NeedsValues("the body reads pixels before its end; a frozen plan cannot")


def exposed(array: Array) -> NDArray[Any]:
    """The ndarray that a stand-in stands for. Writes to either show in both, so later calls upload it anew."""
    _check_readable()
    storage, host = array._storage, array._storage.host
    transfers = storage.device.transfers
    argument = state.tape.hosts.get(id(host)) if state.tape is not None and host is not None else None
    if storage.exposed is None:
        if readers := readers_of(storage):
            realise(readers)
        if argument is not None:
            write_back(argument)
        if host is not None and storage.size and not storage.written:
            storage.exposed = np.ascontiguousarray(host, array._layout.form.dtype)
        elif storage.device.shares_memory and storage.size:
            storage.exposed = stored(array).buffer.memory
        else:
            storage.exposed = transfers.hand_over(stored(array))
    if host is not None and array is argument and (is_plain(host) or not storage.size):
        return host
    # Pooled memory goes out with its storage as the owner; in `exposed`, that would be a cycle.
    pooled = storage.device.shares_memory and storage.size and host is None
    view = shaped(transfers.hand_over(storage) if pooled else storage.exposed, array._layout)
    if host is not None and not host.flags.writeable:
        view.flags.writeable = False
    return view


def download(array: Array) -> NDArray[Any]:
    """A packed copy of an array's pixels."""
    _check_readable()
    layout, storage = array._layout, array._storage
    if storage.exposed is not None:
        return shaped(storage.exposed, layout).copy()
    if storage.buffer is None and storage.host is not None:
        return shaped(np.ascontiguousarray(storage.host, layout.form.dtype), layout).copy()
    form = layout.form
    if layout.contiguous or not form.size:
        return form.device.transfers.read(stored(array), layout.offset, form.shape, form.dtype)
    packed = allocated(form.packed)
    realise([], [(ref_of(array), packed, form.packed)])
    return form.device.transfers.read(packed, 0, form.shape, form.dtype)
