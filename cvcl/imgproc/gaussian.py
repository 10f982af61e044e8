"""Gaussian smoothing."""

from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.border import BORDER_DEFAULT, Roi, border_mode, with_parent
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, Window, stencil
from cvcl.errors import public

__all__ = ["GaussianBlur"]


def _gaussian(src: Value, roi: Roi, ksize: Any, sigma: Any, border_type: Any) -> Value:
    checks.image("src", src, [types.U8])
    width, height = checks.integers("ksize", ksize, 2)
    weights = {3: [64, 128, 64], 5: [16, 64, 96, 64, 16], 7: [8, 28, 56, 72, 56, 28, 8]}
    args = {"across": np.int32(weights[width]), "down": np.int32(weights[height])}
    return stencil(
        "imgproc/separable.cl:separable",
        src,
        Window(width, height, types.U16),
        anchor=(width // 2, height // 2),
        border=border_mode(border_type),
        roi=roi,
        dtype=src.dtype,
        args=args,
        cost=width + height,
    )


@public
def GaussianBlur(
    src: Image, ksize: Any, sigmaX: float, dst: Image | None = None, borderType: int = BORDER_DEFAULT
) -> Image:
    src, roi = with_parent(src, borderType)
    return run(_gaussian, (src,), (roi, ksize, sigmaX, borderType), dst)
