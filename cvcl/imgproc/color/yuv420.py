"""NV12, NV21, I420 and YV12: a plane of luma above half as many rows of chroma, in BT.601's limited range."""

from typing import Any

from cvcl.core import checks
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather
from cvcl.engine.types import U8
from cvcl.engine.views import remapped
from cvcl.errors import bad, public
from cvcl.imgproc.color import codes
from cvcl.imgproc.color.table import ORDERS, colour_channels, register
from cvcl.imgproc.hints import ALGO_HINT_DEFAULT, check_hint

__all__ = ["cvtColorTwoPlane"]

# U and V are either interleaved or planar, and either may come first.
_LAYOUTS = {
    "NV12": {"PLANAR": 0, "V_FIRST": 0},
    "NV21": {"PLANAR": 0, "V_FIRST": 1},
    "I420": {"PLANAR": 1, "V_FIRST": 0},
    "YV12": {"PLANAR": 1, "V_FIRST": 1},
}
_TWO_PLANE = {
    getattr(codes, f"COLOR_YUV2{order}_{layout}"): (order, layout) for order in ORDERS for layout in ("NV12", "NV21")
}


def _macros(order: str, layout: str) -> dict[str, int]:
    return {"BLUE": order.index("B"), **_LAYOUTS[layout]}


def _luma_rows(src: Value) -> int:
    checks.array("src", src, [U8], [1])
    if src.cols % 2 or src.rows % 3:
        raise bad("src", checks.described(src), "shape (3 * H / 2, W), with H and W even")
    return src.rows // 3 * 2


def _even_sides(name: str, image: Value) -> None:
    if image.cols % 2 or image.rows % 2:
        raise bad(name, checks.described(image), "an even width and height")


def _from_planes(*planes: Value, shape: tuple[int, int, int], macros: dict[str, int]) -> Value:
    function = "imgproc/color/yuv420.cl:decode"
    return gather(function, *planes, shape=shape, dtype=U8, macros=macros, has_run=True, reach=(1, 2), cost=5)


def _decoded(src: Value, dst_cn: int, order: str, layout: str) -> Value:
    shape = _luma_rows(src), src.cols, colour_channels(dst_cn, len(order))
    return _from_planes(src, shape=shape, macros=_macros(order, layout))


def _luma(src: Value, _dst_cn: int) -> Value:
    return remapped(src, (_luma_rows(src), src.cols), (0, 0))


def _encoded(src: Value, _dst_cn: int, order: str, layout: str) -> Value:
    _even_sides("src", checks.array("src", src, [U8], (3, 4)))
    macros = _macros(order, layout)
    shape, reach = (src.rows // 2 * 3, src.cols), (2, 0) if macros["PLANAR"] else (1, 2)
    function = "imgproc/color/yuv420.cl:encode"
    return gather(function, src, shape=shape, dtype=U8, macros=macros, has_run=True, reach=reach, cost=5)


def _two_planes(src1: Value, src2: Value, code: Any, hint: Any) -> Value:
    if checks.integer("code", code) not in _TWO_PLANE:
        raise bad("code", code, "a conversion from NV12 or NV21 to BGR, RGB, BGRA or RGBA")
    check_hint(hint)
    _even_sides("src1", checks.image("src1", src1, [U8], [1]))
    checks.image("src2", src2, [U8], (1, 2))
    rows, cols = src1.rows // 2, src1.cols // 2
    if (src2.rows, src2.cols * src2.cn) != (rows, 2 * cols):
        raise bad("src2", checks.described(src2), f"shape {(rows, cols, 2)} or {(rows, 2 * cols)}")
    order, layout = _TWO_PLANE[code]
    return _from_planes(src1, src2, shape=(src1.rows, src1.cols, len(order)), macros=_macros(order, layout))


@public
def cvtColorTwoPlane(
    src1: Image, src2: Image, code: int, dst: Image | None = None, hint: int = ALGO_HINT_DEFAULT
) -> Image:
    """Convert NV12 or NV21 from a luma plane (H, W) and a chroma plane (H/2, W/2, 2) or (H/2, W). Fuses."""
    return run(_two_planes, (src1, src2), (code, hint), dst)


register("YUV2GRAY_420", _luma)
for _layout in _LAYOUTS:
    for _order in ORDERS:
        register(f"YUV2{_order}_{_layout}", _decoded, order=_order, layout=_layout)
        register(f"{_order}2YUV_{_layout}", _encoded, order=_order, layout=_layout)
