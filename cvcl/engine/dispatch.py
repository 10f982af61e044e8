"""`run`: the one way in which an operation's builder meets its arrays."""

from __future__ import annotations

import itertools
import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.array import (
    CLASSES,
    Array,
    Image,
    adopt,
    can_borrow,
    handed_over,
    is_plain,
    resident,
    snapshot,
    wrap,
    write_back,
)
from cvcl.engine.graph import Value, copied
from cvcl.engine.layout import Layout
from cvcl.engine.pixels import download, exposed, stored
from cvcl.engine.plan import Job
from cvcl.engine.playing import played
from cvcl.engine.recipe import Builder, Graph, hashable, recipe_for
from cvcl.engine.tape import MAX_DEPTH, Deferred, NeedsValues, Node, Ref, Tape, readers_of, realise, ref_of, state
from cvcl.errors import Text, bad, error
from cvcl.runtime import selection
from cvcl.runtime.memory import Storage

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

R = TypeVar("R")


# An optional array that was not given.
ABSENT: Any = object()
_MAX_SHORTCUTS = 1024
# Plain calls that were seen before.
_shortcuts: OrderedDict[tuple[Any, ...], tuple[Job, Graph]] = OrderedDict()


def optional(array: Image | None) -> Image:
    """Mark an array that may be None; its builder then gets None."""
    return ABSENT if array is None else array


def run(build: Builder, arrays: Sequence[Image], args: tuple[Any, ...] = (), dst: Any = None) -> Any:
    """Call `build(*arrays, *args)` on values, and compute or record what it returns.

    A builder that returns a tuple takes a tuple for `dst`. Lists in `args` reach it as tuples, and arrays as `Fixed`.
    """
    tape = state.tape
    if tape is not None:
        return _record(tape, build, arrays, args, dst)
    key: list[Any] = [build, args]
    buffers = []
    umat = CLASSES[False]
    for array in arrays:
        if type(array) is umat and (buffer := array._storage.buffer) is not None:
            key.append(array._layout)
            buffers.append(buffer)
        elif array is ABSENT:
            key.append(None)
        else:
            return _run_on_hosts(build, arrays, args, dst)
    if dst is not None:
        if type(dst) is not umat or (target := dst._storage.buffer) is None:
            return _run_on_hosts(build, arrays, args, dst)
        key += dst._layout, *[buffer is target for buffer in buffers], None
    signature = tuple(key)
    try:
        shortcut = _shortcuts.get(signature)
    except TypeError:
        signature = (build, args := hashable(args), *key[2:])
        shortcut = _shortcuts.get(signature)
    if shortcut is None and not (shortcut := _shortcut(signature, build, arrays, args, dst)):
        return _run_once(build, arrays, args, dst)
    job, graph = shortcut
    if dst is not None:
        buffers.append(target)
        job.run(buffers)
        return dst
    results: tuple[Any, ...] = ()
    for layout, size in graph.results:
        form = layout.form
        device = form.device
        buffer = device.pool.take(size)
        buffers.append(buffer)
        results += (wrap(False, Storage(device, form.nbytes, size, buffer), layout),)
    job.run(buffers)
    return results[0] if graph.single else results


def _shortcut(
    signature: tuple[Any, ...], build: Builder, arrays: Sequence[Image], args: tuple[Any, ...], dst: Any
) -> tuple[Job, Graph] | None:
    """Plan a call on UMats, and remember it. None if there is no result, or `dst` cannot be written directly."""
    recipe = recipe_for(build, args, *[None if array is ABSENT else array._layout.form for array in arrays])
    graph = recipe.graph
    if not graph.outputs:
        return None
    given = [array for array in arrays if array is not ABSENT]
    written, overlaps = graph.written, []
    if dst is not None:
        if not graph.single or (aimed := _aimed(graph, 0, dst)) is None:
            return None
        written = [aimed]
        for at, array in enumerate(given):
            if array._storage is dst._storage:
                overlaps.append((at, array._layout.same_elements(aimed)))
    # Not through `prepare`, for which an array that is given twice is one: in a later call they may be two.
    entries = (*[array._layout for array in given], recipe, *written)
    job = Job(entries, _wires(len(given), len(written)), (tuple(overlaps),) * len(written))
    if len(_shortcuts) >= _MAX_SHORTCUTS:
        _shortcuts.popitem(last=False)
    shortcut = _shortcuts[signature] = job, graph
    return shortcut


@lru_cache(256)
def _wires(arrays: int, results: int) -> tuple[int, ...]:
    """Those of one call, which stands after its arrays."""
    pairs = [(arrays, which) for which in range(results)] + [(at, 0) for at in range(arrays)]
    return tuple(itertools.chain(*pairs))


