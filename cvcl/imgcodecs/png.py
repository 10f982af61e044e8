"""PNG, through libpng, which keeps 16 bits and turns palettes and tRNS into channels."""

import contextlib
import io
import struct
import zlib
from typing import Any, BinaryIO

from cvcl.errors import error
from cvcl.imgcodecs import flags, pillow
from cvcl.imgcodecs.picture import EXIF_PREFIX, Colours, Pages, Params, Picture, Wish, cut_short, reordered

_HEADER_END = 33
_MAX_PROFILE = 1 << 24
_COLOUR_CHUNKS = (b"gAMA", b"cHRM", b"sRGB")
_WANTED = (b"eXIf", b"iCCP", b"cICP", b"acTL", *_COLOUR_CHUNKS)


def _chunks(data: bytes) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    at = 8
    while at + 12 <= len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        if name == b"IEND":
            return found
        if name in _WANTED:
            found.setdefault(name, data[at + 8 : at + 8 + size])
        at += size + 12
    raise cut_short()


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def _colours(chunks: dict[bytes, bytes]) -> Colours:
    icc = b""
    # A damaged profile does not make the pixels unreadable.
    with contextlib.suppress(zlib.error):
        icc = zlib.decompressobj().decompress(chunks.get(b"iCCP", b"").partition(b"\0")[2][1:], _MAX_PROFILE)
    points = chunks.get(b"cICP", b"")
    kept = b"".join(_chunk(name, chunks[name]) for name in _COLOUR_CHUNKS if name in chunks)
    return Colours(icc, (points[0], points[1]) if len(points) == 4 else None, kept)


def _is_news(record: Any) -> bool:
    """imagecodecs makes libpng warn about every interlaced file, which it then reads correctly."""
    return "Interlace handling" not in record.getMessage()


def read(stream: BinaryIO, wish: Wish) -> Pages:
    import logging

    import imagecodecs

    logging.getLogger("imagecodecs").addFilter(_is_news)
    data = stream.read()
    if len(data) < _HEADER_END:
        raise cut_short()
    wish.check(*struct.unpack_from(">II", data, 16))
    chunks = _chunks(data)

    def first() -> Picture:
        pixels = reordered(imagecodecs.png_decode(data))
        return Picture(pixels, chunks.get(b"eXIf", b""), _colours(chunks))

    if b"acTL" not in chunks:
        return [first]
    from PIL.PngImagePlugin import PngImageFile

    image = PngImageFile(io.BytesIO(data))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    later = pillow.frames(image, wish, mode)[1:]
    return [first, *(later if data[24] < 16 else [_refuse_frame] * len(later))]


def _refuse_frame() -> Picture:
    raise error("only the first frame of a 16-bit animated PNG can be read")


def write(picture: Picture, params: Params) -> bytes:
    import imagecodecs

    pixels, colours = picture.pixels, picture.colours
    level = params.get(flags.IMWRITE_PNG_COMPRESSION)
    # As in cv2, naming a level also leaves the quick strategy and filter behind.
    quick = level is None
    level = 1 if level is None else level
    strategy = params.get(flags.IMWRITE_PNG_STRATEGY, flags.IMWRITE_PNG_STRATEGY_RLE if quick else 0)
    filters = params.get(flags.IMWRITE_PNG_FILTER, flags.IMWRITE_PNG_FILTER_SUB if quick else None)
    if params.get(flags.IMWRITE_PNG_BILEVEL):
        if pixels.ndim > 2 or pixels.itemsize > 1 or flags.IMWRITE_PNG_FILTER in params:
            raise error("IMWRITE_PNG_BILEVEL takes one uint8 channel, and no IMWRITE_PNG_FILTER")
        data = pillow.saved(pixels != 0, "PNG", compress_level=level, compress_type=strategy)
    else:
        data = bytes(imagecodecs.png_encode(reordered(pixels), level, strategy=strategy, filter=filters))
    extra = _chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(colours.icc)) if colours.icc else colours.png_chunks
    if picture.exif:
        extra += _chunk(b"eXIf", picture.exif.removeprefix(EXIF_PREFIX))
    if colours.cicp:
        extra += _chunk(b"cICP", bytes([*colours.cicp, 0, 1]))
    return b"".join([data[:_HEADER_END], extra, data[_HEADER_END:]]) if extra else data
