"""TIFF, through tifffile, which gives samples as stored; their meaning is applied here."""

import io
from collections.abc import Iterable
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cvcl.errors import error
from cvcl.imgcodecs import flags, pillow
from cvcl.imgcodecs.picture import (
    ORIENTATION_TAG,
    Colours,
    Pages,
    Params,
    Picture,
    Unreadable,
    Wish,
    channels_of,
    cut_short,
    reordered,
    upright,
)

_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_PREMULTIPLIED, _STRAIGHT = 1, 2
_JPEG_COMPRESSIONS = (6, 7)
_ICC = 34675
_NO_PREDICTOR = (
    flags.IMWRITE_TIFF_COMPRESSION_NONE,
    flags.IMWRITE_TIFF_COMPRESSION_JPEG,
    flags.IMWRITE_TIFF_COMPRESSION_PACKBITS,
)
# Offsets in a classic TIFF have 32 bits, and LZW can make noise half as large again.
_BIG_FROM = 1 << 31


def read(stream: BinaryIO, wish: Wish) -> Pages:
    import tifffile

    length = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    file = tifffile.TiffFile(stream, name="image")
    pages: list[Any] = [partial(_decode, file, index, length, wish) for index in range(len(file.pages))]
    # tifffile ends the list of pages quietly at a link that points past the end.
    stream.seek(file.pages.next_page_offset or 0)
    if (
        not pages
        or int.from_bytes(stream.read(file.tiff.offsetsize), "little" if file.byteorder == "<" else "big") >= length
    ):
        pages.append(_missing_page)
    return pages


def _missing_page() -> Picture:
    raise cut_short()


def _decode(file: Any, index: int, length: int, wish: Wish) -> Picture:
    page = file.pages[index].aspage()
    wish.check(page.imagewidth, page.imagelength * page.imagedepth)
    if page.is_tiled:
        wish.check(page.tilewidth, page.tilelength)
    if page.imagedepth > 1 or page.samplesperpixel > (5 if page.photometric == _CMYK else 4):
        raise Unreadable(f"the TIFF is shaped {page.shape}; only flat images of up to 4 channels can be read")
    ends = [offset + count for offset, count in zip(page.dataoffsets, page.databytecounts, strict=False)]
    if len(ends) < np.prod(page.chunked) or max(ends) > length or not any(page.dataoffsets):
        raise cut_short()
    samples = page.asarray(squeeze=False)[:, 0]
    samples = samples[0] if len(samples) == 1 else np.moveaxis(samples[..., 0], 0, -1)
    pixels = _interpreted(samples, page)
    # cv2 turns a TIFF upright under every flag.
    orientation = page.tags.valueof(ORIENTATION_TAG, 1)
    pixels = np.ascontiguousarray(upright(pixels, int(orientation) if orientation in range(9) else 1))
    premultiplied = page.extrasamples[:1] == (_PREMULTIPLIED,) and channels_of(pixels) == 4
    return Picture(pixels, colours=Colours(bytes(page.tags.valueof(_ICC, b""))), premultiplied=premultiplied)


def _interpreted(samples: NDArray[Any], page: Any) -> NDArray[Any]:
    kind, bits = page.photometric, page.bitspersample
    if samples.dtype.kind not in "biuf":
        raise Unreadable(f"the TIFF holds {samples.dtype} samples")
    samples = samples.view(np.uint8) if samples.dtype.kind == "b" else samples
    if kind == _PALETTE:
        # Entries are meant to have 16 bits, but some writers store 8.
        table = (page.colormap >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
        colours: NDArray[Any] = np.ascontiguousarray(table[::-1].T)[samples[..., 0]]
        return np.dstack([colours, samples[..., 1]]) if samples.shape[2] == 2 and bits == 8 else colours
    if samples.dtype.kind == "u" and isinstance(bits, int) and bits < 8 * samples.itemsize:
        spare = 8 * samples.itemsize - bits
        samples = samples << spare if bits > 8 else (samples * np.uint16(255) // (2**bits - 1)).astype(np.uint8)
    if kind == _CMYK and samples.dtype.kind == "u" and samples.shape[2] >= 4:
        samples = (samples >> (8 * samples.itemsize - 8)).astype(np.uint8)
        colours = pillow.from_inks(samples[..., :4])
        return np.dstack([colours, samples[..., 4]]) if samples.shape[2] == 5 else colours
    if kind == _YCBCR and page.compression not in _JPEG_COMPRESSIONS and samples.dtype == np.uint8:
        from PIL import Image

        return pillow.pixels_of(Image.frombytes("YCbCr", samples.shape[1::-1], samples.tobytes()), "RGB")
    if kind not in (_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _YCBCR):
        raise Unreadable(
            f"the TIFF's colour space is {getattr(kind, 'name', kind)}; grey, palette, RGB and CMYK are read"
        )
    if kind == _MIN_IS_WHITE and samples.dtype.kind == "u":
        samples = np.concatenate([~samples[..., :1], samples[..., 1:]], axis=2)
    return reordered(samples)


def write(picture: Picture, params: Params) -> bytes:
    return write_pages([picture], params)


def write_pages(pictures: Iterable[Picture], params: Params) -> bytes:
    import tifffile

    pictures = list(pictures)
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream, bigtiff=sum(each.pixels.nbytes for each in pictures) >= _BIG_FROM) as file:
        for picture in pictures:
            file.write(reordered(picture.pixels), iccprofile=picture.colours.icc or None, **_options(picture, params))
    return stream.getvalue()


def _options(picture: Picture, params: Params) -> dict[str, Any]:
    dtype, cn = picture.pixels.dtype, channels_of(picture.pixels)
    usual = flags.IMWRITE_TIFF_COMPRESSION_NONE if dtype.kind == "f" else flags.IMWRITE_TIFF_COMPRESSION_LZW
    compression = params.get(flags.IMWRITE_TIFF_COMPRESSION, usual)
    if compression == flags.IMWRITE_TIFF_COMPRESSION_JPEG and (dtype != np.uint8 or cn == 4):
        raise error(f"JPEG compression holds 1 or 3 uint8 channels; the image has {cn} of {dtype}")
    predicts = compression not in _NO_PREDICTOR and dtype.kind != "f" and dtype.itemsize < 8
    predictor = params.get(flags.IMWRITE_TIFF_PREDICTOR, 2 if predicts else 1)
    level = params.get(flags.IMWRITE_TIFF_COMPRESSION_LEVEL)
    across, down = params.get(flags.IMWRITE_TIFF_XDPI), params.get(flags.IMWRITE_TIFF_YDPI)
    return {
        "photometric": _MIN_IS_BLACK if cn == 1 else _RGB,
        "planarconfig": None if cn == 1 else "contig",
        "extrasamples": (_STRAIGHT,) if cn == 4 else None,
        "compression": compression,
        "compressionargs": None if level is None else {"level": level},
        "predictor": 1 if compression in _NO_PREDICTOR else predictor,
        "rowsperstrip": params.get(flags.IMWRITE_TIFF_ROWSPERSTRIP),
        "resolution": (across or down, down or across) if across or down else None,
        "resolutionunit": params.get(flags.IMWRITE_TIFF_RESUNIT),
        "metadata": None,
        "software": False,
    }
