"""Many images through one function, with each of its kernels launched once for all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from cvcl.engine.array import CLASSES, Array, allocated, wrap
from cvcl.engine.layout import OFFSET, VIEW, Form, Layout, form_of, items_of, layout_of, moved_block
from cvcl.engine.plan import Job, plan_for
from cvcl.engine.recipe import Builder, recipe_for
from cvcl.engine.steps import Step
from cvcl.engine.tape import Write, buffer_of, execute, prepare, state
from cvcl.errors import Text, bad
from cvcl.runtime.memory import Storage

# A kernel cannot read pointers from memory, so it takes one of these numbers of buffers, and each image picks its own.
_CHOICES = (4, 18, 66, 124, 260)
# NVIDIA's grid holds no more in its second dimension.
_MAX_IMAGES = 65535
# Temporaries of all images in a launch live at once; more than this waits for the next launch.
_MAX_TEMPORARY_BYTES = 1 << 29
_NUMBERS = [OFFSET.pack(choice) for choice in range(_CHOICES[-1])]
_Work: TypeAlias = tuple[Job, list[Storage]]


def run_batch(body: Callable[..., Any], images: Any, rest: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Record `body` for each image, then compute the stacked results. Needs a tape."""
    if isinstance(images, Array):
        layout = images._layout
        if len(layout.strides) < 3:
            raise bad("images", Text(f"of shape {layout.form.shape}"), "(N, H, W) or (N, H, W, C)")
        images = [wrap(images._on_host, images._storage, each) for each in items_of(layout)]
    if not len(images):
        raise bad("images", Text("empty"), "at least one image")
    for each in (*rest, *kwargs.values()):
        if isinstance(each, list) and len(each) != len(images):
            raise bad("a list argument", Text(f"{len(each)} long"), f"one value for each of the {len(images)} images")

    def named(at: int) -> dict[str, Any]:
        return {name: each[at] if isinstance(each, list) else each for name, each in kwargs.items()}

    rows = zip(images, *[each if isinstance(each, list) else [each] * len(images) for each in rest], strict=True)
    results = [body(*row, **named(at)) if kwargs else body(*row) for at, row in enumerate(rows)]
    writes: list[list[Write]] = [[] for _ in results]
    stacked = _stacked(results, writes)
    # Jobs are not cached: each image's numbers are likely new.
    _run_together([(Job(*key), slots) for key, slots in map(prepare, filter(None, writes))])
    return stacked


def _stacked(results: Sequence[Any], writes: list[list[Write]]) -> Any:
    """The stack of one result of each image. Adds the writes that fill it."""
    first = results[0]
    if isinstance(first, (tuple, list)) and any(isinstance(each, (Array, np.ndarray)) for each in first):
        return tuple(_stacked(column, writes) for column in zip(*results, strict=True))
    if isinstance(first, dict):
        return {key: _stacked([each[key] for each in results], writes) for key in first}
    if not isinstance(first, Array):
        return None if first is None else np.array(results)

    form = first._layout.form
    shape = (len(results) * form.shape[0], *form.shape[1:]) if len(form.shape) == 4 else (len(results), *form.shape)
    layout = form_of(form.device, shape, form.dtype).packed
    storage = allocated(layout)
    on_host = True
    for at, result in enumerate(results):
        if not isinstance(result, Array):
            raise bad(f"the result for image {at}", Text("not an array"), f"{form.dtype} {form.shape}, as for image 0")
        own = result._layout.form
        if own is not form and (own.shape, own.dtype) != (form.shape, form.dtype):
            got = Text(f"{own.dtype} {own.shape}")
            raise bad(f"the result for image {at}", got, f"{form.dtype} {form.shape}, as for image 0")
        made = result._storage.node
        if made is None or result._layout is not made[0].recipe.graph.results[made[1]][0]:
            # The copy of a view, perhaps (C, H, W) of an image, is a stage that knows how to store it.
            made = results[at].copy()._storage.node
        written = made[0].recipe.graph.written[made[1]]
        writes[at].append((made, storage, layout_of(written.form, written.strides, at * form.nbytes)))
        on_host = on_host and result._on_host
    return wrap(on_host, storage, layout)


