"""One kernel's description, and the shape of a work-item's share that the schedule gives it."""

from __future__ import annotations

import math
from typing import NamedTuple

from cvcl.engine.graph import Kind, Stage
from cvcl.engine.layout import Access
from cvcl.engine.schedule import Schedule, floor_power_of_two

# Wider pixels than this do not fit in registers several at a time.
WIDE_CHANNELS = 8
# Nor does a taller window than this.
REGISTER_ROWS = 32


class Part(NamedTuple):
    """One value in a kernel: loaded (no stage), computed, or computed and written (both a stage and an access)."""

    stage: Stage | None
    sources: tuple[int, ...]
    tables: tuple[int, ...]
    access: Access | None

    @property
    def form(self) -> Stage | Access:
        """Whichever knows the dtype and channel count."""
        form = self.stage or self.access
        assert form is not None
        return form


class Tiling:
    """The choices for one kernel. `parts` are in topological order, and the last one is written."""

    def __init__(self, parts: tuple[Part, ...], schedule: Schedule) -> None:
        self.parts = parts
        self.schedule = schedule
        stages = [part.stage for part in parts if part.stage]
        self.last = stages[-1]
        # The parts that lie in memory, in the order of the kernel's buffers.
        self.held = [at for at, part in enumerate(parts) if part.access]
        self.outputs = [at for at, part in enumerate(parts) if part.stage and part.access]
        self.reduces = self.last.kind is Kind.REDUCTION
        self.windows = [stage.window for stage in stages if stage.window]
        # Every read is at the pixel being written, so packed rows may be joined into one.
        self.pointwise = all(stage.kind in (Kind.CONSTANT, Kind.POINT, Kind.REDUCTION) for stage in stages)
        self.scattered = any(stage.kind is Kind.GATHER and not (stage.has_run and stage.reach[0]) for stage in stages)
        self.turned = any(stage.turns for stage in stages)
        self.roams = self.turned or any(stage.roams for stage in stages)

        read = {source for part in parts for source in part.sources}
        images = read | (set() if self.reduces else set(self.outputs))
        self.images = [parts[at] for at in sorted(images)]
        # Rows of `unfolded`-channel pixels are run as rows of elements, and one kernel serves any channel count.
        self.unfolded = self._unfoldable(stages)
        self.many_channels = max((self.cn(part) for part in self.images), default=1) > WIDE_CHANNELS
        self.wide = schedule.wide and not self.many_channels
        # Plain loops over pixels may write past the caches; other kernels gain nothing by it.
        streams = self.pointwise and not self.reduces and not any(stage.has_run for stage in stages)
        self.may_stream = streams and bool(schedule.cache_bytes)
        self.run = self._run()
        self.group = schedule.reduce_group if self.reduces else schedule.group
        # Runs at each end of a row whose windows may cross the border; they take a path of their own.
        halo = max(((window.width - 1) * self.unfolded for window in self.windows), default=0)
        self.edge_runs = -(-halo // self.run) if self.wide else 0
        # Runs start where the first output is aligned, which differs from row to row; a stencil's columns cannot.
        self.peels = self.wide and self.run > 1 and not self.windows and not self.reduces

    def _unfoldable(self, stages: list[Stage]) -> int:
        def uniform(part: Part) -> bool:
            return part.stage is not None and part.stage.kind is Kind.CONSTANT and part.form.cn == 1 and not part.access

        counts = {part.form.cn for part in self.images if not uniform(part)}
        alike = all(stage.elementwise or (stage.kind is Kind.CONSTANT and stage.cn == 1) for stage in stages)
        packed = all(part.access.interleaved for part in self.images if part.access)
        return counts.pop() if alike and packed and len(counts) == 1 else 1

    def cn(self, part: Part) -> int:
        """A part's channel count, as the kernel sees it."""
        return 1 if self.unfolded > 1 else part.form.cn

    def _stride(self, part: Part) -> int:
        """Bytes from one pixel to the next within a line of memory."""
        planar = part.access is not None and part.access.pitch == 1
        return part.form.dtype.itemsize * (1 if planar else self.cn(part))

    def _run(self) -> int:
        schedule = self.schedule
        if self.last.kind is Kind.WHOLE or (schedule.wide and not self.wide):
            return 1
        moved = [part for part in self.images if part.access] or self.images
        leading = moved if self.reduces else [self.parts[at] for at in self.outputs]
        budget = schedule.reduce_bytes if self.reduces else schedule.run_bytes
        if self.may_stream:
            # Such a run is read and then written, and only short ones let the two overlap.
            budget //= 4
        if self.wide:
            # Whole 16-byte words of the narrowest image, unless that makes the widest too long.
            run = max(budget // math.gcd(self._stride(part), budget) for part in leading)
            # A stage that shrinks holds several rows of a longer run.
            scale = max(part.stage.reach[0] for part in self.parts if part.stage)
            longest = 3 * budget // scale if scale > 1 else 6 * budget
            run = min(run, floor_power_of_two(longest // max(map(self._stride, moved))))
            # Reads that reach far past a run are shared better by a longer one.
            overhang = max(part.stage.reach[1] * (part.stage.reach[0] == 1) for part in self.parts if part.stage)
            if overhang > 3 and run * max(map(self._stride, moved)) <= budget:
                run *= 2
        else:
            run = floor_power_of_two(budget // max(part.form.dtype.itemsize * self.cn(part) for part in self.images))
            if any(part.stage and ("DIRECTION", -1) in part.stage.macros for part in self.parts) and not self.windows:
                # A mirror's runs go backwards through memory, and each is slow to start.
                run = max(run, min(4 * run, schedule.gather_run))
        if self.scattered:
            run = min(run, self._gather_run())
        if self.windows:
            # A few windows spill whatever the run; shorter runs would then only waste the loads.
            shortest = min(run, 2 if self.wide else 64)
            while run > shortest and self.ring_elements(run) > schedule.ring_elements:
                run //= 2
        return run

    def _gather_run(self) -> int:
        """Neighbouring work-items must read the same cache lines, so wide pixels and many taps shorten a run."""
        run = self.schedule.gather_run
        if self.turned:
            return 4 * run
        for part in self.parts if self.wide else ():
            if part.stage and part.stage.kind is Kind.GATHER and part.sources and not part.stage.reach[0]:
                source, taps = self.parts[part.sources[0]].form, part.stage.reach[1]
                pixel = source.dtype.itemsize * source.cn
                run = min(run, 1 if taps > (5 if pixel < 4 else 2) else floor_power_of_two(16 // pixel))
        return run

    @property
    def widest_tile(self) -> int:
        """The most work-items along a tile's row. Roaming reads want square tiles, and turned ones tall tiles."""
        if not self.scattered:
            return self.group
        if not self.roams:
            return 4 * self.schedule.gather_width
        return max(self.schedule.gather_width * (1 if self.turned else 4 if self.run < 4 else 2) // 2, 1)

    def ring_elements(self, run: int) -> int:
        total = 0
        for part in self.parts:
            if part.stage and (window := part.stage.window):
                width = run * window.planes if window.mid else run + (window.width - 1) * self.unfolded
                total += (run * window.state or window.height * width) * self.cn(self.parts[part.sources[0]])
        return total

    @property
    def vector_width(self) -> int:
        """Items that a CPU's loops do at once: 64 bytes of the widest element, but fewer where that is much code."""
        widest = max((part.form.dtype.itemsize for part in self.images), default=4)
        taps = sum(
            window.width + window.height if window.mid else window.width * window.height for window in self.windows
        )
        # A window that works in its own pixels' type, as an extreme does, is little code for each tap.
        stencils = [part.stage for part in self.parts if part.stage and part.stage.window]
        narrow = not self.schedule.wide and all(dict(each.macros).get("WORK_T") is each.dtype for each in stencils)
        return 16 if taps > 16 and not narrow else 64 // widest

    @property
    def longest_band(self) -> int:
        """Long bands repeat fewer rows. On a GPU short ones read memory in order, which light work gains more from."""
        if self.wide and not any(window.state for window in self.windows):
            if min(part.form.dtype.itemsize for part in self.images) >= 4:
                return max(2 * self.warm_up, 4)
            if self.warm_up <= 2:
                return 9
        return max(self.schedule.band, 4 * self.warm_up)

    @property
    def gather_band(self) -> int:
        """The rows of a band share the work that depends on the column alone. Roaming reads would lose their tiles."""
        return self.schedule.gather_band if self.scattered and not (self.roams or self.reduces) else 1

    @property
    def warm_up(self) -> int:
        """Rows that a band reads before its first result."""
        return max((window.height - 1 for window in self.windows), default=0)
