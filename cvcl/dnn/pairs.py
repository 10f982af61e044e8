"""float16 tensors as NVIDIA's matrix units take them: two channels in each 32-bit word."""

from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.engine import types
from cvcl.engine.graph import Value, alias, gather


def paired(tensor: Value, groups: int = 1) -> Value:
    """Join neighbouring channels within each group, the last of an odd number with zero. Words pass as float32."""
    count, channels, height, width = tensor.shape
    depth = channels // groups
    pairs = -(-depth // 2)
    words = gather(
        "dnn/patches.cl:channel_pairs",
        shape=(layer.counted("planes", count, groups, pairs), layer.counted("pixels", height, width)),
        dtype=types.F32,
        args={"depth": depth, "pairs": pairs, **divisors(pairs=pairs)},
        tables={"x": alias(tensor, tensor.shape, dtype=types.U16)},
        device=tensor.device,
    )
    return alias(words, (count, groups * pairs, height, width))
