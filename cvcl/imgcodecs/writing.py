"""`imwrite` and its relatives."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.engine.array import Array, Image
from cvcl.errors import Text, bad, error, public
from cvcl.imgcodecs import flags, formats, tiff
from cvcl.imgcodecs.atomic import write_atomically
from cvcl.imgcodecs.formats import Format
from cvcl.imgcodecs.picture import Params, Picture, channels_of
from cvcl.imgcodecs.reading import log_failure, path_of

__all__ = ["haveImageWriter", "imencode", "imwrite", "imwritemulti"]


def _params(format: Format, params: Any) -> Params:
    items = params.tolist() if isinstance(params, np.ndarray) else () if params is None else params
    if not isinstance(items, (list, tuple)) or len(items) % 2:
        raise bad("params", params, "a flat list of IMWRITE_ parameters, each followed by its value")
    numbers = checks.integers("params", items, len(items))
    known = {key for each in formats.FORMATS for key in each.params}
    found = {}
    for key, value in zip(numbers[::2], numbers[1::2], strict=True):
        if key not in known:
            raise bad("a key in params", key, "one of cvcl's IMWRITE_ parameters")
        # Programs pass one list whatever the extension, so another format's parameter is no mistake.
        accepted = format.params.get(key)
        if accepted is not None:
            if value not in accepted:
                prefix = f"IMWRITE_{'PXM' if key == flags.IMWRITE_PXM_BINARY else format.name.upper()}_"
                name = min(
                    (name for name, each in vars(flags).items() if name.startswith(prefix) and each == key), key=len
                )
                is_span = isinstance(accepted, range) and accepted.step == 1
                values = f"{accepted[0]} to {accepted[-1]}" if is_span else f"one of {list(accepted)}"  # type: ignore[index]
                raise bad(name, value, values)
            found[key] = value
    return found


def _fitted(format: Format, picture: Picture) -> Picture:
    """The picture as the format's encoder takes it, or an error if that would lose more than alpha."""
    pixels = picture.pixels
    described = Text(f"{pixels.dtype} {pixels.shape}")
    if pixels.ndim not in (1, 2, 3) or not pixels.size:
        raise bad("img", described, "a non-empty image")
    pixels = np.atleast_2d(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    pixels = pixels * np.uint8(255) if pixels.dtype == bool else pixels
    dtype = pixels.dtype.newbyteorder("=")
    if dtype not in format.dtypes:
        depths = " or ".join(map(str, format.dtypes))
        raise bad("img", described, f"{depths}, which {format.name} holds; convert it first")
    if channels_of(pixels) == 4 and 4 not in format.channels:
        pixels = pixels[..., :3]
    if channels_of(pixels) not in format.channels:
        raise bad("img", described, f"{' or '.join(map(str, format.channels))} channels for {format.name}")
    if max(pixels.shape[:2]) > format.max_side:
        raise bad("img", described, f"at most {format.max_side:,} pixels a side for {format.name}")
    colours = picture.colours
    # A profile for other channels than those written makes viewers reject the file, or show wrong colours.
    if colours.icc[16:20] != (b"GRAY" if pixels.ndim == 2 and format.name != "WebP" else b"RGB "):
        colours = colours._replace(icc=b"")
    return replace(picture, pixels=np.ascontiguousarray(pixels, dtype), colours=colours)


@contextlib.contextmanager
def _encoding(format: Format) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, TypeError, MemoryError) as failure:
        raise error(f"the {format.name} encoder failed: {str(failure) or type(failure).__name__}") from failure


def encoded(format: Format, pictures: Sequence[Picture], params: Params) -> bytes:
    """The bytes of a file that holds these pictures."""
    if len(pictures) != 1 and not (pictures and format.name == "TIFF"):
        raise bad("img", Text(f"{len(pictures)} images"), "one image, or several for a TIFF")
    fitted = [_fitted(format, each) for each in pictures]
    with _encoding(format):
        return format.write(fitted[0], params) if len(fitted) == 1 else tiff.write_pages(fitted, params)


def _picture(img: Any) -> Picture:
    if not isinstance(img, (np.ndarray, Array)):
        raise bad("img", Text("None" if img is None else f"of type {type(img).__name__}"), "an ndarray or a UMat")
    return Picture(np.asarray(img))


def _write(filename: Any, images: Sequence[Image], params: Any) -> bool:
    path = path_of(filename)
    format = formats.by_name("filename", path)
    data = encoded(format, [_picture(each) for each in images], _params(format, params))
    try:
        write_atomically(path, [data])
    except (OSError, UnicodeError) as failure:
        log_failure(f"cannot write {path!r}: {getattr(failure, 'strerror', failure)}")
        return False
    return True


@public
def imwrite(filename: Any, img: Image, params: Sequence[int] | None = None) -> bool:
    """Write an image, whole or not at all, in the format that the extension names.

    Returns False, with the cause logged, if the file cannot be written. Unlike cv2, it refuses a depth that the format
    cannot hold.
    """
    return _write(filename, [img], params)


@public
def imwritemulti(filename: Any, img: Sequence[Image], params: Sequence[int] | None = None) -> bool:
    """Write a list of images as the pages of a TIFF."""
    if not isinstance(img, (list, tuple)):
        raise bad("img", Text(f"of type {type(img).__name__}"), "a list of images")
    return _write(filename, img, params)


@public
def imencode(ext: str, img: Image, params: Sequence[int] | None = None) -> tuple[bool, NDArray[np.uint8]]:
    """Return True, and the bytes that `imwrite` would put in a file with this extension."""
    if not isinstance(ext, str):
        raise bad("ext", ext, 'an extension, such as ".png"')
    format = formats.by_name("ext", ext)
    return True, np.frombuffer(bytearray(encoded(format, [_picture(img)], _params(format, params))), np.uint8)


@public
def haveImageWriter(filename: Any) -> bool:
    """Whether a name's extension is one that can be written."""
    return formats.extension_of(path_of(filename)) in formats.BY_EXTENSION
