"""The median filter."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_REPLICATE, bordered
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, Window, copied, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.errors import bad, public
from cvcl.imgproc.windows import DEPTHS, Placement

__all__ = ["medianBlur"]

_MAX_SIDE = 1023


def _by_networks(src: Value, place: Placement, side: int) -> Value:
    paired = schedule_for(src.device).ptx >= 90 and src.dtype in (types.U8, types.U16)
    macros = {"WORK_T": src.dtype, "PAIRED": paired}
    window = Window(side, side, state=(side * side - 1) >> paired)
    options = {"dtype": src.dtype, "macros": macros, "args": {"step": src.cn}, "cost": 100}
    return place.stencil("imgproc/median.cl:median", src, window, **options)


def _by_histogram(src: Value, side: int, shape: tuple[int, ...]) -> Value:
    device, radius = src.device, side // 2
    count = next(each for each in (types.U8, types.U16, types.U32) if side * side <= np.iinfo(each).max)
    fitting = min(64, device.max_group, device.local_bytes // 2 // (256 * count.itemsize))
    group = 1 if device.is_cpu else floor_power_of_two(fitting)
    # Filling the first histogram costs as much as side / 2 rows of a band.
    band = max(64, 4 * side)
    return whole(
        "imgproc/median_wide.cl:median_wide",
        shape=shape,
        dtype=src.dtype,
        grid=(src.cols * src.cn, -(-src.rows // band)),
        group=(group, 1),
        macros={"COUNT_T": count, "GROUP": group},
        args={"side": side, "cn": src.cn, "band": band},
        tables={"padded": bordered(src, radius, radius, radius, radius, BORDER_REPLICATE)},
    )


def _median(src: Value, ksize: Any) -> Value:
    checks.image("src", src, DEPTHS)
    side = checks.integer("ksize", ksize, 1, _MAX_SIDE)
    if side % 2 == 0:
        raise bad("ksize", ksize, "an odd number")
    place = Placement(None, (side // 2, side // 2), BORDER_REPLICATE)
    if side == 1:
        return copied(src)
    if side <= 5:
        return _by_networks(src, place, side)
    if src.dtype != types.U8:
        raise bad("ksize", ksize, f"1, 3 or 5 for {src.dtype}; larger windows need uint8")
    return place.local(_by_histogram(src, side, place.shape(src)), src, (side, side))


@public
def medianBlur(src: Image, ksize: int, dst: Image | None = None) -> Image:
    """Return the median of a square around each pixel, with edges replicated. Fuses up to a `ksize` of 5."""
    return run(_median, (src,), (ksize,), dst)
