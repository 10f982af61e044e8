"""From recorded calls to launches that are ready to enqueue.

A graph is planned at two levels. Its structure decides the kernels (`_Outline`). Its sizes, offsets and numbers only
fill their arguments (`Plan`), so a new value of those builds nothing.
"""

from __future__ import annotations

import struct
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cvcl.engine.graph import Kind, Value
from cvcl.engine.layout import Layout
from cvcl.engine.partition import Group, Item, Output, Partition
from cvcl.engine.recipe import Recipe
from cvcl.engine.steps import NO_GRID, Step, scratch, step_for
from cvcl.engine.tiling import Part
from cvcl.runtime.memory import Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device, Kernel

# A result of an entry: the entry's position, and which of its results.
Wire: TypeAlias = tuple[int, int]
# An array in memory, or a call and what it reads.
Entry: TypeAlias = Layout | tuple[Recipe, tuple[Wire, ...]]
# A result, where it goes, and the entries that lie in the same buffer.
Target: TypeAlias = tuple[Wire, Layout, tuple[int, ...]]

SIZE = struct.Struct("2i")


class Launch(NamedTuple):
    kernel: Kernel
    slots: tuple[int, ...]
    block: bytes
    size: tuple[int, ...]
    group: tuple[int, ...]
    step: Step


class _Call(NamedTuple):
    """A kernel, the items that are its parts, those among them that it moves as images, and the one that it covers."""

    step: Step
    items: list[int]
    images: list[int]
    domain: int


class _Outline:
    def __init__(self, device: Device, items: tuple[Item, ...], outputs: tuple[Output, ...]) -> None:
        self.partition = Partition(_pruned(items, outputs), outputs)
        self.calls = [self._call(device, group) for group in self.partition.groups]
        self.unplaced = self._unplaced()
        read = {self.partition.root(index) for call in self.calls for index in call.items}
        self.unread = [index for index, item in enumerate(items) if item.stage is None and index not in read]
        self.reduces = any(call.step.tiling.reduces for call in self.calls)

    def _unplaced(self) -> list[tuple[int, int | None]]:
        """What lies in a temporary (None), or in another item's memory, each after that item."""
        partition = self.partition
        found: dict[int, int | None] = {}

        def add(index: int) -> None:
            item = partition.items[index]
            if item.stage is None or index in partition.targets or index in found:
                return
            host = item.tables[0] if partition.in_memory(index) else partition.hosts.get(index)
            if host is not None:
                add(host)
            found[index] = host

        for index in sorted(partition.stored):
            add(index)
        return list(found.items())

    def _call(self, device: Device, group: Group) -> _Call:
        items, origin = self.partition.items, self.partition.origin
        # Loads first, then stages in the order of the graph, which ends with an output.
        order = sorted((group.near | group.far) - group.members)
        order += sorted(group.members, key=lambda index: (origin[index], index))
        place = {index: at for at, index in enumerate(order)}
        parts = []
        for index in order:
            item = items[index]
            if index in group.members and item.stage:
                sources, tables = (tuple(place[each] for each in reads) for reads in (item.sources, item.tables))
                parts.append(
                    Part(item.stage.as_written, sources, tables, item.access if index in group.outputs else None)
                )
            else:
                parts.append(Part(None, (), (), item.access))
        step = step_for(device, tuple(parts))
        loads = sorted(group.near)
        if step.tiling.reduces:
            return _Call(step, order, loads, items[order[-1]].sources[0])
        return _Call(step, order, [order[at] for at in step.tiling.outputs] + loads, order[-1])


_outline_for = lru_cache(512)(_Outline)


