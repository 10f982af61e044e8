"""Element types, and their names in kernels."""

from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]

U8: DType = np.dtype(np.uint8)
S8: DType = np.dtype(np.int8)
U16: DType = np.dtype(np.uint16)
S16: DType = np.dtype(np.int16)
U32: DType = np.dtype(np.uint32)
S32: DType = np.dtype(np.int32)
U64: DType = np.dtype(np.uint64)
S64: DType = np.dtype(np.int64)
F16: DType = np.dtype(np.float16)
F32: DType = np.dtype(np.float32)
F64: DType = np.dtype(np.float64)
BOOL: DType = np.dtype(np.bool_)

# f16 and boolean are defined in kernels/engine/types.h.
C_NAMES = {
    U8: "uchar",
    S8: "char",
    U16: "ushort",
    S16: "short",
    U32: "uint",
    S32: "int",
    U64: "ulong",
    S64: "long",
    F16: "f16",
    F32: "float",
    F64: "double",
    BOOL: "boolean",
}
ALL = tuple(C_NAMES)
NUMERIC = tuple(dtype for dtype in ALL if dtype != BOOL)
FLOATS = (F16, F32, F64)


def float_for(*dtypes: DType) -> DType:
    """The narrowest of float32 and float64 that holds these types' values."""
    return F32 if all(dtype.itemsize <= 2 or dtype == F32 for dtype in dtypes) else F64
