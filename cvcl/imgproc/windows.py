"""What the filters share: where a window lies, and the stages that fold one of any size into a value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_REPLICATE, BORDER_WRAP, Roi, border_mode
from cvcl.engine import types
from cvcl.engine.array import Array
from cvcl.engine.graph import Args, Macros, Value, Window, copied, gather, image_shape, local, stencil, whole
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import DType
from cvcl.engine.views import remapped
from cvcl.errors import Text, bad

# The depths that linear filters read and write.
DEPTHS = (types.U8, types.S8, types.U16, types.S16, types.S32, types.F32, types.F64)
# The longest side of a window.
MAX_SIDE = 4095

Weights = NDArray[Any] | int
_NONE: Mapping[str, Any] = {}


class Limits(NamedTuple):
    """The largest windows whose kernels are built for each size. Larger ones are swept in loops."""

    # The side of a separable window in one stencil, in tiles of local memory, and in two stencils.
    joined: int
    tiled: int
    split: int
    # The side of any other window.
    dense: int
    # The side of a rectangle whose extreme takes one pass, and of the blocks that cover a larger one.
    extreme: int
    block: int


_IN_REGISTERS = Limits(joined=5, tiled=31, split=21, dense=7, extreme=31, block=16)
_IN_LOOPS = Limits(joined=21, tiled=0, split=21, dense=7, extreme=8, block=8)
# A tile's source rows, and the work-items that share each.
_TILE_ROWS, _TILE_SPANS = 64, 4
# The numbers of taps that a sweep may take from one read; each is a kernel to build.
_STRIPS = (1, 8, 7, 6, 5, 4, 9, 11, 13, 15)


def limits_for(src: Value) -> Limits:
    return _IN_REGISTERS if schedule_for(src.device).wide else _IN_LOOPS


class Placement(NamedTuple):
    """Which pixels a filter computes, where its window lies on each, and what it sees past the source's edges."""

    roi: Roi
    anchor: tuple[int, int]
    border: int
    # Four values of the source's dtype, for BORDER_CONSTANT; None is zeros.
    outside: NDArray[Any] | None = None

    def rectangle(self, src: Value) -> tuple[int, int, int, int]:
        return self.roi or (0, 0, src.cols, src.rows)

    def shape(self, src: Value) -> tuple[int, ...]:
        _, _, cols, rows = self.rectangle(src)
        return image_shape(rows, cols, src.cn)

    def args(self, src: Value) -> Args:
        """The numbers that imgproc/extended.cl needs, beside the macro BORDER."""
        x, y, _, _ = self.rectangle(src)
        outside = np.zeros(4, src.dtype) if self.outside is None else self.outside
        return {"left": x - self.anchor[0], "top": y - self.anchor[1], "outside": outside}

    def suits_stencil(self, src: Value, width: int) -> bool:
        """A GPU's stencil looks for the border only within a window's width of its result's ends."""
        x, _, cols, _ = self.rectangle(src)
        return (x + cols <= src.cols and self.anchor[0] < width) or not schedule_for(src.device).wide

    def stencil(self, function: str, src: Value, window: Window, **options: Any) -> Value:
        where: dict[str, Any] = {"anchor": self.anchor, "border": self.border, "border_value": self.outside}
        return stencil(function, src, window, roi=self.rectangle(src), **where, **options)

    def gather(
        self, function: str, src: Value, macros: Macros = _NONE, args: Args = _NONE, extra: int = 0, **options: Any
    ) -> Value:
        """A stage that reads runs, `extra` pixels longer than its own, through imgproc/extended.cl."""
        macros, args = {**macros, "BORDER": self.border}, {**self.args(src), **args}
        traits: dict[str, Any] = {"taps": 16, "has_run": True, "reach": (1, extra), "cost": 100}
        return gather(function, src, shape=self.shape(src), macros=macros, args=args, **traits, **options)

    def local(self, result: Value, src: Value, size: tuple[int, ...]) -> Value:
        """Declare that `result` reads `src` only through a window of (width, height), so that it can be tiled."""
        radius = max(*self.anchor, *(side - 1 - at for side, at in zip(size, self.anchor, strict=True)))
        return result if self.border == BORDER_WRAP else local(result, src, radius)

    def unchanged(self, src: Value) -> Value:
        """The pixels to compute, as they are."""
        return remapped(src, self.shape(src), self.roi[:2]) if self.roi else copied(src)

    def split(self, src: Value, height: int) -> tuple[Placement, Placement]:
        """The placements of a row pass, and of a column pass over its result."""
        rows, columns = self._replace(anchor=(self.anchor[0], 0)), self._replace(anchor=(0, self.anchor[1]))
        if self.roi is None:
            return rows, columns
        x, y, width, count = self.roi
        inner = Placement((0, 0, width, count), (0, 0), BORDER_REPLICATE)
        return rows._replace(roi=(x, y - self.anchor[1], width, count + height - 1)), inner


def placement(roi: Roi, size: tuple[int, ...], anchor: Any, border_type: Any) -> Placement:
    """Check the anchor and border of a window of (width, height)."""
    return Placement(roi, anchor_in(size, anchor), border_mode(border_type))