def _run_on_hosts(build: Builder, arrays: Sequence[Any], args: tuple[Any, ...], dst: Any) -> Any:
    """A plain call whose ndarrays become UMats for its length."""
    device = device_of((*arrays, dst))
    direct = dst is None or isinstance(dst, Array)
    if not (direct or (can_borrow(dst, device) and dst.flags.writeable and _is_apart(dst, arrays))):
        return _run_once(build, arrays, args, dst)
    lent: dict[int, Any] = {}
    umats: list[Any] = []
    on_host = True
    for array in arrays if dst is None else (*arrays, dst):
        if isinstance(array, Array):
            if array._on_host or array._storage.buffer is None:
                return _run_once(build, arrays, args, dst)
            # It may be of a subclass.
            array, on_host = wrap(False, array._storage, array._layout), False
        elif array is not ABSENT:
            if id(array) not in lent:
                lent[id(array)] = resident(array, device, _name(build, len(umats)))
            array = lent[id(array)]
        umats.append(array)
    target = None if dst is None else umats.pop()
    handed = None
    try:
        result = run(build, umats, args, target)
        if result is None or result is target or not on_host:
            return dst if result is target else result
        handed = tuple(map(handed_over, result)) if type(result) is tuple else handed_over(result)
        return handed
    finally:
        # Kernels must be done with an ndarray's own memory before its owner gets it back; handing over has waited.
        if handed is None and device.shares_memory:
            device.finish()


def _is_apart(dst: Any, arrays: Sequence[Any]) -> bool:
    """Whether a kernel may write an ndarray in place: no other argument is a different view of its memory."""
    return not any(
        each is not dst and isinstance(each, np.ndarray) and np.may_share_memory(each, dst) for each in arrays
    )


def fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    """Whether an array of this shape can be the `dst` of a result; (H, W, 1) serves for (H, W)."""
    return shape == wanted or (len(wanted) == 2 and shape == (*wanted, 1))


def _aimed(graph: Graph, which: int, dst: Array) -> Layout | None:
    """The layout in which to write a result straight into `dst`, if there is one."""
    layout, shown, written = dst._layout, graph.results[which][0], graph.written[which]
    if layout.form.dtype != shown.form.dtype or not fits(layout.form.shape, shown.form.shape):
        return None
    if layout.form.device is not shown.form.device:
        raise error("dst is on another device than the sources; expected one device")
    if any(stride == 0 and size > 1 for size, stride in zip(layout.form.shape, layout.strides, strict=True)):
        raise bad("dst", Text("a broadcast view"), "an array whose elements are distinct")
    if written is shown:
        return layout
    return written.moved(layout.offset) if layout.contiguous else None


def device_of(arrays: Sequence[Any]) -> Device:
    for array in arrays:
        if isinstance(array, Array):
            return array._storage.device
    return selection.current()


def _name(build: Builder, position: int) -> str:
    code = build.__code__
    return code.co_varnames[position] if position < code.co_argcount else f"array {position}"


def _run_once(build: Builder, arrays: Sequence[Any], args: tuple[Any, ...], dst: Any) -> Any:
    """A plain call that has no shortcut, as one with several destinations: a fused call of one node."""
    dsts = dst if isinstance(dst, (tuple, list)) else (dst,)
    device = device_of((*arrays, *dsts))
    tape = Tape()
    outs = [each for each in dsts if isinstance(each, np.ndarray)]
    unsafe = [each for each in outs if not _is_apart(each, (*arrays, *outs))]
    for position, array in enumerate(arrays):
        if not isinstance(array, Array) and array is not ABSENT and not any(array is each for each in unsafe):
            tape.hosts[id(array)] = adopt(array, device, _name(build, position))
    for each in outs if device.shares_memory and not unsafe else ():
        if id(each) not in tape.hosts:
            tape.hosts[id(each)] = adopt(each, device, "dst")
    return played(tape, _record, (tape, build, arrays, args, dst))


