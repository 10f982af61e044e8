"""The matrix product behind `gemm` and the convolutions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.matmul_tiles import PAIRS, SMALL_TILES, Costs, costs_for, cut_for, padding, vector_width
from cvcl.core.quotient import divisors
from cvcl.engine import types
from cvcl.engine.graph import Args, Kind, Macros, Tables, Value, alias, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType


class Matrix(NamedTuple):
    """An operand: one channel, with the matrices of a batch one below the other."""

    value: Value
    transposed: bool = False


class Epilogue(NamedTuple):
    """What kernels/core/epilogue.cl does to a result: add its channel's bias, then keep it within limits."""

    bias: Value | None = None
    limits: Mapping[str, int] = {}

    @property
    def tables(self) -> dict[str, Value]:
        return {} if self.bias is None else {"bias": self.bias}


PLAIN = Epilogue()
# A matrix-vector product's largest work-group, and the rows that one covers, or the bytes of each row.
_VECTOR_GROUP, _VECTOR_ROWS, _VECTOR_ROW_BYTES = 512, 4, 64
# On a CPU, the terms or the results that it takes at once.
_LOOP_TERMS, _LOOP_RESULTS = 128, 2048
# A thin product's most terms and its shorter side, and the columns and the results of a work-item.
_THIN, _THIN_SPAN, _THIN_RESULTS = 64, 128, 16384


def _in_memory(value: Value) -> bool:
    return value.stage is None or value.stage.kind in (Kind.ALIAS, Kind.WHOLE)


def _run_length(source: Value, longest: int) -> int:
    """The elements of an operand that a kernel reads at once. On a GPU, rows must be whole runs."""
    if not _in_memory(source) or source.cols < longest // 2:
        return 1
    return min(longest, source.cols & -source.cols) if schedule_for(source.device).wide else longest


