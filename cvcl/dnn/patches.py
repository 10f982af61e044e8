"""im2col: the pixels under a kernel, as a matrix."""

import math
from typing import Any

from cvcl.core import checks
from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.dnn.layer import Geometry, Pair
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather, whole
from cvcl.engine.schedule import schedule_for
from cvcl.errors import public

__all__ = ["im2col"]

# Square kernels of these sides are compiled in.
_COMMON_SIDES = (1, 3, 5, 7, 9, 11)
_AXES = {"NCHW": "N, C, H, W", "NHWC": "N, H, W, C"}


def tap_numbers(x: Value, moves: Geometry) -> tuple[dict[str, Any], dict[str, Any]]:
    """The macros and args of kernels/dnn/taps.cl."""
    height, width = moves.kernel
    # Unsigned, so that partial sums of an index may wrap.
    macros: dict[str, Any] = {"INDEX_T": types.U32 if x.size < 2**32 else types.U64}
    if height == width and width in _COMMON_SIDES:
        macros |= {"KH": height, "KW": width}
    by = divisors(taps=height * width, kernel_w=width, result_w=moves.result[1], places=math.prod(moves.result))
    return macros, moves.numbers() | by


def _patches(function: str, x: Value, shape: tuple[int, ...], moves: Geometry, outside: float, **numbers: Any) -> Value:
    macros, args = tap_numbers(x, moves)
    return gather(
        f"dnn/patches.cl:{function}",
        shape=shape,
        dtype=x.dtype,
        macros=macros,
        args={**args, **numbers, "outside": checks.cast(outside, x.dtype)},
        tables={"x": x},
        cost=0,
        device=x.device,
    )


def patch_columns(x: Value, moves: Geometry, outside: float = 0) -> Value:
    """The (C * kh * kw, N * OH * OW) matrix of an NCHW tensor's patches, for another kernel to read unstored."""
    count, channels = x.shape[:2]
    shape = layer.counted("terms", channels, *moves.kernel), layer.counted("patches", count, *moves.result)
    return _patches("patch_columns", x, shape, moves, outside, channels=channels)


def _patch_rows(columns: Value, shape: tuple[int, ...]) -> Value:
    device, (_, groups, places, width) = columns.device, shape
    schedule = schedule_for(device)
    group = min(2 * schedule.group, device.max_group) // schedule.group * schedule.group if schedule.wide else 1
    side = 64 if width > 32 and device.local_bytes > 64 * 66 * columns.dtype.itemsize else 32
    lanes, across = min(group, 32), -(-width // side)
    args = {"terms": columns.rows // groups, "groups": groups, "places": places, "across": across}
    return whole(
        "dnn/patches.cl:patch_rows",
        columns,
        shape=shape,
        dtype=columns.dtype,
        grid=(across * groups * -(-columns.cols // side) * group,),
        group=(group,),
        macros={"SIDE": side, "LANES": lanes, "LINES": group // lanes, "GROUPED": groups > 1},
        args={**args, **divisors(groups=groups, places=places, across=across)},
    )


def _im2col(
    x: Value, kernel: Any, stride: Any, padding: Any, dilation: Any, groups: Any, pad_value: Any, bias: Any, layout: Any
) -> Value:
    layout = checks.choice("layout", layout, {name: repr(name) for name in _AXES})
    sizes = layer.tensor("x", x, _AXES[layout], (*layer.FLOATS, types.U8, types.S8))
    count, channels, height, width = (sizes[layout.index(axis)] for axis in "NCHW")
    moves = layer.geometry((height, width), kernel, stride, padding, dilation)
    groups, outside = layer.group_count(groups, channels), checks.number("pad_value", pad_value)
    depth = channels // groups
    terms = layer.counted("terms", depth, *moves.kernel) + checks.choice("bias", bias, {0: "False", 1: "True"})
    layer.counted("patches", count, groups, *moves.result)
    shape = (count, groups, math.prod(moves.result), terms)
    if layout == "NCHW":
        return _patch_rows(patch_columns(x, moves, outside), shape)
    numbers = {"channels": channels, "groups": groups, "depth": depth}
    return _patches("patches_nhwc", x, shape, moves, outside, **numbers, **divisors(groups=groups, depth=depth))


@public
def im2col(
    x: Image,
    kernel: Pair,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    pad_value: float = 0,
    bias: bool = False,
    layout: str = "NCHW",
) -> Image:
    """Return the pixels under the kernel at each of its places, as (N, groups, OH * OW, K).

    K runs over (c, kh, kw), or over (kh, kw, c) for the layout "NHWC", and ends in a 1 with `bias`. `x` may also be
    uint8 or int8, to which `pad_value` is rounded and saturated.
    """
    return run(_im2col, (x,), (kernel, stride, padding, dilation, groups, pad_value, bias, layout))