def _record(tape: Tape, build: Builder, arrays: Sequence[Any], args: tuple[Any, ...], dst: Any) -> Any:
    refs: list[Ref] = []
    key: list[Any] = [build, args]
    depth, on_host = 0, True
    for array in arrays:
        if type(array) is CLASSES[False]:
            on_host = False
        elif array is ABSENT:
            key.append(None)
            continue
        else:
            array = _readable(tape, array, build, len(key) - 2, (*arrays, dst))
            on_host = on_host and array._on_host
        storage, layout = array._storage, array._layout
        ref = storage.node
        if ref is None:
            ref = storage, layout
        else:
            node = ref[0]
            if node.recipe.graph.written[ref[1]] is not layout or node.depth >= MAX_DEPTH:
                node, _ = ref = ref_of(array)
            if type(node) is Node and node.depth > depth:
                depth = node.depth
        refs.append(ref)
        key.append(layout.form)
    try:
        recipe = recipe_for(*key)
    except TypeError:
        recipe = recipe_for(build, hashable(args), *key[2:])
    node = Node(recipe, refs, depth + 1)
    graph = recipe.graph
    if dst is not None:
        dsts = [dst] if graph.single else list(dst)
        on_host = on_host and not any(isinstance(each, Array) and not each._on_host for each in dsts)
    results: list[Any] = []
    for layout, size in graph.results:
        form = layout.form
        storage = Storage(form.device, form.nbytes, size, None, (node, len(results)))
        tape.pending.append(weakref.ref(storage))
        results.append(wrap(on_host, storage, layout))
    if dst is not None:
        for which, each in enumerate(dsts[: len(results)]):
            if each is not None and _deliver(tape, results[which], each):
                results[which] = each
    return (results[0] if results else None) if graph.single else tuple(results)


def _readable(tape: Tape, array: Any, build: Builder, position: int, given: Sequence[Any]) -> Any:
    """What a recorded call reads for an argument: an ndarray that may yet change is taken as it is now."""
    if not isinstance(array, Array):
        known = tape.hosts.get(id(array))
        array = known if known is not None else snapshot(array, device_of(given), _name(build, position))
    return array if array._storage.exposed is None else snapshot(exposed(array), array._storage.device, "array")


def _deliver(tape: Tape, result: Array, dst: Any) -> bool:
    """Write a result into `dst`, if it fits, after the reads that were recorded before."""
    if not isinstance(dst, (Array, np.ndarray)):
        raise bad("dst", Text(f"of type {type(dst).__name__}"), "an ndarray, a UMat or None")
    form = result._layout.form
    shape, dtype = (
        (dst._layout.form.shape, dst._layout.form.dtype) if isinstance(dst, Array) else (dst.shape, dst.dtype)
    )
    if dtype.newbyteorder("=") != form.dtype or not fits(shape, form.shape):
        return False
    host = dst._storage.host if isinstance(dst, Array) else dst
    if host is not None and not host.flags.writeable:
        raise bad("dst", Text("read-only"), "a writable array")
    if not isinstance(dst, Array):
        dst = tape.hosts.get(id(dst), dst)
    if not isinstance(dst, Array) or dst._storage.exposed is not None:
        _deliver_to_host(tape, result, exposed(dst) if isinstance(dst, Array) else dst)
        return True

    storage, made = dst._storage, result._storage.node
    layout = made and _aimed(made[0].recipe.graph, made[1], dst)
    if layout is None:
        run(copy_of, (result,), (), dst)
        return True
    if storage.node is not None:
        if layout is storage.node[0].recipe.graph.written[storage.node[1]] is made[0].recipe.graph.written[made[1]]:
            # Nothing is in memory yet, so the new call simply takes the old one's place.
            storage.node = made
            return True
        realise([storage])
    result._storage.node = None
    realise(readers_of(storage), [(made, storage, layout)])
    storage.written = True
    return True


def _deliver_to_host(tape: Tape, result: Array, dst: NDArray[Any]) -> None:
    """Write into an ndarray that has no stand-in. It may be another view of an argument, which is then read first."""
    if tape.captured is not None:
        raise NeedsValues("the body writes to an ndarray that is not one of its arguments; a frozen plan cannot")
    views = [each for each in tape.sharing(dst) if each._storage.exposed is None]
    storage = result._storage
    for view in views:
        if readers := readers_of(view._storage):
            realise(readers)
    stored(result)
    for view in views:
        write_back(view)
    if is_plain(dst):
        storage.device.transfers.download(storage, 0, dst)
    else:
        np.copyto(dst, download(result).reshape(dst.shape))
    for view in views:
        if view._storage.size and view._storage.buffer is not None and view._storage.host is not None:
            storage.device.transfers.upload(view._storage.host, view._storage.buffer)


def copy_of(src: Value) -> Value:
    """The builder of a plain copy, which keeps the shape as it is."""
    return copied(src)


def read(build: Builder, arrays: Sequence[Image], args: tuple[Any, ...], finish: Callable[[NDArray[Any]], R]) -> R:
    """Run a builder and return `finish` of its result as an ndarray: the way to a Python number."""
    result = run(build, arrays, args)
    if not isinstance(result, Array):
        return finish(result)
    tape = state.tape
    if tape is not None and tape.captured is not None:
        return Deferred(result, finish)  # type: ignore[return-value]
    form = result._layout.form
    return finish(form.device.transfers.read(stored(result), 0, form.shape, form.dtype))
