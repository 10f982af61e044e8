"""Integral images."""

from typing import Any, NamedTuple

from cvcl.core import checks
from cvcl.core.depths import dtype_for
from cvcl.core.folds import Fold, folded
from cvcl.core.scan import group_size
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, image_shape, whole
from cvcl.engine.schedule import floor_power_of_two, schedule_for
from cvcl.engine.types import DType
from cvcl.errors import bad, public

__all__ = ["integral", "integral2", "integral3"]

_DEPTHS = (types.U8, types.U16, types.S16, types.F32, types.F64)


class _Shape(NamedTuple):
    """Work-items in a group, bytes of sums that each holds, rows in a band, and work-items that share a column."""

    group: int
    run_bytes: int
    band: int
    lanes: int


_CPU, _GPU = _Shape(1, 32768, 64, 1), _Shape(256, 96, 8, 16)


def _band_tops(src: Value, dtype: DType, squares: bool, shape: _Shape) -> Value:
    """For each band, the column sums of all rows above it."""
    sums = folded(src, True, Fold("ADD", dtype, dtype, "SQUARE" if squares else "VALUE"), shape.band)
    group = floor_power_of_two(min(256, src.device.max_group))
    lanes = min(shape.lanes, group)
    return whole(
        "imgproc/integral.cl:band_tops",
        shape=image_shape(src.rows // shape.band + 1, src.cols, src.cn),
        dtype=dtype,
        grid=(src.cols * src.cn * lanes,),
        group=(group,),
        macros={"GROUP": group, "LANES": lanes},
        tables={"sums": sums},
    )


def summed_area(src: Value, dtype: DType, squares: bool = False) -> Value:
    """The sums of the pixels, or of their squares, above and left of each corner. int32 sums wrap."""
    shape = _GPU if schedule_for(src.device).wide else _CPU
    tops = _band_tops(src, dtype, squares, shape)
    length = floor_power_of_two(shape.run_bytes // (dtype.itemsize * src.cn))
    group = group_size(src, min(shape.group, src.device.local_bytes // (((length + 2) * src.cn + 1) * dtype.itemsize)))
    return whole(
        "imgproc/integral.cl:bands",
        src,
        tops,
        shape=image_shape(src.rows + 1, src.cols + 1, src.cn),
        dtype=dtype,
        grid=(tops.rows * group,),
        group=(group,),
        macros={"LENGTH": length, "BAND": shape.band, "SQUARES": squares, "GROUP": group},
        reach=length,
    )


def _tilted(sums: Value) -> Value:
    result = None
    for falling in (False, True):
        result = whole(
            "imgproc/integral.cl:diagonal",
            shape=sums.shape,
            dtype=sums.dtype,
            grid=((sums.rows + sums.cols) * sums.cn,),
            group=(floor_power_of_two(min(64, sums.device.max_group)),),
            macros={"FALLING": falling},
            tables={"sums": sums},
            update=result,
        )
    assert result is not None
    return result


def _depth(name: str, depth: Any, src: Value, default: DType) -> DType:
    # As in cv2, CV_8U, which is 0, means the default too.
    dtype = default if isinstance(depth, int) and depth == 0 else dtype_for(name, depth, default)
    allowed = [types.S32] * (src.dtype == types.U8) + [types.F32] * (src.dtype != types.F64) + [types.F64]
    if dtype not in allowed:
        raise bad(name, depth, f"{' or '.join(map(str, allowed))} for {src.dtype} pixels")
    return dtype


def _integral(src: Value, sdepth: Any) -> Value:
    checks.image("src", src, _DEPTHS)
    return summed_area(src, _depth("sdepth", sdepth, src, types.S32 if src.dtype == types.U8 else types.F64))


def _integral2(src: Value, sdepth: Any, sqdepth: Any) -> tuple[Value, Value]:
    return _integral(src, sdepth), summed_area(src, _depth("sqdepth", sqdepth, src, types.F64), squares=True)


def _integral3(src: Value, sdepth: Any, sqdepth: Any) -> tuple[Value, Value, Value]:
    sums, squares = _integral2(src, sdepth, sqdepth)
    return sums, squares, _tilted(sums)


@public
def integral(src: Image, sum: Image | None = None, sdepth: Any = -1) -> Image:
    """Return the (H + 1, W + 1) sums of the pixels above and left of each corner. Ends a fused kernel."""
    return run(_integral, (src,), (sdepth,), sum)


@public
def integral2(
    src: Image, sum: Image | None = None, sqsum: Image | None = None, sdepth: Any = -1, sqdepth: Any = -1
) -> tuple[Image, Image]:
    """Return `integral` of the pixels, and of their squares."""
    results: tuple[Image, Image] = run(_integral2, (src,), (sdepth, sqdepth), (sum, sqsum))
    return results


@public
def integral3(
    src: Image,
    sum: Image | None = None,
    sqsum: Image | None = None,
    tilted: Image | None = None,
    sdepth: Any = -1,
    sqdepth: Any = -1,
) -> tuple[Image, Image, Image]:
    """Return the results of `integral2`, and the sums over the 45 degree wedge above each pixel."""
    results: tuple[Image, Image, Image] = run(_integral3, (src,), (sdepth, sqdepth), (sum, sqsum, tilted))
    return results
