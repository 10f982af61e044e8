"""Splitting, merging and reordering channels."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeAlias

from cvcl.core import checks
from cvcl.core.operands import ARRAYS
from cvcl.engine.array import Image
from cvcl.engine.dispatch import fits, run
from cvcl.engine.graph import Value, alias, copied, point, shape_with, shown_as
from cvcl.engine.layout import MAX_CHANNELS, packed_strides
from cvcl.engine.schedule import schedule_for
from cvcl.engine.views import pick_channels
from cvcl.errors import Text, bad, public

__all__ = ["extractChannel", "insertChannel", "merge", "mixChannels", "split"]

# A channel of an image; None stands for zeros.
Channel: TypeAlias = tuple[Value, int] | None
# As many as the device function takes.
_MAX_SOURCES = 4


def channels_of(*images: Value) -> list[Channel]:
    return [(image, c) for image in images for c in range(image.cn)]


def mixed(like: Value, channels: Sequence[Channel]) -> Value:
    """An image made of these channels, which all have the size and dtype of `like`."""
    sources = list(dict.fromkeys(each[0] for each in channels if each)) or [like]
    if len(sources) > _MAX_SOURCES:
        length = -(-len(channels) // _MAX_SOURCES)
        parts = [mixed(like, channels[at : at + length]) for at in range(0, len(channels), length)]
        return mixed(like, channels_of(*parts))
    numbers = {channel: at for at, channel in enumerate(channels_of(*sources))}
    macros = {"ORDER": ",".join(str(numbers.get(each, -1)) for each in channels)}
    planes = len(channels) == len(numbers) == len(sources) == 4 and like.dtype.itemsize == 1
    in_words = planes and not schedule_for(like.device).wide
    function = "core/channels.cl:mix"
    return point(function, *sources, dtype=like.dtype, cn=len(channels), macros=macros, cost=0, has_run=in_words)


def with_channel_axis(result: Value, like: Value) -> Value:
    """Channels made from a vector or a tensor are a last axis added to its shape, as in cv2."""
    return result if len(like.form.lead) == 1 or result.cn == 1 else shown_as(result, (*like.shape, result.cn))


def listed(name: str, arrays: Any) -> Sequence[Image]:
    """A non-empty list of arrays. As in cv2, an array stands for the list of its slices along the first axis."""
    if not isinstance(arrays, (list, tuple)):
        whole: Image = arrays
        if not isinstance(arrays, ARRAYS) or whole.ndim < 2:
            raise bad(name, arrays, "a list of arrays")
        arrays = [whole[at] for at in range(whole.shape[0])]
    if not arrays:
        raise bad(name, Text("empty"), "a list of arrays")
    return list(arrays)


def _check_parts(name: str, parts: Sequence[Value], first_name: str, first: Value) -> None:
    for at, part in enumerate(parts):
        checks.same_size(f"{name}[{at}]", checks.filled(f"{name}[{at}]", part, [first.dtype]), first_name, first)


def _shaped_for(result: Value, dst: Value) -> Value:
    return result if fits(dst.shape, result.shape) else shown_as(result, dst.shape)


def _mix(*inputs: Any) -> Value | tuple[Value, ...]:
    *arrays, count, from_to = inputs
    sources, targets = arrays[:count], arrays[count:]
    _check_parts("src", sources, "src[0]", sources[0])
    _check_parts("dst", targets, "src[0]", sources[0])
    pairs = checks.numbers("fromTo", from_to, None)
    if pairs.size % 2 or (pairs.size and pairs.dtype.kind == "f"):
        raise bad("fromTo", from_to, "pairs of integers")
    available, channels = channels_of(*sources), channels_of(*targets)
    for source, target in pairs.reshape(-1, 2).tolist():
        source = checks.integer("a source index in fromTo", max(source, -1), -1, len(available) - 1)
        target = checks.integer("a destination index in fromTo", target, 0, len(channels) - 1)
        channels[target] = None if source < 0 else available[source]
    results = []
    for dst in targets:
        own, channels = channels[: dst.cn], channels[dst.cn :]
        results.append(_shaped_for(mixed(dst, own), dst))
    return results[0] if len(results) == 1 else tuple(results)


def _merge(*mv: Value) -> Value:
    _check_parts("mv", mv, "mv[0]", mv[0])
    channels = channels_of(*mv)
    checks.integer("the number of channels", len(channels), 1, MAX_CHANNELS)
    return with_channel_axis(mixed(mv[0], channels), mv[0])


def _split(m: Value) -> tuple[Value, ...]:
    return tuple(pick_channels(m, 1, c) for c in range(m.cn if m.size else 0))


def _cut(src: Value, axis: Any, sizes: Any) -> tuple[Value, ...]:
    shape = shape_with(checks.filled("src", src), 1)
    axis = checks.integer("axis", axis, -len(shape), len(shape) - 1) % len(shape)
    lengths = checks.integers("sizes", sizes, checks.numbers("sizes", sizes, None).size, 1)
    if sum(lengths) != shape[axis]:
        raise bad("sizes", lengths, f"lengths that add up to {shape[axis]}")
    shape += (src.cn,) * (src.cn > 1)
    strides = packed_strides(shape, src.dtype.itemsize)
    return tuple(
        copied(alias(src, (*shape[:axis], length, *shape[axis + 1 :]), strides, start * strides[axis]))
        for start, length in zip(accumulate(lengths, initial=0), lengths, strict=False)
    )


def _extract(src: Value, coi: Any) -> Value | None:
    coi = checks.integer("coi", coi, 0, max(src.cn - 1, 0))
    return pick_channels(src, 1, coi) if src.size else None


def _insert(src: Value, dst: Value, coi: Any) -> Value:
    checks.same_size("src", checks.filled("src", src, [dst.dtype], [1]), "dst", dst)
    channels = channels_of(checks.filled("dst", dst))
    channels[checks.integer("coi", coi, 0, dst.cn - 1)] = src, 0
    return _shaped_for(mixed(dst, channels), dst)


def _destinations(name: str, arrays: Any) -> Any:
    if arrays is not None and not isinstance(arrays, (list, tuple)):
        raise bad(name, arrays, "a list of arrays, or None")
    return arrays


@public
def mixChannels(src: Sequence[Image], dst: Sequence[Image], fromTo: Sequence[int]) -> tuple[Image, ...]:
    """Copy channels, numbered through each list, into `dst`; source -1 is zero. A swap in place is right. Fuses."""
    src, dst = listed("src", src), tuple(listed("dst", dst))
    pairs = tuple(fromTo) if type(fromTo) is list else fromTo
    run(_mix, (*src, *dst), (len(src), pairs), dst[0] if len(dst) == 1 else dst)
    return dst


@public
def merge(mv: Sequence[Image], dst: Image | None = None) -> Image:
    """Return one image with the channels of all of `mv`. Fuses."""
    return run(_merge, listed("mv", mv), (), dst)


@public
def split(
    m: Image = None, mv: Any = None, sizes: Any = None, dst: Any = None, *, src: Image = None, axis: Any = None
) -> tuple[Image, ...]:
    """Return each channel as an image, in one launch. Fuses. `split(src, axis, sizes[, dst])` cuts along an axis."""
    if sizes is None and dst is None and src is None and axis is None:
        parts = run(_split, (m,), (), _destinations("mv", mv))
    else:
        arrays, args = (m if src is None else src,), (mv if axis is None else axis, sizes)
        parts = run(_cut, arrays, args, _destinations("dst", dst))
    return tuple(parts)


@public
def extractChannel(src: Image, coi: int, dst: Image | None = None) -> Image:
    """Return channel `coi`. Fuses."""
    return run(_extract, (src,), (coi,), dst)


@public
def insertChannel(src: Image, dst: Image, coi: int) -> Image:
    """Write `src` into channel `coi` of `dst`, and return `dst`. Fuses."""
    return run(_insert, (src, dst), (coi,), dst)
