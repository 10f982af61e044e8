"""Bilinear demosaicing. As in cv2, the outermost rows and columns repeat their neighbours."""

import numpy as np

from cvcl.core import checks
from cvcl.engine.graph import Value, constant, copied, gather, image_shape
from cvcl.engine.types import U8, U16
from cvcl.errors import bad
from cvcl.imgproc.color.table import colour_channels, register

__all__: list[str] = []

# The parities of the column and the row that hold blue. cv2 names a pattern by pixels (1, 1) and (2, 1).
_BLUE_SITES = {"BG": (1, 1), "GB": (0, 1), "RG": (0, 0), "GR": (1, 0)}


def _demosaiced(src: Value, dst_cn: int, site: tuple[int, int], cn: int) -> Value:
    checks.array("src", src, (U8, U16), [1])
    if cn == 1 and dst_cn > 1:
        raise bad("dstCn", dst_cn, "0 or 1")
    cn = cn if cn == 1 else colour_channels(dst_cn, cn)
    if min(src.rows, src.cols) < 3:
        # No pixel has all its neighbours, and cv2 gives black.
        return copied(constant(src, np.zeros(cn, src.dtype)))
    return gather(
        "imgproc/color/bayer.cl:demosaic",
        src,
        shape=image_shape(src.rows, src.cols, cn),
        dtype=src.dtype,
        args={"blue_x": site[0], "blue_y": site[1]},
        taps=3,
        has_run=True,
        reach=(1, 2),
        cost=8,
    )


def _refused(_src: Value, _dst_cn: int, pattern: str, method: str) -> Value:
    raise bad("code", f"COLOR_Bayer{pattern}2BGR_{method}", f"a bilinear conversion, such as COLOR_Bayer{pattern}2BGR")


# A pattern to RGB has the code of the opposite pattern to BGR.
for _pattern, _site in _BLUE_SITES.items():
    for _result, _cn in (("GRAY", 1), ("BGR", 3), ("BGRA", 4)):
        register(f"Bayer{_pattern}2{_result}", _demosaiced, site=_site, cn=_cn)
    for _method in ("VNG", "EA"):
        register(f"Bayer{_pattern}2BGR_{_method}", _refused, pattern=_pattern, method=_method)
