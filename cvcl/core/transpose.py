"""Transposes and quarter turns."""

import math
from typing import Any, NamedTuple

from cvcl.core import checks
from cvcl.core.operands import ARRAYS
from cvcl.core.rearrange import flipped
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, alias, copied, image_shape, shape_with, shown_as, whole
from cvcl.engine.layout import packed_strides
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.tape import state
from cvcl.engine.views import remapped
from cvcl.errors import bad, public

__all__ = ["ROTATE_90_CLOCKWISE", "ROTATE_90_COUNTERCLOCKWISE", "ROTATE_180", "rotate", "transpose", "transposeND"]

ROTATE_90_CLOCKWISE, ROTATE_180, ROTATE_90_COUNTERCLOCKWISE = range(3)
_ROTATIONS = dict(enumerate(("ROTATE_90_CLOCKWISE", "ROTATE_180", "ROTATE_90_COUNTERCLOCKWISE")))


class Tiles(NamedTuple):
    """The most bytes that a tile has along a row of the source and of the result, and its work-items."""

    read_bytes: int
    written_bytes: int
    group: int


_GPU_TILES = Tiles(read_bytes=192, written_bytes=256, group=256)
_CPU_TILES = Tiles(read_bytes=1024, written_bytes=256, group=1)
_WORD = 16
# Pixels with more channels fill whole cache lines on their own, and narrower images leave most of a tile idle.
_MAX_TILED_CHANNELS = 4
_MIN_TILED_SIDE = 8


def _suits_tiles(rows: int, cols: int, cn: int) -> bool:
    return cn <= _MAX_TILED_CHANNELS and min(rows, cols) >= _MIN_TILED_SIDE


def _tiled(src: Value, planes: int = 1) -> Value:
    """Transpose each of `planes` images that lie one below another."""
    device, item = src.device, src.dtype.itemsize
    wide, pixel, height = schedule_for(device).wide, src.cn * item, src.rows // planes
    tiles = _GPU_TILES if wide else _CPU_TILES
    group = floor_power_of_two(min(tiles.group, device.max_group))
    cols, rows = (floor_power_of_two(size // pixel) for size in (tiles.read_bytes, tiles.written_bytes))
    stretch = _WORD // math.gcd(pixel, _WORD) if wide else cols
    # What the rows of 32 work-items, the usual count of banks, take up in a line.
    skew = -(-max(32 * stretch // cols, 1) * pixel // _WORD) * _WORD
    while wide and cols * (rows * pixel + _WORD) + cols // stretch * skew > device.local_bytes:
        rows //= 2
    return whole(
        "core/transpose.cl:transpose_" + ("tiles" if wide else "blocks"),
        src,
        shape=image_shape(planes * src.cols, height, src.cn),
        dtype=src.dtype,
        grid=(planes * -(-src.cols // cols) * -(-height // rows) * group,),
        group=(group,),
        macros={"TILE_COLS": cols, "TILE_ROWS": rows, "STRETCH": stretch, "SKEW": skew // item, "GROUP": group},
        args={"height": height},
        reach=stretch,
    )


def transposed(src: Value, fusing: bool = False) -> Value:
    """Rows as columns. Tiles are faster, but end a fused kernel; so with `fusing` it is a gather."""
    if not fusing and _suits_tiles(src.rows, src.cols, src.cn):
        return _tiled(src)
    return remapped(src, image_shape(src.cols, src.rows, src.cn), (0, 0), (0, 1), (1, 0))


def _transpose(src: Value, fusing: bool) -> Value | None:
    return transposed(checks.image("src", src), fusing) if src.size else None


def _rotate(src: Value, code: Any, fusing: bool) -> Value | None:
    code = checks.choice("rotateCode", checks.integer("rotateCode", code), _ROTATIONS)
    if not src.size:
        return None
    turned = flipped(checks.image("src", src), code != ROTATE_90_CLOCKWISE, code != ROTATE_90_COUNTERCLOCKWISE)
    return turned if code == ROTATE_180 else transposed(turned, fusing)


def _merged(shape: tuple[int, ...], order: tuple[int, ...]) -> tuple[list[int], list[int]]:
    """The same permutation on the fewest axes: none of length 1, and neighbours that stay neighbours as one."""
    kept = [axis for axis, size in enumerate(shape) if size > 1]
    runs: list[list[int]] = []
    for axis in (kept.index(axis) for axis in order if axis in kept):
        if runs and runs[-1][-1] == axis - 1:
            runs[-1].append(axis)
        else:
            runs.append([axis])
    in_source = sorted(runs)
    return [math.prod(shape[kept[axis]] for axis in each) for each in in_source], list(map(in_source.index, runs))


def _transpose_nd(src: Value, order: Any, fusing: bool) -> Value:
    shape, given = checks.filled("src", src).shape, checks.numbers("order", order, None).size
    axes = checks.integers("order", order, len(shape) if given == len(shape) else len(shape_with(src, 1)))
    if sorted(axes) != list(range(len(axes))):
        raise bad("order", axes, f"each of 0 to {len(axes) - 1} once")
    if axes == (1, 0):
        return transposed(src, fusing)
    if len(axes) < len(shape):
        return flipped(src, False, False)
    result_shape = tuple(shape[axis] for axis in axes)
    sizes, moves = _merged(shape, axes)
    cn = sizes.pop() if moves[-1:] == [len(moves) - 1] else 1
    if moves[: len(sizes)] in ([1, 0], [0, 2, 1]) and _suits_tiles(sizes[-2], sizes[-1], cn):
        stacked = alias(src, image_shape(math.prod(sizes[:-1]), sizes[-1], cn))
        return shown_as(_tiled(stacked, math.prod(sizes[:-2])), result_shape)
    # Leading axes of length 1 keep the last from being taken for channels.
    strides = packed_strides(shape, src.dtype.itemsize)
    view = alias(src, (1, 1, 1, *result_shape), (0, 0, 0, *(strides[axis] for axis in axes)))
    return shown_as(copied(view), result_shape)


@public
def transpose(src: Image, dst: Any = None, order: Any = None) -> Image:
    """Swap rows and columns; `dst` may be `src`. `transpose(src, order[, dst])` is `transposeND`. Fuses."""
    if dst is not None and not isinstance(dst, ARRAYS):
        dst, order = order, dst
    if order is not None:
        return run(_transpose_nd, (src,), (order, state.tape is not None), dst)
    return None if src is None else run(_transpose, (src,), (state.tape is not None,), dst)


@public
def transposeND(src: Image, order: Any, dst: Image | None = None) -> Image:
    """Permute the axes. For (H, W, C), `order` has two, as in cv2, or all three. Fuses where it swaps an image's."""
    return run(_transpose_nd, (src,), (order, state.tape is not None), dst)


@public
def rotate(src: Image, rotateCode: int, dst: Image | None = None) -> Image:
    """Turn an image by a multiple of 90 degrees. Fuses."""
    return run(_rotate, (src,), (rotateCode, state.tape is not None), dst)
