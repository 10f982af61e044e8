"""`run`: the one way in which an operation's builder meets its arrays."""

from __future__ import annotations

import itertools
import operator
import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.array import Array, Image, adopt, is_plain, wrap, write_back
from cvcl.engine.graph import Value, copied
from cvcl.engine.layout import Form, Layout
from cvcl.engine.pixels import download, exposed, stored
from cvcl.engine.plan import Plan
from cvcl.engine.recipe import Builder, Recipe, hashable, recipe_for
from cvcl.engine.tape import MAX_DEPTH, NeedsValues, Node, Ref, Tape, readers_of, realise, ref_of, state
from cvcl.errors import Text, bad, error
from cvcl.runtime import selection
from cvcl.runtime.memory import Storage

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

R = TypeVar("R")


class _Absent:
    """An optional array that was not given."""

    _layout = _storage = None
    _on_host = False


ABSENT: Any = _Absent()
_MAX_SHORTCUTS = 1024
# Plain calls on UMats that were seen before.
_shortcuts: OrderedDict[tuple[Any, ...], tuple[Plan, Recipe]] = OrderedDict()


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
    try:
        key = [build, args]
        buffers = []
        for array in arrays:
            key.append(array._layout)
            if array is not ABSENT:
                buffer = array._storage.buffer
                if buffer is None or array._on_host:
                    raise AttributeError
                buffers.append(buffer)
        if dst is not None:
            target = dst._storage.buffer
            if target is None or dst._on_host:
                raise AttributeError
            key += dst._layout, *[buffer is target for buffer in buffers], None
    except AttributeError:
        # An ndarray, a stand-in, or several destinations.
        key = []
    signature = tuple(key)
    try:
        shortcut = _shortcuts.get(signature)
    except TypeError:
        signature = (build, args := hashable(args), *key[2:])
        shortcut = _shortcuts.get(signature)
    if shortcut is None and not (key and (shortcut := _shortcut(signature, build, arrays, args, dst))):
        return _run_once(build, arrays, args, dst)
    assert shortcut is not None
    plan, recipe = shortcut
    if dst is not None:
        buffers.append(target)
        plan.run(buffers)
        return dst
    device = plan.device
    results = []
    for layout, size in recipe.results:
        buffer = device.pool.take(size)
        buffers.append(buffer)
        results.append(wrap(False, Storage(device, layout.form.nbytes, size, buffer), layout))
    plan.run(buffers)
    return results[0] if recipe.single else tuple(results)


def _shortcut(
    signature: tuple[Any, ...], build: Builder, arrays: Sequence[Image], args: tuple[Any, ...], dst: Any
) -> tuple[Plan, Recipe] | None:
    """Plan a call on UMats, and remember it. None if there is no result, or `dst` cannot be written directly."""
    recipe = recipe_for(build, args, *[None if array is ABSENT else array._layout.form for array in arrays])
    if not recipe.outputs:
        return None
    written = recipe.written
    if dst is not None:
        if not recipe.single or (aimed := _aimed(recipe, 0, dst)) is None:
            return None
        written = [aimed]
    given = [array for array in arrays if array is not ABSENT]
    sharing = tuple(at for at, array in enumerate(given) if dst is not None and array._storage is dst._storage)
    call = recipe, tuple([(at, 0) for at in range(len(given))])
    targets = tuple([((len(given), which), layout, sharing) for which, layout in enumerate(written)])
    if len(_shortcuts) >= _MAX_SHORTCUTS:
        _shortcuts.popitem(last=False)
    shortcut = _shortcuts[signature] = Plan((*[array._layout for array in given], call), targets), recipe
    return shortcut


def fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    """Whether an array of this shape can be the `dst` of a result; (H, W, 1) serves for (H, W)."""
    return shape == wanted or (len(wanted) == 2 and shape == (*wanted, 1))


def _aimed(recipe: Recipe, which: int, dst: Array) -> Layout | None:
    """The layout in which to write a result straight into `dst`, if there is one."""
    layout, shown, written = dst._layout, recipe.shown[which], recipe.written[which]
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
    """A plain call with ndarrays or several results: a fused call of one node."""
    dsts = dst if isinstance(dst, (tuple, list)) else (dst,)
    device = device_of((*arrays, *dsts))
    tape = Tape()
    hosts = [each for each in (*arrays, *dsts) if isinstance(each, np.ndarray)]
    # A kernel cannot write an ndarray in place if another argument is a different view of its memory.
    outs = [each for each in dsts if isinstance(each, np.ndarray)]
    unsafe = [each for each in outs if any(tangled((each, other)) for other in hosts)]
    for position, array in enumerate(arrays):
        if not isinstance(array, Array) and array is not ABSENT and not any(array is each for each in unsafe):
            tape.hosts[id(array)] = adopt(array, device, _name(build, position))
    for each in outs if device.shares_memory and not unsafe else ():
        if id(each) not in tape.hosts:
            tape.hosts[id(each)] = adopt(each, device, "dst")
    return played(tape, _record, tape, build, arrays, args, dst)


