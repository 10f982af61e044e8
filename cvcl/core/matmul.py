"""The matrix product behind `gemm` and the convolutions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.convert import converted
from cvcl.core.matmul_tiles import Tile, cut_for, vector_width
from cvcl.engine import types
from cvcl.engine.graph import Kind, Value, gather, whole
from cvcl.engine.schedule import schedule_for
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


def divisor(number: int) -> NDArray[np.uint32]:
    """The argument with which a kernel's QUOTIENT divides by `number`."""
    shift = (number - 1).bit_length()
    return np.array([-(-(1 << 31 + shift) // number), shift], np.uint32)


def _loaded(source: Value, work: DType, tile: Tile, side: int) -> tuple[Value, int]:
    """An operand as the kernel reads it, and the length of its runs."""
    width = vector_width(source.device, tile, work.itemsize)
    in_memory = source.stage is None or source.stage.kind in (Kind.ALIAS, Kind.WHOLE)
    width = min(width, side * tile.depth // tile.group, side, source.cols & -source.cols)
    if not in_memory or width == 1:
        return converted(source, work), 1
    packed = gather(
        "core/gemm_operand.cl:packed",
        shape=(source.rows, source.cols),
        dtype=work,
        macros={"LOAD_N": width},
        tables={"matrix": source},
        has_run=True,
        cost=0,
        device=source.device,
    )
    return packed, width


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
    device, work = a.value.device, types.float_for(dtype)
    a_batches = a_batches or batches
    m, k = (a.value.rows // a_batches, a.value.cols)[:: -1 if a.transposed else 1]
    n = b.value.rows // batches if b.transposed else b.value.cols
    width = width or n
    tile, parts, _ = cut_for(device, batches, m, n, k, work.itemsize)
    part_k = -(-k // (parts * tile.depth)) * tile.depth
    parts = -(-k // part_k)

    def stored_as(width: int, alpha: float = 1, beta: float = 0) -> tuple[dict[str, Any], dict[str, Any]]:
        numbers = {"m": m, "n": n, "batches": batches, "a_batches": a_batches, "width": width}
        scales = {"alpha": checks.cast(alpha, work), "beta": checks.cast(beta, work)}
        steps = {"by_width": divisor(width), "image_step": np.int64(batches * m * width)}
        return {"WORK_T": work, "STORE_N": 1, "SCALED": alpha != 1, "FOLDED": width != n}, numbers | scales | steps

    last_macros, last_args = stored_as(width, alpha, beta)
    last_macros |= epilogue.limits
    addend = [] if c is None else [c.value]
    if c is not None:
        last_macros |= {"ADDEND": "SRC2" if parts == 1 else "SRC", "C_TRANSPOSED": c.transposed}
    macros, args = (last_macros, last_args) if parts == 1 else stored_as(n)

    left, a_load = _loaded(a.value, work, tile, tile.rows)
    right, b_load = _loaded(b.value, work, tile, tile.cols)
    vector = vector_width(device, tile, work.itemsize)
    down, across = -(-m // tile.rows), -(-n // tile.cols)
    macros = macros | dict(zip(("BM", "BN", "BK", "TM", "TN", "SLICES"), tile, strict=False))
    macros |= {"VM": min(vector, tile.item_rows) if schedule_for(device).wide else 1, "VN": vector, "PAD": vector}
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed, "A_LOAD": a_load, "B_LOAD": b_load}
    macros["STORE_N"] = 1 if tile.slices > 1 else min(vector, args["width"] & -args["width"])
    args = args | {"k": k, "part_k": part_k, "down": down, "across": across}
    args |= {"by_down": divisor(down), "by_across": divisor(across), "by_batches": divisor(batches)}
    result = whole(
        "core/gemm.cl:gemm",
        left,
        right,
        *addend * (parts == 1),
        shape=shape if parts == 1 else (parts * batches * m, n),
        dtype=dtype if parts == 1 else work,
        grid=(down * across * batches * parts * tile.group,),
        group=(tile.group,),
        macros=macros,
        args=args,
        tables=epilogue.tables if parts == 1 else {},
        rereads=1 if down * across == 1 else 16,
        reach=max(a_load, b_load),
    )
    if parts == 1:
        return result
    return whole(
        "core/gemm.cl:gemm_total",
        *addend,
        shape=shape,
        dtype=dtype,
        grid=(batches * m * n,),
        group=(min(64, device.max_group),),
        macros=last_macros,
        args=last_args | {"parts": parts},
        tables={"parts": result, **epilogue.tables},
    )