def anchor_in(size: tuple[int, ...], anchor: Any) -> tuple[int, int]:
    point = (-1, -1) if anchor is None else checks.integers("anchor", anchor, 2)
    if not all(-1 <= at < side for at, side in zip(point, size, strict=True)):
        raise bad("anchor", anchor, f"a point inside the {size[0]}x{size[1]} kernel, or -1 for its centre")
    x, y = (side // 2 if at < 0 else at for at, side in zip(point, size, strict=True))
    return x, y


def not_nan(name: str, value: Any) -> float:
    number = checks.number(name, value)
    if math.isnan(number):
        raise bad(name, value, "a number other than NaN")
    return number


def on_host(kernel: Any) -> Any:
    """A kernel argument as a builder can take it: its values decide the stages, so a UMat is read."""
    return np.asarray(kernel) if isinstance(kernel, Array) else kernel


def kernel_matrix(name: str, kernel: Any) -> NDArray[np.float64]:
    """A kernel as (height, width). As in cv2, an (N,) array is a row, and a tuple of numbers a column."""
    matrix = checks.numbers(name, kernel)
    if isinstance(kernel, tuple) and matrix.ndim == 1:
        matrix = matrix[:, None]
    matrix = matrix[..., 0] if matrix.ndim == 3 and matrix.shape[2] == 1 else np.atleast_2d(matrix)
    if matrix.ndim != 2 or not matrix.size or max(matrix.shape) > MAX_SIDE:
        raise bad(name, Text(f"an array of shape {matrix.shape}"), f"one channel, with sides of 1 to {MAX_SIDE}")
    return matrix


class Fold(NamedTuple):
    """How a window becomes a result, by the names in imgproc/fold.cl. A row pass leaves values of type `mid`."""

    mid: DType
    work: DType
    dtype: DType
    finish: str = "KEEP"
    args: Args = _NONE
    op: str = "SUM"

    @property
    def macros(self) -> Macros:
        scale = {"SCALE_T": np.asarray(self.args["scale"]).dtype} if "scale" in self.args else {}
        # Fixed-point weights leave the result in the top of a total.
        fraction = 8 * (self.work.itemsize // 2)
        return {"WORK_T": self.work, "FOLD": self.op, "FINISH": self.finish, "FRACTION": fraction, **scale}

    @property
    def unfinished(self) -> Fold:
        return Fold(self.mid, self.mid, self.mid, op=self.op)


def separable(src: Value, place: Placement, across: Weights, down: Weights, fold: Fold) -> Value:
    """Fold along rows, then down columns. Each direction has an array of weights, or a count of unweighted taps."""
    width, height = _length(across), _length(down)
    limits = limits_for(src)
    if max(width, height) <= limits.joined and place.suits_stencil(src, width):
        return _stencil(src, place, across, down, fold)
    if height > 1 and max(width, height) <= limits.tiled and (made := _tiled(src, place, across, down, fold)):
        return made
    if isinstance(down, int) and down == 1:
        return _line(src, place, across, 1, fold)
    if isinstance(across, int) and across == 1:
        return _line(src, place, 1, down, fold)
    rows, columns = place.split(src, height)
    return _line(_line(src, rows, across, 1, fold.unfinished), columns, 1, down, fold)


def _length(weights: Weights) -> int:
    return weights if isinstance(weights, int) else len(weights)


def _line(src: Value, place: Placement, across: Weights, down: Weights, fold: Fold) -> Value:
    """A window of one row or one column."""
    shape = _length(down), _length(across)
    if max(shape) <= limits_for(src).split and place.suits_stencil(src, shape[1]):
        return _stencil(src, place, across, down, fold)
    weights = across if shape[0] == 1 else down
    if isinstance(weights, int):
        return swept(src, place, np.ones(shape, bool), fold)
    return swept(src, place, weights.reshape(shape), fold)


def _symmetry(weights: Weights) -> str:
    if isinstance(weights, int):
        return "UNWEIGHTED"
    if len(weights) % 2 and np.array_equal(weights, weights[::-1]):
        return "EVEN"
    odd = len(weights) % 2 and weights.dtype.kind != "u" and np.array_equal(weights, -weights[::-1])
    return "ODD" if odd else "ANY_WEIGHTS"


def _passes(src: Value, across: Weights, down: Weights, fold: Fold) -> tuple[dict[str, Any], Args]:
    """The macros and numbers of imgproc/line.cl."""
    weight = next((each.dtype for each in (across, down) if not isinstance(each, int)), types.U8)
    lines = {"across": across, "down": down}
    args = {name: np.zeros(1, weight) if isinstance(each, int) else each for name, each in lines.items()}
    macros = {**fold.macros, "WEIGHT_T": weight, "ACROSS": _symmetry(across), "DOWN": _symmetry(down)}
    narrow = [src.dtype == types.U8 and each in (types.U8, types.U16) for each in (fold.mid, fold.work)]
    macros["PAIRED_PASSES"] = sum(narrow) if schedule_for(src.device).wide else 0
    if macros["PAIRED_PASSES"]:
        macros["WORK_T"] = types.U32
    return macros, {**args, **fold.args, "step": src.cn}


def _stencil(src: Value, place: Placement, across: Weights, down: Weights, fold: Fold) -> Value:
    macros, args = _passes(src, across, down, fold)
    window = Window(_length(across), _length(down), types.U32 if macros["PAIRED_PASSES"] == 2 else fold.mid)
    options = {"dtype": fold.dtype, "macros": macros, "args": args, "cost": window.width + window.height}
    return place.stencil("imgproc/separable.cl:separable", src, window, **options)


def _tiled(src: Value, place: Placement, across: Weights, down: Weights, fold: Fold) -> Value | None:
    """Both passes in one kernel of its own, through local memory; None where the device or the types do not allow."""
    width, height = _length(across), _length(down)
    span = (64 if src.cn == 1 else 32) // max(fold.mid.itemsize, 2)
    quads, group = span * src.cn // 4, _TILE_ROWS * _TILE_SPANS
    fits = group <= src.device.max_group and group * (quads | 1) * 4 * fold.mid.itemsize <= src.device.local_bytes
    if not fits or src.cn > 4 or fold.mid.itemsize > 4 or fold.dtype == types.BOOL:
        return None
    parts = _TILE_ROWS // quads
    depth = (_TILE_ROWS + 1 - height) // parts
    macros, args = _passes(src, across, down, fold)
    macros |= {"KW": width, "KH": height, "MID_T": fold.mid, "BORDER": place.border}
    macros |= {"SPAN": span, "SPANS": _TILE_SPANS, "TILE_ROWS": _TILE_ROWS, "DEPTH": depth}
    _, _, cols, rows = place.rectangle(src)
    made = whole(
        "imgproc/tiled.cl:tiled",
        src,
        shape=place.shape(src),
        dtype=fold.dtype,
        grid=(-(-cols // (_TILE_SPANS * span)) * group, -(-rows // (parts * depth))),
        group=(group, 1),
        macros=macros,
        args={**place.args(src), **args},
        rereads=3,
        reach=span + width - 1,
    )
    return place.local(made, src, (width, height))


def dense(src: Value, place: Placement, taps: NDArray[Any], fold: Fold, weights: NDArray[Any] | None = None) -> Value:
    """Fold the true `taps` of a window of up to 64 pixels. Each pattern of taps is a kernel to build."""
    pattern = sum(1 << int(at) for at in np.flatnonzero(taps))
    return place.stencil(
        "imgproc/dense.cl:dense",
        src,
        Window(taps.shape[1], taps.shape[0]),
        dtype=fold.dtype,
        macros={**fold.macros, "TAPS": f"{pattern:#x}UL", "WEIGHTED": weights is not None},
        args=fold.args if weights is None else {"weights": weights.ravel(), **fold.args},
        cost=int(taps.sum()) + 2,
    )


def swept(src: Value, place: Placement, kernel: NDArray[Any], fold: Fold) -> Value:
    """Fold the non-zero taps of a kernel of any size, in loops. A kernel of bool has no weights."""
    taps = np.pad(kernel != 0, ((0, 0), (1, 1)))
    rows, starts = np.nonzero(taps[:, 1:] & ~taps[:, :-1])
    lengths = np.nonzero(taps[:, :-1] & ~taps[:, 1:])[1] - starts

    # One read serves a strip of neighbouring taps. Take the length that leaves the fewest reads.
    def counts(strip: int) -> tuple[NDArray[Any], NDArray[Any]]:
        # An extreme may take a tap twice, so one more strip can end the stretch.
        overlaps = (lengths > strip) & (fold.op != "SUM")
        return np.where(overlaps, -(-lengths // strip), lengths // strip), np.where(overlaps, 0, lengths % strip)

    strip = min(_STRIPS, key=lambda each: int(np.sum(counts(each))))
    full, rest = counts(strip)
    strips = _spread(rows, starts, full, strip)
    strips[:, 0] = np.minimum(strips[:, 0], np.repeat(starts + lengths - strip, full))
    singles = _spread(rows, starts + full * strip, rest, 1)
    places = np.concatenate([strips, singles, [[0, 0]]]).astype(np.int32)
    tables = {"places": places}
    if kernel.dtype != bool:
        along = kernel[strips[:, 1:], strips[:, :1] + np.arange(strip)]
        tables["weights"] = np.concatenate([along.ravel(), kernel[singles[:, 1], singles[:, 0]], kernel[0, :1]])
    args = {**fold.args, "strips": len(strips) * (strip > 1), "entries": len(places) - 1, "step": src.cn}
    macros = {**fold.macros, "STRIP": strip}
    made = place.gather("imgproc/sweep.cl:sweep", src, macros, args, extra=strip - 1, dtype=fold.dtype, tables=tables)
    return place.local(made, src, kernel.shape[::-1])


def _spread(rows: NDArray[Any], starts: NDArray[Any], counts: NDArray[Any], step: int) -> NDArray[Any]:
    """The (x, y) of `counts[i]` places, `step` apart, from each (starts[i], rows[i])."""
    ranks = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.stack([np.repeat(starts, counts) + ranks * step, np.repeat(rows, counts)], axis=1)
