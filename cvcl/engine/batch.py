"""Many images through one function, with each of its kernels launched once for all of them."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cvcl.engine.array import Array, allocated, wrap
from cvcl.engine.layout import Form, form_of
from cvcl.engine.plan import SIZE, Launch, Plan, plan_for
from cvcl.engine.recipe import Builder, recipe_for
from cvcl.engine.steps import NO_GRID, Step
from cvcl.engine.tape import Write, buffer_of, execute, prepare, state
from cvcl.errors import Text, bad
from cvcl.runtime.memory import Storage

# A kernel cannot read pointers from memory, so it takes one of these numbers of buffers, and each image picks its own.
_CHOICES = (4, 18, 66, 124, 260)
# NVIDIA's grid holds no more in its second dimension.
_MAX_IMAGES = 65535
# Temporaries of all images in a launch live at once; more than this waits for the next launch.
_MAX_TEMPORARY_BYTES = 1 << 29
_OFFSET = struct.Struct("q")


def run_batch(body: Callable[..., Any], images: Any, rest: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Record `body` for each image, then compute the stacked results. Needs a tape."""
    if isinstance(images, Array):
        layout = images._layout
        if len(layout.strides) < 3:
            raise bad("images", Text(f"of shape {layout.form.shape}"), "(N, H, W) or (N, H, W, C)")
        first = layout.view(layout.form.shape[1:], layout.strides[1:])
        offsets = (at * layout.strides[0] for at in range(layout.form.shape[0]))
        images = [wrap(images._on_host, images._storage, first.moved(offset)) for offset in offsets]
    if not len(images):
        raise bad("images", Text("empty"), "at least one image")
    for each in (*rest, *kwargs.values()):
        if isinstance(each, list) and len(each) != len(images):
            raise bad("a list argument", Text(f"{len(each)} long"), f"one value for each of the {len(images)} images")

    def own(argument: Any, at: int) -> Any:
        return argument[at] if isinstance(argument, list) else argument

    results = [
        body(image, *[own(each, at) for each in rest], **{name: own(each, at) for name, each in kwargs.items()})
        for at, image in enumerate(images)
    ]
    writes: list[list[Write]] = [[] for _ in results]
    stacked = _stacked(results, writes)
    _run_together([prepare(each) for each in writes if each])
    return stacked


def _stacked(results: Sequence[Any], writes: list[list[Write]]) -> Any:
    """The stack of one result of each image. Adds the writes that fill it."""
    first = results[0]
    if isinstance(first, (tuple, list)) and any(isinstance(each, Array) for each in first):
        return tuple(_stacked(column, writes) for column in zip(*results, strict=True))
    if isinstance(first, dict):
        return {key: _stacked([each[key] for each in results], writes) for key in first}
    if not isinstance(first, Array):
        return None if first is None else np.array(results)

    form = first._layout.form
    shape = (len(results) * form.shape[0], *form.shape[1:]) if len(form.shape) == 4 else (len(results), *form.shape)
    layout = form_of(form.device, shape, form.dtype).packed
    storage = allocated(layout)
    for at, result in enumerate(results):
        own = result._layout.form if isinstance(result, Array) else None
        if own is not form and (own is None or (own.shape, own.dtype) != (form.shape, form.dtype)):
            got = Text(f"{own.dtype} {own.shape}" if own else "not an array")
            raise bad(f"the result for image {at}", got, f"{form.dtype} {form.shape}, as for image 0")
        made = result._storage.node
        if made is None or result._layout is not made[0].recipe.shown[made[1]]:
            # The copy of a view, perhaps (C, H, W) of an image, is a stage that knows how to store it.
            result = result.copy()
            made = result._storage.node
        written = made[0].recipe.written[made[1]]
        writes[at].append((made, storage, written.moved(at * form.nbytes)))
    return wrap(all(each._on_host for each in results), storage, layout)


