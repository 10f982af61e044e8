"""Prefix sums and compaction over a whole image, in row-major order, and findNonZero."""

from typing import Any, NamedTuple

from cvcl.core import checks
from cvcl.core.sums import is_set, uploading_once
from cvcl.engine import types
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import copy_of, run
from cvcl.engine.graph import Value, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.errors import bad, public

__all__ = ["findNonZero"]


class _Block(NamedTuple):
    """What one work-group sums: each of `group` items takes `turns` runs of `length` pixels."""

    group: int
    length: int
    turns: int


_CPU, _GPU = _Block(1, 1024, 32), _Block(256, 16, 1)


def group_size(like: Value, most: int) -> int:
    """Work-items in a group that shares its work: one under a CPU's schedule, else a power of two up to `most`."""
    return floor_power_of_two(min(most, like.device.max_group)) if schedule_for(like.device).wide else 1


def _blocks(src: Value) -> tuple[_Block, int]:
    block = _GPU if schedule_for(src.device).wide else _CPU
    block = block._replace(group=group_size(src, block.group))
    return block, -(-src.rows * -(-src.cols // block.length) // (block.group * block.turns))


def _over_blocks(function: str, src: Value, shape: tuple[int, ...], **tables: Value) -> Value:
    block, count = _blocks(src)
    return whole(
        f"core/scan.cl:{function}",
        src,
        shape=shape,
        dtype=types.S32,
        grid=(count * block.group,),
        group=(block.group,),
        macros={"GROUP": block.group, "LENGTH": block.length, "TURNS": block.turns},
        tables=tables,
        reach=block.length,
    )


def block_starts(src: Value) -> Value:
    """The first two launches of a prefix sum of one integer channel, whose sum must fit int32."""
    if src.size > checks.INT_MAX:
        raise bad("the image", checks.described(src), f"at most {checks.INT_MAX:,} pixels")
    block, count = _blocks(src)
    return whole(
        "core/scan.cl:block_starts",
        shape=(count + 1,),
        dtype=types.S32,
        grid=(block.group,),
        group=(block.group,),
        macros={"GROUP": block.group},
        args={"blocks": count},
        tables={"totals": _over_blocks("block_totals", src, (count,))},
    )


def prefix_sums(src: Value, starts: Value | None = None) -> Value:
    """For each pixel, the int32 sum of all pixels before it."""
    return _over_blocks("prefix_sums", src, src.shape, starts=starts or block_starts(src))


def compacted(flags: Value, starts: Value, capacity: int) -> Value:
    """The (x, y) of the first `capacity` uint8 flags that are 1, not 0. Rows past their count hold anything."""
    return _over_blocks("compact", flags, (capacity, 2), starts=starts)


def capacity_for(count: int) -> int:
    """A count rounded up by at most an eighth, so that the frames of a video share a few plans."""
    step = max(floor_power_of_two(count) // 8, 256)
    return -(-count // step) * step


def _starts(src: Value) -> Value | None:
    checks.array("src", src, cn=[1])
    return block_starts(is_set(checks.image("src", src))) if src.size else None


def _points(src: Value, starts: Value, capacity: int) -> Value:
    return compacted(is_set(src), starts, capacity)


@uploading_once
def _find(src: Image, idx: Image | None) -> Any:
    starts = run(_starts, (src,))
    count = 0 if starts is None else int(starts[-1:].__array__()[0])
    if not count:
        return None
    points = run(_points, (src, starts), (capacity_for(count),))[:count]
    if idx is not None:
        return run(copy_of, (points,), (), idx)
    if isinstance(points, Array):
        # The spare rows are no parent to grow into.
        points._parent, points._storage.nbytes = None, points._layout.form.nbytes
    return points


@public
def findNonZero(src: Image, idx: Image | None = None) -> Image:
    """Return the (x, y) of each non-zero pixel as int32 (N, 2), in row-major order; None if there are none.

    It waits for the device, to learn N.
    """
    return _find(src, idx)
