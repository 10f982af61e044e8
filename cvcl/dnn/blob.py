"""Images as a network's input."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.depths import CV_32F, dtype_for
from cvcl.core.umat import UMat
from cvcl.engine.array import Array, Image
from cvcl.engine.batch import run_alike
from cvcl.engine.dispatch import run
from cvcl.engine.fuse import Fused
from cvcl.engine.graph import Value, image_shape, point, shown_as
from cvcl.engine.layout import form_of
from cvcl.engine.recipe import hashable
from cvcl.engine.types import F32, NUMERIC, U8
from cvcl.engine.views import remapped
from cvcl.errors import Text, bad, public
from cvcl.imgproc.interpolation import INTER_LINEAR, INTERPOLATIONS, MAX_SIDE
from cvcl.imgproc.resize import linear_step, resized

__all__ = ["blobFromImage", "blobFromImages"]

_USUAL = (False, INTER_LINEAR)


def _size(size: Any) -> tuple[int, ...] | None:
    sides = (0, 0) if size is None else checks.integers("size", size, 2, 0, MAX_SIDE)
    if any(sides) and not all(sides):
        raise bad("size", size, "a positive (width, height), or None or (0, 0) for the image's own")
    return sides if any(sides) else None


def _covering(image: Value, cols: int, rows: int, interpolation: int) -> Value:
    """The middle of the image, scaled alike both ways until it covers this size."""
    factor = float(max(np.float32(cols) / np.float32(image.cols), np.float32(rows) / np.float32(image.rows)))
    scaled = resized(image, None, factor, factor, interpolation)
    corner = (scaled.cols - cols) // 2, (scaled.rows - rows) // 2
    return remapped(scaled, image_shape(rows, cols, image.cn), corner)


@lru_cache(64)
def _numbers(scalefactor: Any, mean: Any, cn: int) -> dict[str, NDArray[Any]]:
    """Cached apart from the builder, which runs again for every size in a batch."""
    scale = checks.cast(checks.number("scalefactor", scalefactor), F32)
    return {"mean": checks.colour("mean", mean, cn, F32), "scale": scale}


def _blob(
    image: Value, scalefactor: Any, size: Any, mean: Any, swap: Any, crop: Any, ddepth: Any, interpolation: Any
) -> Value:
    checks.image("image", image, NUMERIC, (1, 3, 4))
    checks.choice("interpolation", interpolation, INTERPOLATIONS)
    args = _numbers(scalefactor, mean, image.cn)
    dtype = dtype_for("ddepth", ddepth)
    if dtype not in (F32, U8):
        raise bad("ddepth", ddepth, "CV_32F or CV_8U")
    if dtype == U8 and (args["scale"] != 1 or args["mean"].any()):
        raise bad("ddepth", Text("CV_8U"), "CV_32F, since there is a scalefactor or a mean")
    cols, rows = _size(size) or (image.cols, image.rows)
    crop = checks.flag("crop", crop)
    if (cols, rows) != (image.cols, image.rows):
        image = (
            _covering(image, cols, rows, interpolation) if crop else resized(image, (cols, rows), 0, 0, interpolation)
        )
    macros = {"SWAP": checks.flag("swapRB", swap) and image.cn > 1}
    blob = point("dnn/blob.cl:normalise", image, dtype=dtype, cn=image.cn, macros=macros, args=args)
    return shown_as(blob, (1, image.cn, rows, cols), planar=True)


@public
def blobFromImage(
    image: Image,
    scalefactor: float = 1.0,
    size: Any = None,
    mean: Any = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: Any = CV_32F,
    interpolation: int = INTER_LINEAR,
) -> Image:
    """Return `(image - mean) * scalefactor` at `size`, shaped (1, C, H, W); a UMat for a UMat. Fuses.

    `mean` is in the result's channel order. With `crop`, the image keeps its proportions and loses its margins.
    """
    return run(_blob, (image,), (scalefactor, size, mean, swapRB, crop, ddepth, interpolation))


_blobs = Fused(lambda image, args: run(_blob, (image,), args))


def _from_crops(images: Sequence[Any], args: tuple[Any, ...]) -> Array | None:
    """The usual case, from one plan. For uint8, INTER_LINEAR also gives the bits of resize's copy and halving."""
    _, size, _, _, crop, _, interpolation = args
    first = images[0]._window[0].form if type(images[0]) is UMat else None
    sides = _size(size)
    if not (sides and first and first.dtype == U8 and (crop, interpolation) == _USUAL):
        return None
    cols, rows = sides
    # Of neither the result's size nor twice it, for which resize has other kernels.
    example = form_of(first.device, image_shape(2 * rows + 1, 2, first.cn), U8)

    def steps(widths: Sequence[int], heights: Sequence[int]) -> Iterable[bytes]:
        return map(add, map(linear_step, widths, repeat(cols)), map(linear_step, heights, repeat(rows)))

    return run_alike(_blob, args, example, images, steps)


@public
def blobFromImages(
    images: Any,
    scalefactor: float = 1.0,
    size: Any = None,
    mean: Any = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: Any = CV_32F,
    interpolation: int = INTER_LINEAR,
) -> Image:
    """As `blobFromImage` for a list or stack of images, in one launch. Without `size`, the first image sets it."""
    if isinstance(images, np.ndarray) and images.ndim < 3:
        raise bad("images", Text(f"of shape {images.shape}"), "a list of images, or (N, H, W) or (N, H, W, C)")
    if isinstance(images, (list, tuple)) and images and _size(size) is None:
        shape: Any = getattr(images[0], "shape", ()) if isinstance(images[0], (Array, np.ndarray)) else ()
        size = (shape[1], shape[0]) if len(shape) > 1 else None
    args = (scalefactor, size, mean, swapRB, crop, ddepth, interpolation)
    blobs = _from_crops(images, hashable(args)) if isinstance(images, (list, tuple)) and images else None
    return _blobs.batch(images, args) if blobs is None else blobs