def run_alike(
    build: Builder, args: tuple[Any, ...], example: Form, images: Sequence[Any], numbers: Callable[[Form], bytes]
) -> Array | None:
    """Stack a builder's 4-D results for UMats of any sizes, from one plan; None if they are not all like `example`.

    Planning each image takes ten times as long. The builder must make one kernel, in which a new size changes nothing
    but the first stage's args; `numbers` gives those, packed.
    """
    access = example.packed.access
    if state.tape is not None or not all(
        isinstance(each, Array)
        and not each._on_host
        and each._storage.buffer is not None
        and each._layout.access == access
        and each._layout.form.device is example.device
        and min(each._layout.form.rows, each._layout.form.cols) > 1
        for each in images
    ):
        return None
    recipe = recipe_for(build, args, example)
    form = recipe.shown[0].form
    # The second image's place is aligned only if all are.
    written = recipe.written[0].moved(form.nbytes)
    (launch,) = plan_for((example.packed, (recipe, ((0, 0),))), (((1, 0), written, ()),)).launches
    view, first, target = len(NO_GRID), len(NO_GRID) + len(example.packed.block), launch.block.rindex(written.block)
    rest = first + SIZE.size + len(numbers(example))
    grid, size, later_stages = launch.block[:view], launch.block[first : first + SIZE.size], launch.block[rest:target]
    tail = launch.block[target + _OFFSET.size :]

    layout = form_of(form.device, (len(images), *form.shape[1:]), form.dtype).packed
    storage = allocated(layout)
    launches, buffers = [], []
    for at, each in enumerate(images):
        own = each._layout
        block = grid + own.block + size + numbers(own.form) + later_stages + _OFFSET.pack(at * form.nbytes) + tail
        launches.append(Launch(launch.kernel, launch.slots, block, launch.size, launch.group, launch.step))
        buffers.append([each._storage.buffer, storage.buffer])
    _launch(launch.step, launches, buffers)
    result: Array = wrap(False, storage, layout)
    return result


def _run_together(jobs: list[tuple[Plan, list[Storage]]]) -> None:
    alike: dict[tuple[Step, ...], list[tuple[Plan, list[Storage]]]] = {}
    for job in jobs:
        alike.setdefault(job[0].steps, []).append(job)
    freezing = state.tape is not None and state.tape.captured is not None
    for steps, group in alike.items():
        if freezing or not all(step.batches for step in steps):
            for plan, slots in group:
                execute(plan, slots)
            continue
        most = min(_MAX_TEMPORARY_BYTES // max(sum(plan.temporaries) + 1 for plan, _ in group) + 1, _MAX_IMAGES)
        for start in range(0, len(group), most):
            jobs = group[start : start + most]
            buffers = [[buffer_of(storage) for storage in slots] for _, slots in jobs]
            held = [plan.buffers(own) for (plan, _), own in zip(jobs, buffers, strict=True)]
            for at, step in enumerate(steps):
                _launch(step, [plan.launches[at] for plan, _ in jobs], buffers)
            del held


def _launch(step: Step, launches: list[Launch], buffers: list[list[Any]]) -> None:
    """Launch one kernel for as many images at a time as its buffer arguments allow."""
    device = step.device
    limit = max(count for count in _CHOICES if 8 * (count + 2) <= device.max_argument_bytes)
    pack = struct.Struct(f"{len(launches[0].slots)}q").pack
    done = 0
    while done < len(launches):
        chosen: dict[int, int] = {}
        arguments: list[Any] = []
        rows: list[bytes] = []
        size = 0
        for launch, own in zip(launches[done:], buffers[done:], strict=True):
            used = [own[slot] for slot in launch.slots]
            if len(chosen) + len(used) > limit and rows:
                break
            for buffer in used:
                if id(buffer) not in chosen:
                    chosen[id(buffer)] = len(arguments)
                    arguments.append(buffer)
            rows.append(launch.block + pack(*[chosen[id(buffer)] for buffer in used]))
            size = max(size, launch.size[0])
        count = next(count for count in _CHOICES if count >= len(arguments))
        table, offset = device.transfers.constant(b"".join(rows))
        arguments += [*arguments[:1] * (count - len(arguments)), table.buffer]
        grid = (size, len(rows)), (*launches[0].group, 1)
        device.launch(step.kernel(count), arguments, _OFFSET.pack(offset), *grid)
        done += len(rows)