def run_alike(
    build: Builder,
    args: tuple[Any, ...],
    example: Form,
    images: Sequence[Any],
    numbers: Callable[[Sequence[int], Sequence[int]], Iterable[bytes]],
) -> Array | None:
    """Stack a builder's 4-D results for UMats of any sizes, from one plan; None if they are not all like `example`.

    Running the builder for each size takes twenty times as long. It must make one kernel, in which a new size changes
    nothing but the first stage's args; `numbers` gives those, packed, from all the widths and heights.
    """
    if state.tape is not None or set(map(type, images)) != {CLASSES[False]}:
        return None
    storages = [each._storage for each in images]
    wholes, offsets, heights, widths = zip(*[each._window for each in images], strict=True)
    device, access = example.device, example.packed.access
    alike = all(each.is_image and each.access == access and each.form.device is device for each in set(wholes))
    if not alike or min(widths + heights) < 2 or any(each.buffer is None for each in set(storages)):
        return None
    recipe = recipe_for(build, args, example)
    graph = recipe.graph
    form, written = graph.results[0][0].form, graph.written[0]
    # The second image's place is aligned only if all are.
    plan = plan_for((example.packed, graph, written.moved(form.nbytes).model), (1, 0, 0, 0), ((),))
    (launch,) = plan.launches
    layout = form_of(form.device, (len(images), *form.shape[1:]), form.dtype).packed
    storage = allocated(layout)
    xstep, cstep = example.packed.xstep, example.packed.cstep
    views = map(VIEW.pack, offsets, [each.ystep for each in wholes], repeat(xstep), repeat(cstep), widths, heights)
    columns = [
        views,
        numbers(widths, heights),
        *map(repeat, recipe.pieces[1:]),
        _places(written, len(images)),
        *map(repeat, plan.pieces),
    ]
    blocks = list(map(b"".join, zip(repeat(launch.grid), *launch.pick(columns), strict=False)))
    used = [storage] * (2 * len(images))
    used[::2] = storages
    _launch(launch.step, blocks, used, launch.size[0])
    result: Array = wrap(False, storage, layout)
    return result


@lru_cache(64)
def _places(written: Layout, count: int) -> list[bytes]:
    """The packed view of each result in a stack."""
    return [moved_block(written.block, at * written.form.nbytes) for at in range(count)]


def _run_together(jobs: list[_Work]) -> None:
    alike: dict[tuple[Step, ...], list[_Work]] = {}
    for job in jobs:
        alike.setdefault(job[0].plan.steps, []).append(job)
    freezing = state.tape is not None and state.tape.captured is not None
    for steps, group in alike.items():
        if freezing or not all(step.batches for step in steps):
            for job in group:
                execute(*job)
            continue
        plans = {job.plan for job, _ in group}
        most = _MAX_TEMPORARY_BYTES // max(sum(plan.temporaries) + 1 for plan in plans) + 1
        for start in range(0, len(group), most):
            _launch_all(steps, group[start : start + most])


def _launch_all(steps: tuple[Step, ...], jobs: list[_Work]) -> None:
    for job, slots in jobs:
        slots += job.tables
        if sizes := job.plan.temporaries:
            # The slot between is that of the scratch, which only reductions use.
            slots += slots[0], *[Storage(job.plan.device, size, size) for size in sizes]
    for at, step in enumerate(steps):
        blocks, used, longest = [], list[Storage](), 0
        for job, slots in jobs:
            launch = job.plan.launches[at]
            blocks.append(job.blocks[at])
            used += launch.take(slots)
            longest = max(longest, launch.size[0])
        _launch(step, blocks, used, longest)


def _launch(step: Step, blocks: list[bytes], used: list[Storage], size: int) -> None:
    """Launch one kernel for as many images at a time as its buffer arguments allow. `used` has each image's in turn."""
    device = step.device
    limit = max(count for count in _CHOICES if 8 * (count + 2) <= device.max_argument_bytes)
    each = len(used) // len(blocks)
    start, ahead = 0, _MAX_IMAGES
    while start < len(blocks):
        now = used[start * each : (start + ahead) * each]
        distinct = list(dict.fromkeys(now))
        count = (len(now) if len(distinct) <= limit else now.index(distinct[limit])) // each
        del now[count * each :]
        choices = dict(zip(dict.fromkeys(now), _NUMBERS, strict=False))
        # A row of the table is an image's block, and then its choices.
        rows = [b""] * (count * (each + 1))
        rows[:: each + 1] = blocks[start : start + count]
        for at in range(each):
            rows[at + 1 :: each + 1] = map(choices.__getitem__, now[at::each])
        buffers = list(map(buffer_of, choices))
        taken = next(taken for taken in _CHOICES if taken >= len(buffers))
        table, offset = device.transfers.constant(b"".join(rows))
        buffers += [*buffers[:1] * (taken - len(buffers)), table.buffer]
        device.launch(step.kernel(taken), buffers, OFFSET.pack(offset), (size, count), (step.group, 1))
        # Looking no further than this keeps the time in proportion to the images.
        start, ahead = start + count, min(2 * count, _MAX_IMAGES)