def tangled(arrays: Sequence[NDArray[Any]]) -> bool:
    """Whether two different ndarrays among these may lie in the same memory."""
    return any(a is not b and np.may_share_memory(a, b) for a, b in itertools.combinations(arrays, 2))


def played(tape: Tape, body: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Record `body`, compute all that outlives it, and give stand-ins among its results back as ndarrays."""
    state.tape = tape
    try:
        try:
            result = body(*args, **kwargs)
        finally:
            # Also after an error: a UMat that the body stored somewhere must hold its pixels.
            if waiting := tape.waiting():
                realise(waiting)
        return result if type(result) is Array._classes[False] else _exported(result, tape)
    finally:
        state.tape = None
        for standin in tape.hosts.values():
            write_back(standin)
            if not standin._storage.size:
                # Kernels must be done with an ndarray's own memory before its owner gets it back.
                standin._storage.device.finish()


def mapped(result: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` to a result, or to each item in its tuples, lists and dicts."""
    if isinstance(result, (tuple, list)):
        items = [mapped(each, change) for each in result]
        if all(map(operator.is_, items, result)):
            return result
        return type(result)(*items) if hasattr(result, "_fields") else type(result)(items)
    if type(result) is dict:
        return {key: mapped(each, change) for key, each in result.items()}
    return change(result)


def _exported(result: Any, tape: Tape) -> Any:
    """Replace the stand-ins in a result with ndarrays."""

    def export(each: Any) -> Any:
        if not isinstance(each, Array) or not each._on_host:
            return each
        return each._storage.host if tape.hosts.get(id(each._storage.host)) is each else exposed(each)

    return mapped(result, export)


def _record(tape: Tape, build: Builder, arrays: Sequence[Any], args: tuple[Any, ...], dst: Any) -> Any:
    refs: list[Ref] = []
    forms: list[Form | None] = []
    depth, on_host = 0, True
    for array in arrays:
        if not isinstance(array, Array):
            if array is ABSENT:
                forms.append(None)
                continue
            known = tape.hosts.get(id(array))
            name = _name(build, len(forms))
            array = known if known is not None else adopt(array, device_of((*arrays, dst)), name, own=True)
        if array._storage.exposed is not None:
            array = adopt(exposed(array), array._storage.device, "array", own=True)
        storage, layout = array._storage, array._layout
        ref = storage.node
        if ref is None:
            ref = storage, layout
        else:
            if ref[0].recipe.written[ref[1]] is not layout or ref[0].depth >= MAX_DEPTH:
                ref = ref_of(array)
            if type(ref[0]) is Node and ref[0].depth > depth:
                depth = ref[0].depth
        refs.append(ref)
        forms.append(layout.form)
        if not array._on_host:
            on_host = False
    try:
        recipe = recipe_for(build, args, *forms)
    except TypeError:
        recipe = recipe_for(build, hashable(args), *forms)
    node = Node(recipe, refs, depth + 1)
    if dst is None and recipe.single:
        return _pending(tape, node, 0, on_host) if recipe.outputs else None

    dsts = [dst] if recipe.single else list(dst or ())
    dsts += [None] * (len(recipe.outputs) - len(dsts))
    on_host = on_host and not any(isinstance(each, Array) and not each._on_host for each in dsts)
    results = [_pending(tape, node, which, on_host) for which in range(len(recipe.outputs))]
    for which, each in enumerate(dsts[: len(results)]):
        if each is not None and _deliver(tape, results[which], each):
            results[which] = each
    return (results[0] if results else None) if recipe.single else tuple(results)


def _pending(tape: Tape, node: Node, which: int, on_host: bool) -> Any:
    layout, size = node.recipe.results[which]
    storage = Storage(layout.form.device, layout.form.nbytes, size, None, (node, which))
    tape.pending.append(weakref.ref(storage))
    return wrap(on_host, storage, layout)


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
    layout = made and _aimed(made[0].recipe, made[1], dst)
    if layout is None:
        run(copy_of, (result,), (), dst)
        return True
    if storage.node is not None:
        if layout is storage.node[0].recipe.written[storage.node[1]] is made[0].recipe.written[made[1]]:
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
    views = [each for each in tape.hosts.values() if each._storage.exposed is None]
    views = [each for each in views if np.may_share_memory(each._storage.host, dst)]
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


def read(build: Builder, arrays: Sequence[Image], args: tuple[Any, ...], finish: Callable[[NDArray[Any]], R]) -> R:
    """Run a builder and return `finish` of its result as an ndarray: the way to a Python number."""
    result = run(build, arrays, args)
    if not isinstance(result, Array):
        return finish(result)
    if state.tape is not None and state.tape.captured is not None:
        return Deferred(result, finish)  # type: ignore[return-value]
    return finish(download(result))
