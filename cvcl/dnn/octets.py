"""float16 convolutions on NVIDIA's matrix units, which take tensors as octets: eight channels in 16 bytes."""

import math

from cvcl.core.matmul_ends import Epilogue, Result, parts_of
from cvcl.core.matmul_tiles import OCTETS, Cut, cut_for, fits
from cvcl.dnn import layer
from cvcl.dnn.layer import Geometry
from cvcl.dnn.packing import packed_planes
from cvcl.dnn.patches import tap_numbers
from cvcl.engine import types
from cvcl.engine.graph import Value, alias
from cvcl.engine.schedule import schedule_for

_MOST_STAGES = 4


def can_convolve(weight: Value) -> bool:
    """Whether these weights and their device suit the kernel, which has no portable form."""
    is_able = weight.dtype == types.F16 and schedule_for(weight.device).ptx >= 80
    return is_able and any(fits(weight.device, tile, OCTETS) for tile in OCTETS.tiles)


def as_octets(tensor: Value, groups: int = 1) -> Value:
    """An input or weights, (N, C, H, W), with a row of H * W octets for each eight channels of a group."""
    count, channels, height, width = tensor.shape
    shape = layer.counted("planes", count, channels), layer.counted("pixels in a plane", height, width)
    return packed_planes(alias(tensor, shape, dtype=types.U16), channels // groups, 1, 8)


def cut(x: Value, filters: int, moves: Geometry, groups: int) -> Cut:
    terms = -(-x.shape[1] // (8 * groups)) * math.prod(moves.kernel)
    return cut_for(x.device, OCTETS, groups, filters // groups, x.shape[0] * math.prod(moves.result), terms, True)


def convolved(x: Value, weights: Value, moves: Geometry, groups: int, epilogue: Epilogue) -> Value:
    """`weights` are octets already."""
    count, depth, places = x.shape[0], -(-x.shape[1] // (8 * groups)), math.prod(moves.result)
    filters, terms = weights.rows // depth, layer.counted("terms", groups, depth, *moves.kernel) // groups
    sides = filters // groups, layer.counted("patches", count, places)
    result = Result((count, filters, *moves.result), x.dtype, groups, groups, *sides, places, epilogue=epilogue)
    tile, wanted, _ = cut(x, filters, moves, groups)
    parts, part_k = parts_of(terms, wanted, tile.depth)
    first, (size, share) = result.split(parts), result.tiled(tile, terms, part_k)

    octets = as_octets(x, groups)
    macros, args = tap_numbers(octets, moves)
    stages = x.device.local_bytes // (16 * tile.depth * (tile.rows + tile.cols))
    macros |= tile.macros | {"STAGES": min(stages, _MOST_STAGES), "STORE_N": math.gcd(first.width, 4)}
    args |= {**share, "channels": depth * groups}
    sums = first.by("dnn/octets.cl:octets", [], size, tile.group, macros, args, {"x": octets, "weights": weights})
    return result.joined(sums, parts)
