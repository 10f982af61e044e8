"""CIE L*a*b* under D65, from sRGB or linear RGB. uint8 goes through tables with cv2's precision."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine.graph import Value, point
from cvcl.engine.types import F32, U8
from cvcl.imgproc.color.linear import xyz_matrix
from cvcl.imgproc.color.table import BLUES, colour_channels, register

__all__: list[str] = []

_D65 = (0.950456, 1.0, 1.088754)
# Below this cube root, CIE's curve is a straight line.
_KNEE = 6 / 29


@cache
def _forward_tables(narrow: bool) -> dict[str, NDArray[Any]]:
    """Bytes to linear light in 2040ths, and those to CIE's curve with 15 fraction bits."""
    level, light = np.arange(256) / 255, np.arange(2041) / 2040
    linear = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    curve = np.rint(32768 * np.where(light < _KNEE**3, light / (3 * _KNEE**2) + 4 / 29, np.cbrt(light)))
    # cv2 computes these two near ties in float32, and lands on their other sides.
    curve[[49, 628]] += -1, 1
    dtype = np.uint16 if narrow else np.int32
    return {"to_linear": np.rint(2040 * linear).astype(dtype), "curve": curve.astype(dtype)}


@cache
def _inverse_tables(narrow: bool) -> dict[str, NDArray[Any]]:
    """L to Y and its place on CIE's curve, with 14 fraction bits each, and linear light in 4096ths to bytes."""
    curved, light = (np.arange(256) * 100 / 255 + 16) / 116, np.arange(4096) / 4096
    y = np.where(curved <= _KNEE, (curved - 4 / 29) * 3 * _KNEE**2, curved**3)
    level = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    lightness = np.rint(16384 * y) * 65536 + np.rint(16384 * curved)
    dtype = np.uint8 if narrow else np.int32
    return {"lightness": lightness.astype(np.int32), "from_linear": np.rint(255 * level).astype(dtype)}


def _lab(src: Value, dst_cn: int, blue: int, inverse: bool, gamma: bool) -> Value:
    checks.array("src", src, (U8, F32), [3] if inverse else (3, 4))
    tables = _inverse_tables if inverse else _forward_tables
    return point(
        f"imgproc/color/lab.cl:{'from' if inverse else 'to'}_lab",
        src,
        dtype=src.dtype,
        cn=colour_channels(dst_cn, 3) if inverse else 3,
        macros={"GAMMA": gamma},
        args={"matrix": xyz_matrix(src, blue, inverse, _D65)},
        # A CPU's vectors gather whole words only; a GPU wants a table in few cache lines.
        tables=tables(not src.device.is_cpu) if src.dtype == U8 else {},
        cost=16 if src.dtype == U8 else 64,
    )


for _order, _blue in BLUES.items():
    for _linear in ("", "L"):
        register(f"{_linear}{_order}2Lab", _lab, blue=_blue, inverse=False, gamma=not _linear)
        register(f"Lab2{_linear}{_order}", _lab, blue=_blue, inverse=True, gamma=not _linear)
