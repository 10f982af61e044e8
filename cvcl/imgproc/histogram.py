"""Histograms."""

import math
from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks, precise
from cvcl.core.convert import converted
from cvcl.core.folds import Fold, folded
from cvcl.core.scan import group_size
from cvcl.core.sums import with_mask
from cvcl.engine import types
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, alias, constant, point, shown_as, whole
from cvcl.engine.layout import form_of
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType
from cvcl.engine.views import pick_channels
from cvcl.errors import Text, bad, public

__all__ = ["calcHist"]

MAX_BINS = 1 << 28
_MAX_DIMENSIONS = 32


class _Shape(NamedTuple):
    """Work-items in a group, pixels in a run, groups for each compute unit, and runs that pay for one more group."""

    group: int
    length: int
    groups_per_unit: int
    turns: int


_CPU, _GPU = _Shape(1, 1024, 2, 32), _Shape(512, 16, 2, 2)


def tile_counts(
    indices: Value,
    mask: Value | None,
    bins: int,
    tiles: tuple[int, int] = (1, 1),
    summed_as: DType = types.U32,
    channel: int = 0,
) -> Value:
    """Counts of the values 0 to `bins` - 1 in one channel, in each tile of a grid that divides the image.

    Each tile has the same number of neighbouring uint32 rows, which add up to its histogram. Where this launch can add
    up a lone tile's rows itself, the one row is `summed_as`.
    """
    device, schedule = indices.device, schedule_for(indices.device)
    shape = _GPU if schedule.wide else _CPU
    # A CPU counts pixels one by one, and so steps over a few other channels for free.
    if indices.cn > (1 if schedule.wide else 4):
        indices, channel = pick_channels(indices, 1, channel), 0
    group, count = group_size(indices, shape.group), tiles[0] * tiles[1]
    width, height = indices.cols // tiles[0], indices.rows // tiles[1]
    slots = max(floor_power_of_two(2 * bins - 1), 256)
    slots = slots if schedule.wide and 4 * slots < device.local_bytes else 0
    copies = 0 if schedule.wide else 4 if bins <= 1024 else 1

    parts = -(-device.compute_units * shape.groups_per_unit // count)
    parts = min(parts, -(-width // shape.length) * height // (group * shape.turns))
    if slots or copies:
        # A part's row must cost less than its pixels.
        parts = min(parts, width * height // (4 * bins))
    parts = max(parts, 1)
    all_fit = indices.dtype.kind == "u" and bins >> 8 * indices.dtype.itemsize > 0
    macros: dict[str, Any] = {"GROUP": group, "LENGTH": shape.length, "SLOTS": slots, "COPIES": copies}
    rows, dtype, tables, zeros = count * parts * (copies or 1), types.U32, {}, None
    if slots and count == 1 and schedule.global_fence and indices.size < 1 << 32:
        macros["ONE_LAUNCH"] = True
        rows, dtype, tables = 1, summed_as, {"meeting": np.zeros(bins + 1, np.uint32)}
    elif not slots and not copies:
        rows, zeros = count, constant(Value(form_of(device, (count, bins), dtype)), np.uint32(0))
    return whole(
        "imgproc/histogram.cl:count",
        *with_mask(indices, mask),
        shape=(rows, bins),
        dtype=dtype,
        grid=(count * parts * group,),
        group=(group,),
        macros={**macros, "ALL_FIT": all_fit, "CHANNEL": channel},
        args={"bins": bins, "parts": parts, "tiles_across": tiles[0], "width": width, "height": height},
        tables=tables,
        reach=shape.length,
        update=zeros,
    )


def histogram(indices: Value, mask: Value | None, bins: int, dtype: DType, channel: int = 0) -> Value:
    """The counts of the values 0 to `bins` - 1, shaped (1, bins)."""
    counts = tile_counts(indices, mask, bins, summed_as=dtype, channel=channel)
    return (
        converted(counts, dtype) if counts.rows == 1 else folded(counts, True, Fold("ADD", types.S64, dtype, "VALUE"))
    )


def _fixed_point(dtype: DType, count: int, low: float, high: float) -> dict[str, Any] | None:
    """Integer arithmetic that puts every value of an integer type in the bin that float64 does, if there is any."""
    scale, shift = count / (high - low), 31 - count.bit_length()
    values = np.arange(max(math.ceil(low), 0), min(max(math.ceil(high), 0), 1 << 8 * dtype.itemsize))
    if not values.size:
        return None
    bins = np.clip(np.floor(values * scale - scale * low), 0, count - 1).astype(np.int64)
    step = math.ceil(min(scale, count) * 2**shift)
    products = (values - values[0]) * step
    offset = max(int(((bins << shift) - products).max()), 0)
    if not np.array_equal(products + offset >> shift, bins):
        return None
    numbers = {"first": values[0], "width": values.size, "scale": step, "offset": offset, "shift": shift}
    return {name: np.uint32(number) for name, number in numbers.items()}


def _binned(channel: Value, before: Value | None, count: int, low: float, high: float) -> Value:
    """Each pixel's index among the bins of this and the earlier dimensions."""
    sources = [channel] if before is None else [channel, before]
    args = _fixed_point(channel.dtype, count, low, high) if channel.dtype.kind == "u" and low < 1 << 16 else None
    macros = {}
    if args is None:
        scale, real = count / (high - low), precise.real(channel)
        args = {"low": np.float32(low), "high": np.float32(high)}
        args |= {"scale": precise.encoded(scale, real), "offset": precise.encoded(-scale * low, real)}
        macros = {"REAL_T": real}
    function = "imgproc/histogram.cl:bin"
    return point(function, *sources, dtype=types.S32, macros=macros, args={"count": count, **args}, cost=6)


def _listed(name: str, value: Any, low: int, high: int) -> list[int]:
    found = checks.numbers(name, () if value is None else value, None).ravel().tolist()
    return [checks.integer(f"an item of {name}", each, low, high) for each in found]


def _ranges(ranges: Any, dimensions: int, dtype: DType) -> list[list[float]]:
    ends = checks.numbers("ranges", () if ranges is None else ranges, types.F32).ravel()
    if not ends.size and dtype == types.U8:
        return [[0, 256]] * dimensions
    if ends.size != 2 * dimensions or not (np.isfinite(ends).all() and (ends[::2] < ends[1::2]).all()):
        raise bad("ranges", ranges, f"a finite start and a greater end for each of the {dimensions} in histSize")
    pairs: list[list[float]] = ends.reshape(-1, 2).tolist()
    return pairs


def _calc_hist(mask: Value | None, earlier: Value | None, *rest: Any) -> Value:
    *images, channels, hist_size, ranges, accumulate = rest
    first = checks.image("images[0]", images[0], (types.U8, types.U16, types.F32))
    for at, each in enumerate(images):
        checks.same_size(f"images[{at}]", checks.image(f"images[{at}]", each, [first.dtype]), "images[0]", first)
    sizes = _listed("histSize", hist_size, 1, MAX_BINS)
    if not 0 < len(sizes) <= _MAX_DIMENSIONS or math.prod(sizes) > MAX_BINS:
        raise bad("histSize", hist_size, f"1 to {_MAX_DIMENSIONS} sizes, with at most {MAX_BINS:,} bins in all")
    planes = [(image, c) for image in images for c in range(image.cn)]
    chosen = _listed("channels", channels, 0, len(planes) - 1) or list(range(len(planes)))
    if len(chosen) != len(sizes):
        raise bad("channels", channels, f"one index for each of the {len(sizes)} in histSize")

    indices, counted = None, 0
    for which, count, (low, high) in zip(chosen, sizes, _ranges(ranges, len(sizes), first.dtype), strict=True):
        image, c = planes[which]
        if len(sizes) == 1 and first.dtype.kind == "u" and (low, high) == (0, count):
            indices, counted = image, c
        else:
            indices = _binned(image if image.cn == 1 else pick_channels(image, 1, c), indices, count, low, high)
    assert indices is not None
    counts, shape = histogram(indices, mask, math.prod(sizes), types.F32, counted), tuple(sizes)

    if earlier and earlier.dtype == types.F32 and earlier.shape in (shape, (*shape, 1)):
        shape = earlier.shape
        if checks.number("accumulate", accumulate):
            counts = point("imgproc/histogram.cl:add_counts", counts, alias(earlier, counts.shape), dtype=types.F32)
    return shown_as(counts, shape)


@public
def calcHist(
    images: Any,
    channels: Any,
    mask: Image | None,
    histSize: Any,
    ranges: Any,
    hist: Image | None = None,
    accumulate: bool = False,
) -> Image:
    """Return the float32 histogram of some channels of uint8, uint16 or float32 images. Ends a fused kernel."""
    if not isinstance(images, (list, tuple)) or not images:
        shown = Text("one array") if isinstance(images, (Array, np.ndarray)) else images
        raise bad("images", shown, "a list of images, such as [image]")
    earlier = optional(hist if isinstance(hist, (Array, np.ndarray)) else None)
    args = [tuple(each) if type(each) is list else each for each in (channels, histSize, ranges, accumulate)]
    return run(_calc_hist, (optional(mask), earlier, *images), tuple(args), hist)
