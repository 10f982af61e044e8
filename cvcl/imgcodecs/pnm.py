"""PBM, PGM, PPM, PAM and PFM, through netpbmfile, which leaves samples unscaled."""

import io
from typing import Any, BinaryIO

import numpy as np

from cvcl.imgcodecs import flags
from cvcl.imgcodecs.picture import Pages, Params, Picture, Unreadable, Wish, channels_of, cut_short, reordered

_PLAIN, _BITMAPS = ("P1", "P2", "P3"), ("P1", "P4")


def read(stream: BinaryIO, wish: Wish) -> Pages:
    import netpbmfile

    length = stream.seek(0, io.SEEK_END)
    file: Any = netpbmfile.NetpbmFile(stream)
    wish.check(file.width, file.height)
    if not 1 <= file.depth <= 4 or file.maxval > 65535:
        raise Unreadable(f"the file has {file.depth} channels of up to {file.maxval}; the limits are 4 and 65535")
    row = -(-file.width // 8) if file.magicnumber == "P4" else file.width * file.depth
    if length - len(file.header) < row * file.height * (1 if file.magicnumber in _PLAIN else file.dtype.itemsize):
        raise cut_short()

    def decode() -> Picture:
        samples = file.asarray().reshape(-1, file.height, file.width, file.depth)[0]
        if file.magicnumber in _BITMAPS:
            return Picture(reordered(~samples * np.uint8(255)))
        if samples.dtype.kind == "f":
            # The rows of a PFM run upwards.
            return Picture(reordered(samples[::-1]) / np.float32(abs(file.scale) or 1), peak=255)
        # cv2 writes PAM blue first, and names no tuple type.
        is_bgr = file.magicnumber == "P7" and file.depth > 2 and "TUPLTYPE" not in file.header
        pixels = reordered(reordered(samples) if is_bgr else samples)
        return Picture(pixels, peak=None if file.maxval in (255, 65535) else file.maxval)

    return [decode]


def write(picture: Picture, params: Params, bitmap: bool = False) -> bytes:
    samples = reordered(picture.pixels)
    rows, cols = samples.shape[:2]
    binary = bool(params.get(flags.IMWRITE_PXM_BINARY, 1))
    kind = (1 if bitmap else 2 if samples.ndim == 2 else 3) + 3 * binary
    header = f"P{kind}\n{cols} {rows}\n" + ("" if bitmap else f"{np.iinfo(samples.dtype).max}\n")
    samples = (samples == 0).view(np.uint8) if bitmap else samples
    if binary:
        stored = np.packbits(samples, axis=1) if bitmap else samples.astype(samples.dtype.newbyteorder(">"))
        return header.encode() + stored.tobytes()
    text = io.BytesIO()
    np.savetxt(text, samples.reshape(rows, -1), "%d")
    return header.encode() + text.getvalue()


def write_pfm(picture: Picture, params: Params) -> bytes:
    samples = reordered(picture.pixels)
    header = f"{'Pf' if channels_of(samples) == 1 else 'PF'}\n{samples.shape[1]} {samples.shape[0]}\n-1\n"
    return header.encode() + samples[::-1].astype("<f4").tobytes()
