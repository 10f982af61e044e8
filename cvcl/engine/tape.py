"""Recording calls instead of launching them, and running what was recorded when its values are needed."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.array import Array, upload
from cvcl.engine.layout import Layout
from cvcl.engine.outline import Overlaps
from cvcl.engine.plan import Job, job_for
from cvcl.engine.recipe import Recipe, recipe_for
from cvcl.engine.views import view_of
from cvcl.errors import error
from cvcl.runtime.memory import Storage

# A longer chain is run in pieces, which bounds recursion and the cost of planning.
MAX_DEPTH = 64

# Result k of a recorded call, as (node, k), or an array in memory, as (storage, layout). A node reads what its
# sources were when it was recorded: a later write makes a new node, or first runs the nodes that would see it.
Ref: TypeAlias = tuple[Any, Any]
# A ref, and the storage and layout to write it to.
Write: TypeAlias = tuple[Ref, Storage, Layout]


class NeedsValues(error):
    """A body asked for pixels or numbers while its launches were being captured."""


class Deferred:
    """Stands for a number in a body that is being frozen. It may be returned, and nothing else."""

    def __init__(self, array: Array, finish: Callable[[NDArray[Any]], Any]) -> None:
        self.array = array
        self.finish = finish

    def _refuse(self, *_: object) -> Any:
        raise NeedsValues("the body uses a value that it read before its end; a frozen plan can only return one")

    __bool__ = __int__ = __float__ = __index__ = __iter__ = __getitem__ = __array__ = __hash__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __round__ = __format__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _refuse


class Node:
    """A recorded call."""

    __slots__ = ("depth", "recipe", "refs")

    def __init__(self, recipe: Recipe, refs: list[Ref], depth: int) -> None:
        self.recipe = recipe
        self.refs = refs
        self.depth = depth


class Tape:
    """The state of one fused call."""

    __slots__ = ("captured", "hosts", "made", "pending")

    def __init__(self) -> None:
        self.pending: list[weakref.ref[Storage]] = []
        # The stand-ins of the call's ndarray arguments, by the ndarray's id.
        self.hosts: dict[int, Array] = {}
        # While freezing: the jobs that ran, and the storages that they made.
        self.captured: list[tuple[Job, list[Storage]]] | None = None
        self.made: list[Storage] = []

    def sharing(self, host: NDArray[Any]) -> list[Array]:
        """The stand-ins of the arguments that may lie in an ndarray's memory."""
        return [each for each in self.hosts.values() if np.may_share_memory(each._storage.host, host)]

    def waiting(self) -> list[Storage]:
        """The recorded results that something still refers to."""
        alive = []
        for ref in self.pending:
            if (storage := ref()) is not None and storage.node:
                alive.append(storage)
        if len(self.pending) > MAX_DEPTH:
            self.pending = list(map(weakref.ref, alive))
        return alive


class _State(threading.local):
    tape: Tape | None = None


state = _State()


def ref_of(array: Array) -> Ref:
    storage, layout = array._storage, array._layout
    made: Ref | None = storage.node
    if made is not None:
        node, which = made
        stored = node.recipe.graph.written[which]
        if node.depth < MAX_DEPTH:
            if layout is stored:
                return made
            view = recipe_for(view_of, (stored, layout), stored.form)
            if view.graph.outputs:
                return Node(view, [made], node.depth + 1), 0
        realise([storage])
    return storage, layout


def realise(storages: Sequence[Storage], more: Sequence[Write] = ()) -> None:
    """Compute recorded results, and do `more` writes, in as few kernels as pays."""
    # Plain loops throughout: this runs on every fused call, and before Python 3.12 a comprehension is a call.
    writes = []
    for storage in storages:
        node, which = made = storage.node
        writes.append((made, storage, node.recipe.graph.written[which]))
    writes += more
    key, slots = prepare(writes)
    execute(job_for(*key), slots)
    for storage in storages:
        storage.node = None
    tape = state.tape
    if tape is not None and tape.captured is not None:
        tape.made += storages


def prepare(writes: Sequence[Write]) -> tuple[tuple[Any, ...], list[Storage]]:
    """Return the arguments of a `Job` for some writes, and the storages that it runs on."""
    entries: list[Layout | Recipe] = []
    wires: list[int] = []
    slots: list[Storage] = []
    seen: dict[Any, int] = {}
    refs = []
    for write in writes:
        refs.append(write[0])
    for ref in refs:
        source, detail = ref
        if type(source) is Node:
            if source not in seen:
                seen[source] = len(entries)
                entries.append(source.recipe)
                refs += source.refs
            wires += seen[source], detail
        else:
            if ref not in seen:
                seen[ref] = len(entries)
                entries.append(detail)
                slots.append(source)
            wires += seen[ref], 0
    overlaps: tuple[Overlaps, ...] = ()
    for _, storage, layout in writes:
        overlaps += (_overlaps(seen, storage, layout) if storage in slots else (),)
        entries.append(layout)
        slots.append(storage)
    return (tuple(entries), tuple(wires), overlaps), slots


def _overlaps(seen: dict[Any, int], storage: Storage, layout: Layout) -> Overlaps:
    sharing = [(at, key[1]) for key, at in seen.items() if type(key) is tuple and key[0] is storage]
    return tuple([(at, other.same_elements(layout)) for at, other in sharing])


def buffer_of(storage: Storage) -> Any:
    """A storage's buffer, uploading its ndarray or allocating it if it has none."""
    if storage.buffer is None:
        if storage.host is not None:
            upload(storage)
        else:
            storage.buffer = storage.device.pool.take(storage.size)
    return storage.buffer


def execute(job: Job, slots: list[Storage]) -> None:
    buffers: list[Any] = []
    for storage in slots:
        buffer = storage.buffer
        # An argument that only lends its shape, such as the array that a fill overwrites, is not uploaded.
        if buffer is None and len(buffers) not in job.plan.outline.unread:
            buffer = buffer_of(storage)
        buffers.append(buffer)
    job.run(buffers)
    tape = state.tape
    if tape is not None and tape.captured is not None:
        tape.captured.append((job, slots))


def readers_of(storage: Storage) -> list[Storage]:
    """The recorded results that read a storage, and so must be computed before it is written."""
    if state.tape is None:
        return []
    verdicts: dict[Node, bool] = {}
    return [each for each in state.tape.waiting() if _reads(each.node[0], storage, verdicts)]


def _reads(source: Any, storage: Storage, verdicts: dict[Node, bool]) -> bool:
    # Not a closure: one that calls itself is a cycle, which would keep the storage out of the pool.
    if type(source) is not Node:
        return source is storage
    if source not in verdicts:
        verdicts[source] = any(_reads(each, storage, verdicts) for each, _ in source.refs)
    return verdicts[source]
