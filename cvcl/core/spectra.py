"""Fourier and cosine transforms, and products of spectra."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, bordered
from cvcl.core.fft import Reader, Writer, smooth_from, transformed
from cvcl.core.fft_kernels import roots
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather, image_shape, point, shown_as
from cvcl.engine.views import remapped
from cvcl.errors import bad, public

__all__ = ["DCT_INVERSE", "DCT_ROWS", "DFT_COMPLEX_INPUT", "DFT_COMPLEX_OUTPUT", "DFT_INVERSE", "DFT_REAL_OUTPUT"]
__all__ += ["DFT_ROWS", "DFT_SCALE", "dct", "dft", "getOptimalDFTSize", "idct", "idft", "mulSpectrums"]

DFT_INVERSE, DFT_SCALE, DFT_ROWS, DFT_COMPLEX_OUTPUT, DFT_REAL_OUTPUT, DFT_COMPLEX_INPUT = 1, 2, 4, 16, 32, 64
DCT_INVERSE, DCT_ROWS = DFT_INVERSE, DFT_ROWS

_DEPTHS = (types.F32, types.F64)
_DFT_FLAGS = DFT_INVERSE | DFT_SCALE | DFT_ROWS | DFT_COMPLEX_OUTPUT | DFT_REAL_OUTPUT | DFT_COMPLEX_INPUT


def _flags(flags: Any, family: str) -> int:
    # Programs pass DFT_SCALE and the like to all of these functions, and cv2 lets them.
    if checks.integer("flags", flags) & ~_DFT_FLAGS:
        raise bad("flags", flags, f"a sum of {family}_ flags")
    return int(flags)


def _top(src: Value, rows: int) -> Value:
    return src if rows == src.rows else remapped(src, image_shape(rows, src.cols, src.cn), (0, 0))


def _extended(src: Value, rows: int) -> Value:
    return src if rows == src.rows else bordered(src, 0, rows - src.rows, 0, 0, BORDER_CONSTANT)


def _as_row(column: Value) -> Value:
    return remapped(column, image_shape(1, column.rows, column.cn), (0, 0), (0, 1), (1, 0))


def _shaped_like(result: Value, src: Value) -> Value:
    shape = image_shape(src.rows, src.cols, result.cn) if src.form.lead else (src.cols, 2)[: result.cn]
    return result if result.shape == shape else shown_as(result, shape)


def _rows(src: Value, inverse: bool, cn: int, gain: float) -> Value:
    """Transform each row. Real rows are not paired up here, which would mix one's errors and NaNs into the other."""
    reader = "plain" if cn == 2 or not inverse else "packed_row" if src.cn == 1 else "half_row"
    name = "complex" if cn == 2 else "real" if inverse else "packed_row"
    writer = Writer(name, image_shape(src.rows, src.cols, cn), gain=gain, conjugate=inverse)
    result: Value = transformed(Reader(reader, src, inverse), writer, src.cols, src.rows)
    return result


def _complex_plane(src: Value, rows: int, inverse: bool, gain: float) -> Value:
    """The transform of a complex image, extended with zeros to this many rows."""
    writer = Writer("complex", (src.rows, src.cols), between=True)
    middle = transformed(Reader("plain", src, inverse), writer, src.cols, src.rows)
    writer = Writer("complex", (rows, src.cols, 2), gain=gain, conjugate=inverse)
    result: Value = transformed(Reader("buffer", middle), writer, rows, src.cols, columns=True, count=src.rows)
    return result


