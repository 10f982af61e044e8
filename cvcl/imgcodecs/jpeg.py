"""JPEG, through libjpeg-turbo, which reads and writes BGR directly."""

import io
import re
import struct
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.errors import error
from cvcl.imgcodecs import flags, pillow
from cvcl.imgcodecs.picture import Colours, Pages, Params, Picture, Unreadable, Wish, cut_short

SAMPLINGS = {
    getattr(flags, f"IMWRITE_JPEG_SAMPLING_FACTOR_{name}"): name for name in ("411", "420", "422", "440", "444")
}
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SCAN, _APP1, _APP2 = 0xDA, 0xE1, 0xE2
_ICC = b"ICC_PROFILE\0"
_MAX_SEGMENT = 65533
_ICC_PART = _MAX_SEGMENT - len(_ICC) - 2


class _Header(NamedTuple):
    bits: int
    height: int
    width: int
    components: int
    exif: bytes
    icc: bytes
    scan: int


def _header(data: bytes) -> _Header:
    frame, exif, parts, at = b"", b"", [], 2
    while found := _MARKER.search(data, at):
        marker, start = data[found.start() + 1], found.end()
        at = start + max(int.from_bytes(data[start : start + 2]), 2)
        body = data[start + 2 : at]
        if marker in _FRAMES:
            frame = body
        elif marker == _APP1 and body.startswith(b"Exif\0"):
            exif = exif or body[6:]
        elif marker == _APP2 and body.startswith(_ICC):
            parts.append(body[len(_ICC) :])
        elif marker == _SCAN:
            if len(frame) < 6:
                raise Unreadable("the JPEG has no frame header")
            bits, height, width, components = struct.unpack_from(">BHHB", frame)
            return _Header(bits, height, width, components, exif, b"".join(part[2:] for part in sorted(parts)), at)
    raise cut_short()


def read(stream: BinaryIO, wish: Wish) -> Pages:
    data = stream.read()
    header = _header(data)
    wish.check(header.width, header.height)
    # libjpeg pads a file that lacks its end marker with grey, and only warns.
    if data.rfind(b"\xff\xd9", header.scan) < 0:
        raise cut_short()
    return [lambda: _decode(data, header, wish)]


def _decode(data: bytes, header: _Header, wish: Wish) -> Picture:
    import imagecodecs

    gray = header.components == 1 or (wish.gray and header.components == 3)
    reduce = wish.reduce if header.bits == 8 and wish.reduce <= min(header.width, header.height) else 1
    if reduce > 1:
        from PIL.JpegImagePlugin import JpegImageFile

        image, mode = JpegImageFile(io.BytesIO(data)), "L" if gray else "RGB"
        image.draft(mode, (header.width // reduce, header.height // reduce))
        pixels = pillow.pixels_of(image, mode)
    elif header.components == 4:
        pixels = pillow.from_inks(imagecodecs.jpeg8_decode(data, outcolorspace="CMYK"), inverted=True)
    else:
        shape = (header.height, header.width, 3)[: 2 if gray else 3]
        out = wish.allocate(shape) if wish.allocate and header.bits == 8 else None
        space = imagecodecs.JPEG8.CS.GRAYSCALE if gray else imagecodecs.JPEG8.CS.EXT_BGR
        pixels = imagecodecs.jpeg8_decode(data, outcolorspace=space, out=out)
    peak = None if header.bits in (8, 16) else 2**header.bits - 1
    return Picture(pixels, header.exif, Colours(header.icc), peak, reduce)


def write(picture: Picture, params: Params) -> bytes:
    import imagecodecs

    pixels = picture.pixels
    luma = params.get(flags.IMWRITE_JPEG_LUMA_QUALITY, params.get(flags.IMWRITE_JPEG_QUALITY, 95))
    chroma = params.get(flags.IMWRITE_JPEG_CHROMA_QUALITY, luma)
    usual = flags.IMWRITE_JPEG_SAMPLING_FACTOR_420 if luma == chroma else flags.IMWRITE_JPEG_SAMPLING_FACTOR_444
    sampling = SAMPLINGS[params.get(flags.IMWRITE_JPEG_SAMPLING_FACTOR, usual)]
    optimize = bool(params.get(flags.IMWRITE_JPEG_OPTIMIZE))
    progressive = bool(params.get(flags.IMWRITE_JPEG_PROGRESSIVE))
    restart = params.get(flags.IMWRITE_JPEG_RST_INTERVAL, 0)
    if progressive or restart or luma != chroma:
        # Only Pillow has these options; it is slower, and holds the GIL.
        if sampling in ("411", "440"):
            raise error(f"sampling {sampling} cannot be combined with progressive, restart or chroma quality settings")
        data = pillow.saved(
            pixels,
            "JPEG",
            qtables=[_table(pixels, luma, 0), _table(pixels, chroma, -1)][: pixels.ndim - 1],
            subsampling=":".join(sampling) if pixels.ndim == 3 else -1,
            optimize=optimize,
            progressive=progressive,
            restart_marker_blocks=restart,
        )
    else:
        spaces = imagecodecs.JPEG8.CS
        colour: dict[str, Any] = {"colorspace": spaces.EXT_BGR, "outcolorspace": spaces.YCbCr, "subsampling": sampling}
        data = bytes(imagecodecs.jpeg8_encode(pixels, luma, optimize=optimize, **(colour if pixels.ndim == 3 else {})))
    return _with_metadata(data, picture.exif, picture.colours.icc)


def _table(pixels: NDArray[Any], quality: int, which: int) -> list[int]:
    """The quantisation table that libjpeg derives from a quality."""
    from PIL.JpegImagePlugin import JpegImageFile

    sample = pillow.saved(np.ascontiguousarray(pixels[:1, :1]), "JPEG", quality=quality)
    return list(list(JpegImageFile(io.BytesIO(sample)).quantization.values())[which])


def _with_metadata(data: bytes, exif: bytes, icc: bytes) -> bytes:
    parts = [icc[at : at + _ICC_PART] for at in range(0, len(icc), _ICC_PART)]
    parts = parts if len(parts) < 256 else []
    segments = [
        struct.pack(">BBH12sBB", 0xFF, _APP2, len(part) + 16, _ICC, number, len(parts)) + part
        for number, part in enumerate(parts, 1)
    ]
    if 0 < len(exif) <= _MAX_SEGMENT:
        segments.insert(0, struct.pack(">BBH", 0xFF, _APP1, len(exif) + 2) + exif)
    # The JFIF segment has to stay first.
    at = 4 + int.from_bytes(data[4:6])
    return b"".join([data[:at], *segments, data[at:]])
