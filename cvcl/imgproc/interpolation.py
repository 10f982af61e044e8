"""Interpolation flags, and the weights of the modes that read more than two pixels along an axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.graph import Value
from cvcl.engine.types import F32, F64, S16, U8, U16
from cvcl.errors import bad

__all__ = ["INTER_AREA", "INTER_BITS", "INTER_BITS2", "INTER_CUBIC", "INTER_LANCZOS4", "INTER_LINEAR"]
__all__ += ["INTER_LINEAR_EXACT", "INTER_MAX", "INTER_NEAREST", "INTER_NEAREST_EXACT", "INTER_TAB_SIZE"]
__all__ += ["INTER_TAB_SIZE2"]

INTER_NEAREST, INTER_LINEAR, INTER_CUBIC, INTER_AREA, INTER_LANCZOS4 = range(5)
INTER_LINEAR_EXACT, INTER_NEAREST_EXACT, INTER_MAX = range(5, 8)
INTER_BITS, INTER_BITS2, INTER_TAB_SIZE, INTER_TAB_SIZE2 = 5, 10, 32, 1024

# The depths whose pixels can be blended.
BLENDED = (U8, U16, S16, F32, F64)
# The longest side of a result: past it a float32 cannot tell the centres of pixels apart.
MAX_SIDE = 1 << 23

INTERPOLATIONS = {
    INTER_NEAREST: "INTER_NEAREST",
    INTER_LINEAR: "INTER_LINEAR",
    INTER_CUBIC: "INTER_CUBIC",
    INTER_AREA: "INTER_AREA",
    INTER_LANCZOS4: "INTER_LANCZOS4",
    INTER_LINEAR_EXACT: "INTER_LINEAR_EXACT",
    INTER_NEAREST_EXACT: "INTER_NEAREST_EXACT",
}


def check_result(src: Value, cols: int, rows: int) -> None:
    """Refuse a result that cannot be stored before any table is made for it."""
    limit = src.device.max_buffer
    if cols * rows * src.cn * src.dtype.itemsize > limit:
        raise bad("dsize", (cols, rows), f"a result of at most {limit:,} bytes, the device's limit")


def cubic_weights(t: NDArray[Any]) -> NDArray[Any]:
    """Keys' cubic with a = -0.75 for pixels -1 to 2, a row for each float32 fraction."""

    def near(distance: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((1.25 * distance - 2.25) * distance * distance + 1)

    far = t + 1
    first, second, third = ((-0.75 * far + 3.75) * far - 6) * far + 3, near(t), near(1 - t)
    weights: NDArray[Any] = np.column_stack([first, second, third, 1 - first - second - third])
    return weights


def lanczos_weights(t: NDArray[Any]) -> NDArray[Any]:
    """Lanczos weights for pixels -3 to 4, a row for each float32 fraction. Rounded where cv2 rounds."""
    steps = np.arange(8, dtype=np.float32)
    start = t[:, None] + np.float32(3)
    distance = (start - steps).astype(np.float64)
    angle = (start.astype(np.float64) - steps) * (np.pi / 4)
    # sin(4 * angle) only alternates in sign, and its size cancels in the normalisation.
    with np.errstate(all="ignore"):
        lobes = np.sin(angle) * (-1.0) ** np.arange(1, 9) / (distance * (np.pi / 4)) ** 2
    weights = np.where(np.abs(distance) < 1e-6, 1e30, lobes).astype(np.float32)
    scaled: NDArray[Any] = weights * (1 / np.cumsum(weights, axis=1)[:, -1:])
    return scaled
