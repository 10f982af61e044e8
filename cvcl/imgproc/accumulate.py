"""Running sums and averages of frames, and blending by weight images."""

from typing import Any

from cvcl.core import checks
from cvcl.core.masking import select
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, point, shown_as
from cvcl.errors import bad, public

__all__ = ["accumulate", "accumulateProduct", "accumulateSquare", "accumulateWeighted", "blendLinear"]


def _updated(function: str, dst: Value, mask: Value | None, *sources: Value, **numbers: float) -> Value:
    src = checks.array("src", sources[0], (types.U8, types.U16, types.F32, types.F64))
    checks.same_size("dst", checks.array("dst", dst, (types.F32, types.F64), [src.cn]), "src", src)
    if src.dtype.itemsize > dst.dtype.itemsize:
        raise bad("dst", checks.described(dst), "float64, as src is")
    args = {name: checks.cast(number, dst.dtype) for name, number in numbers.items()}
    total = point(f"imgproc/accumulate.cl:{function}", dst, *sources, dtype=dst.dtype, args=args)
    total = total if mask is None else select(checks.mask(mask, src), total, dst)
    return total if total.shape == dst.shape else shown_as(total, dst.shape)


def _plain(src: Value, dst: Value, mask: Value | None) -> Value:
    return _updated("accumulate", dst, mask, src)


def _square(src: Value, dst: Value, mask: Value | None) -> Value:
    return _product(src, src, dst, mask)


def _product(src1: Value, src2: Value, dst: Value, mask: Value | None) -> Value:
    return _updated("accumulate_product", dst, mask, src1, checks.alike("src2", src2, "src1", src1))


def _weighted(src: Value, dst: Value, mask: Value | None, alpha: Any) -> Value:
    return _updated("accumulate_weighted", dst, mask, src, alpha=checks.number("alpha", alpha))


@public
def accumulate(src: Image, dst: Image, mask: Image | None = None) -> Image:
    """Add `src` to the float image `dst`, in place. Fuses."""
    return run(_plain, (src, dst, optional(mask)), (), dst)


@public
def accumulateSquare(src: Image, dst: Image, mask: Image | None = None) -> Image:
    """Add the square of `src` to the float image `dst`, in place. Fuses."""
    return run(_square, (src, dst, optional(mask)), (), dst)


@public
def accumulateProduct(src1: Image, src2: Image, dst: Image, mask: Image | None = None) -> Image:
    """Add `src1 * src2` to the float image `dst`, in place. Fuses."""
    return run(_product, (src1, src2, dst, optional(mask)), (), dst)


@public
def accumulateWeighted(src: Image, dst: Image, alpha: float, mask: Image | None = None) -> Image:
    """Set the float image `dst` to `(1 - alpha) * dst + alpha * src`, in place. Fuses."""
    return run(_weighted, (src, dst, optional(mask)), (alpha,), dst)


def _blend(src1: Value, src2: Value, weights1: Value, weights2: Value) -> Value:
    checks.alike("src2", src2, "src1", checks.array("src1", src1, (types.U8, types.F32)))
    for name, weights in (("weights1", weights1), ("weights2", weights2)):
        checks.same_size(name, checks.array(name, weights, [types.F32], [1]), "src1", src1)
    return point("imgproc/accumulate.cl:blend", src1, src2, weights1, weights2, dtype=src1.dtype, cn=src1.cn, cost=8)


@public
def blendLinear(src1: Image, src2: Image, weights1: Image, weights2: Image, dst: Image | None = None) -> Image:
    """Return the mean of two images, weighted pixel by pixel with two float32 images. Fuses."""
    return run(_blend, (src1, src2, weights1, weights2), (), dst)
