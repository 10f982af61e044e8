"""`imread` and its relatives: from a file's own pixels to what the flags ask for."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from cvcl import imgproc
from cvcl.core import checks
from cvcl.engine.array import Array
from cvcl.errors import Text, bad, error, public
from cvcl.imgcodecs import formats
from cvcl.imgcodecs.flags import (
    IMREAD_ANYCOLOR,
    IMREAD_ANYDEPTH,
    IMREAD_COLOR,
    IMREAD_COLOR_RGB,
    IMREAD_IGNORE_ORIENTATION,
    IMREAD_UNCHANGED,
)
from cvcl.imgcodecs.picture import Pages, Picture, Unreadable, Wish, channels_of, reordered, upright

__all__ = ["haveImageReader", "imcount", "imdecode", "imdecodemulti", "imread", "imreadmulti"]

_REDUCTIONS = {16: 2, 32: 4, 64: 8}
_KNOWN = (
    IMREAD_COLOR | IMREAD_ANYDEPTH | IMREAD_ANYCOLOR | IMREAD_IGNORE_ORIENTATION | IMREAD_COLOR_RGB | sum(_REDUCTIONS)
)


def path_of(filename: Any) -> str:
    if not isinstance(filename, (str, bytes, os.PathLike)) or "\0" in os.fsdecode(filename):
        raise bad("filename", filename, "a string or a Path")
    return os.fsdecode(filename)


def log_failure(message: str) -> None:
    import logging

    logging.getLogger("cvcl").warning("%s", message)


@contextlib.contextmanager
def _decoding(name: str) -> Iterator[None]:
    """Codec libraries answer a damaged file with exceptions of every type."""
    try:
        yield
    except (error, ImportError):
        raise
    except MemoryError:
        raise error("there is not enough memory to decode the image") from None
    except Exception as failure:
        detail = " ".join(str(failure).split()) or type(failure).__name__
        cause = getattr(failure, "strerror", None) or f"the {name} is damaged ({detail})"
        raise Unreadable(cause) from failure


@contextlib.contextmanager
def opened(source: str | BinaryIO, wish: Wish) -> Iterator[Pages]:
    """The pages of a file or a stream. Opening and decoding raise `Unreadable` with the cause."""
    with contextlib.ExitStack() as stack:
        with _decoding("file"):
            stream = stack.enter_context(open(source, "rb")) if isinstance(source, str) else source
            stream = stream if stream.seekable() else io.BytesIO(stream.read())
            head = stream.read(formats.SIGNATURE_BYTES)
            stream.seek(0)
        found = formats.by_signature(head)
        if found is None:
            known = "JPEG, PNG, TIFF, WebP, AVIF, BMP, GIF or PNM"
            raise Unreadable(f"the file is not a {known} image" if head else "the file is empty")
        guarded = _decoding(found.name)
        with _decoding(found.name):
            pages = found.read(stream, wish)
        yield [guarded(page) for page in pages]


def _wish(flags: Any) -> Wish:
    if checks.integer("flags", flags) == IMREAD_UNCHANGED:
        return Wish()
    if flags & ~_KNOWN or (flags & IMREAD_COLOR and flags & IMREAD_COLOR_RGB):
        raise bad("flags", flags, "IMREAD_UNCHANGED, or IMREAD_ flags joined by |, with BGR or RGB but not both")
    reduce = next((factor for bit, factor in _REDUCTIONS.items() if flags & bit), 1)
    return Wish(gray=not flags & (IMREAD_COLOR | IMREAD_COLOR_RGB | IMREAD_ANYCOLOR), reduce=reduce)


def _eight_bits(picture: Picture) -> NDArray[Any]:
    pixels = picture.pixels
    if pixels.dtype.kind == "f" and picture.peak:
        # The one format whose floats cv2 rounds to bytes is PFM.
        return np.asarray(np.rint(np.nan_to_num(pixels).clip(0, picture.peak)), np.uint8)
    if pixels.dtype.kind == "f" or pixels.itemsize > 2:
        raise error(
            f"the image is {pixels.dtype}, with no fixed range; read it with IMREAD_UNCHANGED or IMREAD_ANYDEPTH"
        )
    if picture.peak:
        table = np.rint(np.arange(picture.peak + 1) * (255 / picture.peak)).astype(np.uint8)
        return np.asarray(table.take(pixels, mode="clip"))
    return pixels if pixels.dtype == np.uint8 else (pixels >> (8 * pixels.itemsize - 8)).astype(np.uint8)


def _as_asked(picture: Picture, flags: int, wish: Wish) -> NDArray[Any]:
    if flags == IMREAD_UNCHANGED:
        return picture.pixels
    pixels = picture.pixels if flags & IMREAD_ANYDEPTH else _eight_bits(picture)
    if channels_of(pixels) > 1 and wish.gray:
        work = pixels if pixels.dtype.char in "BHf" else pixels.astype(np.float32)
        gray = imgproc.cvtColor(work, imgproc.COLOR_BGR2GRAY)
        pixels = (np.rint(gray) if pixels.dtype.kind != "f" and work is not pixels else gray).astype(pixels.dtype)
    elif channels_of(pixels) > 1 and flags & IMREAD_COLOR_RGB:
        pixels = reordered(pixels[..., :3])
    elif channels_of(pixels) == 4:
        pixels = np.dstack([pixels[..., channel] for channel in range(3)])
    elif channels_of(pixels) == 1 and flags & (IMREAD_COLOR | IMREAD_COLOR_RGB):
        pixels = np.dstack([pixels] * 3)
    if picture.reduced != wish.reduce:
        size = max(pixels.shape[1] // wish.reduce, 1), max(pixels.shape[0] // wish.reduce, 1)
        pixels = imgproc.resize(pixels, size, interpolation=imgproc.INTER_LINEAR_EXACT)
    if picture.orientation == 1 or flags & IMREAD_IGNORE_ORIENTATION:
        return pixels
    # Whole pixels move several times faster than their channels do.
    whole = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(f"V{pixels.itemsize * channels_of(pixels)}")
    turned: NDArray[Any] = upright(whole, picture.orientation).copy()
    return turned.view(pixels.dtype).reshape(*turned.shape, *pixels.shape[2:])


def _read(source: str | BinaryIO, flags: Any, which: slice) -> list[NDArray[Any]]:
    """Some pages of a file; none, and a line in the log, if one of them is unreadable."""
    wish = _wish(flags)
    name = repr(source) if isinstance(source, str) else "the buffer"
    try:
        with opened(source, wish) as pages:
            return [_as_asked(page(), flags, wish) for page in pages[which]]
    except Unreadable as failure:
        log_failure(f"cannot read {name}: {failure}")
        return []
    except error as failure:
        raise error(f"{name}: {failure.args[0]}") from None


def _stream(buf: Any) -> BinaryIO:
    if isinstance(buf, (np.ndarray, Array)):
        buf = np.asarray(buf)
        if buf.dtype.kind not in "iu" or buf.itemsize != 1:
            raise bad("buf", Text(f"an array of {buf.dtype}"), "uint8")
    elif not isinstance(buf, (bytes, bytearray, memoryview)):
        raise bad("buf", buf, "a uint8 array, or bytes")
    return io.BytesIO(buf.tobytes() if isinstance(buf, np.ndarray) else bytes(buf))


@public
def imread(filename: Any, flags: int = IMREAD_COLOR, *, dst: NDArray[Any] | None = None) -> Any:
    """Return a file's first image as an ndarray, or None, with the cause logged, if it is missing or damaged.

    Unlike cv2, it never pads a file that is cut short. An image over the pixel limit raises `cv.error`.
    """
    if dst is not None and not (isinstance(dst, np.ndarray) and dst.flags.writeable):
        raise bad("dst", dst, "a writable ndarray or None")
    found = _read(path_of(filename), flags, slice(1))
    if found and dst is not None and (dst.shape, dst.dtype) == (found[0].shape, found[0].dtype):
        dst[...] = found[0]
        return dst
    return found[0] if found else None


@public
def imdecode(buf: Any, flags: int) -> Any:
    """As `imread`, from a file's bytes: a uint8 array, or `bytes`."""
    found = _read(_stream(buf), flags, slice(1))
    return found[0] if found else None


