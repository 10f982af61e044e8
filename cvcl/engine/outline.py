"""What the structure of recorded calls decides: their kernels, and where each kernel's arguments come from.

It sees no sizes, numbers or addresses. It names those by their places in two lists, which each call fills:

- *slots* are buffers: the arrays that are read, the targets, the tables, the device's scratch, and temporaries.
- *pieces* are packed bytes: each value's view or args, in the order of the entries; the targets' views; the views of
  what is `unplaced`; and each value's size.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cvcl.engine.layout import Access
from cvcl.engine.partition import Group, Item, Output, Partition
from cvcl.engine.steps import Step, step_for
from cvcl.engine.tiling import Part

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# A result of an entry: the entry's position, and which of its results.
Wire: TypeAlias = tuple[int, int]
# The entries that lie in a target's buffer, each with whether it is the very same pixels.
Overlaps: TypeAlias = tuple[tuple[int, bool], ...]


class Call(NamedTuple):
    """A kernel and its arguments; the pieces of its arrays, of those that it moves in step, and of what it covers."""

    step: Step
    slots: tuple[int, ...]
    pick: Callable[[list[Any]], tuple[Any, ...]]
    arrays: list[int]
    images: list[int]
    domain: int


class Unplaced(NamedTuple):
    """A stored value that is no argument: it lies in a temporary, or in the memory of the piece `host`."""

    value: int
    host: int | None
    is_alias: bool


class Outline:
    """`entries` are the `Layout.kind` of a `Job`'s arrays and the `Graph.structure` of its calls; `numbered` its wires.

    Equal `sizes` mark values of equal width and height.
    """

    def __init__(
        self,
        device: Device,
        entries: tuple[Any, ...],
        numbered: tuple[int, ...],
        targets: tuple[tuple[tuple[Access, bool], Overlaps], ...],
        sizes: tuple[int, ...],
    ) -> None:
        wires = tuple(zip(numbered[::2], numbered[1::2], strict=True))
        flat = _Flattened(entries, wires, len(targets), sizes)
        outputs = tuple(
            Output(flat.item(wire), *kind, tuple((flat.item((at, 0)), same) for at, same in overlaps))
            for wire, (kind, overlaps) in zip(wires, targets, strict=False)
        )
        self._partition = partition = Partition(_pruned(flat.items, outputs), outputs)
        self._values = [flat.values[index] for index in partition.origin]
        # The slot and the piece of each item that is stored.
        self._places = {index: (flat.slots[at], at) for index, at in enumerate(flat.values) if at in flat.slots}
        for index, position in partition.targets.items():
            self._places[index] = flat.arrays + position, len(sizes) + position

        self._scratch = len(flat.slots) + len(targets)
        self._first_unplaced = len(sizes) + len(targets)
        self.first_temporary = self._scratch + 1
        self.unplaced: list[Unplaced] = []
        for index in sorted(partition.stored):
            self._place(index)
        self.calls = [self._call(device, group) for group in partition.groups]
        self.reduces = any(call.step.tiling.reduces for call in self.calls)
        self.unread = set(range(flat.arrays)).difference(*(call.slots for call in self.calls))

    def _place(self, index: int) -> None:
        partition = self._partition
        item = partition.items[index]
        if item.stage is None or index in self._places:
            return
        is_alias = partition.in_memory(index)
        host = item.tables[0] if is_alias else partition.hosts.get(index)
        if host is None:
            slot, piece = self.first_temporary + sum(each.host is None for each in self.unplaced), None
        else:
            self._place(host)
            slot, piece = self._places[host]
        self._places[index] = slot, self._first_unplaced + len(self.unplaced)
        self.unplaced.append(Unplaced(self._values[index], piece, is_alias))

    def _call(self, device: Device, group: Group) -> Call:
        items, origin = self._partition.items, self._partition.origin
        # Loads first, then stages in the order of the graph, which ends with an output.
        order = sorted((group.near | group.far) - group.members)
        order += sorted(group.members, key=lambda index: (origin[index], index))
        place = {index: at for at, index in enumerate(order)}
        parts, slots, arrays, pieces = [], [], [], []
        for index in order:
            item, value = items[index], self._values[index]
            stage = item.stage if index in group.members else None
            access = item.access if stage is None or index in group.outputs else None
            if access:
                slot, piece = self._places[index]
                slots.append(slot)
                arrays.append(piece)
                pieces.append(piece)
            if stage:
                pieces += [self._first_unplaced + len(self.unplaced) + value] + [value] * bool(stage.fields)
                sources, tables = (tuple(place[each] for each in reads) for reads in (item.sources, item.tables))
                parts.append(Part(stage.as_written, sources, tables, access))
            else:
                parts.append(Part(None, (), (), access))
        step = step_for(device, tuple(parts))
        images, domain = sorted(group.near), order[-1]
        if step.tiling.reduces:
            slots.append(self._scratch)
            domain = items[domain].sources[0]
        else:
            images[:0] = [order[at] for at in step.tiling.outputs]
        moved = [self._places[index][1] for index in images]
        return Call(step, tuple(slots), itemgetter(*pieces), arrays, moved, self._values[domain])


class _Flattened:
    """The entries' values as `items`, each after those that it reads, and the piece of each in `values`."""

    def __init__(self, entries: tuple[Any, ...], wires: tuple[Wire, ...], targets: int, sizes: tuple[int, ...]) -> None:
        self.items: list[Item] = []
        self.values: list[int] = []
        self._sizes = sizes
        self._results: dict[int, list[int]] = {}
        self._entries: list[tuple[int, tuple[Wire, ...], Any, Any]] = []
        arrays, tables = [], []
        piece, wire = 0, targets
        for entry in entries:
            if type(entry[0]) is Access:
                arrays.append(piece)
                arity, terms, outputs = 0, [(None, (), (), entry)], (0,)
            else:
                arity, terms, outputs = entry
                tables += [piece + at for at, term in enumerate(terms) if term[0] is None]
            self._entries.append((piece, wires[wire : wire + arity], terms, outputs))
            piece, wire = piece + len(terms), wire + arity
        self.arrays = len(arrays)
        # By piece.
        self.slots = {at: slot for slot, at in enumerate(arrays)}
        self.slots |= {at: slot for slot, at in enumerate(tables, len(arrays) + targets)}

    def item(self, wire: Wire) -> int:
        position, which = wire
        if position not in self._results:
            first, reads, terms, outputs = self._entries[position]
            local = [self.item(each) for each in reads]
            for piece, (stage, sources, tables, kind) in enumerate(terms, first):
                sources, tables = (tuple(local[at] for at in each) for each in (sources, tables))
                local.append(len(self.items))
                self.items.append(Item(stage, sources, tables, self._sizes[piece], *kind))
                self.values.append(piece)
            self._results[position] = [local[at] for at in outputs]
        return self._results[position][which]


def _pruned(graph: list[Item], outputs: tuple[Output, ...]) -> tuple[Item, ...]:
    """Turn the stages that no output reads (a call's other results) into inputs, which cost nothing."""
    items = graph.copy()
    needed = {output.item for output in outputs}
    for index in range(len(items) - 1, -1, -1):
        if index in needed:
            needed.update(items[index].sources, items[index].tables)
        else:
            items[index] = items[index]._replace(stage=None, sources=(), tables=())
    return tuple(items)


outline_for = lru_cache(512)(Outline)
