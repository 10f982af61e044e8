"""`remap` and `convertMaps`."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT
from cvcl.core.depths import CV_16SC2, CV_32FC1, CV_32FC2
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, constant, image_shape, point, shown_as
from cvcl.engine.types import F32, S16, U16
from cvcl.errors import Text, bad, public
from cvcl.imgproc.hints import ALGO_HINT_DEFAULT
from cvcl.imgproc.sampler import backdrop, sampled, sampler_for

__all__ = ["WARP_RELATIVE_MAP", "convertMaps", "remap"]

WARP_RELATIVE_MAP = 32

_FORMATS = {CV_16SC2: "CV_16SC2", CV_32FC1: "CV_32FC1", CV_32FC2: "CV_32FC2"}
# The parts of each format, as convert_maps.cl names them, with their dtypes and channels.
_PARTS = {
    CV_16SC2: (("PIXELS", S16, 2), ("FRACTIONS", U16, 1)),
    CV_32FC1: (("X_PLANE", F32, 1), ("Y_PLANE", F32, 1)),
    CV_32FC2: (("PAIRS", F32, 2),),
}


def _maps(map1: Value, map2: Value | None) -> tuple[Value, ...]:
    """One or two maps in a known format. Fixed-point pixels come before their fractions."""
    maps = [checks.image("map1", map1)]
    if map2 is not None and map2.size:
        maps.append(checks.same_size("map2", checks.image("map2", map2), "map1", map1))
    maps.sort(key=lambda each: -each.cn)
    kinds = [(each.dtype, each.cn) for each in maps]
    if kinds not in ([(F32, 2)], [(F32, 1)] * 2, [(S16, 2)], [(S16, 2), (U16, 1)], [(S16, 2), (S16, 1)]):
        got = Text(f"{checks.described(map1)} and map2 is {map2 and checks.described(map2)}")
        raise bad("map1", got, "two float32 planes, float32 (x, y) pairs, or int16 pairs with uint16 fractions or none")
    return tuple(maps)


def _remap(
    src: Value, map1: Value, map2: Value | None, old: Value | None, flags: Any, border: Any, value: Any, hint: Any
) -> Value:
    flags = checks.integer("interpolation", flags)
    sampler = sampler_for(src, "interpolation", flags & ~WARP_RELATIVE_MAP, border, value, hint)
    maps = _maps(map1, map2)
    fixed = maps[0].dtype == S16
    if fixed and sampler.taps == 2:
        sampler = sampler._replace(on_grid=True)
    macros: dict[str, Any] = {"MAP": "FIXED_MAPS" if fixed else "FLOAT_MAPS", "MAPS": len(maps)}
    macros["RELATIVE"] = bool(flags & WARP_RELATIVE_MAP)
    return sampled((src, *maps), old, (map1.cols, map1.rows), sampler, macros, {}, {})


@public
def remap(
    src: Image,
    map1: Image,
    map2: Image | None,
    interpolation: int,
    dst: Image | None = None,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Any = None,
    hint: int = ALGO_HINT_DEFAULT,
) -> Image:
    """Return `src` read at the positions in the maps; with WARP_RELATIVE_MAP, at those offsets. Fuses, maps too.

    A position that is NaN lies far outside the image.
    """
    arrays = (src, map1, optional(map2), backdrop(dst, borderMode))
    return run(_remap, arrays, (interpolation, borderMode, borderValue, hint), dst)


def _convert(map1: Value, map2: Value | None, wanted: Any, nearest: Any) -> tuple[Value, ...]:
    first, *rest = _maps(map1, map2)
    if checks.integer("dstmap1type", wanted) <= 0:
        wanted = CV_32FC2 if first.dtype == S16 else CV_16SC2
    parts = _PARTS[checks.choice("dstmap1type", wanted, _FORMATS)]
    nearest = checks.flag("nninterpolation", nearest)
    second = rest[0] if rest else constant(first, np.zeros(1, S16))
    made = []
    for part, dtype, cn in parts[:1] if nearest and wanted == CV_16SC2 else parts:
        macros = {"PART": part, "NEAREST": nearest}
        value = point("imgproc/convert_maps.cl:convert_map", first, second, dtype=dtype, cn=cn, macros=macros)
        shape = image_shape(first.rows, first.cols, cn)
        made.append(value if value.shape == shape else shown_as(value, shape))
    return tuple(made)


@public
def convertMaps(
    map1: Image,
    map2: Image | None,
    dstmap1type: int,
    dstmap1: Image | None = None,
    dstmap2: Image | None = None,
    nninterpolation: bool = False,
) -> tuple[Image, Image | None]:
    """Return the maps of `remap` in another format. The second is None where the format has none. Fuses."""
    first, *rest = run(_convert, (map1, optional(map2)), (dstmap1type, nninterpolation), (dstmap1, dstmap2))
    return first, rest[0] if rest else None
