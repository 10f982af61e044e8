"""Layers in which each plane of the result reads few planes of the input, too few to pay for a matrix product."""

import math
from typing import Any, NamedTuple

from cvcl.core import checks
from cvcl.core.matmul_ends import Epilogue
from cvcl.core.matmul_tiles import costs_for
from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.dnn.layer import Geometry, Pair
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, whole
from cvcl.errors import bad, public

__all__ = ["depthwise_deconv2d"]

# A work-item's results along each side, where the geometry is compiled in, and the largest such kernel.
_BLOCK, _LARGEST = 4, 31
# The most filters that share a work-item's pixels, the most taps with which they do, and the work-items that keep a
# compute unit busy.
_FILTERS, _SHARED_TAPS, _ITEMS_A_UNIT = 4, 25, 256
# Loading a pixel and storing a result cost as much as this many multiply-adds.
_LOAD_TERMS, _STORE_TERMS = 17, 40


class _Block(NamedTuple):
    """A work-item's results, and how many such blocks there are. It has one column unless geometry is compiled in."""

    filters: int
    rows: int
    cols: int
    down: int
    across: int
    items: int
    # The filters of a group.
    multiplier: int


def _block(x: Value, weight: Value, moves: Geometry, transposed: bool) -> _Block:
    rows = cols = 1
    strides = (1, 2, 4) if transposed else (1, 2)
    if max(moves.kernel) <= _LARGEST and max(moves.dilation) <= 2 and all(each in strides for each in moves.stride):
        rows, cols = _BLOCK if transposed or moves.stride[0] == 1 else _BLOCK // 2, _BLOCK
    down, across = -(-moves.result[0] // rows), -(-moves.result[1] // cols)
    items, multiplier = x.shape[0] * weight.shape[0] * down * across, math.prod(weight.shape[:2]) // x.shape[1]
    shares = cols > 1 and math.prod(moves.kernel) <= _SHARED_TAPS
    most = min(_FILTERS, items // (_ITEMS_A_UNIT * x.device.compute_units)) if shares else 1
    filters = max(each for each in range(1, max(most, 1) + 1) if multiplier % each == 0)
    return _Block(filters, rows, cols, down, across, items // filters, multiplier)


def estimate(x: Value, weight: Value, moves: Geometry) -> float:
    """The microseconds of a convolution, to compare with those of a `Cut`."""
    block, costs, taps = _block(x, weight, moves, False), costs_for(x.device), math.prod(moves.kernel)
    sides = zip((block.rows, block.cols), moves.stride, moves.kernel, moves.dilation, strict=True)
    pixels = (
        math.prod((n - 1) * step + (side - 1) * gap + 1 for n, step, side, gap in sides) if block.cols > 1 else taps
    )
    results = block.filters * block.rows * block.cols
    terms = weight.shape[1] * (results * taps + _LOAD_TERMS * pixels) + _STORE_TERMS * results
    items = max(block.items / x.device.compute_units, _ITEMS_A_UNIT)
    return costs.start + items * terms / (costs.direct * costs.peak) if block.items <= layer.MAX_COUNT else math.inf


def direct(x: Value, weight: Value, moves: Geometry, epilogue: Epilogue, transposed: bool = False) -> Value:
    """Apply weights (groups * multiplier, depth, kh, kw)."""
    (channels, depth), block = weight.shape[:2], _block(x, weight, moves, transposed)
    macros: dict[str, Any] = {"TRANSPOSED": transposed, "DEPTH": 1 if depth == 1 else "ARG(depth)", **epilogue.limits}
    for at, axis in enumerate("HW" if block.cols > 1 else ""):
        macros |= {f"K{axis}": moves.kernel[at], f"S{axis}": moves.stride[at], f"D{axis}": moves.dilation[at]}
        macros[f"PHASE_{axis}"] = moves.padding[at] % moves.stride[at] * transposed
    count = layer.counted("blocks of results", block.items)
    numbers = {"down": block.down, "across": block.across, "channels": channels, "multiplier": block.multiplier}
    return whole(
        "dnn/direct.cl:direct",
        shape=(x.shape[0], channels, *moves.result),
        dtype=x.dtype,
        grid=(count,),
        group=(min(128, x.device.max_group),),
        macros=macros | {"FILTERS": block.filters, "BLOCK_H": block.rows, "STORE_N": block.cols},
        args={"count": count, "depth": depth, **moves.numbers(), **numbers, **divisors(**numbers)},
        tables={"x": x, "weight": weight, **epilogue.tables},
    )


def _deconv(x: Value, weight: Value, bias: Value | None, stride: Any, padding: Any, activation: Any) -> Value:
    channels = layer.tensor("x", x, "N, C, H, W")[1]
    if layer.tensor("weight", weight, "C, 1, kh, kw")[:2] != (channels, 1):
        raise bad("weight", checks.described(weight), f"the shape ({channels}, 1, kh, kw)")
    moves = layer.geometry(x.shape[2:], weight.shape[2:], stride, padding, 1, transposed=True)
    return direct(x, weight, moves, layer.epilogue(bias, channels, activation), transposed=True)


@public
def depthwise_deconv2d(
    x: Image,
    weight: Image,
    bias: Image | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    activation: str | None = None,
) -> Image:
    """Return PyTorch's `conv_transpose2d` with groups = C, then the activation. `weight` is (C, 1, kh, kw)."""
    return run(_deconv, (x, weight, optional(bias)), (stride, padding, activation))
