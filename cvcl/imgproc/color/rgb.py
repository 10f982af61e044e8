"""Channel order, alpha and gray."""

from cvcl.core import checks
from cvcl.engine.graph import Value, point
from cvcl.imgproc.color.table import DEPTHS, colour_channels, register

__all__: list[str] = []


def _reordered(src: Value, dst_cn: int, cn: int, swap: bool, accepted: tuple[int, ...] = (1, 3, 4)) -> Value:
    checks.array("src", src, DEPTHS, accepted)
    cn = colour_channels(dst_cn, cn)
    return point("imgproc/color/rgb.cl:reorder", src, dtype=src.dtype, cn=cn, macros={"BLUE": 2 * swap}, cost=0)


def _gray(src: Value, _dst_cn: int, blue: int) -> Value:
    checks.array("src", src, DEPTHS, (3, 4))
    return point("imgproc/color/gray.cl:gray", src, dtype=src.dtype, cn=1, macros={"BLUE": blue}, cost=4, has_run=True)


register("BGR2BGRA", _reordered, cn=4, swap=False)
register("BGRA2BGR", _reordered, cn=3, swap=False)
register("BGR2RGBA", _reordered, cn=4, swap=True)
register("BGRA2RGB", _reordered, cn=3, swap=True)
register("BGR2RGB", _reordered, cn=3, swap=True)
register("BGRA2RGBA", _reordered, cn=4, swap=True)
register("GRAY2BGR", _reordered, cn=3, swap=False, accepted=(1,))
register("GRAY2BGRA", _reordered, cn=4, swap=False, accepted=(1,))
register("BGR2GRAY", _gray, blue=0)
register("BGRA2GRAY", _gray, blue=0)
register("RGB2GRAY", _gray, blue=2)
register("RGBA2GRAY", _gray, blue=2)
