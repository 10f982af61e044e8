"""The matrix product behind `gemm` and the convolutions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.convert import converted
from cvcl.core.matmul_tiles import cut_for, vector_width
from cvcl.engine import types
from cvcl.engine.graph import Args, Kind, Macros, Tables, Value, alias, gather, whole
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
# A matrix-vector product's largest work-group, and the rows, or runs of columns, that one covers.
_VECTOR_GROUP, _VECTOR_LINES = 512, 4
# On a CPU, the terms or the results that it takes at once.
_LOOP_TERMS, _LOOP_RESULTS = 128, 2048


def divisor(number: int) -> NDArray[np.uint32]:
    """The argument with which a kernel's QUOTIENT divides by `number`."""
    shift = (number - 1).bit_length()
    return np.array([-(-(1 << 31 + shift) // number), shift], np.uint32)


def index_type(value: Value) -> DType:
    """The narrowest type that numbers an array's elements. It is unsigned, so that partial sums may wrap."""
    return types.U32 if value.size < 2**32 else types.U64


def _in_memory(value: Value) -> bool:
    return value.stage is None or value.stage.kind in (Kind.ALIAS, Kind.WHOLE)


def _loaded(source: Value, work: DType, longest: int) -> tuple[Value, int]:
    """An operand as a kernel reads it, and the length of its runs."""
    length = min(longest, source.cols & -source.cols)
    if _in_memory(source) and not schedule_for(source.device).wide:
        # A CPU reads runs from any address.
        return converted(source, work), longest
    if not _in_memory(source) or length == 1:
        return converted(source, work), 1
    packed = gather(
        "core/gemm_operand.cl:packed",
        shape=(source.rows, source.cols),
        dtype=work,
        macros={"LOAD_N": length, "INDEX_T": index_type(source)},
        tables={"matrix": source},
        has_run=True,
        cost=0,
        device=source.device,
    )
    return packed, length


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
        numbers |= {"by_width": divisor(self.width), "image_step": np.int64(self.batches * self.m * self.width)}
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


def _by_vector_loops(matrix: Value, vector: Value, k_along: bool, result: _Result) -> Value:
    outputs, span = result.m * result.n, _LOOP_TERMS if k_along else _LOOP_RESULTS
    share = 16 if k_along else min(-(-outputs // (16 * matrix.device.compute_units)) * 16, span)
    macros, args = {"K_ALONG": k_along, "SPAN": span}, {"share": share}
    return result.by("gemv_loops", [matrix, vector], -(-outputs // share), 1, macros, args, {}, reach=span)


def _by_vector(a: Matrix, b: Matrix, k: int, result: _Result) -> Value | None:
    """A matrix-vector product, if this is one with many terms and, on a GPU, enough results to fill it."""
    device, work = a.value.device, types.float_for(result.dtype)
    matrix, vector, k_along = (
        (a.value, b.value, not a.transposed) if result.n == 1 else (b.value, a.value, b.transposed)
    )
    if k < 256 or min(result.m, result.n) > 1 or result.batches > 1 or not _in_memory(vector):
        return None
    if not schedule_for(device).wide:
        return _by_vector_loops(converted(matrix, work), converted(alias(vector, (1, k)), work), k_along, result)
    group = floor_power_of_two(min(_VECTOR_GROUP, device.max_group))
    if group < 256:
        return None
    matrix, length = _loaded(matrix, work, 16 // work.itemsize)
    groups = -(-result.m * result.n // (_VECTOR_LINES * (1 if k_along else length)))
    if groups < device.compute_units:
        return None
    vector, _ = _loaded(alias(vector, (1, k)), work, length if k_along else 1)
    macros = {"GROUP": group, "K_LANES": group // _VECTOR_LINES, "K_ALONG": k_along, "LOAD_N": length}
    return result.by("gemv", [matrix, vector], groups, group, macros, {}, {})


def _by_tiles(a: Matrix, b: Matrix, k: int, result: _Result) -> Value:
    device, work = a.value.device, types.float_for(result.dtype)
    batches, m, n = result.batches, result.m, result.n
    tile, parts, _ = cut_for(device, batches, m, n, k, work.itemsize, not _in_memory(b.value))
    part_k = -(-k // (parts * tile.depth)) * tile.depth
    parts = -(-k // part_k)
    first = result if parts == 1 else _Result((parts * batches * m, n), work, batches, result.a_batches, m, n, n)

    vector = vector_width(device, tile, work.itemsize)
    left, a_load = _loaded(a.value, work, min(vector, tile.rows, tile.rows * tile.depth // tile.group))
    right, b_load = _loaded(b.value, work, min(vector, tile.cols * tile.depth // tile.group))
    macros: dict[str, Any] = dict(zip(("BM", "BN", "BK", "TM", "TN", "SLICES"), tile, strict=False))
    macros |= {"VM": min(vector, tile.item_rows) if schedule_for(device).wide else 1, "VN": vector, "PAD": vector}
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed, "A_LOAD": a_load, "B_LOAD": b_load}
    macros["STORE_N"] = 1 if tile.slices > 1 else min(vector, first.width & -first.width)
    down, across = -(-m // tile.rows), -(-n // tile.cols)
    args: dict[str, Any] = {"k": k, "part_k": part_k, "down": down, "across": across}
    args |= {"by_down": divisor(down), "by_across": divisor(across), "by_batches": divisor(batches)}
    groups, rereads = down * across * batches * parts, 1 if down * across == 1 else 16
    sums = first.by("gemm", [left, right], groups, tile.group, macros, args, {}, rereads)
    if parts == 1:
        return sums
    group = min(64, device.max_group)
    return result.by("gemm_total", [], -(-batches * m * n // group), group, {}, {"parts": parts}, {"parts": sums})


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
) -> Value:
    """`alpha * a @ b + beta * c` for each of `batches`, packed as (batches, M, N) and given `shape`.

    `a` may hold fewer matrices, `a_batches`, which then repeat; the bias has a number for each of its rows. With
    `width`, the result is packed as (N / width, batches, M, width), which is how a convolution's images lie.
    """
    a_batches = a_batches or batches
    m, k = (a.value.rows // a_batches, a.value.cols)[:: -1 if a.transposed else 1]
    n = b.value.rows // batches if b.transposed else b.value.cols
    result = _Result(shape, dtype, batches, a_batches, m, n, width or n, alpha, c, beta, epilogue)
    return _by_vector(a, b, k, result) or _by_tiles(a, b, k, result)
