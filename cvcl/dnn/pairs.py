"""float16 tensors as NVIDIA's matrix units take them: two channels in each word, which passes as a float32.

The last of an odd number of channels is paired with zero.
"""

from typing import Any

import numpy as np

from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.engine import types
from cvcl.engine.graph import Value, alias, gather


def _words(tensor: Value, blocks: int, depth: int, taps: int, cols: int, channel_step: int, column_step: int) -> Value:
    """A row for each block, pair of its `depth` channels, and tap. Steps count the tensor's elements."""
    pairs = -(-depth // 2)
    args: dict[str, Any] = {"depth": depth, "pairs": pairs, "taps": taps, **divisors(pairs=pairs, taps=taps)}
    args |= {"channel_step": channel_step, "column_step": column_step, "block_step": np.int64(tensor.size // blocks)}
    return gather(
        "dnn/patches.cl:channel_pairs",
        shape=(layer.counted("rows of pairs", blocks, pairs, taps), layer.counted("columns of pairs", cols)),
        dtype=types.F32,
        macros={"COLUMN_STEP": 1 if column_step == 1 else "ARG(column_step)"},
        args=args,
        tables={"x": alias(tensor, tensor.shape, dtype=types.U16)},
        device=tensor.device,
    )


def paired_input(x: Value, groups: int) -> Value:
    """(N, C, H, W) with the pairs of each group for channels."""
    count, channels, height, width = x.shape
    words = _words(x, count * groups, channels // groups, 1, height * width, height * width, 1)
    return alias(words, (count, words.rows // count, height, width))


def paired_filters(weight: Value, groups: int) -> Value:
    """For each group a matrix with a column for each filter, which a product loads much faster than rows."""
    filters, depth, height, width = weight.shape
    taps = height * width
    words = _words(weight, groups, depth, taps, filters // groups, taps, depth * taps)
    return alias(words, words.shape)