def _listed(mats: Any, found: list[NDArray[Any]]) -> tuple[bool, tuple[NDArray[Any], ...]]:
    if mats is not None and not isinstance(mats, (list, tuple)):
        raise bad("mats", mats, "a list of images, or None")
    return bool(found), (*(mats or ()), *found)


@public
def imreadmulti(filename: Any, *args: Any, **kwargs: Any) -> tuple[bool, tuple[NDArray[Any], ...]]:
    """Return whether a file was read, and its pages or frames.

    Called as `imreadmulti(filename, mats=None, flags=IMREAD_ANYCOLOR)`, or with `start, count` after the name.
    """
    ranged = "start" in kwargs or "count" in kwargs or (args and isinstance(args[0], (int, np.integer)))
    names = ("start", "count", "mats", "flags")[0 if ranged else 2 :]
    given = dict(zip(names, args, strict=False))
    if len(args) > len(names) or not set(kwargs) <= set(names) - set(given):
        raise error(f"the arguments do not match (filename, {', '.join(names)})")
    given |= kwargs
    which = slice(None)
    if ranged:
        start, count = checks.integer("start", given.get("start"), 0), checks.integer("count", given.get("count"))
        which = slice(start, None if count < 0 else start + count)
    return _listed(given.get("mats"), _read(path_of(filename), given.get("flags", IMREAD_ANYCOLOR), which))


@public
def imdecodemulti(buf: Any, flags: int, mats: Any = None, range: Any = None) -> tuple[bool, tuple[NDArray[Any], ...]]:
    """As `imreadmulti`, from a file's bytes. `range` is the (first, past the last) page."""
    which = slice(None) if range is None else slice(*checks.integers("range", range, 2, 0))
    return _listed(mats, _read(_stream(buf), flags, which))


@public
def imcount(filename: Any, flags: int = IMREAD_ANYCOLOR) -> int:
    """Return the number of pages or frames in a file; 0 if it cannot be opened."""
    path = path_of(filename)
    try:
        with opened(path, _wish(flags)) as pages:
            return len(pages)
    except Unreadable as failure:
        log_failure(f"cannot read {path!r}: {failure}")
        return 0


@public
def haveImageReader(filename: Any) -> bool:
    """Whether a file starts as one of the formats that can be read."""
    try:
        with open(path_of(filename), "rb") as file:
            return formats.by_signature(file.read(formats.SIGNATURE_BYTES)) is not None
    except OSError:
        return False
