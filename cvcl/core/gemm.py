"""The general matrix product."""

from typing import Any

from cvcl.core import checks
from cvcl.core.matmul import product
from cvcl.core.matmul_ends import Matrix
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, alias, gather, image_shape
from cvcl.errors import bad, public

__all__ = ["GEMM_1_T", "GEMM_2_T", "GEMM_3_T", "gemm"]

GEMM_1_T, GEMM_2_T, GEMM_3_T = 1, 2, 4
# Multiplications from which complex operands are worth a launch each, to be read as whole vectors.
_STORED_FROM = 2**24


def _size(matrix: Matrix) -> tuple[int, int]:
    value = matrix.value
    return (value.cols, value.rows) if matrix.transposed else (value.rows, value.cols)


def _as_real(matrix: Matrix, stored: bool, blocks: bool = False) -> Matrix:
    """A complex matrix with (re, im) side by side; with `blocks`, the real matrix that multiplies such rows."""
    value, transposed = matrix
    wider, taller = int(blocks or not transposed), int(blocks or transposed)
    macros = {"WIDER": wider, "TALLER": taller, "TRANSPOSED": transposed}
    shape = (value.rows << taller, value.cols << wider)
    real = gather("core/gemm_complex.cl:as_real", value, shape=shape, dtype=value.dtype, macros=macros, cost=1)
    return Matrix(alias(real, shape) if stored else real, transposed)


def _gemm(src1: Value, src2: Value, src3: Value | None, alpha: Any, beta: Any, flags: Any) -> Value:
    checks.image("src1", src1, (types.F32, types.F64), (1, 2))
    checks.image("src2", src2, (src1.dtype,), (src1.cn,))
    alpha, beta = checks.number("alpha", alpha), checks.number("beta", beta)
    flags = checks.integer("flags", flags, 0, GEMM_1_T | GEMM_2_T | GEMM_3_T)
    a, b, c = Matrix(src1, bool(flags & GEMM_1_T)), Matrix(src2, bool(flags & GEMM_2_T)), None
    (m, k), (terms, n) = _size(a), _size(b)
    if terms != k:
        raise bad("src2", checks.described(src2), f"{k} {'columns' if b.transposed else 'rows'}, to match src1")
    if src3 is not None and src3.size and beta:
        c = Matrix(checks.image("src3", src3, (src1.dtype,), (src1.cn,)), bool(flags & GEMM_3_T))
        if _size(c) != (m, n):
            raise bad("src3", checks.described(src3), f"the shape {(n, m) if c.transposed else (m, n)}")
    if src1.cn == 2:
        stored = m * n * k > _STORED_FROM
        a, b, c = _as_real(a, stored), _as_real(b, stored, blocks=True), c and _as_real(c, False)
    return product(a, b, image_shape(m, n, src1.cn), src1.dtype, alpha=alpha, c=c, beta=beta)


@public
def gemm(
    src1: Image, src2: Image, alpha: float, src3: Image | None, beta: float, dst: Image | None = None, flags: int = 0
) -> Image:
    """Return `alpha * src1 @ src2 + beta * src3`, with the transposes in `flags`. Two channels are complex.

    Sums are kept in the arrays' own type. Stages before it fuse into its reads, and it ends a fused kernel.
    """
    return run(_gemm, (src1, src2, optional(src3)), (alpha, beta, flags), dst)
