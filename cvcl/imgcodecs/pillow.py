"""BMP, GIF and WebP, which Pillow reads without loss, and the bridge to it for the other formats.

Its plugin classes are called directly: `Image.open` would apply Pillow's process-wide pixel limit in place of ours.
"""

import io
import struct
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cvcl.imgcodecs import flags
from cvcl.imgcodecs.picture import (
    Colours,
    Pages,
    Params,
    Picture,
    Wish,
    channels_of,
    cut_short,
    reordered,
)

# Red, green, blue and alpha, and the colour space sRGB.
_BMP_MASKS = struct.pack("<4I", 0xFF0000, 0xFF00, 0xFF, 0xFF000000) + b"BGRs"


def pixels_of(image: Any, mode: str) -> NDArray[Any]:
    """A Pillow image as grey, BGR or BGRA, for the mode "L", "RGB" or "RGBA"."""
    image = image if image.mode == mode else image.convert(mode)
    shape = (image.height, image.width, len(mode))[: 2 if mode == "L" else 3]
    return np.frombuffer(bytearray(image.tobytes("raw", mode.replace("RGB", "BGR"))), np.uint8).reshape(shape)


def from_inks(inks: NDArray[np.uint8], inverted: bool = False) -> NDArray[Any]:
    """CMYK as BGR."""
    from PIL import Image

    size = inks.shape[1], inks.shape[0]
    return pixels_of(Image.frombytes("CMYK", size, inks.tobytes(), "raw", "CMYK;I" if inverted else "CMYK"), "RGB")


def saved(pixels: NDArray[Any], name: str, **options: Any) -> bytes:
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(reordered(pixels)).save(stream, name, **options)
    return stream.getvalue()


def carried_over(exif: bytes) -> bytes:
    """An EXIF block for a changed, upright picture: without its orientation, size or thumbnail. Damage gives none."""
    if not exif:
        return b""
    from PIL import ExifTags, Image

    tags, names = Image.Exif(), ExifTags.Base
    try:
        tags.load(exif)
        for tag in (names.Orientation, names.ImageWidth, names.ImageLength):
            tags.pop(tag, None)
        # A maker's note holds offsets that rewriting breaks, and often a preview of the old picture.
        for tag in (names.ExifImageWidth, names.ExifImageHeight, names.MakerNote):
            tags.get_ifd(ExifTags.IFD.Exif).pop(tag, None)
        return tags.tobytes() if len(tags) else b""
    except Exception:
        return b""


def frames(image: Any, wish: Wish, mode: str) -> Pages:
    """The frames of an opened file, each composed over those before it."""

    def decode(index: int) -> Picture:
        image.seek(index)
        wish.check(*image.size)
        exif = image.info.get("exif") or b""
        return Picture(pixels_of(image, mode), exif, Colours(image.info.get("icc_profile") or b""))

    wish.check(*image.size)
    return [partial(decode, index) for index in range(getattr(image, "n_frames", 1))]


def _check_length(stream: BinaryIO, wanted: int) -> None:
    # Pillow would pad such a file in a program that has set its LOAD_TRUNCATED_IMAGES.
    if stream.seek(0, io.SEEK_END) < wanted:
        raise cut_short()


def read_bmp(stream: BinaryIO, wish: Wish) -> Pages:
    from PIL.BmpImagePlugin import BmpImageFile

    image: Any = BmpImageFile(stream)
    wish.check(*image.size)
    codec, _, offset, details = image.tile[0]
    if codec == "raw":
        _check_length(stream, offset + details[1] * image.height - 3)
        # cvcl 0.1.0 with Pillow 13.1 left the end of a second header between its own and the pixels.
        stray = _BMP_MASKS.ljust(68, b"\0")
        stream.seek(offset)
        if stream.read(len(stray)) == stray and stream.seek(0, io.SEEK_END) == 206 + 4 * image.width * image.height:
            image.tile[0] = image.tile[0]._replace(offset=offset + len(stray))
    table = image.palette.palette if image.mode == "P" else b""
    step = len(image.palette.rawmode) if table else 1
    is_gray = image.mode in ("1", "L") or (table and table[0::step] == table[1::step] == table[2::step])
    return frames(image, wish, "L" if is_gray else "RGBA" if image.mode == "RGBA" else "RGB")


