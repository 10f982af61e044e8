"""Splitting a graph into kernels: which values are stored, and which of them share a launch.

This sees structure only (no sizes, numbers or addresses), so its result serves every call of the same shape.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from cvcl.engine.codegen import argument_bytes
from cvcl.engine.graph import Kind, Stage, copy_stage
from cvcl.engine.layout import Access

# Storing a value and loading it again costs about as much as this many instructions.
STORE_COST = 20
# One kernel's share of registers, build time and argument space (1024 bytes at the least, by the specification).
MAX_STAGES = 40
MAX_STENCILS = 3
MAX_ARGUMENT_BYTES = 1024


class Item(NamedTuple):
    """One value of a graph. An input has no stage. `size` is equal for values of equal width and height."""

    stage: Stage | None
    sources: tuple[int, ...]
    tables: tuple[int, ...]
    size: int
    access: Access
    contiguous: bool


class Output(NamedTuple):
    """A value to write, and the inputs in the same buffer, each with whether it is the very same pixels."""

    item: int
    access: Access
    contiguous: bool
    overlaps: tuple[tuple[int, bool], ...]


@dataclass
class Group:
    """One kernel: what it writes, and the stored values that it reads at its own pixel or elsewhere."""

    outputs: list[int]
    members: set[int] = field(default_factory=set)
    near: set[int] = field(default_factory=set)
    far: set[int] = field(default_factory=set)


class Partition:
    """The kernels of a graph, in launch order. Copies that it needs are appended to `items`."""

    def __init__(self, items: tuple[Item, ...], outputs: tuple[Output, ...]) -> None:
        self.items = list(items)
        # For each item, the one whose form it has.
        self.origin = list(range(len(items)))
        # Items written to an output's memory, and items that live in another's memory because it updates them.
        self.targets: dict[int, int] = {}
        self.hosts: dict[int, int] = {}
        self.stored = {index for index in range(len(items)) if self._kind(index) in _ALWAYS_STORED}

        self._pack_tables(outputs)
        for position, output in enumerate(outputs):
            self._aim(position, output)
        self._order = self._sorted()
        self._limit_kernel_size()
        self._store_what_is_dear()
        self.groups = self._grouped()
        self._defer_unsafe_writes(outputs)

    def _kind(self, index: int) -> Kind | None:
        stage = self.items[index].stage
        return stage.kind if stage else None

    def in_memory(self, index: int) -> bool:
        """Whether an item needs no kernel."""
        return self._kind(index) in (None, Kind.ALIAS)

    def _is_plain(self, index: int) -> bool:
        """Whether an item's own stage can write it: kernels hold a constant as one pixel, not as a run."""
        return not self.in_memory(index) and self._kind(index) is not Kind.CONSTANT

    def _copy(self, index: int) -> int:
        item = self.items[index]
        access = Access(item.access.dtype, item.access.cn, item.access.cn, 1, 1)
        self.items.append(Item(copy_stage(access.dtype, access.cn), (index,), (), item.size, access, True))
        self.origin.append(self.origin[index])
        self.stored.add(len(self.items) - 1)
        return len(self.items) - 1

    def _pack_tables(self, outputs: tuple[Output, ...]) -> None:
        """Tables must be stored and packed, and a value that is updated in place must have no other reader."""
        uses = Counter(each for item in self.items for each in (*item.sources, *item.tables))
        uses.update(output.item for output in outputs)
        for index, item in enumerate(self.items.copy()):
            ready = [self.items[each].contiguous and self._kind(each) is not Kind.CONSTANT for each in item.tables]
            tables = [each if ok else self._copy(each) for each, ok in zip(item.tables, ready, strict=True)]
            if item.stage and item.stage.updates:
                # The kernels of its other tables have run by then, so their reads do no harm.
                earlier = [self.items[each] for each in set(tables[:-1]) if self._kind(each) is Kind.WHOLE]
                done = sum(each.tables.count(tables[-1]) for each in earlier if each.stage and not each.stage.updates)
                if self.in_memory(tables[-1]) or uses[tables[-1]] - done > 1:
                    tables[-1] = self._copy(tables[-1])
                self.hosts[tables[-1]] = index
            self.stored.update(tables)
            self.items[index] = item._replace(tables=tuple(tables))

    def _aim(self, position: int, output: Output) -> None:
        index = output.item
        # What is already stored is wanted packed: it is a table, or the result of a kernel of its own.
        taken = index in self.stored and (not output.contiguous or output.overlaps)
        if not self._is_plain(index) or index in self.targets or taken:
            index = self._copy(index)
        self.stored.add(index)
        self.targets[index] = position
        self.items[index] = self.items[index]._replace(access=output.access, contiguous=output.contiguous)

    def _sorted(self) -> list[int]:
        """Topological order: each copy goes right after the value that it copies."""
        return sorted(range(len(self.items)), key=self.origin.__getitem__)

    def _trace(self, outputs: list[int]) -> Group:
        """What a kernel that writes these values computes and reads."""
        group = Group(outputs)
        stack, seen = [(index, True) for index in outputs], set()
        while stack:
            index, near = entry = stack.pop()
            if entry in seen:
                continue
            seen.add(entry)
            if index in self.stored and not (near and index in outputs):
                (group.near if near else group.far).add(index)
                continue
            item = self.items[index]
            group.members.add(index)
            group.far.update(item.tables)
            stack += [(each, near and self._kind(index) in (Kind.POINT, Kind.REDUCTION)) for each in item.sources]
        return group

    def _fits(self, group: Group) -> bool:
        stages = [stage for index in group.members if (stage := self.items[index].stage)]
        held = (*group.near | group.far, *group.outputs)
        size = argument_bytes(stages, [self.items[index].access.rank for index in held])
        stencils = sum(stage.kind is Kind.STENCIL for stage in stages)
        return len(stages) <= MAX_STAGES and stencils <= MAX_STENCILS and size <= MAX_ARGUMENT_BYTES

    def _limit_kernel_size(self) -> None:
        for index in self._order:
            while not self.in_memory(index) and not self._fits(self._trace([index])):
                sources = self.items[index].sources
                fused = [each for each in sources if each not in self.stored and self._is_plain(each)]
                if not fused:
                    break
                self.stored.add(max(fused, key=lambda each: len(self._trace([each]).members)))

    def _store_what_is_dear(self) -> None:
        """Store what costs more to compute again than to load, and stencils that are not read pixel for pixel."""
        # For each item: the places that evaluate it, and how often. A place is a kernel's own pixel, named by the
        # size of its image (such kernels merge), or the reads of one stage.
        places: list[dict[tuple[bool, int], int]] = [{} for _ in self.items]
        for index in reversed(self._order):
            item = self.items[index]
            if item.stage is None:
                continue
            if index not in self.stored:
                stages = [stage for each in self._trace([index]).members if (stage := self.items[each].stage)]
                extra = (sum(places[index].values()) - 1) * sum(stage.cost for stage in stages)
                far = any(not near for near, _ in places[index])
                if extra > STORE_COST or (far and any(stage.kind is Kind.STENCIL for stage in stages)):
                    self.stored.add(index)
            if index in self.stored:
                places[index] = {(True, item.size): 1}
            for source in item.sources:
                if item.stage.kind in (Kind.POINT, Kind.REDUCTION):
                    places[source].update(places[index])
                else:
                    places[source][False, index] = sum(places[index].values()) * item.stage.rereads

    def _grouped(self) -> list[Group]:
        groups: list[Group] = []
        for index in self._order:
            if index not in self.stored or self.in_memory(index):
                continue
            if groups and self._may_join(index, groups[-1].outputs[0]):
                joined = self._trace([*groups[-1].outputs, index])
                reads = {self.root(each) for each in joined.near | joined.far}
                if self._fits(joined) and reads.isdisjoint(joined.outputs):
                    groups[-1] = joined
                    continue
            groups.append(self._trace([index]))
        return groups

    def _may_join(self, index: int, other: int) -> bool:
        own_kernel = {self._kind(index), self._kind(other)} & {Kind.REDUCTION, Kind.WHOLE}
        return not own_kernel and self.items[index].size == self.items[other].size

    def root(self, index: int) -> int:
        """The item whose memory an alias looks at."""
        while self._kind(index) is Kind.ALIAS:
            index = self.items[index].tables[0]
        return index

    def _defer_unsafe_writes(self, outputs: tuple[Output, ...]) -> None:
        """A write that could reach pixels still to be read goes to a temporary, which is copied at the end."""
        for index, position in list(self.targets.items()):
            overlaps = dict(outputs[position].overlaps)
            at = next(at for at, group in enumerate(self.groups) if index in group.outputs)
            group = self.groups[at]
            reads = group.far | {each for each in group.near if not overlaps.get(each)}
            reads.update(*(later.near | later.far for later in self.groups[at + 1 :]))
            if any(self.root(each) in overlaps for each in reads):
                final = self._copy(index)
                written, packed = self.items[index], self.items[final]
                self.items[final] = packed._replace(access=written.access, contiguous=written.contiguous)
                self.items[index] = written._replace(access=packed.access, contiguous=True)
                self.targets[final] = self.targets.pop(index)
                self.groups.append(self._trace([final]))


_ALWAYS_STORED = (None, Kind.ALIAS, Kind.REDUCTION, Kind.WHOLE)
