"""Smoothing, derivatives, morphology and edges. NPP can only replicate the border."""

import ctypes
from typing import Any

import cv2
import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

HEADLINE = ("headline",)
ALONE = cv2.BORDER_REFLECT_101 | cv2.BORDER_ISOLATED
UNBOUNDED = cv2.BORDER_CONSTANT | cv2.BORDER_ISOLATED
BYTES = ((3, "uint8"), (1, "uint8"), (4, "uint8"))
GRAY = ((1, "uint8"),)
# NPP's constants for mask sizes, and for a replicated border.
MASKS = {3: 200, 5: 201, 15: 800}
REPLICATE = 2


def _filter(name: str, a: Any, *arguments: Any, out: Any = None, after: tuple[Any, ...] = ()) -> Any:
    out = a.new_empty(a.shape) if out is None else out
    where = a, npp.size(a), npp.Point(0, 0), out, npp.size(a)
    return npp.call(name.format(npp.kind(a)), *where, *arguments, REPLICATE, *after)


def _window(side: int) -> tuple[Any, Any]:
    return npp.Size(side, side), npp.Point(side // 2, side // 2)


def _on_card(a: Any, kernel: np.ndarray) -> Any:
    import torch

    return torch.from_numpy(kernel.ravel()).to(a.device)


def _gaussian(side: int) -> None:
    @case(f"Gaussian {side}x{side}", tags=HEADLINE, tolerance=1e-5)
    def work(cv: Any, a: Any) -> Any:
        return cv.GaussianBlur(a, (side, side), 0, borderType=ALONE)

    work.npp(lambda a: _filter("nppiFilterGaussBorder_{}R", a, MASKS[side]))


def _box(side: int, tags: tuple[str, ...] = ()) -> None:
    @case(f"box {side}x{side}", tags=tags, tolerance=1)
    def work(cv: Any, a: Any) -> Any:
        return cv.blur(a, (side, side), borderType=ALONE)

    work.npp(lambda a: _filter("nppiFilterBoxBorder_{}R", a, *_window(side)))


def _median(side: int, **options: Any) -> None:
    @case(f"median {side}x{side}", **options)
    def work(cv: Any, a: Any) -> Any:
        return cv.medianBlur(a, side)

    @work.npp
    def _(a: Any) -> Any:
        inner = a[side // 2 : -(side // 2), side // 2 : -(side // 2)]
        where = inner, a.new_empty(a.shape), npp.size(inner)
        return npp.call(f"nppiFilterMedian_{npp.kind(a)}R", *where, *_window(side), npp.scratch())


def _filter_2d(side: int) -> None:
    kernel = np.random.default_rng(0).random((side, side), np.float32) * 2 / side**2

    @case(f"filter2D {side}x{side}", tolerance=1)
    def work(cv: Any, a: Any) -> Any:
        return cv.filter2D(a, -1, kernel, borderType=ALONE)

    work.npp(lambda a: _filter("nppiFilterBorder32f_{}R", a, _on_card(a, kernel), *_window(side)))


def _erode(name: str, shape: int, side: int) -> None:
    kernel = cv2.getStructuringElement(shape, (side, side))

    @case(f"erode {name} {side}x{side}")
    def work(cv: Any, a: Any) -> Any:
        return cv.erode(a, kernel, borderType=UNBOUNDED)

    work.npp(lambda a: _filter("nppiErodeBorder_{}R", a, _on_card(a, kernel), *_window(side)))


_gaussian(5)
_gaussian(15)
_box(5, HEADLINE)
_box(31)
_median(3)
_median(5, tags=HEADLINE)
# NPP needs gigabytes of working memory for a larger window.
case("median 15x15", kinds=BYTES)(lambda cv, a: cv.medianBlur(a, 15))
_filter_2d(3)
_filter_2d(9)
_erode("rectangle", cv2.MORPH_RECT, 31)
_erode("ellipse", cv2.MORPH_ELLIPSE, 5)
_erode("ellipse", cv2.MORPH_ELLIPSE, 15)


@case("Gaussian sigma 15", tolerance=1e-5)
def wide_gaussian(cv: Any, a: Any) -> Any:
    return cv.GaussianBlur(a, (0, 0), 15, borderType=ALONE)


@case("dilate 3x3", tags=HEADLINE)
def dilate(cv: Any, a: Any) -> Any:
    return cv.dilate(a, None, borderType=UNBOUNDED)


dilate.npp(lambda a: _filter("nppiDilate3x3Border_{}R", a))
SQUARE = np.ones((5, 5), np.uint8)
WEIGHTS = np.float32([0.05, 0.1, 0.15, 0.35, 0.2, 0.1, 0.05])


@case("morphologyEx open 5x5")
def opening(cv: Any, a: Any) -> Any:
    return cv.morphologyEx(a, cv.MORPH_OPEN, SQUARE, borderType=UNBOUNDED)


@case("sepFilter2D 7x7", tolerance=1)
def separable(cv: Any, a: Any) -> Any:
    return cv.sepFilter2D(a, -1, WEIGHTS, WEIGHTS, borderType=ALONE)


@case("bilateral 9", kinds=((3, "uint8"), (1, "uint8"), (3, "float32")), tolerance=1)
def bilateral(cv: Any, a: Any) -> Any:
    return cv.bilateralFilter(a, 9, 75, 75, borderType=ALONE)


bilateral.npp(lambda a: _filter("nppiFilterBilateralGaussBorder_{}R", a, 4, 1, *[ctypes.c_float(75**2)] * 2))


def _derivative(name: str, a: Any, *arguments: Any) -> Any:
    import torch

    return _filter(f"nppiFilter{name}Border_8u16s_C1R", a, *arguments, out=a.new_empty(a.shape, dtype=torch.int16))


@case("Sobel", kinds=GRAY)
def sobel(cv: Any, a: Any) -> Any:
    return cv.Sobel(a, cv.CV_16S, 1, 0, borderType=ALONE)


@case("Scharr", kinds=GRAY)
def scharr(cv: Any, a: Any) -> Any:
    return cv.Scharr(a, cv.CV_16S, 1, 0, borderType=ALONE)


@case("Laplacian", kinds=GRAY)
def laplacian(cv: Any, a: Any) -> Any:
    return cv.Laplacian(a, cv.CV_16S, borderType=ALONE)


@case("spatialGradient", kinds=GRAY)
def gradient(cv: Any, a: Any) -> Any:
    return cv.spatialGradient(a)


sobel.npp(lambda a: _derivative("SobelVert", a, MASKS[3]))
scharr.npp(lambda a: _derivative("ScharrVert", a))
laplacian.npp(lambda a: _derivative("Laplace", a, MASKS[3]))


def _blobs(frame: Frame) -> list[np.ndarray]:
    """Smooth shapes, whose edges are long chains as in a photograph."""
    if frame.photo is not None:
        return [frame.random()]
    coarse = frame.random()[: frame.height // 12, : frame.width // 12]
    return [cv2.resize(coarse, (frame.width, frame.height), interpolation=cv2.INTER_CUBIC)]


@case("Canny", inputs=_blobs, kinds=((1, "uint8"), (3, "uint8")))
def canny(cv: Any, a: Any) -> Any:
    return cv.Canny(a, 50, 150)
