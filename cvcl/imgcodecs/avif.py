"""AVIF. Pillow reads the container's properties; imagecodecs decodes, since it keeps 10 and 12 bits."""

import io
import re
from functools import cache, partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cvcl.errors import error
from cvcl.imgcodecs import flags, pillow
from cvcl.imgcodecs.picture import Colours, Pages, Params, Picture, Wish, reordered

# sRGB's primaries and transfer function, and the codes that mean "not stated".
_PLAIN_PRIMARIES, _PLAIN_TRANSFERS = (1, 2), (2, 13)


def read(stream: BinaryIO, wish: Wish) -> Pages:
    import imagecodecs
    from PIL.AvifImagePlugin import AvifImageFile

    data = stream.read()
    image = AvifImageFile(io.BytesIO(data))
    wish.check(*image.size)
    exif = image.info.get("exif") or b""
    # Neither library tells the depth or the code points, which stand in the av1C and colr boxes.
    config = re.search(rb"av1C\x81.(.)", data, re.DOTALL)
    peak = 4095 if config and config[1][0] & 0x20 else 1023
    points = re.search(rb"colrnclx\0(.)\0(.)", data, re.DOTALL)
    cicp = (points[1][0], points[2][0]) if points else None
    if cicp and cicp[0] in _PLAIN_PRIMARIES and cicp[1] in _PLAIN_TRANSFERS:
        cicp = None
    colours = Colours(image.info.get("icc_profile") or b"", cicp)

    if image.n_frames > 1 and not (config and config[1][0] & 0x40):
        return pillow.frames(image, wish, image.mode)

    @cache
    def stack() -> NDArray[Any]:
        # Asked for one frame of a sequence, imagecodecs writes past its buffer; so all are decoded at once.
        wish.check(image.width, image.height * image.n_frames)
        decoded = np.asarray(imagecodecs.avif_decode(data))
        return decoded if image.n_frames > 1 else decoded[None]

    def decode(index: int) -> Picture:
        pixels = reordered(stack()[index])
        return Picture(pixels, exif, colours, peak if pixels.itemsize > 1 else None)

    return [partial(decode, index) for index in range(image.n_frames)]


def write(picture: Picture, params: Params) -> bytes:
    import imagecodecs

    pixels, colours = picture.pixels, picture.colours
    quality, speed = params.get(flags.IMWRITE_AVIF_QUALITY, 95), params.get(flags.IMWRITE_AVIF_SPEED, 9)
    bits = params.get(flags.IMWRITE_AVIF_DEPTH, 8)
    if (bits == 8) != (pixels.itemsize == 1):
        raise error(f"the image is {pixels.dtype} and IMWRITE_AVIF_DEPTH is {bits}; uint8 takes 8, uint16 10 or 12")
    if bits > 8 and pixels.max() >= 1 << bits:
        raise error(f"the image has values up to {pixels.max()}; {bits}-bit AVIF holds 0 to {(1 << bits) - 1}")
    if bits == 8 and quality < 100 and not colours.cicp:
        # imagecodecs cannot embed a profile, and Pillow can write neither more bits nor without loss.
        sampling = "4:2:0" if pixels.ndim == 3 else "4:0:0"
        metadata = {"icc_profile": colours.icc, "exif": picture.exif}
        return pillow.saved(pixels, "AVIF", quality=quality, speed=speed, subsampling=sampling, **metadata)
    primaries, transfer = colours.cicp or (None, None)
    rgb = reordered(pixels)
    return bytes(
        imagecodecs.avif_encode(rgb, quality, speed=speed, bitspersample=bits, primaries=primaries, transfer=transfer)
    )
