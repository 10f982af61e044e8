"""The builders that trace all borders of a mask at once. See kernels/imgproc/regions/cracks.cl.

Each phase sizes its arrays by a count that the one before it made.
"""

from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.scan import prefix_sums
from cvcl.engine import types
from cvcl.engine.graph import Value, gather, whole
from cvcl.engine.schedule import schedule_for
from cvcl.errors import bad
from cvcl.imgproc.bitmask import checked_mask, over_words, packed, words_across
from cvcl.imgproc.phases import cleared

# A mask has up to two points a pixel, which are counted in 32 bits.
MAX_PIXELS = 10**9
_HOPS = 16
_LOOPS_BATCH = 2048


class _Cracks(NamedTuple):
    """A mask's bits, the number of cracks before each word, and room for at least all of them."""

    bits: Value
    before: Value
    capacity: int

    def each(self, function: str, shape: tuple[int, int], tables: dict[str, Value], **options: Any) -> Value:
        """Run a kernel over the cracks."""
        schedule = schedule_for(self.bits.device)
        batch = 1 if schedule.wide else _LOOPS_BATCH
        args = {"rows": self.bits.rows, "across": self.bits.cols, "spans": self.capacity // 2 + 1}
        return whole(
            f"imgproc/regions/cracks.cl:{function}",
            shape=shape,
            dtype=types.S32,
            grid=options.get("grid", (-(-self.capacity // batch),)),
            group=(schedule.group,),
            macros={"BATCH": batch, **options.get("macros", {})},
            args=args | options.get("args", {}),
            tables={"bits": self.bits, "before": self.before, **tables},
            update=options.get("update"),
        )


def counted(image: Value) -> tuple[Value, Value]:
    """The mask's bits, and the cracks before each word; the row after the last starts with their number."""
    if checked_mask("image", image).size > MAX_PIXELS:
        raise bad("image", checks.described(image), f"at most {MAX_PIXELS:,} pixels")
    rows, across = image.rows, words_across(image.cols)
    bits = packed(image, (rows, across), {})
    counts = gather(
        "imgproc/regions/cracks.cl:counts",
        shape=(rows + 1, across),
        dtype=types.S32,
        args={"rows": rows, "across": across},
        tables={"bits": bits},
        device=image.device,
    )
    return bits, prefix_sums(counts)


def traced(bits: Value, before: Value, capacity: int, simple: bool) -> tuple[Value, Value, Value]:
    """Each crack's place, its head and how many points lie before that, and the directory of contours."""
    cracks, windows = _Cracks(bits, before, capacity), (capacity, 4)
    options: dict[str, Any] = {"shape": (capacity, 2), "dtype": types.S32, "tables": {"bits": bits, "before": before}}
    places = over_words("cracks.cl:locate", bits.device, bits.rows, bits.cols, macros={}, **options)
    cycles = links = cracks.each("link", windows, {"places": places}, macros={"SIMPLE": simple})
    if schedule_for(bits.device).wide:
        covered = 1
        while covered < capacity:
            cycles = cracks.each("widen", windows, {"windows": cycles}, macros={"HOPS": _HOPS})
            covered *= _HOPS
    else:
        cycles = cracks.each("walk", windows, {"windows": links}, grid=(1,))
    shape, tables = (capacity + 1, 4), {"places": places, "links": links, "cycles": cycles}
    return places, cycles, cracks.each("claim", shape, tables, update=cleared(bits, shape, 1))


def points(
    bits: Value, before: Value, places: Value, cycles: Value, directory: Value, count: int, simple: bool, offset: Any
) -> Value:
    """Room for `count` points, which holds each contour where the directory says."""
    tables = {"places": places, "cycles": cycles, "directory": directory}
    options = {"macros": {"SIMPLE": simple}, "args": {"offset": np.array(offset, np.int32)}}
    return _Cracks(bits, before, places.rows).each("emit", (count, 2), tables, **options)