class _Result(NamedTuple):
    """Where a kernel's sums go, and what happens to them on the way."""

    shape: tuple[int, ...]
    dtype: DType
    batches: int
    a_batches: int
    m: int
    n: int
    width: int
    alpha: float = 1
    c: Matrix | None = None
    beta: float = 0
    epilogue: Epilogue = PLAIN

    def by(
        self,
        function: str,
        sources: list[Value],
        groups: int,
        group: int,
        macros: Macros,
        args: Args,
        tables: Tables,
        rereads: int = 1,
        reach: int = 16,
    ) -> Value:
        """The result, as one of gemm.cl's kernels writes it."""
        work = types.float_for(self.dtype)
        own: dict[str, Any] = {"WORK_T": work, "STORE_N": 1, "SCALED": self.alpha != 1, "FOLDED": self.width != self.n}
        if self.c is not None:
            own |= {"ADDEND": f"SRC{len(sources) or ''}", "C_TRANSPOSED": self.c.transposed}
            sources = [*sources, self.c.value]
        numbers = {name: getattr(self, name) for name in ("batches", "a_batches", "m", "n", "width")}
        numbers |= {"alpha": checks.cast(self.alpha, work), "beta": checks.cast(self.beta, work)}
        numbers |= divisors(width=self.width) | {"image_step": np.int64(self.batches * self.m * self.width)}
        return whole(
            f"core/gemm.cl:{function}",
            *sources,
            shape=self.shape,
            dtype=self.dtype,
            grid=(groups * group,),
            group=(group,),
            macros={**own, **self.epilogue.limits, **macros},
            args={**numbers, **args},
            tables={**tables, **self.epilogue.tables},
            rereads=rereads,
            reach=reach,
        )

    def split(self, parts: int) -> "_Result":
        """Where the sums go if the terms are split into parts, which `joined` then adds."""
        if parts == 1:
            return self
        shape = (parts * self.batches * self.m, self.n)
        return _Result(shape, types.float_for(self.dtype), self.batches, self.a_batches, self.m, self.n, self.n)

    def joined(self, sums: Value, parts: int) -> Value:
        if parts == 1:
            return sums
        group = min(64, sums.device.max_group)
        return self.by("gemm_total", [], -(-sums.size // parts // group), group, {}, {"parts": parts}, {"parts": sums})


def _parts(k: int, wanted: int, unit: int) -> tuple[int, int]:
    """Up to `wanted` parts of k terms, and the terms in each, a multiple of `unit`."""
    part_k = -(-k // (wanted * unit)) * unit
    return -(-k // part_k), part_k


def _by_vector_loops(matrix: Value, vector: Value, k_along: bool, result: _Result) -> Value:
    outputs, span = result.m * result.n, _LOOP_TERMS if k_along else _LOOP_RESULTS
    share = 16 if k_along else min(-(-outputs // (16 * matrix.device.compute_units)) * 16, span)
    macros, args = {"K_ALONG": k_along, "SPAN": span}, {"share": share}
    return result.by("gemv_loops", [matrix, vector], -(-outputs // share), 1, macros, args, {}, reach=span)


def _by_vector(a: Matrix, b: Matrix, k: int, result: _Result) -> Value | None:
    """A matrix-vector product, if this is one with many terms."""
    matrix, vector, k_along = (
        (a.value, b.value, not a.transposed) if result.n == 1 else (b.value, a.value, b.transposed)
    )
    if k < 256 or min(result.m, result.n) > 1 or result.batches > 1 or not _in_memory(vector):
        return None
    device, vector = matrix.device, alias(vector, (1, k))
    if not schedule_for(device).wide:
        return _by_vector_loops(matrix, vector, k_along, result)
    group = floor_power_of_two(min(_VECTOR_GROUP, device.max_group))
    if group < 256:
        return None
    itemsize = types.float_for(result.dtype).itemsize
    length = _run_length(matrix, 16 // itemsize)
    # Of a row that is not aligned, a short piece wastes much of the memory words at its ends.
    row_bytes = _VECTOR_ROW_BYTES * (4 if length == 1 and matrix.cols >= 256 else 1)
    terms, results = (length, _VECTOR_ROWS) if k_along else (1, row_bytes // itemsize)
    lanes, groups = group * length // (terms * results), -(-result.m * result.n // results)
    # Where the results alone leave compute units idle, the terms are split too.
    wanted = min(4 * device.compute_units // groups, k // (16 * lanes * terms)) if groups < device.compute_units else 1
    parts, part_k = _parts(k, max(wanted, 1), lanes * terms)
    macros = {"GROUP": group, "K_LANES": lanes, "K_ALONG": k_along, "A_LOAD": length, "B_LOAD": terms}
    args = {"groups": groups, "part_k": part_k}
    sums = result.split(parts).by("gemv", [matrix, vector], groups * parts, group, macros, args, {})
    return result.joined(sums, parts)


def _by_loops(a: Matrix, b: Matrix, k: int, result: _Result) -> Value | None:
    """On a CPU, a product of few terms that is too thin for tiles, such as of a list of points."""
    m, n, vector = result.m, result.n, 64 // types.float_for(result.dtype).itemsize
    is_thin = k <= _THIN and min(m, n) <= _THIN and result.batches == 1 and result.width == n
    if schedule_for(a.value.device).wide or not is_thin:
        return None
    band, across = _THIN_RESULTS // min(n, _THIN_SPAN), -(-n // _THIN_SPAN)
    macros = {"DEPTH": _THIN, "SPAN": _THIN_SPAN, "VN": vector, "STORE_N": vector}
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed}
    args: Args = {"k": k, "band": band, "across": across, **divisors(across=across)}
    return result.by("gemm_loops", [a.value, b.value], across * -(-m // band), 1, macros, args, {}, reach=_THIN_SPAN)


def _by_tiles(a: Matrix, b: Matrix, k: int, result: _Result, costs: Costs) -> Value:
    device, batches, m, n = a.value.device, result.batches, result.m, result.n
    tile, wanted, _ = cut_for(device, costs, batches, m, n, k, not _in_memory(b.value))
    parts, part_k = _parts(k, wanted, tile.depth)
    first = result.split(parts)

    vector = vector_width(device, tile, costs)
    a_load = _run_length(a.value, min(vector, tile.rows, tile.rows * tile.depth // tile.group))
    b_load = _run_length(b.value, min(vector, tile.cols * tile.depth // tile.group))
    macros: dict[str, Any] = dict(zip(("BM", "BN", "BK", "TM", "TN", "SLICES"), tile, strict=False))
    macros |= {"VM": min(vector, tile.item_rows) if schedule_for(device).wide else 1, "VN": vector}
    macros["PAD"] = padding(device, tile, costs)
    macros |= {"MATRIX_UNITS": costs.matrix_units and tile not in SMALL_TILES, "PAIRED": costs is PAIRS}
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed, "A_LOAD": a_load, "B_LOAD": b_load}
    # A GPU is several times slower to write parts of its memory words.
    staged = schedule_for(device).wide and (tile.slices > 1 or first.width % vector > 0)
    run = vector if first.width == n else min(vector, first.width & -first.width)
    macros |= {"STAGED": staged, "STORE_N": 1 if staged else run}
    down, across = -(-m // tile.rows), -(-n // tile.cols)
    args: dict[str, Any] = {"k": k, "part_k": part_k, "down": down, "across": across}
    args |= divisors(down=down, across=across, batches=batches)
    groups, rereads = down * across * batches * parts, 1 if down * across == 1 else 16
    return result.joined(first.by("gemm", [a.value, b.value], groups, tile.group, macros, args, {}, rereads), parts)


def product(
    a: Matrix,
    b: Matrix,
    shape: tuple[int, ...],
    dtype: DType,
    *,
    batches: int = 1,
    a_batches: int | None = None,
    alpha: float = 1,
    c: Matrix | None = None,
    beta: float = 0,
    epilogue: Epilogue = PLAIN,
    width: int | None = None,
    paired: bool = False,
) -> Value:
    """`alpha * a @ b + beta * c` for each of `batches`, packed as (batches, M, N) and given `shape`.

    `a` may hold fewer matrices, `a_batches`, which then repeat; the bias has a number for each of its rows. With
    `width`, the result is packed as (N / width, batches, M, width), which is how a convolution's images lie. With
    `paired`, on a device that `takes_pairs`, each element of `a` and `b` holds the bits of two float16 factors.
    """
    a_batches = a_batches or batches
    m, k = (a.value.rows // a_batches, a.value.cols)[:: -1 if a.transposed else 1]
    n = b.value.rows // batches if b.transposed else b.value.cols
    result = _Result(shape, dtype, batches, a_batches, m, n, width or n, alpha, c, beta, epilogue)
    if paired:
        return _by_tiles(a, b, k, result, PAIRS)
    costs = costs_for(a.value.device, types.float_for(dtype).itemsize)
    return _by_vector(a, b, k, result) or _by_loops(a, b, k, result) or _by_tiles(a, b, k, result, costs)
