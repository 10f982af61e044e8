"""The matrix product behind `gemm` and the convolutions."""

from cvcl.core.matmul_ends import PLAIN, Epilogue, Matrix, Result, parts_of
from cvcl.core.matmul_tiles import SMALL_TILES, costs_for, cut_for, padding, vector_width
from cvcl.core.quotient import divisors
from cvcl.engine import types
from cvcl.engine.graph import Args, Kind, Value, alias
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType

# A matrix-vector product's largest work-group, and the rows that one covers, or the bytes of each row.
_VECTOR_GROUP, _VECTOR_ROWS, _VECTOR_ROW_BYTES = 512, 4, 64
# The elements of each row where rows are not aligned.
_RAGGED_PIECE = 64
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


def _by_vector_loops(matrix: Value, vector: Value, k_along: bool, result: Result) -> Value:
    outputs, span = result.m * result.n, _LOOP_TERMS if k_along else _LOOP_RESULTS
    # Every core gets as many work-items.
    items = -(-outputs // (span * matrix.device.compute_units)) * matrix.device.compute_units
    share = 16 if k_along else -(-outputs // (16 * items)) * 16
    macros, args = {"K_ALONG": k_along, "SPAN": span}, {"share": share}
    return result.by("core/gemm.cl:gemv_loops", [matrix, vector], -(-outputs // share), 1, macros, args, {}, reach=span)


def _by_vector(a: Matrix, b: Matrix, k: int, result: Result) -> Value | None:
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
    piece = _RAGGED_PIECE if length == 1 and matrix.cols >= 256 else _VECTOR_ROW_BYTES // itemsize
    terms, results = (length, _VECTOR_ROWS) if k_along else (1, piece)
    lanes, groups = group * length // (terms * results), -(-result.m * result.n // results)
    # Where the results alone leave compute units idle, the terms are split too.
    wanted = min(4 * device.compute_units // groups, k // (16 * lanes * terms)) if groups < device.compute_units else 1
    parts, part_k = parts_of(k, max(wanted, 1), lanes * terms)
    macros = {"GROUP": group, "K_LANES": lanes, "K_ALONG": k_along, "A_LOAD": length, "B_LOAD": terms}
    args = {"groups": groups, "part_k": part_k}
    sums = result.split(parts).by("core/gemm.cl:gemv", [matrix, vector], groups * parts, group, macros, args, {})
    return result.joined(sums, parts)


def _by_loops(a: Matrix, b: Matrix, k: int, result: Result) -> Value | None:
    """On a CPU, a product of few terms that is too thin for tiles, such as of a list of points."""
    m, n, vector = result.m, result.n, 64 // types.float_for(result.dtype).itemsize
    is_thin = k <= _THIN and min(m, n) <= _THIN and result.batches == 1 and result.width == n
    if schedule_for(a.value.device).wide or not is_thin:
        return None
    band, across = _THIN_RESULTS // min(n, _THIN_SPAN), -(-n // _THIN_SPAN)
    macros = {"DEPTH": _THIN, "SPAN": _THIN_SPAN, "VN": vector, "STORE_N": vector}
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed}
    args: Args = {"k": k, "band": band, "across": across, **divisors(across=across)}
    return result.by(
        "core/gemm.cl:gemm_loops", [a.value, b.value], across * -(-m // band), 1, macros, args, {}, reach=_THIN_SPAN
    )


def _by_tiles(a: Matrix, b: Matrix, k: int, result: Result) -> Value:
    device, batches, m, n = a.value.device, result.batches, result.m, result.n
    costs = costs_for(device, types.float_for(result.dtype).itemsize)
    tile, wanted, _ = cut_for(device, costs, batches, m, n, k, not _in_memory(b.value))
    parts, part_k = parts_of(k, wanted, tile.depth)
    first = result.split(parts)

    vector = vector_width(device, tile, costs)
    a_load = _run_length(a.value, min(vector, tile.rows, tile.rows * tile.depth // tile.group))
    b_load = _run_length(b.value, min(vector, tile.cols * tile.depth // tile.group))
    macros = tile.macros | {"VM": min(vector, tile.item_rows) if schedule_for(device).wide else 1, "VN": vector}
    macros["PAD"] = padding(device, tile, costs)
    macros["MATRIX_UNITS"] = costs.matrix_units and tile not in SMALL_TILES
    macros |= {"A_TRANSPOSED": a.transposed, "B_TRANSPOSED": b.transposed, "A_LOAD": a_load, "B_LOAD": b_load}
    # A GPU is several times slower to write parts of its memory words.
    staged = schedule_for(device).wide and (tile.slices > 1 or first.width % vector > 0)
    run = vector if first.width == n else min(vector, first.width & -first.width)
    macros |= {"STAGED": staged, "STORE_N": 1 if staged else run}
    groups, args = result.tiled(tile, k, part_k)
    rereads = 1 if groups == batches * parts else 16
    sums = first.by("core/gemm.cl:gemm", [a.value, b.value], groups, tile.group, macros, args, {}, rereads)
    return result.joined(sums, parts)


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
    result = Result(shape, dtype, batches, a_batches, m, n, width or n, alpha, c, beta, epilogue)
    return _by_vector(a, b, k, result) or _by_loops(a, b, k, result) or _by_tiles(a, b, k, result)
