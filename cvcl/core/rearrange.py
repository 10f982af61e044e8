"""Flips, repeats, concatenation and the identity matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_WRAP, bordered
from cvcl.core.broadcasting import stretched
from cvcl.core.channels import listed
from cvcl.core.convert import filled
from cvcl.core.masking import select
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, copied, gather, image_shape, shape_with, shown_as
from cvcl.engine.views import remapped
from cvcl.errors import bad, error, public

__all__ = ["flip", "hconcat", "repeat", "setIdentity", "vconcat"]


def flipped(src: Value, across: bool, down: bool) -> Value:
    """`src` with its columns reversed, its rows, or both."""
    origin = (src.cols - 1) * across, (src.rows - 1) * down
    shape = image_shape(src.rows, src.cols, src.cn)
    return remapped(src, shape, origin, (-1 if across else 1, 0), (0, -1 if down else 1))


def _flip(src: Value, code: Any) -> Value:
    code = checks.integer("flipCode", code)
    if not src.size or (code == 0 and len(src.shape) == 1):
        return copied(src)
    return flipped(checks.image("src", src), code != 0, code <= 0)


def _repeat(src: Value, ny: Any, nx: Any) -> Value:
    checks.image("src", src)
    ny, nx = checks.integer("ny", ny, 1), checks.integer("nx", nx, 1)
    return bordered(src, 0, src.rows * (ny - 1), 0, src.cols * (nx - 1), BORDER_WRAP)


def _tile(src: Value, repeats: Any) -> Value:
    sizes = shape_with(checks.filled("src", src), 1)
    counts = checks.integers("repeats", repeats, len(sizes), 1)
    if len(sizes) == 2:
        return _repeat(src, *counts)
    own = tuple(each for size in sizes for each in (1, size))
    spread = tuple(each for pair in zip(counts, sizes, strict=True) for each in pair)
    return shown_as(stretched(src, own, spread), tuple(map(int.__mul__, counts, sizes)))


def _joined(parts: Sequence[Value], across: bool) -> Value:
    """A balanced tree of pairs, so that a pixel finds its part in few steps."""
    if len(parts) == 1:
        return parts[0]
    first, second = _joined(parts[: len(parts) // 2], across), _joined(parts[len(parts) // 2 :], across)
    shape = image_shape(first.rows + second.rows * (not across), first.cols + second.cols * across, first.cn)
    function = "core/rearrange.cl:" + ("abut" if across else "stack")
    # With no taps declared, the engine counts one read of each source pixel, which is what there is.
    return gather(function, first, second, shape=shape, dtype=first.dtype, taps=0, has_run=True, cost=0)


def _concat(*inputs: Any) -> Value:
    *parts, across = inputs
    first = parts[0]
    for at, part in enumerate(parts):
        side = (part.rows, first.rows) if across else (part.cols, first.cols)
        if len(part.form.lead) > 1 or side[0] != side[1] or (part.cn, part.dtype) != (first.cn, first.dtype):
            wanted = f"an image with the dtype, channels and {'height' if across else 'width'} of src[0]"
            raise bad(f"src[{at}]", checks.described(part), f"{wanted}, which is {checks.described(first)}")
    pieces = [part for part in parts if part.size] or parts
    return flipped(pieces[0], False, False) if len(pieces) == 1 else _joined(pieces, across)


def identity(mtx: Value, s: Any) -> Value:
    """The builder of `setIdentity`."""
    if len(mtx.form.lead) > 1:
        raise bad("mtx", checks.described(mtx), "a matrix: (H, W) or (H, W, C)")
    shape = shape_with(mtx, 1)
    diagonal = gather("core/rearrange.cl:diagonal", shape=shape, dtype=types.U8, has_run=True, device=mtx.device)
    return select(diagonal, filled(mtx, 1 if s is None or (isinstance(s, tuple) and not s) else s, "s"))


@public
def flip(src: Image, flipCode: int, dst: Image | None = None) -> Image:
    """Reverse the rows (`flipCode` 0), the columns (positive) or both (negative). Fuses."""
    return run(_flip, (np.empty((0, 0), np.uint8) if src is None else src,), (flipCode,), dst)


@public
def repeat(src: Image, ny: Any = None, nx: Any = None, dst: Image | None = None, *, repeats: Any = None) -> Image:
    """Tile `src` `ny` times down and `nx` across; or as `repeat(src, repeats[, dst])`, along each axis. Fuses."""
    if repeats is None and not isinstance(ny, (tuple, list, np.ndarray)):
        return run(_repeat, (src,), (ny, nx), dst)
    if (repeats is not None and (ny is not None or nx is not None)) or (nx is not None and dst is not None):
        raise error("got too many arguments; expected (src, ny, nx[, dst]) or (src, repeats[, dst])")
    return run(_tile, (src,), (ny if repeats is None else repeats,), dst if nx is None else nx)


def _concatenated(src: Any, dst: Any, across: bool) -> Image:
    if isinstance(src, (list, tuple)) and not src:
        return None
    return run(_concat, listed("src", src), (across,), dst)


@public
def hconcat(src: Sequence[Image], dst: Image | None = None) -> Image:
    """Join images of one height side by side. Fuses."""
    return _concatenated(src, dst, True)


@public
def vconcat(src: Sequence[Image], dst: Image | None = None) -> Image:
    """Join images of one width from top to bottom. Fuses."""
    return _concatenated(src, dst, False)


@public
def setIdentity(mtx: Image, s: Any = 1) -> Image:
    """Set the diagonal of `mtx` to the scalar `s` and the rest to 0, and return `mtx`. Fuses."""
    return run(identity, (mtx,), (s,), mtx)