def _gif_has_alpha(data: bytes) -> bool:
    """Whether any frame is transparent. Raises if the file ends inside a block, which Pillow may take for its end."""

    def palette(bits: int) -> int:
        return 6 << (bits & 7) if bits & 0x80 else 0

    try:
        at, found = 13 + palette(data[10]), False
        while data[at : at + 1] in (b"!", b","):
            found |= data[at : at + 2] == b"!\xf9" and bool(data[at + 3] & 1)
            at += 2 if data[at : at + 1] == b"!" else 11 + palette(data[at + 9])
            while data[at]:
                at += data[at] + 1
            at += 1
    except IndexError:
        raise cut_short() from None
    return found


def read_gif(stream: BinaryIO, wish: Wish) -> Pages:
    from PIL.GifImagePlugin import GifImageFile

    data = stream.read()
    wish.check(int.from_bytes(data[6:8], "little"), int.from_bytes(data[8:10], "little"))
    mode = "RGBA" if _gif_has_alpha(data) else "RGB"
    return frames(GifImageFile(io.BytesIO(data)), wish, mode)


def read_webp(stream: BinaryIO, wish: Wish) -> Pages:
    from PIL.WebPImagePlugin import WebPImageFile

    head = stream.read(30)
    # Opening allocates the canvas, which only this form of header can make larger than 16383 x 16383.
    if head[12:16] == b"VP8X":
        wish.check(int.from_bytes(head[24:27], "little") + 1, int.from_bytes(head[27:30], "little") + 1)
    _check_length(stream, int.from_bytes(head[4:8], "little") + 8)
    stream.seek(0)
    image = WebPImageFile(stream)
    return frames(image, wish, image.mode)


def write_bmp(picture: Picture, params: Params) -> bytes:
    data = saved(picture.pixels, "BMP")
    if channels_of(picture.pixels) < 4:
        return data
    # Readers take the fourth byte for alpha only if a version 5 header, 84 bytes longer, gives it a mask. Pillow's own
    # header depends on its release, so only the fields that all versions share are kept.
    compression = params.get(flags.IMWRITE_BMP_COMPRESSION, flags.IMWRITE_BMP_COMPRESSION_BITFIELDS)
    masks = b"" if compression == flags.IMWRITE_BMP_COMPRESSION_RGB else _BMP_MASKS.ljust(84, b"\0")
    rows, start = memoryview(data)[-picture.pixels.nbytes :], 54 + len(masks)
    sizes = struct.pack("<4I", start + len(rows), 0, start, start - 14)
    return b"".join([b"BM", sizes, data[18:30], compression.to_bytes(4, "little"), data[34:54], masks, rows])


def write_gif(picture: Picture, params: Params) -> bytes:
    pixels = picture.pixels
    if channels_of(pixels) == 4:
        # GIF has one transparent colour and no partial cover.
        pixels = np.where(pixels[..., 3:] == 0, np.uint8(0), pixels | np.array([0, 0, 0, 255], np.uint8))
    return saved(pixels, "GIF")


def write_webp(picture: Picture, params: Params) -> bytes:
    quality = params.get(flags.IMWRITE_WEBP_QUALITY, 101)
    mode = params.get(flags.IMWRITE_WEBP_LOSSLESS_MODE, int(quality > 100))
    return saved(
        picture.pixels,
        "WEBP",
        lossless=mode != flags.IMWRITE_WEBP_LOSSLESS_OFF,
        exact=mode == flags.IMWRITE_WEBP_LOSSLESS_PRESERVE_COLOR,
        # Without loss, this is the effort; 70 is libwebp's own choice.
        quality=quality if quality <= 100 else 70 if mode else 100,
        icc_profile=picture.colours.icc,
        exif=picture.exif,
    )
