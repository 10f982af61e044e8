"""What decoders give and encoders take."""

import os
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.errors import bad, error

MAX_PIXELS = 1 << 30
EXIF_PREFIX = b"Exif\0\0"
ORIENTATION_TAG = 274


class Unreadable(error):
    """A file that is missing, damaged or not an image. `imread` answers it with None."""


class Colours(NamedTuple):
    """How a file says that its samples are to be shown."""

    icc: bytes = b""
    # The primaries and the transfer function, as code points of ITU-T H.273.
    cicp: tuple[int, int] | None = None
    # PNG's gAMA, cHRM and sRGB chunks.
    png_chunks: bytes = b""


@dataclass
class Picture:
    """Grey, BGR or BGRA pixels as the file stores them, and what is needed to show them."""

    pixels: NDArray[Any]
    exif: bytes = b""
    colours: Colours = Colours()  # noqa: RUF009
    # The value of white, where that is not the top of an unsigned type's range.
    peak: int | None = None
    # The factor by which the decoder has already shrunk the image.
    reduced: int = 1
    premultiplied: bool = False

    @property
    def orientation(self) -> int:
        return _exif_orientation(self.exif)


class Wish(NamedTuple):
    """What the caller will make of the pixels. A decoder that can do part of that cheaply does."""

    gray: bool = False
    reduce: int = 1
    allocate: Callable[[tuple[int, ...]], NDArray[np.uint8]] | None = None
    max_pixels: int | None = None
    # Is told the number of pixels before they are decoded, and may wait for room.
    admit: Callable[[int], None] | None = None

    def check(self, width: int, height: int) -> None:
        """Refuse a header's size before anything is allocated for it."""
        if width <= 0 or height <= 0:
            raise Unreadable(f"the header gives a size of {width} x {height}")
        limit = self.max_pixels or _max_pixels()
        if width * height > limit:
            raise error(
                f"the image is {width:,} x {height:,}; the limit is {limit:,} pixels (set CVCL_MAX_PIXELS to change it)"
            )
        if self.admit:
            self.admit(width * height)


# A file's pages or frames, each decoded when it is called.
Pages: TypeAlias = Sequence[Callable[[], Picture]]
# Values of cv2's IMWRITE_ parameters.
Params: TypeAlias = dict[int, int]


def _max_pixels() -> int:
    text = os.environ.get("CVCL_MAX_PIXELS")
    if text and not (text.isdecimal() and int(text)):
        raise bad("CVCL_MAX_PIXELS", text, "a positive whole number")
    return int(text) if text else MAX_PIXELS


def cut_short() -> Unreadable:
    return Unreadable("the file is cut short")


def channels_of(pixels: Any) -> int:
    return int(pixels.shape[2]) if len(pixels.shape) > 2 else 1


def reordered(pixels: NDArray[Any]) -> NDArray[Any]:
    """Turn RGB(A) into BGR(A) or back, in a packed copy. Grey with alpha becomes four channels."""
    dtype = pixels.dtype.newbyteorder("=")
    if channels_of(pixels) == 1:
        return np.require(pixels.reshape(pixels.shape[:2]), dtype, ["C", "W"])
    order = {2: (0, 0, 0, 1), 3: (2, 1, 0), 4: (2, 1, 0, 3)}[pixels.shape[2]]
    result = np.empty((*pixels.shape[:2], len(order)), dtype)
    # A channel at a time is several times quicker than one copy with a reversed last axis.
    for to, source in enumerate(order):
        result[..., to] = pixels[..., source]
    return result


def upright(pixels: Any, orientation: int) -> Any:
    """A view of an ndarray or a UMat, turned as an EXIF orientation asks."""
    if orientation > 4:
        pixels = pixels.transpose(1, 0, *range(2, len(pixels.shape)))
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def _exif_orientation(exif: bytes) -> int:
    """The orientation in an EXIF block; 1 if there is none, or if the block is damaged."""
    exif = exif.removeprefix(EXIF_PREFIX)
    order = "<" if exif.startswith(b"II") else ">"
    try:
        (start,) = struct.unpack_from(order + "I", exif, 4)
        (count,) = struct.unpack_from(order + "H", exif, start)
        for at in range(start + 2, start + 2 + 12 * count, 12):
            tag, kind = struct.unpack_from(order + "HH", exif, at)
            if tag == ORIENTATION_TAG:
                (value,) = struct.unpack_from(order + ("I" if kind == 4 else "H"), exif, at + 8)
                return int(value) if 1 <= value <= 8 else 1
    except struct.error:
        pass
    return 1
