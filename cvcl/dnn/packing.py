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


def _moved(function: str, x: Value, shape: tuple[int, ...], **sizes: int) -> Value:
    return gather(f"dnn/packing.cl:{function}", x, shape=shape, dtype=x.dtype, args={**sizes, **divisors(**sizes)})


def packed_planes(x: Value, channels: int, height: int, lanes: int) -> Value:
    """An image of planes one below another, `channels` to a tensor, as pixels of `lanes` planes or zeros."""
    blocks = -(-channels // lanes)
    shape = (x.rows // channels * blocks, x.cols, lanes)
    return _moved("pack_planes", x, shape, channels=channels, blocks=blocks, height=height)


def _pack(x: Value) -> Value:
    count, channels, height, width = layer.tensor("x", x, "N, C, H, W", types.ALL)
    return shown_as(packed_planes(x, channels, height, 4), (count, -(-channels // 4), height, width, 4))


def _unpack(x: Value, channels: Any) -> Value:
    count, blocks, height, width, last = layer.tensor("x", x, "N, C / 4, H, W, 4", types.ALL)
    if last != 4:
        raise bad("x", checks.described(x), "a last axis of 4")
    channels = checks.integer("channels", channels, 4 * blocks - 3, 4 * blocks)
    return _moved("unpack_nc4hw4", x, (count, channels, height, width), channels=channels, blocks=blocks, height=height)


@public
def pack_nc4hw4(x: Image) -> Image:
    """Turn (N, C, H, W) into (N, ceil(C / 4), H, W, 4), with zeros for the missing channels. Fuses."""
    return run(_pack, (x,))


@public
def unpack_nc4hw4(x: Image, channels: int) -> Image:
    """Turn (N, ceil(channels / 4), H, W, 4) into (N, channels, H, W). Fuses."""
    return run(_unpack, (x,), (channels,))
