"""Input files: images and raw NV12 frames, and the picture that each shows."""

import contextlib
import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

import cvcl as cv
from cvcl.cli import tones
from cvcl.engine.array import Image
from cvcl.imgcodecs.formats import extension_of
from cvcl.imgcodecs.picture import Pages, Picture, Wish, upright
from cvcl.imgcodecs.reading import opened

RAW_EXTENSIONS = (".nv12", ".yuv")


def is_raw(path: str) -> bool:
    return extension_of(path) in RAW_EXTENSIONS


class _Frame(Picture):
    """An NV12 frame, which becomes BGR on the device."""


@contextlib.contextmanager
def pages_of(path: str, raw_size: tuple[int, int] | None, wish: Wish) -> Iterator[Pages]:
    if not is_raw(path):
        with opened(path, wish) as pages:
            yield pages
        return
    length = os.path.getsize(path)
    if raw_size is None:
        raise cv.error("raw NV12 has no header; give its frame size with --size WIDTHxHEIGHT")
    width, height = raw_size
    frame = width * height * 3 // 2
    if width % 2 or height % 2:
        raise cv.error(f"--size is {width}x{height}; NV12 needs even sides")
    if not length or length % frame:
        raise cv.error(f"{length:,} bytes are not a whole number of {width}x{height} NV12 frames of {frame:,} bytes")
    wish.check(width, height)

    def read(offset: int) -> Picture:
        return _Frame(np.fromfile(path, np.uint8, frame, offset=offset).reshape(-1, width))

    yield [partial(read, offset) for offset in range(0, length, frame)]


def unpacked(pixels: Image, picture: Picture) -> Image:
    """A picture's own values, upright, as grey, BGR or BGRA."""
    if isinstance(picture, _Frame):
        return cv.cvtColor(pixels, cv.COLOR_YUV2BGR_NV12)
    return upright(pixels, picture.orientation)


def shown(pixels: Image, picture: Picture) -> Image:
    """As `unpacked`, with white at the top of the depth's range and straight alpha."""
    image = unpacked(pixels, picture)
    if picture.peak and image.dtype.kind == "u":
        image = tones.scaled(image, image.dtype, tones.white(image.dtype) / picture.peak)
    return tones.straightened(image) if picture.premultiplied else image


class Layer(NamedTuple):
    """An image that is a step's argument. It is read once, whatever the number of inputs."""

    path: str
    picture: Picture

    def shown(self) -> Image:
        return shown(self.picture.pixels, self.picture)


def layer(path: str) -> Layer:
    try:
        with opened(path, Wish()) as pages:
            return Layer(path, pages[0]())
    except cv.error as failure:
        raise ValueError(f"{path}: {failure}") from None
