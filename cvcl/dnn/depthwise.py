"""Layers in which each plane of the result reads one plane of the input."""

from typing import Any

from cvcl.core import checks
from cvcl.core.matmul import Epilogue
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


def depthwise(x: Value, weight: Value, moves: Geometry, epilogue: Epilogue, transposed: bool = False) -> Value:
    """Apply weights (C * multiplier, 1, kh, kw)."""
    channels = weight.shape[0]
    macros = {"TRANSPOSED": transposed, **epilogue.limits}
    rows = cols = 1
    strides = (1, 2, 4) if transposed else (1, 2)
    if max(moves.kernel) <= _LARGEST and max(moves.dilation) <= 2 and all(each in strides for each in moves.stride):
        rows, cols = _BLOCK if transposed or moves.stride[0] == 1 else _BLOCK // 2, _BLOCK
        for at, axis in enumerate("HW"):
            macros |= {f"K{axis}": moves.kernel[at], f"S{axis}": moves.stride[at], f"D{axis}": moves.dilation[at]}
            macros[f"PHASE_{axis}"] = moves.padding[at] % moves.stride[at] * transposed
    down, across = -(-moves.result[0] // rows), -(-moves.result[1] // cols)
    count = layer.counted("blocks of results", x.shape[0], channels, down, across)
    numbers = {"down": down, "across": across, "channels": channels, "multiplier": channels // x.shape[1]}
    return whole(
        "dnn/depthwise.cl:depthwise",
        shape=(x.shape[0], channels, *moves.result),
        dtype=x.dtype,
        grid=(count,),
        group=(min(128, x.device.max_group),),
        macros=macros | {"BLOCK_H": rows, "STORE_N": cols},
        args={"count": count, **moves.numbers(), **numbers, **divisors(**numbers)},
        tables={"x": x, "weight": weight, **epilogue.tables},
    )


def _deconv(x: Value, weight: Value, bias: Value | None, stride: Any, padding: Any, activation: Any) -> Value:
    channels = layer.tensor("x", x, "N, C, H, W")[1]
    if layer.tensor("weight", weight, "C, 1, kh, kw")[:2] != (channels, 1):
        raise bad("weight", checks.described(weight), f"the shape ({channels}, 1, kh, kw)")
    moves = layer.geometry(x.shape[2:], weight.shape[2:], stride, padding, 1, transposed=True)
    return depthwise(x, weight, moves, layer.epilogue(bias, channels, activation), transposed=True)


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
