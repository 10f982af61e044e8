"""NC4HW4, the layout in which mobile inference engines keep tensors."""

from typing import Any

from cvcl.core import checks
from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather, shown_as
from cvcl.errors import bad, public

__all__ = ["pack_nc4hw4", "unpack_nc4hw4"]


def _moved(function: str, x: Value, shape: tuple[int, ...], channels: int) -> Value:
    sizes = {"channels": channels, "blocks": -(-channels // 4), "height": x.shape[2]}
    return gather(f"dnn/packing.cl:{function}", x, shape=shape, dtype=x.dtype, args={**sizes, **divisors(**sizes)})


def _pack(x: Value) -> Value:
    count, channels, height, width = layer.tensor("x", x, "N, C, H, W", types.ALL)
    blocks = -(-channels // 4)
    pixels = _moved("pack_nc4hw4", x, (count * blocks * height, width, 4), channels)
    return shown_as(pixels, (count, blocks, height, width, 4))


def _unpack(x: Value, channels: Any) -> Value:
    count, blocks, height, width, last = layer.tensor("x", x, "N, C / 4, H, W, 4", types.ALL)
    if last != 4:
        raise bad("x", checks.described(x), "a last axis of 4")
    channels = checks.integer("channels", channels, 4 * blocks - 3, 4 * blocks)
    return _moved("unpack_nc4hw4", x, (count, channels, height, width), channels)


@public
def pack_nc4hw4(x: Image) -> Image:
    """Turn (N, C, H, W) into (N, ceil(C / 4), H, W, 4), with zeros for the missing channels. Fuses."""
    return run(_pack, (x,))


@public
def unpack_nc4hw4(x: Image, channels: int) -> Image:
    """Turn (N, ceil(channels / 4), H, W, 4) into (N, channels, H, W). Fuses."""
    return run(_unpack, (x,), (channels,))
