"""`warpAffine` and `warpPerspective`."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, varying
from cvcl.engine.types import F32, F64
from cvcl.errors import bad, public
from cvcl.imgproc.hints import ALGO_HINT_DEFAULT
from cvcl.imgproc.interpolation import INTER_LINEAR, MAX_SIDE, check_result
from cvcl.imgproc.sampler import backdrop, sampled, sampler_for
from cvcl.imgproc.transforms import inverse, matrix

__all__ = ["WARP_FILL_OUTLIERS", "WARP_INVERSE_MAP", "warpAffine", "warpPerspective"]

WARP_FILL_OUTLIERS, WARP_INVERSE_MAP = 8, 16


def _flat(M: Any, rows: int) -> bytes:
    """A matrix as the bytes of its float64s, which make a cheap cache key."""
    if type(M) is not np.ndarray or M.shape != (rows, 3) or M.dtype.kind != "f":
        M = matrix("M", M, rows)
    flat: bytes = (M if M.dtype is F64 else M.astype(F64)).tobytes()
    return flat


def _terms(count: int, slopes: list[float], starts: list[float]) -> NDArray[Any]:
    """A line of x terms and one of y terms, with 10 binary places, and small enough to add."""
    terms = (np.outer(slopes, np.arange(count)) + np.reshape(starts, (2, 1))) * 1024
    return np.asarray(np.rint(terms).clip(-(2**30) + 1024, 2**30 - 1024), np.int32)


def _bounded(m: Sequence[float], cols: int, rows: int) -> bool:
    """Whether every position lies well within SPOT_FAR of warp.h, which saves the kernel its clamps."""
    reach = (abs(m[0]) + abs(m[3])) * cols + (abs(m[1]) + abs(m[4])) * rows + abs(m[2]) + abs(m[5])
    if len(m) == 6:
        return reach < MAX_SIDE
    across, down = m[6] * cols, m[7] * rows
    middle, spread = abs(m[8] + across / 2 + down / 2), (abs(across) + abs(down)) / 2
    # The least divisor, less a margin for rounding.
    return reach < MAX_SIDE * (0.999 * middle - spread)


def _warp(src: Value, old: Value | None, M: bytes, dsize: Any, flags: Any, border: Any, value: Any, hint: Any) -> Value:
    flags = checks.integer("flags", flags)
    sampler = sampler_for(src, "flags", flags & ~(WARP_FILL_OUTLIERS | WARP_INVERSE_MAP), border, value, hint)
    size = (0, 0) if dsize is None else checks.integers("dsize", dsize, 2, high=MAX_SIDE)
    size = size if min(size) > 0 else (src.cols, src.rows)
    check_result(src, *size)
    given = struct.unpack(f"{len(M) // 8}d", M)
    m = list(given) if flags & WARP_INVERSE_MAP else inverse(given)
    if not sum(map(abs, m)) < 1e38:
        raise bad("M", given, "finite numbers, within float32's range also when inverted")

    perspective = len(m) == 9
    if sampler.on_grid and not perspective:
        tables = {"cols": _terms(size[0], m[0::3], [0, 0]), "rows": _terms(size[1], m[1::3], m[2::3])}
        return sampled((src,), old, size, sampler, {"MAP": "TERMS"}, {}, tables)
    if sampler.on_grid and src.device.fp64:
        return sampled((src,), old, size, sampler, {"MAP": "WIDE_MATRIX", "REAL_T": F64}, {"m": np.array(m)}, {})
    bounded = _bounded(m, *size)
    macros: dict[str, Any] = {"MAP": "MATRIX", "PERSPECTIVE": perspective, "BOUNDED": bounded}
    warped = sampled((src,), old, size, sampler, macros, {"m": np.array(m, F32)}, {})
    doubles, floats = struct.Struct(f"{len(m)}d"), struct.Struct(f"{len(m)}f")

    def numbers(other: bytes) -> bytes | None:
        if len(other) != len(M):
            return None
        m = doubles.unpack(other) if flags & WARP_INVERSE_MAP else inverse(doubles.unpack(other))
        # Bounded positions bound an affine matrix, but not one that may be scaled.
        return floats.pack(*m) if _bounded(m, *size) and not (perspective and max(map(abs, m)) >= 1e37) else None

    return varying(warped, M, numbers) if bounded else warped


@public
def warpAffine(
    src: Image,
    M: Any,
    dsize: Any,
    dst: Image | None = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = None,
    hint: int = ALGO_HINT_DEFAULT,
) -> Image:
    """Return `src` moved by the 2x3 matrix `M`, at the size `dsize` (width, height). Fuses.

    Every `hint` gives the accurate result. BORDER_TRANSPARENT shows `dst`, or zeros if none fits.
    """
    args = (_flat(M, 2), dsize, flags, borderMode, borderValue, hint)
    return run(_warp, (src, backdrop(dst, borderMode)), args, dst)


@public
def warpPerspective(
    src: Image,
    M: Any,
    dsize: Any,
    dst: Image | None = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = None,
    hint: int = ALGO_HINT_DEFAULT,
) -> Image:
    """As `warpAffine`, with a 3x3 matrix. Fuses."""
    args = (_flat(M, 3), dsize, flags, borderMode, borderValue, hint)
    return run(_warp, (src, backdrop(dst, borderMode)), args, dst)
