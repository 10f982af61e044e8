"""The one table of formats. A file's first bytes choose its decoder; a name's extension chooses the encoder."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import BinaryIO, NamedTuple

from cvcl.engine import types
from cvcl.engine.types import DType
from cvcl.errors import bad
from cvcl.imgcodecs import avif, flags, jpeg, pillow, png, pnm, tiff
from cvcl.imgcodecs.picture import Pages, Params, Picture, Wish

SIGNATURE_BYTES = 64
_INT_MAX = 2**31 - 1
_SWITCH, _PERCENT, _POSITIVE = range(2), range(101), range(1, _INT_MAX)
_BYTES, _WORDS = (types.U8,), (types.U8, types.U16)


class Format(NamedTuple):
    """A format, and what it can hold when written."""

    name: str
    extensions: tuple[str, ...]
    signature: bytes
    read: Callable[[BinaryIO, Wish], Pages]
    write: Callable[[Picture, Params], bytes]
    dtypes: Collection[DType]
    channels: tuple[int, ...]
    max_side: int
    # Each parameter's accepted values.
    params: Mapping[int, Collection[int]]
    quality: int | None = None


_JPEG_PARAMS: Mapping[int, Collection[int]] = {
    flags.IMWRITE_JPEG_QUALITY: _PERCENT,
    flags.IMWRITE_JPEG_LUMA_QUALITY: _PERCENT,
    flags.IMWRITE_JPEG_CHROMA_QUALITY: _PERCENT,
    flags.IMWRITE_JPEG_PROGRESSIVE: _SWITCH,
    flags.IMWRITE_JPEG_OPTIMIZE: _SWITCH,
    flags.IMWRITE_JPEG_RST_INTERVAL: range(65536),
    flags.IMWRITE_JPEG_SAMPLING_FACTOR: tuple(jpeg.SAMPLINGS),
}
_PNG_PARAMS = {
    flags.IMWRITE_PNG_COMPRESSION: range(10),
    flags.IMWRITE_PNG_STRATEGY: range(5),
    flags.IMWRITE_PNG_BILEVEL: _SWITCH,
}
_TIFF_COMPRESSIONS = ("NONE", "LZW", "JPEG", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "LZMA", "ZSTD")
_TIFF_PARAMS: Mapping[int, Collection[int]] = {
    flags.IMWRITE_TIFF_COMPRESSION: [getattr(flags, f"IMWRITE_TIFF_COMPRESSION_{each}") for each in _TIFF_COMPRESSIONS],
    flags.IMWRITE_TIFF_COMPRESSION_LEVEL: _PERCENT,
    flags.IMWRITE_TIFF_PREDICTOR: range(1, 4),
    flags.IMWRITE_TIFF_RESUNIT: range(1, 4),
    flags.IMWRITE_TIFF_XDPI: _POSITIVE,
    flags.IMWRITE_TIFF_YDPI: _POSITIVE,
    flags.IMWRITE_TIFF_ROWSPERSTRIP: _POSITIVE,
}
_WEBP_PARAMS = {flags.IMWRITE_WEBP_QUALITY: range(_INT_MAX), flags.IMWRITE_WEBP_LOSSLESS_MODE: range(3)}
_AVIF_PARAMS: Mapping[int, Collection[int]] = {
    flags.IMWRITE_AVIF_QUALITY: _PERCENT,
    flags.IMWRITE_AVIF_DEPTH: (8, 10, 12),
    flags.IMWRITE_AVIF_SPEED: range(11),
}
_PNM_PARAMS = {flags.IMWRITE_PXM_BINARY: _SWITCH}

# fmt: off
FORMATS = (
    Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), rb"\xff\xd8\xff", jpeg.read, jpeg.write,
           _BYTES, (1, 3), 65500, _JPEG_PARAMS, flags.IMWRITE_JPEG_QUALITY),
    Format("PNG", (".png", ".apng"), rb"\x89PNG\r\n\x1a\n", png.read, png.write,
           _WORDS, (1, 3, 4), 1_000_000, {**_PNG_PARAMS, flags.IMWRITE_PNG_FILTER: range(8, 256, 8)}),
    Format("TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", tiff.read, tiff.write,
           types.NUMERIC, (1, 3, 4), _INT_MAX, _TIFF_PARAMS),
    Format("WebP", (".webp",), rb"RIFF....WEBP", pillow.read_webp, pillow.write_webp,
           _BYTES, (1, 3, 4), 16383, _WEBP_PARAMS, flags.IMWRITE_WEBP_QUALITY),
    Format("AVIF", (".avif",), rb"....ftyp(....)*avi[fs]", avif.read, avif.write,
           _WORDS, (1, 3, 4), 32768, _AVIF_PARAMS, flags.IMWRITE_AVIF_QUALITY),
    Format("BMP", (".bmp", ".dib"), rb"BM", pillow.read_bmp, pillow.write_bmp,
           _BYTES, (1, 3, 4), _INT_MAX, {flags.IMWRITE_BMP_COMPRESSION: (0, 3)}),
    Format("GIF", (".gif",), rb"GIF8[79]a", pillow.read_gif, pillow.write_gif, _BYTES, (1, 3, 4), 65535, {}),
    Format("PBM", (".pbm",), rb"P[14]\s", pnm.read, partial(pnm.write, bitmap=True),
           _BYTES, (1,), _INT_MAX, _PNM_PARAMS),
    Format("PGM", (".pgm",), rb"P[25]\s", pnm.read, pnm.write, _WORDS, (1,), _INT_MAX, _PNM_PARAMS),
    Format("PPM", (".ppm",), rb"P[36]\s", pnm.read, pnm.write, _WORDS, (3,), _INT_MAX, _PNM_PARAMS),
    Format("PNM", (".pnm",), rb"P7\s", pnm.read, pnm.write, _WORDS, (1, 3), _INT_MAX, _PNM_PARAMS),
    Format("PFM", (".pfm",), rb"P[Ff]\s", pnm.read, pnm.write_pfm, (types.F32,), (1, 3), _INT_MAX, {}),
)
# fmt: on
BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions}


def by_signature(head: bytes) -> Format | None:
    return next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def extension_of(name: str) -> str:
    """The lower-case extension of a file name, which may be nothing but an extension."""
    _, dot, extension = name.rpartition(".")
    return dot + extension.lower() if dot else ""


def by_name(argument: str, name: str) -> Format:
    if extension_of(name) not in BY_EXTENSION:
        raise bad(argument, name, f"a name that ends in one of {' '.join(BY_EXTENSION)}")
    return BY_EXTENSION[extension_of(name)]
