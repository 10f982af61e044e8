"""From recorded calls to launches that are ready to enqueue.

Calls are planned at three levels. Their structure decides the kernels (`Outline`), and their sizes the grids and
temporaries (`Plan`). Numbers, tables and offsets only fill the kernels' arguments (`Job`).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from cvcl.engine.graph import Kind
from cvcl.engine.layout import OFFSET, Layout, moved_block, offset_in
from cvcl.engine.outline import Overlaps, outline_for
from cvcl.engine.recipe import Graph, Recipe
from cvcl.engine.steps import NO_GRID, Step, scratch
from cvcl.runtime.memory import Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Kernel


class Launch(NamedTuple):
    """`take` finds the buffers at its `slots`. Its block is `grid`, and then what `pick` takes from the pieces."""

    kernel: Kernel
    slots: tuple[int, ...]
    size: tuple[int, ...]
    group: tuple[int, ...]
    grid: bytes
    pick: Callable[[list[Any]], tuple[Any, ...]]
    take: Callable[[list[Any]], Sequence[Any]]
    step: Step
    is_long: bool


class Plan:
    """The launches of some calls, for any numbers. It takes the `model` of each of a job's entries."""

    def __init__(self, entries: tuple[Any, ...], wires: tuple[int, ...], overlaps: tuple[Overlaps, ...]) -> None:
        entries, targets = entries[: -len(overlaps)], entries[-len(overlaps) :]
        self.device = device = targets[0].form.device
        structure: list[Any] = []
        layouts: list[Layout] = []
        grids: list[tuple[int, ...]] = []
        for entry in entries:
            if isinstance(entry, Graph):
                structure.append(entry.structure)
                layouts += entry.layouts
                grids += entry.grids
            else:
                structure.append(entry.kind)
                layouts.append(entry)
                grids.append(())
        sizes = [layout.form.sides for layout in layouts]
        kinds = tuple(zip([layout.kind for layout in targets], overlaps, strict=True))
        self.outline = outline = outline_for(device, tuple(structure), wires, kinds, tuple(map(sizes.index, sizes)))
        layouts += targets

        self.temporaries: list[int] = []
        # What lies in another's memory moves with it: its piece, its layout there, and the other's piece.
        self._guests: list[tuple[int, Layout, int]] = []
        self.pieces: list[bytes] = []
        for value, host, is_alias in outline.unplaced:
            layout = layouts[value] if is_alias else layouts[value].form.packed
            if host is None:
                self.temporaries.append(size_class(layout.form.nbytes))
            else:
                self._guests.append((len(layouts), layout, host))
                layout = layout.moved(layouts[host].offset)
            layouts.append(layout)
            self.pieces.append(layout.block)
        self.pieces += sizes

        self.launches: list[Launch] = []
        for step, slots, pick, arrays, images, domain in outline.calls:
            form, last = layouts[domain].form, step.tiling.last
            rest = pick, _taking(slots), step, step.is_long([layouts[at] for at in arrays])
            if form.size and last.kind is Kind.WHOLE:
                self.launches.append(Launch(step.kernel(), slots, grids[domain], last.group, NO_GRID, *rest))
            elif form.size:
                kernel, group = step.kernel(step.spills), step.group
                for grid, groups in step.grids(form, [layouts[at] for at in images]):
                    self.launches.append(Launch(kernel, slots, (groups * group,), (group,), grid, *rest))
        if len(self.temporaries) > 2:
            self._share_temporaries(outline.first_temporary)
        self.steps = tuple([launch.step for launch in self.launches])
        # The usual plan, in the form that is quickest to run.
        self.only: tuple[Any, ...] = ()
        if len(self.steps) == 1 and not self.temporaries and not self.steps[0].spills:
            (launch,) = self.launches
            self.only = launch.kernel, launch.take, launch.size, launch.group, launch.is_long
        self.scratch = scratch(device) if outline.reduces else None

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
            slots = tuple(moved.get(slot, slot) for slot in launch.slots)
            self.launches[at] = launch._replace(slots=slots, take=_taking(slots))

    def blocks(self, pieces: list[bytes]) -> list[bytes]:
        """Each launch's packed arguments, given the pieces of the entries and then of the targets."""
        pieces = pieces + self.pieces
        for at, layout, host in self._guests:
            pieces[at] = moved_block(layout.block, offset_in(pieces[host]))
        blocks = []
        for launch in self.launches:
            blocks.append(launch.grid + b"".join(launch.pick(pieces)))
        return blocks


def _taking(slots: tuple[int, ...]) -> Callable[[list[Any]], Sequence[Any]]:
    return itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))


plan_for = lru_cache(256)(Plan)


class Job:
    """Launches with their arguments packed.

    `entries` are the calls and the arrays that they read, in any order, and then a target for each of `overlaps`.
    `wires` are pairs of an entry's position and one of its results: what each target holds, then what each call reads.
    """

    __slots__ = ("_own", "blocks", "key", "plan", "tables")

    def __init__(
        self, entries: tuple[Layout | Recipe, ...], wires: tuple[int, ...], overlaps: tuple[Overlaps, ...]
    ) -> None:
        models: list[Layout | Graph] = []
        pieces: list[bytes] = []
        tables: list[Storage] = []
        for entry in entries:
            if isinstance(entry, Recipe):
                models.append(entry.graph)
                pieces += entry.pieces
                tables += entry.tables
            else:
                models.append(entry.model)
                pieces.append(entry.block)
        self.plan = plan = plan_for(tuple(models), wires, overlaps)
        self.key = entries, wires, overlaps
        self.tables = tables
        self.blocks = plan.blocks(pieces)
        self._own: list[Any] | None = None

    def run(self, buffers: list[Any]) -> None:
        """Enqueue the launches, given the buffers of the arrays that are read and then of the targets."""
        plan = self.plan
        if self._own is None:
            self._own = [storage and storage.buffer for storage in (*self.tables, plan.scratch)]
        buffers += self._own
        if plan.only:
            kernel, take, size, group, is_long = plan.only
            plan.device.launch(kernel, take(buffers), self.blocks[0], size, group, is_long)
            return
        device, first = plan.device, len(buffers)
        buffers += map(device.pool.take, plan.temporaries)
        # One lock for all: the two launches of a reduction share the device's scratch.
        with device.lock:
            for launch, block in zip(plan.launches, self.blocks):  # noqa: B905 (slow)
                kernel, size, group, used = launch.kernel, launch.size, launch.group, launch.take(buffers)
                if launch.step.spills:
                    # As a batch of one.
                    table, offset = device.transfers.constant(block + b"".join(map(OFFSET.pack, range(len(used)))))
                    device.launch(kernel, [*used, table.buffer], OFFSET.pack(offset), (*size, 1), (*group, 1))
                else:
                    device.launch(kernel, used, block, size, group)
        for at, needed in enumerate(plan.temporaries, first):
            device.pool.give(needed, buffers[at])


job_for = lru_cache(256)(Job)
