"""Folding an array along one axis: the launches behind `reduce` and the merging of histograms."""

from __future__ import annotations

import math
from typing import NamedTuple

from cvcl.core.scan import group_size
from cvcl.engine import types
from cvcl.engine.graph import Value, alias, image_shape, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType


class Fold(NamedTuple):
    """How a line becomes a result, by the names in kernels/core/axes.cl."""

    op: str
    work: DType
    dtype: DType
    term: str = "KEEP"
    finish: str = "VALUE"
    scale: float = 1

    @property
    def unfinished(self) -> Fold:
        """A fold of part of the elements, whose results `resumed` takes."""
        return self._replace(dtype=self.work, finish="KEEP")

    @property
    def resumed(self) -> Fold:
        return self._replace(term="KEEP")


class _Shape(NamedTuple):
    """The most elements in a run down and across, work-items in a group, and the fewest runs that each takes."""

    down: int
    across: int
    group: int
    turns: int
    # Work-groups for each compute unit, and the runs that a work-item takes before a second launch pays.
    groups_per_unit: int
    patience: int


_CPU, _GPU = _Shape(8192, 256, 1, 1, 2, 256), _Shape(24, 16, 256, 3, 4, 24)


def folded(src: Value, down: bool, fold: Fold, span: int | None = None) -> Value:
    """Fold each column (`down`) or each row to one pixel; with `span`, each so many rows or columns."""
    wide = schedule_for(src.device).wide
    shape = _GPU if wide else _CPU
    # A CPU keeps a row's sums in registers, and so takes it in long runs.
    row_sums = not wide and not down and fold.op == "ADD" and fold.term != "ABSOLUTE"
    elements = shape.down if down or row_sums else shape.across
    if wide:
        # An array that is deep but small has too few long runs to fill a device.
        elements = 1 if down and src.size < 1 << 19 else max(elements // src.dtype.itemsize, 4)
    length = floor_power_of_two(elements // src.cn)
    results = src.cn * (length if down else 1)
    group = group_size(src, min(shape.group, src.device.local_bytes // ((results | 1) * fold.work.itemsize)))

    extent, lines = (src.rows, -(-src.cols // length)) if down else (src.cols, src.rows)
    steps = -(-(span or extent) // (1 if down else length))
    lanes = min(
        floor_power_of_two(steps // shape.turns), max(group // min(floor_power_of_two(lines), 8 if down else 4), 1)
    )
    blocks = -(-lines * lanes // group)
    if span is None:
        wanted = src.device.compute_units * shape.groups_per_unit // blocks
        parts = min(wanted, steps // (lanes * shape.turns)) if steps > lanes * shape.patience else 1
        if parts > 1:
            span = -(-steps // parts) * (1 if down else length)
            return folded(folded(src, down, fold.unfinished, span), down, fold.resumed)
        span = extent
    segments = -(-extent // span)

    exact = fold.dtype.itemsize >= 4 and fold.dtype != types.F32 and src.device.fp64
    scale = (types.F64 if exact else types.F32).type(fold.scale)
    macros = {"OP": fold.op, "TERM": fold.term, "FINISH": fold.finish, "WORK_T": fold.work, "FLOAT_T": scale.dtype}
    return whole(
        "core/axes.cl:fold",
        src,
        shape=image_shape(segments, src.cols, src.cn) if down else image_shape(src.rows, segments, src.cn),
        dtype=fold.dtype,
        grid=(blocks * segments * group,),
        group=(group,),
        macros={**macros, "DOWN": down, "LENGTH": length, "GROUP": group, "ROW_SUMS": row_sums},
        args={"log_lanes": lanes.bit_length() - 1, "blocks": blocks, "span": span, "scale": scale},
        reach=length,
    )


def along(src: Value, sizes: tuple[int, ...], axis: int) -> tuple[Value, bool, int | None]:
    """An array of pixels of these `sizes` as an image, and the `down` and `span` that fold one axis of it."""
    down = axis < len(sizes) - 1
    cols = math.prod(sizes[axis + 1 :]) if down else sizes[axis]
    rows = math.prod(sizes) // cols
    image = src if (src.rows, src.cols) == (rows, cols) else alias(src, image_shape(rows, cols, src.cn))
    return image, down, sizes[axis] if down and rows > sizes[axis] else None
