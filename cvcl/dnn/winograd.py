"""Winograd's minimal filtering: the matrices, and the transforms of filters, inputs and outputs."""

import math
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from cvcl.core import checks
from cvcl.core.matmul_ends import PLAIN, Epilogue
from cvcl.core.quotient import divisors
from cvcl.dnn import layer
from cvcl.dnn.layer import Pair
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, whole
from cvcl.engine.types import DType
from cvcl.errors import bad, public

__all__ = ["winograd_filter", "winograd_input", "winograd_output"]

Rows: TypeAlias = list[list[Fraction]]

# For each (tile, kernel), the interpolation points besides infinity. Reciprocal pairs keep the rounding error small.
POINTS = {(2, 3): "0 1 -1", (4, 3): "0 1 -1 1/2 -2", (4, 5): "0 1 -1 1/2 -1/2 2 -2"}


class Matrices(NamedTuple):
    """In one dimension, `output @ ((filter @ g) * (input @ d))` is the correlation of `d` with `g`."""

    filter: Rows
    input: Rows
    output: Rows


def _with_roots(roots: list[Fraction]) -> list[Fraction]:
    """The coefficients of the monic polynomial, lowest first."""
    zero, terms = Fraction(0), [Fraction(1)]
    for root in roots:
        terms = [lower - root * same for lower, same in zip([zero, *terms], [*terms, zero], strict=True)]
    return terms


@cache
def matrices(tile: int, kernel: int) -> Matrices:
    """Toom-Cook's evaluation and Lagrange's interpolation, transposed."""
    points = list(map(Fraction, POINTS[tile, kernel].split()))
    others = [[other for other in points if other != point] for point in points]

    def evaluation(terms: int) -> Rows:
        return [[point**power for power in range(terms)] for point in points] + [
            [Fraction(power == terms - 1) for power in range(terms)]
        ]

    scales = [math.prod(point - other for other in rest) for point, rest in zip(points, others, strict=True)] + [1]
    return Matrices(
        [[each / scale for each in row] for row, scale in zip(evaluation(kernel), scales, strict=True)],
        [[*_with_roots(rest), Fraction(0)] for rest in others] + [_with_roots(points)],
        [list(column) for column in zip(*evaluation(tile), strict=True)],
    )


def _variant(tile: Any, kernel: Any) -> tuple[int, int]:
    height, width = layer.pair("kernel", kernel, 1)
    if height != width or (checks.integer("tile", tile), width) not in POINTS:
        raise bad("(tile, kernel)", (tile, kernel), "(2, 3), (4, 3) or (4, 5)")
    return int(tile), width


def _transformed(
    name: str,
    x: Value,
    variant: tuple[int, int],
    shape: tuple[int, ...],
    dtype: DType,
    args: dict[str, Any],
    epilogue: Epilogue = PLAIN,
) -> Value:
    matrix = getattr(matrices(*variant), name)
    numbers = ", ".join(f"{float(each)!r}f" for row in matrix for each in row)
    return whole(
        f"dnn/winograd.cl:winograd_{name}",
        shape=shape,
        dtype=dtype,
        grid=(args["count"],),
        group=(min(128, x.device.max_group),),
        macros={"MATRIX": numbers, "OUT": len(matrix), "IN": len(matrix[0]), "TILE": variant[0], **epilogue.limits},
        args=args,
        tables={"x": x, **epilogue.tables},
    )


def _tiling(shape: tuple[int, ...], result: tuple[int, ...], tile: int, padding: tuple[int, ...]) -> dict[str, Any]:
    """The numbers that lead from a work-item to its tile in an NCHW tensor."""
    args = dict(zip(("images", "channels", "height", "width"), shape, strict=True))
    args |= {"down": -(-result[0] // tile), "across": -(-result[1] // tile)}
    args |= {"padding_h": padding[0], "padding_w": padding[1]}
    args["count"] = layer.counted("tiles", *shape[:2], args["down"], args["across"])
    return args | divisors(images=args["images"], down=args["down"], across=args["across"])


def transformed_filter(w: Value, tile: Any, dtype: DType | None = None) -> Value:
    filters, channels, *kernel = layer.tensor("w", w, "K, C, kh, kw")
    variant = _variant(tile, tuple(kernel))
    side, count = sum(variant) - 1, layer.counted("filters", filters, channels)
    return _transformed("filter", w, variant, (side, side, filters, channels), dtype or w.dtype, {"count": count})


def transformed_input(x: Value, kernel: Any, tile: Any, padding: Any, dtype: DType | None = None) -> Value:
    channels = layer.tensor("x", x, "N, C, H, W")[1]
    variant = _variant(tile, kernel)
    moves = layer.geometry(x.shape[2:], kernel, 1, padding, 1)
    side, args = sum(variant) - 1, _tiling(x.shape, moves.result, variant[0], moves.padding)
    return _transformed("input", x, variant, (side, side, channels, args["count"] // channels), dtype or x.dtype, args)


def transformed_output(
    m: Value, variant: tuple[int, int], shape: tuple[int, ...], dtype: DType, epilogue: Epilogue
) -> Value:
    return _transformed("output", m, variant, shape, dtype, _tiling(shape, shape[2:], variant[0], (0, 0)), epilogue)


def _output(m: Value, bias: Value | None, kernel: Any, tile: Any, size: Any) -> Value:
    *sides, channels, tiles = layer.tensor("m", m, "a, a, K, T")
    variant, size = _variant(tile, kernel), layer.pair("size", size, 1)
    side, each_image = sum(variant) - 1, math.prod(-(-each // variant[0]) for each in size)
    if sides != [side, side] or tiles % each_image:
        raise bad("m", checks.described(m), f"the shape ({side}, {side}, K, N * {each_image}) for size {size}")
    shape = (tiles // each_image, channels, *size)
    return transformed_output(m, variant, shape, m.dtype, layer.epilogue(bias, channels))


@public
def winograd_filter(w: Image, tile: int) -> Image:
    """Transform weights (K, C, r, r) into (a, a, K, C), where a = tile + r - 1."""
    return run(transformed_filter, (w,), (tile,))


@public
def winograd_input(x: Image, kernel: Pair, tile: int, padding: Pair = 0) -> Image:
    """Transform (N, C, H, W) into (a, a, C, T). The T tiles run over (n, row, column) and cover the result."""
    return run(transformed_input, (x,), (kernel, tile, padding))


@public
def winograd_output(m: Image, kernel: Pair, tile: int, size: Pair, bias: Image | None = None) -> Image:
    """Transform (a, a, K, T), the matrix product of the other two transforms, into (N, K, *size); size is (OH, OW)."""
    return run(_output, (m, optional(bias)), (kernel, tile, size))
