"""cv2's depth and type constants, and the dtypes that they stand for."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cvcl.engine import types
from cvcl.engine.types import DType
from cvcl.errors import bad

__all__ = [  # noqa: RUF022
    "CV_8U", "CV_8UC1", "CV_8UC2", "CV_8UC3", "CV_8UC4", "CV_8UC", "CV_8S", "CV_8SC1", "CV_8SC2", "CV_8SC3",
    "CV_8SC4", "CV_8SC", "CV_16U", "CV_16UC1", "CV_16UC2", "CV_16UC3", "CV_16UC4", "CV_16UC", "CV_16S", "CV_16SC1",
    "CV_16SC2", "CV_16SC3", "CV_16SC4", "CV_16SC", "CV_32S", "CV_32SC1", "CV_32SC2", "CV_32SC3", "CV_32SC4",
    "CV_32SC", "CV_32F", "CV_32FC1", "CV_32FC2", "CV_32FC3", "CV_32FC4", "CV_32FC", "CV_64F", "CV_64FC1",
    "CV_64FC2", "CV_64FC3", "CV_64FC4", "CV_64FC", "CV_16F", "CV_16FC1", "CV_16FC2", "CV_16FC3", "CV_16FC4",
    "CV_16FC", "CV_Bool", "CV_BoolC1", "CV_BoolC2", "CV_BoolC3", "CV_BoolC4", "CV_BoolC", "CV_64U", "CV_64UC1",
    "CV_64UC2", "CV_64UC3", "CV_64UC4", "CV_64UC", "CV_64S", "CV_64SC1", "CV_64SC2", "CV_64SC3", "CV_64SC4",
    "CV_64SC", "CV_32U", "CV_32UC1", "CV_32UC2", "CV_32UC3", "CV_32UC4", "CV_32UC", "CV_MAKETYPE",
]  # fmt: skip

_CHANNEL_UNIT = 32


def CV_MAKETYPE(depth: int, cn: int) -> int:
    """The type constant for `cn` channels of a depth."""
    return depth % _CHANNEL_UNIT + _CHANNEL_UNIT * (cn - 1)


def _family(depth: int) -> tuple[int, int, int, int, int, Callable[[int], int]]:
    of = partial(CV_MAKETYPE, depth)
    return depth, of(1), of(2), of(3), of(4), of


CV_8U, CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_8UC = _family(0)
CV_8S, CV_8SC1, CV_8SC2, CV_8SC3, CV_8SC4, CV_8SC = _family(1)
CV_16U, CV_16UC1, CV_16UC2, CV_16UC3, CV_16UC4, CV_16UC = _family(2)
CV_16S, CV_16SC1, CV_16SC2, CV_16SC3, CV_16SC4, CV_16SC = _family(3)
CV_32S, CV_32SC1, CV_32SC2, CV_32SC3, CV_32SC4, CV_32SC = _family(4)
CV_32F, CV_32FC1, CV_32FC2, CV_32FC3, CV_32FC4, CV_32FC = _family(5)
CV_64F, CV_64FC1, CV_64FC2, CV_64FC3, CV_64FC4, CV_64FC = _family(6)
CV_16F, CV_16FC1, CV_16FC2, CV_16FC3, CV_16FC4, CV_16FC = _family(7)
CV_Bool, CV_BoolC1, CV_BoolC2, CV_BoolC3, CV_BoolC4, CV_BoolC = _family(9)
CV_64U, CV_64UC1, CV_64UC2, CV_64UC3, CV_64UC4, CV_64UC = _family(10)
CV_64S, CV_64SC1, CV_64SC2, CV_64SC3, CV_64SC4, CV_64SC = _family(11)
CV_32U, CV_32UC1, CV_32UC2, CV_32UC3, CV_32UC4, CV_32UC = _family(12)

_DTYPES = {
    CV_8U: types.U8,
    CV_8S: types.S8,
    CV_16U: types.U16,
    CV_16S: types.S16,
    CV_32S: types.S32,
    CV_32F: types.F32,
    CV_64F: types.F64,
    CV_16F: types.F16,
    CV_Bool: types.BOOL,
    CV_64U: types.U64,
    CV_64S: types.S64,
    CV_32U: types.U32,
}


def dtype_for(name: str, depth: Any, default: DType | None = None) -> DType:
    """The dtype that a depth or type constant, or a numpy dtype, asks for. -1 and None mean `default`."""
    found = default
    if isinstance(depth, (int, np.integer)):
        found = _DTYPES.get(int(depth) % _CHANNEL_UNIT) if depth >= 0 else default
    elif isinstance(depth, np.generic):
        # numpy would take a number for its dtype.
        found = None
    elif depth is not None:
        try:
            found = np.dtype(depth)
        except (TypeError, ValueError):
            found = None
    if found is None or found not in types.C_NAMES:
        raise bad(name, depth, "a depth such as CV_8U or CV_32F, or a numpy dtype of integers, floats or bool")
    return found


def channels_in(type_constant: Any) -> int:
    """The channel count of a type constant; a numpy dtype has one."""
    return int(type_constant) // _CHANNEL_UNIT + 1 if isinstance(type_constant, (int, np.integer)) else 1
