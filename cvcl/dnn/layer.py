"""What the layers share: checks of tensors, of a kernel's geometry, and of the bias and activation."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cvcl.core import checks
from cvcl.core.matmul_ends import Epilogue
from cvcl.engine import types
from cvcl.engine.graph import Value
from cvcl.engine.types import DType
from cvcl.errors import Text, bad, error

Pair: TypeAlias = int | tuple[int, int]

FLOATS = (types.F32, types.F16)
# Kernels hold coordinates in 32 bits.
MAX_STEP = 2**20
MAX_COUNT = 2**29 - 2**18
_ACTIVATIONS = {None: {}, "relu": {"FLOOR_AT": 0}, "relu6": {"FLOOR_AT": 0, "CEILING_AT": 6}}


def tensor(name: str, value: Value, axes: str, dtypes: Collection[DType] = FLOATS) -> tuple[int, ...]:
    """The shape of a non-empty tensor whose axes are named, as in "N, C, H, W"."""
    if len(value.shape) != axes.count(",") + 1 or not value.size:
        raise bad(name, checks.described(value), f"a non-empty tensor ({axes})")
    return checks.array(name, value, dtypes).shape


def pair(name: str, value: Any, low: int) -> tuple[int, ...]:
    """(h, w), from that or from one number."""
    if isinstance(value, (int, np.integer)):
        return (checks.integer(name, value, low, MAX_STEP),) * 2
    return checks.integers(name, value, 2, low, MAX_STEP)


def counted(what: str, *sizes: int) -> int:
    """The product of sizes that a kernel counts through."""
    if (count := math.prod(sizes)) > MAX_COUNT:
        raise error(f"the call has {count:,} {what}; the limit is {MAX_COUNT:,}")
    return count


def group_count(groups: Any, *channel_counts: int) -> int:
    count = checks.integer("groups", groups, 1)
    if any(each % count for each in channel_counts):
        raise bad("groups", groups, f"a divisor of the channel count, {' and '.join(map(str, channel_counts))}")
    return count


def epilogue(bias: Value | None, channels: int, activation: Any = None) -> Epilogue:
    if bias is not None and tensor("bias", bias, "channels") != (channels,):
        raise bad("bias", checks.described(bias), f"the shape ({channels},)")
    return Epilogue(bias, _ACTIVATIONS[checks.choice("activation", activation, {k: repr(k) for k in _ACTIVATIONS})])


class Geometry(NamedTuple):
    """How a kernel moves over an image. Each field is (h, w)."""

    image: tuple[int, ...]
    kernel: tuple[int, ...]
    stride: tuple[int, ...]
    padding: tuple[int, ...]
    dilation: tuple[int, ...]
    result: tuple[int, ...]

    def numbers(self) -> dict[str, int]:
        """The fields as a kernel's arguments: `image_h`, `image_w`, `kernel_h`, ..."""
        return {f"{name}_{axis}": each[at] for name, each in self._asdict().items() for at, axis in enumerate("hw")}


def geometry(
    image: tuple[int, ...], kernel: Any, stride: Any, padding: Any, dilation: Any, transposed: bool = False
) -> Geometry:
    kernel, stride = pair("kernel", kernel, 1), pair("stride", stride, 1)
    padding, dilation = pair("padding", padding, 0), pair("dilation", dilation, 1)
    result = []
    for size, taps, step, pad, gap in zip(image, kernel, stride, padding, dilation, strict=True):
        span = (taps - 1) * gap + 1
        result.append((size - 1) * step + span - 2 * pad if transposed else (size + 2 * pad - span) // step + 1)
        counted("pixels along one side", max(size, result[-1]))
    if min(result) < 1:
        raise bad(
            "x",
            Text(f"{image[0]} by {image[1]}"),
            f"a size that leaves a result with kernel {kernel}, padding {padding} and dilation {dilation}",
        )
    return Geometry(image, kernel, stride, padding, dilation, tuple(result))
