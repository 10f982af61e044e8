"""`f.freeze(...)`: the launches of one fused call, repeated on other arrays without its Python."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from cvcl.engine.array import Array, adopt, handed_over, uploaded, wrap, write_back
from cvcl.engine.dispatch import copy_of, device_of, run
from cvcl.engine.layout import Form, Layout
from cvcl.engine.pixels import download, exposed, stored
from cvcl.engine.plan import Job
from cvcl.engine.playing import mapped, played
from cvcl.engine.tape import Deferred, Tape, state
from cvcl.errors import Text, bad, error, public
from cvcl.runtime.memory import Storage


class Frozen:
    """A fixed plan. It takes arrays of its examples' shapes and dtypes, and their other arguments unchanged."""

    def __init__(self, body: Callable[..., Any], examples: tuple[Any, ...]) -> None:
        if state.tape is not None:
            raise error("called inside a fused function; freeze outside it")
        self._device = device = device_of(examples)
        inputs = [_private_copy(each, device) if isinstance(each, (Array, np.ndarray)) else each for each in examples]
        self._expected = [each._layout.form if isinstance(each, Array) else each for each in inputs]
        given = [each._storage for each in inputs if isinstance(each, Array)]
        tape = Tape()
        tape.captured = []

        def own(result: Any) -> Any:
            # An array from outside the body would be shared by the results of all calls.
            foreign = isinstance(result, Array) and not (result._storage.node or result._storage in tape.made + given)
            return run(copy_of, (result,)) if foreign else result

        result = played(tape, lambda: mapped(body(*inputs), own), ())
        made = list(dict.fromkeys(tape.made))
        used = dict.fromkeys(storage for _, slots in tape.captured for storage in slots)
        self._kept = [storage for storage in used if storage not in given and storage not in made]
        index = {storage: at for at, storage in enumerate(given + self._kept + made)}
        self._made = [(storage.nbytes, storage.size) for storage in made]
        self._jobs = [(job, [index[storage] for storage in slots]) for job, slots in tape.captured]
        self._writes = any(storage.written for storage in given)

        def template(each: Any) -> Any:
            array = each.array if isinstance(each, Deferred) else each
            return (
                _Result(index[array._storage], array, each, array._storage in made)
                if isinstance(array, Array)
                else each
            )

        self._result = mapped(result, template)

    @public
    def __call__(self, *args: Any) -> Any:
        if len(args) != len(self._expected):
            raise error(f"got {len(args)} arguments; expected {len(self._expected)}, as when it was frozen")
        if state.tape is not None:
            raise error("a frozen plan cannot run inside a fused function; call the fused function there")
        device = self._device
        storages: list[Storage] = []
        copies, on_host = [], True
        # By slot, how far into its buffer a borrowed ndarray starts.
        offsets: dict[int, int] = {}
        for position, (argument, form) in enumerate(zip(args, self._expected, strict=True)):
            if type(form) is not Form:
                if isinstance(argument, (Array, np.ndarray)) or argument != form:
                    raise bad(f"argument {position}", argument, f"{form!r}, as when it was frozen")
                continue
            if isinstance(argument, Array) and argument._on_host:
                argument = exposed(argument)
            array = argument if isinstance(argument, Array) else adopt(argument, device, f"argument {position}")
            on_host = on_host and array._on_host
            if array._layout is not form.packed or array._on_host:
                own = array._layout.form
                if (own.shape, own.dtype, own.device) != (form.shape, form.dtype, device):
                    got = Text(f"{own.dtype} {own.shape} on {own.device.name}")
                    raise bad(f"argument {position}", got, f"{form.dtype} {form.shape} on {device.name}, as frozen")
                packed = array if self._can_use(array, args) else _private_copy(array, device)
                copies.append((array, packed))
                array = packed
                if array._layout.offset:
                    offsets[len(storages)] = array._layout.offset
            storages.append(stored(array))
        if self._writes and len(set(storages)) < len(storages):
            raise error("two arguments are one array, and the plan writes to one; expected separate arrays")

        storages += self._kept
        for nbytes, size in self._made:
            storages.append(Storage(device, nbytes, size, device.pool.take(size)))
        with device.lock:
            for job, slots in self._jobs:
                if offsets:
                    job = _moved(job, tuple(map(offsets.get, slots)))
                job.run([storages[slot].buffer for slot in slots])
        for array, packed in copies:
            self._settle(array, packed)
        if type(self._result) is _Result:
            return self._result.made_from(storages, offsets, on_host)
        return mapped(
            self._result, lambda each: each.made_from(storages, offsets, on_host) if type(each) is _Result else each
        )

    def _can_use(self, array: Array, args: tuple[Any, ...]) -> bool:
        """Whether the launches can work on an argument where it lies."""
        layout, host = array._layout, array._storage.host
        if host is None or array._storage.size:
            return layout.same_elements(layout.form.packed)
        others = [each for each in args if isinstance(each, np.ndarray)] if self._writes else []
        apart = sum(np.may_share_memory(each, host) for each in others) < 2
        return layout.contiguous and apart

    def _settle(self, array: Array, packed: Array) -> None:
        """Pass the plan's writes on to an argument that was copied or adopted."""
        if self._writes:
            if packed is not array:
                run(copy_of, (packed,), (), array)
            array._storage.written = True
            write_back(array)
        if not array._storage.size:
            self._device.finish()


class _Result:
    """Where a result of a frozen plan lies, and what turns it into a number if it is one."""

    def __init__(self, slot: int, array: Array, returned: Any, made: bool) -> None:
        self.made = made
        self.slot = slot
        self.layout = array._layout
        self.finish = returned.finish if isinstance(returned, Deferred) else None

    def made_from(self, storages: list[Storage], offsets: dict[int, int], on_host: bool) -> Any:
        array = wrap(False, storages[self.slot], self.layout.moved(offsets.get(self.slot, 0)))
        if self.finish:
            return self.finish(download(array))
        if on_host and self.made:
            return handed_over(array)
        return download(array) if on_host else array


@lru_cache(256)
def _moved(job: Job, offsets: tuple[int | None, ...]) -> Job:
    """The same job on arrays that lie further on in their buffers."""
    entries, wires, overlaps = job.key
    shifts = iter(offsets)
    moved = [each.moved(next(shifts) or 0) if isinstance(each, Layout) else each for each in entries]
    return Job(tuple(moved), wires, overlaps)


def _private_copy(array: Any, device: Any) -> Any:
    """A packed UMat with the same pixels."""
    if not isinstance(array, Array):
        return uploaded(array, device, "example")
    return run(copy_of, (wrap(False, stored(array), array._layout),))
