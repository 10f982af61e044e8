"""Builders that find the connected components of a mask, by union-find over its stretches of set bits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cvcl.engine import types
from cvcl.engine.graph import Value, gather
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import DType
from cvcl.imgproc.bitmask import checked_mask, over_words, packed, words_across

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# A forest holds the mask, 16 planes of parents, and a plane that starts with the number of labels.
COUNT_PLANE = 17


class Forest:
    """The stages that work on the forest of one mask size. See kernels/imgproc/regions/forest.cl.

    `paired` orders components by their first 2x2 block and not by their first pixel, and needs 8-connectivity.
    """

    def __init__(self, device: Device, rows: int, cols: int, paired: bool = False, seeded: bool = False) -> None:
        self.device, self.rows, self.cols = device, rows, cols
        self.across = words_across(cols)
        self.cell_rows = (rows + paired) >> paired
        plane = (self.cell_rows << paired) * self.across
        self.shape = (COUNT_PLANE + 1, plane)
        schedule = schedule_for(device)
        # A fence between work-groups is known for the same devices whose plain accesses are safe beside atomics.
        coherent = device.is_cpu or (schedule.wide and bool(schedule.global_fence))
        self.macros = {"PAIRED": paired, "SEEDED": seeded, "COHERENT": coherent}
        self.args = {"plane": plane, "rows": rows, "cols": cols, "across": self.across}

    def _updated(self, function: str, forest: Value, macros: dict[str, int], **options: Any) -> Value:
        size = self.device, self.rows, self.across
        options |= {"shape": self.shape, "dtype": types.S32, "args": self.args, "update": forest}
        return over_words(f"labelling.cl:{function}", *size, macros=self.macros | macros, **options)

    def joined(self, mask: Value, connectivity: int) -> Value:
        """The forest in which each component is one tree."""
        planted = packed(mask, self.shape, self.macros, args=self.args)
        return self._updated("join", planted, {"DIAGONALS": connectivity == 8})

    def roots(self, forest: Value) -> Value:
        """A bit for each tree, in the order of the components."""
        options: dict[str, Any] = {"shape": (self.cell_rows * self.across,), "dtype": types.S32, "args": self.args}
        size = self.device, self.cell_rows, self.across
        return over_words("labelling.cl:roots", *size, macros=self.macros, tables={"forest": forest}, **options)

    def settled(self, forest: Value, **tables: Value) -> Value:
        """The forest in which each segment holds its answer. Given `roots` and their counts `before`, a label."""
        return self._updated("settle", forest, {}, tables=tables)

    def painted(self, settled: Value, dtype: DType) -> Value:
        return gather(
            "imgproc/regions/labelling.cl:paint",
            shape=(self.rows, self.cols),
            dtype=dtype,
            macros=self.macros,
            args=self.args,
            tables={"forest": settled},
            has_run=True,
            cost=8,
            device=self.device,
        )


def hysteresis(levels: Value, connectivity: int = 8) -> Value:
    """255 on the components of non-zero pixels that hold a value over 1, and 0 elsewhere, as uint8."""
    forest = Forest(checked_mask("image", levels).device, levels.rows, levels.cols, seeded=True)
    return forest.painted(forest.settled(forest.joined(levels, connectivity)), types.U8)
