"""`distanceTransform`."""

from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.depths import CV_32F, dtype_for
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, whole
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import DType
from cvcl.errors import bad, public
from cvcl.imgproc.bitmask import checked_mask

__all__ = ["DIST_C", "DIST_L1", "DIST_L2", "DIST_MASK_3", "DIST_MASK_5", "DIST_MASK_PRECISE", "distanceTransform"]

DIST_L1, DIST_L2, DIST_C = 1, 2, 3
DIST_MASK_PRECISE, DIST_MASK_3, DIST_MASK_5 = 0, 3, 5

_METRICS = {DIST_L1: "DIST_L1", DIST_L2: "DIST_L2", DIST_C: "DIST_C"}
_MASKS = {DIST_MASK_3: "DIST_MASK_3", DIST_MASK_5: "DIST_MASK_5", DIST_MASK_PRECISE: "DIST_MASK_PRECISE"}
# Coordinates are held as float32.
_MAX_SIDE = 2**24
# The cheapest path of a chamfer mask's steps, as weights of the longer and the shorter side: the larger of one or two
# forms. cv2's steps cost 0.955 and 1.3693 in the 3x3 mask, and 1, 1.4 and (the knight's move) 2.1969 in the 5x5.
_EXACT_FORMS = {DIST_L1: (1, 1), DIST_C: (1, 0)}
_L2_FORMS = {
    DIST_MASK_3: (0.955, 1.3693 - 0.955),
    DIST_MASK_5: (1, 2.1969 - 2, 2.1969 - 1.4, 2 * 1.4 - 2.1969),
    DIST_MASK_PRECISE: (),
}


class _Shares(NamedTuple):
    """A work-item's columns, the samples that it searches for at once, and the ratio of one level to the next."""

    batch: int
    lanes: int
    radix: int


_WIDE, _LOOPS = _Shares(1, 1, 8), _Shares(256, 16, 16)


def _distances(src: Value, forms: tuple[float, ...], dtype: DType) -> Value:
    schedule = schedule_for(src.device)
    shares = _WIDE if schedule.wide else _LOOPS
    rows, cols, bands = src.rows, src.cols, -(-src.rows // 32)

    def stage(name: str, items: int, *sources: Value, **options: Any) -> Value:
        function = f"imgproc/regions/distance.cl:{name}"
        return whole(function, *sources, grid=(items,), group=(schedule.group,), **options)

    across = -(-cols // shares.batch)
    common = {"macros": {"BATCH": shares.batch}, "args": {"rows": rows, "cols": cols, "bands": bands}}
    zeros = stage("zeros", bands * across, src, shape=(bands, cols), dtype=types.U32, reach=shares.batch, **common)
    tables = {"zeros": zeros}
    beyond = stage("beyond", 2 * across, shape=(2 * bands, cols), dtype=types.S32, tables=tables, **common)
    tables = {"zeros": zeros, "beyond": beyond}
    gaps = stage("gaps", bands * across, shape=(rows, cols), dtype=types.F32, tables=tables, **common)

    strides = [1]
    while strides[-1] * shares.radix < cols:
        strides.append(strides[-1] * shares.radix)
    tables = {"gaps": gaps}
    for stride in reversed(strides):
        samples = -(-cols // stride)
        tables["coarse"] = stage(
            "search",
            rows * samples if schedule.wide else rows,
            shape=(rows, samples),
            dtype=dtype if stride == 1 else types.S32,
            macros={"LANES": shares.lanes, "RADIX": shares.radix, "FORMS": len(forms) // 2, "LAST": stride == 1},
            args={"cols": cols, "stride": stride, "weights": np.array((*forms, 0, 0, 0, 0)[:4], np.float32)},
            tables=tables,
        )
    return tables["coarse"]


def _distance_transform(src: Value, distance_type: Any, mask_size: Any, dst_type: Any) -> Value:
    if max(checked_mask("src", src).rows, src.cols) > _MAX_SIDE:
        raise bad("src", checks.described(src), f"sides of at most {_MAX_SIDE:,} pixels")
    metric = checks.choice("distanceType", checks.integer("distanceType", distance_type), _METRICS)
    mask = checks.choice("maskSize", checks.integer("maskSize", mask_size), _MASKS)
    dtype = dtype_for("dstType", dst_type, types.F32)
    if dtype not in (types.U8, types.F32):
        raise bad("dstType", dst_type, "CV_32F or CV_8U")
    forms = _L2_FORMS[mask] if metric == DIST_L2 else _EXACT_FORMS[metric]
    return _distances(src, forms, dtype if metric == DIST_L1 else types.F32)


@public
def distanceTransform(
    src: Image, distanceType: int, maskSize: int, dst: Image | None = None, dstType: int = CV_32F
) -> Image:
    """Return each pixel's distance to the nearest zero. As in cv2, only DIST_L1 gives CV_8U. Earlier stages fuse.

    The 3x3 and 5x5 approximations of DIST_L2 are computed in closed form, so without the rounding errors that cv2
    gathers along a path.
    """
    return run(_distance_transform, (src,), (distanceType, maskSize, dstType), dst)
