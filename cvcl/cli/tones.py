"""Depth, channels and alpha, so that every step takes every kind of image."""

from collections.abc import Callable
from typing import Any

import numpy as np

import cvcl as cv
from cvcl.core.convert import convert_to
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.imgcodecs.picture import channels_of


def white(dtype: Any) -> float:
    """The value of white: the top of an integer type, or 1 for floats."""
    return 1.0 if np.dtype(dtype).kind == "f" else float(np.iinfo(dtype).max)


def level(image: Image, value: float) -> float:
    """A level given on the scale of 0 to 255, in an image's own units."""
    return value * white(image.dtype) / 255


def scaled(image: Image, dtype: Any, gain: float = 1, offset: float = 0) -> Image:
    if (gain, offset) == (1, 0) and image.dtype == dtype:
        return image
    return run(convert_to, (image,), (np.dtype(dtype), gain, offset))


def at_depth(image: Image, dtype: Any) -> Image:
    """The same picture in another depth: white stays white."""
    return scaled(image, dtype, white(dtype) / white(image.dtype))


def with_channels(image: Image, cn: int) -> Image:
    """The same picture as grey, BGR or BGRA."""
    have = channels_of(image)
    if have == cn:
        return image
    if image.dtype.char not in "BHf":
        return at_depth(with_channels(at_depth(image, np.float32), cn), image.dtype)
    names = {1: "GRAY", 3: "BGR", 4: "BGRA"}
    return cv.cvtColor(image, getattr(cv, f"COLOR_{names[have]}2{names[cn]}"))


def paint(image: Image, bgra: tuple[int, ...]) -> tuple[float, ...]:
    """A colour in an image's depth and channels."""
    values = [np.dot(bgra[:3], (114, 587, 299)) / 1000] if channels_of(image) == 1 else bgra[: channels_of(image)]
    return tuple(level(image, float(each)) for each in values)


def keeping_alpha(image: Image, change: Callable[[Image], Image]) -> Image:
    """Change the colours of an image, and leave its alpha."""
    if channels_of(image) != 4:
        return change(image)
    colours = with_channels(change(image[..., :3]), 3)
    return cv.merge([colours, at_depth(image[..., 3], colours.dtype)])


def on_lightness(image: Image, change: Callable[[Image], Image]) -> Image:
    """Change a grey image, or the luma of a colour one, in 8 or 16 bits."""
    if image.dtype.char not in "BH":
        return at_depth(on_lightness(at_depth(image, np.uint16), change), image.dtype)
    if channels_of(image) == 1:
        return change(image)
    planes = cv.cvtColor(image, cv.COLOR_BGR2YCrCb)
    return cv.cvtColor(cv.merge([change(planes[..., 0]), planes[..., 1:]]), cv.COLOR_YCrCb2BGR)


def straightened(image: Image) -> Image:
    """Undo premultiplied alpha."""
    alpha = at_depth(image[..., 3], np.float32)[..., None]
    return keeping_alpha(image, lambda colours: scaled(colours / np.maximum(alpha, np.float32(1e-6)), image.dtype))