def real_spectrum(src: Value, rows: int, gain: float = 1, cn: int = 1) -> Value:
    """The spectrum of a real image, extended with zeros to this many rows: packed, or with `cn` 2, whole.

    Two real columns travel as one complex column, and only half of the rows are transformed. Rows come last because
    the packing starts its complex numbers at odd elements, which a tile of columns could not write in whole words.
    """
    column_pairs = (src.cols + 1) // 2
    writer = Writer("complex", (rows, column_pairs), between=True, gain=0.5)
    middle = transformed(Reader("column_pairs", src), writer, rows, column_pairs, columns=True, count=src.rows)
    writer = Writer("mirrored" if cn == 2 else "packed", image_shape(rows, src.cols, cn), gain=gain)
    result: Value = transformed(Reader("unpaired", middle), writer, src.cols, rows // 2 + 1)
    return result


def real_values(spectrum: Value, rows: int, gain: float = 1) -> Value:
    """The first `rows` of the real image that has this spectrum, which is packed or whole."""
    half = spectrum.cols // 2 + 1
    reader = Reader("packed_columns" if spectrum.cn == 1 else "plain", spectrum, conjugate=True)
    writer = Writer("complex", (rows, half), between=True, conjugate=True)
    middle = transformed(reader, writer, spectrum.rows, half, columns=True, kept=rows)
    writer = Writer("row_pairs", (rows, spectrum.cols), gain=gain, conjugate=True)
    result: Value = transformed(Reader("half_pairs", middle, conjugate=True), writer, spectrum.cols, (rows + 1) // 2)
    return result


def fourier(src: Value, flags: Any = 0, nonzero_rows: Any = 0, inverse: bool = False) -> Value:
    """The builder of `dft` and `idft`."""
    checks.image("src", src, _DEPTHS, (1, 2))
    flags, nonzero_rows = _flags(flags, "DFT"), checks.integer("nonzeroRows", nonzero_rows)
    if flags & DFT_COMPLEX_INPUT:
        checks.array("src", src, cn=(2,))
    inverse = inverse or bool(flags & DFT_INVERSE)
    cn = (1 if flags & DFT_REAL_OUTPUT else src.cn) if inverse else (2 if flags & DFT_COMPLEX_OUTPUT else src.cn)
    by_rows = bool(flags & DFT_ROWS) or src.rows == 1
    gain = 1 / (src.cols if by_rows else src.cols * src.rows) if flags & DFT_SCALE else 1
    if src.cols == 1 and not by_rows:
        if nonzero_rows > 0:
            raise bad("nonzeroRows", nonzero_rows, "0 for a single column, unless DFT_ROWS is set")
        return _shaped_like(_rows(_as_row(src), inverse, cn, gain), src)

    rows = nonzero_rows if 0 < nonzero_rows < src.rows else src.rows
    if by_rows:
        result = _extended(_rows(_top(src, rows), inverse, cn, gain), src.rows)
    elif src.cn == cn == 2:
        result = _complex_plane(_top(src, rows), src.rows, inverse, gain)
    elif inverse:
        result = _extended(real_values(src, rows, gain), src.rows)
    else:
        result = real_spectrum(_top(src, rows), src.rows, gain, cn)
    return _shaped_like(result, src)


@public
def dft(src: Image, dst: Image | None = None, flags: int = 0, nonzeroRows: int = 0) -> Image:
    """Return the discrete Fourier transform of one or two channels of float32 or float64, of any size.

    Real input gives cv2's packed spectrum unless DFT_COMPLEX_OUTPUT is set. The stages before it fuse into its reads.
    On a GPU each new length builds a kernel.
    """
    return run(fourier, (src,), (flags, nonzeroRows), dst)


@public
def idft(src: Image, dst: Image | None = None, flags: int = 0, nonzeroRows: int = 0) -> Image:
    """Return `dft` with DFT_INVERSE. It is not scaled unless DFT_SCALE is set."""
    return run(fourier, (src,), (flags, nonzeroRows, True), dst)


def _cosine_lines(src: Value, inverse: bool, columns: bool) -> Value:
    """The cosine transform is the real part of a weighted Fourier transform of shuffled samples (Makhoul, 1980)."""
    length, lines = (src.rows, src.cols) if columns else (src.cols, src.rows)
    weights = roots(np.arange(length), 4 * length) * np.sqrt(2 / length)
    weights[0] = np.sqrt(1 / length)
    shape = (src.rows, src.cols)
    if inverse:
        # The matrix is orthogonal, so its inverse is the same steps in the other order.
        ends = Reader("plain", src, weights=weights), Writer("shuffled", shape)
    else:
        ends = Reader("shuffled", src), Writer("real", shape, weights=weights)
    result: Value = transformed(*ends, length, lines, columns)
    return result


def _cosine(src: Value, flags: Any, inverse: bool) -> Value:
    checks.image("src", src, _DEPTHS, (1,))
    flags = _flags(flags, "DCT")
    inverse = inverse or bool(flags & DCT_INVERSE)
    result = _cosine_lines(_as_row(src) if src.cols == 1 and not flags & DCT_ROWS else src, inverse, False)
    if result.rows > 1 and not flags & DCT_ROWS:
        result = _cosine_lines(result, inverse, True)
    shape = (src.rows, src.cols)
    return result if result.shape == shape else shown_as(result, shape)


@public
def dct(src: Image, dst: Image | None = None, flags: int = 0) -> Image:
    """Return the orthonormal cosine transform (type II) of one channel, of any size. Earlier stages fuse into it."""
    return run(_cosine, (src,), (flags, False), dst)


@public
def idct(src: Image, dst: Image | None = None, flags: int = 0) -> Image:
    """Return `dct` with DCT_INVERSE."""
    return run(_cosine, (src,), (flags, True), dst)


def spectrum_product(a: Value, b: Value, flags: Any = 0, conjugate: Any = False) -> Value:
    """The builder of `mulSpectrums`."""
    checks.image("a", a, _DEPTHS, (1, 2))
    checks.same_size("b", checks.image("b", b, (a.dtype,), (a.cn,)), "a", a)
    by_rows = bool(_flags(flags, "DFT") & DFT_ROWS)
    if not isinstance(conjugate, (int, np.integer, np.bool_)):
        raise bad("conjB", conjugate, "True or False")
    args: dict[str, Any] = {"sign": a.dtype.type(-1 if conjugate else 1)}
    if a.cn == 2:
        return point("core/spectra.cl:complex_product", a, b, dtype=a.dtype, cn=2, args=args)
    args["by_rows"] = int(by_rows)
    shape = (a.rows, a.cols)
    function = "core/spectra.cl:packed_product"
    return gather(function, a, b, shape=shape, dtype=a.dtype, args=args, taps=2, has_run=True, reach=(1, 2), cost=8)


@public
def mulSpectrums(a: Image, b: Image, flags: int, c: Image | None = None, conjB: bool = False) -> Image:
    """Multiply two spectra, packed (one channel) or complex (two); `conjB` conjugates `b`. Fuses."""
    return run(spectrum_product, (a, b), (flags, conjB), c)


@public
def getOptimalDFTSize(vecsize: int) -> int:
    """Return the least product of 2, 3 and 5 that is at least `vecsize`; -1 if that is negative or too large."""
    lengths = smooth_from(checks.integer("vecsize", vecsize, -(2**31)))
    return lengths[0] if vecsize >= 0 and lengths and vecsize < lengths[-1] else -1