class Plan:
    """The launches of one graph. It runs on slots: its arrays in memory, its targets, `fixed`, then temporaries."""

    def __init__(self, entries: tuple[Entry, ...], targets: tuple[Target, ...]) -> None:
        self.device = targets[0][1].form.device
        self.fixed: list[Storage] = []
        self.temporaries: list[int] = []
        self.launches: list[Launch] = []
        self._first_target = sum(isinstance(entry, Layout) for entry in entries)
        self._first_fixed = self._first_target + len(targets)

        values: list[Value] = []
        items: list[Item] = []
        places: dict[int, tuple[int, Layout]] = {}
        sizes: dict[tuple[int, int], int] = {}
        results: list[list[int]] = []
        inputs = 0

        def add(value: Value, layout: Layout, sources: tuple[int, ...] = (), tables: tuple[int, ...] = ()) -> int:
            size = sizes.setdefault((value.form.rows, value.form.cols), len(sizes))
            items.append(Item(value.stage, sources, tables, size, layout.access, layout.contiguous))
            values.append(value)
            return len(values) - 1

        for entry in entries:
            if isinstance(entry, Layout):
                places[len(items)] = inputs, entry
                inputs += 1
                results.append([add(Value(entry.form), entry)])
                continue
            recipe, wires = entry
            local = [results[position][which] for position, which in wires]
            for value, sources, tables in recipe.wiring:
                layout = value.form.packed if value.shown else value.layout or value.form.packed
                if value.storage:
                    places[len(items)] = self._fix(value.storage), layout
                local.append(add(value, layout, tuple([local[k] for k in sources]), tuple([local[k] for k in tables])))
            results.append([local[k] for k in recipe.outputs])

        outputs = []
        for (position, which), layout, sharing in targets:
            shared = [results[each][0] for each in sharing]
            overlaps = tuple((index, places[index][1].same_elements(layout)) for index in shared)
            outputs.append(Output(results[position][which], layout.access, layout.contiguous, overlaps))
        outline = _outline_for(self.device, tuple(items), tuple(outputs))
        for index, position in outline.partition.targets.items():
            places[index] = self._first_target + position, targets[position][1]
        self.unread = [places[index][0] for index in outline.unread if index in places and not values[index].storage]
        self._bind(outline, values, places)
        self._buffers = [storage.buffer for storage in self.fixed]
        self.steps = tuple([launch.step for launch in self.launches])

    def _fix(self, storage: Storage) -> int:
        if storage not in self.fixed:
            self.fixed.append(storage)
        return self._first_fixed + self.fixed.index(storage)

    def _bind(self, outline: _Outline, values: list[Value], places: dict[int, tuple[int, Layout]]) -> None:
        partition = outline.partition
        scratch_slot = [self._fix(scratch(self.device))] if outline.reduces else []
        first_temporary = self._first_fixed + len(self.fixed)

        for index, host in outline.unplaced:
            value = values[partition.origin[index]]
            if host is None:
                places[index] = first_temporary + len(self.temporaries), value.form.packed
                self.temporaries.append(size_class(value.form.nbytes))
            else:
                slot, layout = places[host]
                own = value.layout if value.layout and partition.in_memory(index) else value.form.packed
                places[index] = slot, own.moved(layout.offset)

        for step, indices, images, domain in outline.calls:
            slots, block = [], b""
            for index, part in zip(indices, step.tiling.parts, strict=True):
                if part.access:
                    slot, layout = places[index]
                    slots.append(slot)
                    block += layout.block
                if part.stage:
                    value = values[partition.origin[index]]
                    block += SIZE.pack(value.form.cols, value.form.rows) + value.block * bool(part.stage.fields)
            last = values[partition.origin[domain]]
            if not last.size:
                continue
            kernel = step.kernel()
            if step.tiling.last.kind is Kind.WHOLE:
                self.launches.append(
                    Launch(kernel, tuple(slots), NO_GRID + block, last.grid, step.tiling.last.group, step)
                )
                continue
            slots += scratch_slot * step.tiling.reduces
            group = step.group
            for grid, groups in step.grids(last.form, [places[index][1] for index in images]):
                self.launches.append(Launch(kernel, tuple(slots), grid + block, (groups * group,), (group,), step))
        if len(self.temporaries) > 2:
            self._share_temporaries(first_temporary)

    def _share_temporaries(self, first: int) -> None:
        """Let a temporary take the place of one of its size that no later launch reads."""
        last_use = {slot: at for at, launch in enumerate(self.launches) for slot in launch.slots}
        needs, self.temporaries = self.temporaries, []
        moved: dict[int, int] = {}
        busy_until: list[int] = []
        for at, launch in enumerate(self.launches):
            for slot in launch.slots:
                if slot >= first and slot not in moved:
                    size = needs[slot - first]
                    idle = (k for k, held in enumerate(self.temporaries) if held == size and busy_until[k] < at)
                    chosen = next(idle, len(busy_until))
                    self.temporaries[chosen : chosen + 1] = [size]
                    busy_until[chosen : chosen + 1] = [last_use[slot]]
                    moved[slot] = first + chosen
            self.launches[at] = launch._replace(slots=tuple(moved.get(slot, slot) for slot in launch.slots))

    def buffers(self, buffers: list[Any]) -> list[Storage]:
        """Extend the inputs' and targets' buffers to all slots. Keep the result until the launches are enqueued."""
        device = self.device
        buffers += self._buffers
        held = [Storage(device, size, size, device.pool.take(size)) for size in self.temporaries]
        buffers += [storage.buffer for storage in held]
        return held

    def run(self, buffers: list[Any]) -> None:
        """Enqueue the launches, given the buffers of the inputs and then of the targets."""
        device = self.device
        if len(self.launches) == 1 and not self.temporaries:
            buffers += self._buffers
            kernel, slots, block, size, group, _ = self.launches[0]
            device.launch(kernel, map(buffers.__getitem__, slots), block, size, group)
            return
        held = self.buffers(buffers)
        # One lock for all: the two launches of a reduction share the device's scratch.
        with device.lock:
            for kernel, slots, block, size, group, _ in self.launches:
                device.launch(kernel, [buffers[slot] for slot in slots], block, size, group)
        del held


def _pruned(graph: tuple[Item, ...], outputs: tuple[Output, ...]) -> tuple[Item, ...]:
    """Turn the stages that no output reads (a call's other results) into inputs, which cost nothing."""
    items = list(graph)
    needed = {output.item for output in outputs}
    for index in range(len(items) - 1, -1, -1):
        if index in needed:
            needed.update(items[index].sources, items[index].tables)
        else:
            items[index] = items[index]._replace(stage=None, sources=(), tables=())
    return tuple(items)


plan_for = lru_cache(1024)(Plan)
