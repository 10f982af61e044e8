"""XYZ, YCrCb and YUV: the spaces that are a matrix away from RGB."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine.graph import Value, point
from cvcl.engine.types import F32
from cvcl.imgproc.color.table import BLUES, DEPTHS, colour_channels, register

__all__: list[str] = []

# Between linear RGB with Rec. 709's primaries and XYZ.
_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_FROM_XYZ = np.array(
    [[3.240479, -1.53715, -0.498535], [-0.969256, 1.875991, 0.041556], [0.055648, -0.204043, 1.057311]]
)


def xyz_matrix(src: Value, blue: int, inverse: bool, white: tuple[float, ...] = (1, 1, 1)) -> NDArray[Any]:
    """The weights into or out of XYZ over `white`, in the channels' order. For integers they have 12 fraction bits."""
    order = slice(None, None, 1 if blue else -1)
    matrix: NDArray[Any] = (_FROM_XYZ * white)[order] if inverse else (_TO_XYZ.T / white).T[:, order]
    return matrix.astype(np.float32) if src.dtype == F32 else np.rint(matrix * 4096).astype(np.int32)


def _channels(src: Value, dst_cn: int, inverse: bool) -> int:
    checks.array("src", src, DEPTHS, [3] if inverse else (3, 4))
    return colour_channels(dst_cn, 3) if inverse else 3


def _xyz(src: Value, dst_cn: int, blue: int, inverse: bool) -> Value:
    cn, args = _channels(src, dst_cn, inverse), {"matrix": xyz_matrix(src, blue, inverse)}
    return point("imgproc/color/linear.cl:mix_channels", src, dtype=src.dtype, cn=cn, args=args, cost=6)


def _differences(src: Value, dst_cn: int, blue: int, inverse: bool, yuv: bool) -> Value:
    cn = _channels(src, dst_cn, inverse)
    function = f"imgproc/color/linear.cl:{'from' if inverse else 'to'}_differences"
    return point(function, src, dtype=src.dtype, cn=cn, macros={"BLUE": blue, "YUV": yuv}, cost=5)


for _order, _blue in BLUES.items():
    register(f"{_order}2XYZ", _xyz, blue=_blue, inverse=False)
    register(f"XYZ2{_order}", _xyz, blue=_blue, inverse=True)
    for _space in ("YCrCb", "YUV"):
        register(f"{_order}2{_space}", _differences, blue=_blue, inverse=False, yuv=_space == "YUV")
        register(f"{_space}2{_order}", _differences, blue=_blue, inverse=True, yuv=_space == "YUV")
