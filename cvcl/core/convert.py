"""Changes of depth, copies and fills."""

from typing import Any

from cvcl.core import checks
from cvcl.core.depths import dtype_for
from cvcl.core.masking import run_masked
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, constant, point
from cvcl.engine.types import DType
from cvcl.errors import public

__all__ = ["convertScaleAbs", "copyTo"]


def converted(src: Value, dtype: DType) -> Value:
    """The same numbers in another depth, rounded and saturated."""
    return src if src.dtype == dtype else point("core/convert.cl:convert", src, dtype=dtype, cost=1)


def scaled(src: Value, dtype: DType, alpha: float, beta: float, absolute: bool = False) -> Value:
    """`src * alpha + beta`, in the narrowest float type that holds both depths."""
    work = types.float_for(src.dtype, dtype)
    args = {"alpha": checks.cast(alpha, work), "beta": checks.cast(beta, work)}
    return point("core/convert.cl:scale", src, dtype=dtype, macros={"WORK_T": work, "ABSOLUTE": absolute}, args=args)


def convert_to(src: Value, rtype: Any, alpha: Any, beta: Any) -> Value:
    """The builder of `UMat.convertTo`."""
    dtype = dtype_for("rtype", rtype, src.dtype)
    alpha, beta = checks.number("alpha", alpha), checks.number("beta", beta)
    return converted(src, dtype) if (alpha, beta) == (1, 0) else scaled(src, dtype, alpha, beta)


def filled(like: Value, value: Any, name: str = "value") -> Value:
    """The builder of `UMat.setTo`."""
    return constant(like, checks.colour(name, value, like.cn, like.dtype))


def _scale_abs(src: Value, alpha: Any, beta: Any) -> Value:
    return scaled(src, types.U8, checks.number("alpha", alpha), checks.number("beta", beta), absolute=True)


@public
def convertScaleAbs(src: Image, dst: Image | None = None, alpha: float = 1, beta: float = 0) -> Image:
    """Return `|src * alpha + beta|` as uint8, rounding ties to even. Fuses."""
    return run(_scale_abs, (src,), (alpha, beta), dst)


def _copy(src: Value) -> Value:
    # Unlike `copied`, this gives (H, W) for (H, W, 1), as cv2 does.
    return point("engine/view.cl:copy", src, dtype=src.dtype, cost=0)


@public
def copyTo(src: Image, mask: Image | None, dst: Image | None = None) -> Image:
    """Copy the pixels where `mask`, of one channel or as many as `src`, is not zero. Fuses."""
    return run_masked(_copy, (src,), (), dst, mask, per_channel=True)
