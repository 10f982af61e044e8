"""YUY2, YVYU and UYVY: two channels, luma and a chroma that alternates between U and V, in BT.601's limited range."""

from cvcl.core import checks
from cvcl.engine.graph import Value, gather
from cvcl.engine.types import U8
from cvcl.engine.views import pick_channels
from cvcl.errors import bad
from cvcl.imgproc.color.table import ORDERS, colour_channels, register

__all__: list[str] = []

# The channel that holds luma, and whether even columns hold V.
_LAYOUTS = {"YUY2": {"LUMA": 0, "V_FIRST": 0}, "YVYU": {"LUMA": 0, "V_FIRST": 1}, "UYVY": {"LUMA": 1, "V_FIRST": 0}}


def _in_pairs(function: str, src: Value, cn: int, order: str, layout: str) -> Value:
    if src.cols % 2:
        raise bad("src", checks.described(src), "an even width")
    shape, macros = (src.rows, src.cols, cn), {"BLUE": order.index("B"), **_LAYOUTS[layout]}
    function = f"imgproc/color/yuv422.cl:{function}"
    return gather(function, src, shape=shape, dtype=U8, macros=macros, has_run=True, reach=(1, 2), cost=5)


def _decoded(src: Value, dst_cn: int, order: str, layout: str) -> Value:
    return _in_pairs("decode", checks.array("src", src, [U8], [2]), colour_channels(dst_cn, len(order)), order, layout)


def _encoded(src: Value, _dst_cn: int, order: str, layout: str) -> Value:
    return _in_pairs("encode", checks.array("src", src, [U8], (3, 4)), 2, order, layout)


def _luma(src: Value, _dst_cn: int, layout: str) -> Value:
    return pick_channels(checks.array("src", src, [U8], [2]), 1, _LAYOUTS[layout]["LUMA"])


for _layout in _LAYOUTS:
    register(f"YUV2GRAY_{_layout}", _luma, layout=_layout)
    for _order in ORDERS:
        register(f"YUV2{_order}_{_layout}", _decoded, order=_order, layout=_layout)
        register(f"{_order}2YUV_{_layout}", _encoded, order=_order, layout=_layout)
