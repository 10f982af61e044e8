"""One file's way from input to output. It runs in a thread here, or on a cluster's worker."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import cvcl as cv
from cvcl.cli import memory, sources, tones
from cvcl.cli.paths import Task, identity
from cvcl.cli.report import cause_of
from cvcl.cli.step import Call
from cvcl.engine.array import Image
from cvcl.imgcodecs import formats
from cvcl.imgcodecs.atomic import write_atomically
from cvcl.imgcodecs.formats import Format
from cvcl.imgcodecs.picture import Params, Picture, Wish, channels_of
from cvcl.imgcodecs.pillow import carried_over
from cvcl.imgcodecs.writing import encoded


class Outcome(NamedTuple):
    """Whether a file was written, and why not, or what was left out of it."""

    written: bool
    remark: str = ""


@dataclass(frozen=True)
class Job:
    """What is done to every file."""

    calls: tuple[Call, ...]
    quality: int | None
    strip: bool
    raw_size: tuple[int, int] | None
    max_pixels: int | None

    def __call__(self, task: Task) -> Outcome:
        try:
            with memory.admission() as admit:
                return Outcome(True, self._convert(task, Wish(False, 1, memory.scratch, self.max_pixels, admit)))
        except Exception as failure:
            # Whatever one file does, the others go on.
            return Outcome(False, cause_of(failure))

    def _convert(self, task: Task, wish: Wish) -> str:
        format = None if sources.is_raw(task.target) else formats.by_name("the output", task.target)
        remark = ""
        with contextlib.ExitStack() as reading:
            pages = reading.enter_context(sources.pages_of(task.source, self.raw_size, wish))
            if format and format.name != "TIFF" and len(pages) > 1:
                if identity(task.source) == identity(task.target):
                    raise cv.error(f"only the first of its {len(pages)} frames would be left; write it elsewhere")
                pages, remark = pages[:1], f"wrote only the first of {len(pages)} frames; TIFF and NV12 keep them all"
            results = (self._render(page(), format) for page in pages)
            if format is None:
                # A raw video may be far larger than memory, so it is written frame by frame.
                _write(task.target, (each.pixels.tobytes() for each in results))
            else:
                pictures = list(results)
                reading.close()
                _write(task.target, [encoded(format, pictures, self._params(format, pictures[0]))])
        return remark

    def _render(self, picture: Picture, format: Format | None) -> Picture:
        peak = (1023 if picture.peak == 1023 else 4095) if format and format.name == "AVIF" else None

        def pipeline(pixels: Image) -> Image:
            image = sources.shown(pixels, picture)
            for call in self.calls:
                image = call(image)
            image = _storable(image, format, peak)
            # Turns and crops are views, which the device packs much faster than the encoder's caller would.
            return image if image.flags.c_contiguous else image.copy()

        exif = b"" if self.strip else carried_over(picture.exif)
        return Picture(cv.fuse(pipeline)(picture.pixels), exif, picture.colours, peak)

    def _params(self, format: Format, picture: Picture) -> Params:
        params = {format.quality: self.quality} if format.quality and self.quality is not None else {}
        if picture.peak and picture.pixels.itemsize > 1:
            params[cv.IMWRITE_AVIF_DEPTH] = picture.peak.bit_length()
        return params


def _storable(image: Image, format: Format | None, peak: int | None) -> Image:
    """The image in a depth and with channels that a format holds; with none, as NV12."""
    dtypes = list(format.dtypes) if format else [np.dtype(np.uint8)]
    if image.dtype not in dtypes:
        if image.dtype.char not in "BH" and dtypes[-1].kind != "f":
            name = format.name if format else "NV12"
            raise cv.error(
                f"{name} cannot hold {image.dtype}; write TIFF, or end with `depth 8` or `normalize depth 8`"
            )
        image = tones.at_depth(image, dtypes[-1])
    if format is None:
        if image.shape[0] % 2 or image.shape[1] % 2:
            raise cv.error(f"the result is {image.shape[1]}x{image.shape[0]}; NV12 needs even sides")
        return cv.cvtColor(tones.with_channels(image, 3), cv.COLOR_BGR2YUV_NV12)
    if channels_of(image) not in format.channels and 3 in format.channels:
        image = tones.with_channels(image, 3)
    if format.name == "PBM":
        image = cv.threshold(image, 127, 255, cv.THRESH_BINARY)[1]
    return tones.scaled(image, image.dtype, peak / 65535) if peak and image.dtype == np.uint16 else image


def _write(path: str, parts: Iterable[bytes]) -> None:
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        write_atomically(path, parts)
    except FileExistsError as failure:
        raise cv.error(f"cannot write {path}: {failure.filename} is not a folder") from None
    except OSError as failure:
        raise cv.error(f"cannot write {path}: {cause_of(failure)}") from None
