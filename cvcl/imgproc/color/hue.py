"""HSV and HLS. A turn of hue is 360 in float32; in uint8 it is 180, or the whole byte with _FULL."""

from cvcl.core import checks
from cvcl.engine.graph import Value, point
from cvcl.engine.types import F32, U8
from cvcl.imgproc.color.table import BLUES, colour_channels, register

__all__: list[str] = []


def _macros(src: Value, space: str, blue: int, turn: int) -> dict[str, int]:
    return {"BLUE": blue, "HLS": space == "HLS", "TURN": turn if src.dtype == U8 else 360}


def _to_hue(src: Value, _dst_cn: int, space: str, blue: int, turn: int) -> Value:
    checks.array("src", src, (U8, F32), (3, 4))
    macros = _macros(src, space, blue, turn)
    return point("imgproc/color/hue.cl:to_hue", src, dtype=src.dtype, cn=3, macros=macros, cost=9)


def _from_hue(src: Value, dst_cn: int, space: str, blue: int, turn: int) -> Value:
    checks.array("src", src, (U8, F32), [3])
    macros, cn = _macros(src, space, blue, turn), colour_channels(dst_cn, 3)
    return point("imgproc/color/hue.cl:from_hue", src, dtype=src.dtype, cn=cn, macros=macros, cost=7)


for _order, _blue in BLUES.items():
    for _space in ("HSV", "HLS"):
        register(f"{_order}2{_space}", _to_hue, space=_space, blue=_blue, turn=180)
        register(f"{_space}2{_order}", _from_hue, space=_space, blue=_blue, turn=180)
        # cv2 writes a full turn as 256 and reads it as 255.
        register(f"{_order}2{_space}_FULL", _to_hue, space=_space, blue=_blue, turn=256)
        register(f"{_space}2{_order}_FULL", _from_hue, space=_space, blue=_blue, turn=255)
