"""Resizing, warps, pyramids and blobs."""

import ctypes
from typing import Any

import cv2
import numpy as np

import cvcl
from benchmarks import npp
from benchmarks.case import Frame, case

# NPP's names for cv2's interpolations.
_NPP_MODES = {
    cvcl.INTER_NEAREST: 1,
    cvcl.INTER_LINEAR: 2,
    cvcl.INTER_CUBIC: 4,
    cvcl.INTER_AREA: 8,
    cvcl.INTER_LANCZOS4: 16,
}
_CENTRE = (1920, 1080)
_TURN = cvcl.getRotationMatrix2D(_CENTRE, 15, 1)
_TILT = np.array([[1.05, 0.08, -60], [0.03, 1.1, -40], [1e-5, 3e-5, 1]])


def _resize(name: str, factor: float, mode: int, **options: Any) -> None:
    work = case(name, tolerance=1, **options)(lambda cv, a: cv.resize(a, None, None, factor, factor, mode))

    @work.reference
    def _(a: np.ndarray) -> Any:
        # IPP's uint16 results are several steps off cv2's own.
        cv2.ipp.setUseIPP(False)
        result = work.work(cv2, a)
        cv2.ipp.setUseIPP(True)
        return result

    @work.npp
    def _(a: Any) -> Any:
        out = a.new_empty((round(a.shape[0] * factor), round(a.shape[1] * factor), *a.shape[2:]))
        sides = a, npp.size(a), npp.rect(a), out, npp.size(out), npp.rect(out)
        return npp.call(f"nppiResize_{npp.kind(a)}R", *sides, _NPP_MODES[mode])


_resize("resize linear 1/2", 0.5, cvcl.INTER_LINEAR, tags=("headline",))
_resize("resize linear 0.7", 0.7, cvcl.INTER_LINEAR)
_resize("resize linear 1.5", 1.5, cvcl.INTER_LINEAR)
_resize("resize nearest 0.7", 0.7, cvcl.INTER_NEAREST)
_resize("resize cubic 0.7", 0.7, cvcl.INTER_CUBIC)
_resize("resize cubic 1.5", 1.5, cvcl.INTER_CUBIC)
_resize("resize area 0.3", 0.3, cvcl.INTER_AREA)
_resize("resize lanczos 0.7", 0.7, cvcl.INTER_LANCZOS4)


def _warp(name: str, function: str, matrix: np.ndarray, mode: int, tolerance: float = 0.02, **options: Any) -> None:
    # On noise, cv2's builds differ by what the last bit of a position is worth.
    @case(name, tolerance=tolerance, relative=True, **options)
    def work(cv: Any, a: Any) -> Any:
        return getattr(cv, function)(a, matrix, None, flags=mode)

    @work.npp
    def _(a: Any) -> Any:
        out, numbers = a.new_zeros(a.shape), npp.array(ctypes.c_double, matrix.ravel())
        source = npp.pointer(a), npp.size(a), npp.step(a), npp.rect(a)
        return npp.call(
            f"nppiW{function[1:]}_{npp.kind(a)}R", *source, out, npp.rect(out), numbers, _NPP_MODES[mode & 7]
        )


_warp("warpAffine 15 degrees", "warpAffine", _TURN, cvcl.INTER_LINEAR, tags=("headline",))
# Positions that float32 holds exactly and that never tie, so that every build of cv2 picks the same pixels.
_EXACT_TURN = np.round(cvcl.invertAffineTransform(_TURN) * 256) / 256 + [0, 0, 1 / 512]
_warp("warpAffine nearest", "warpAffine", _EXACT_TURN, cvcl.INTER_NEAREST | cvcl.WARP_INVERSE_MAP)
_warp("warpAffine cubic", "warpAffine", _TURN, cvcl.INTER_CUBIC)
_warp("warpPerspective", "warpPerspective", _TILT, cvcl.INTER_LINEAR)


def _maps(frame: Frame) -> list[np.ndarray]:
    """A lens's barrel distortion."""
    y, x = np.mgrid[-1 : 1 : frame.height * 1j, -1 : 1 : frame.width * 1j]
    bulge = 1 - 0.1 * (x * x + y * y)
    return [np.float32((each * bulge + 1) * side / 2) for each, side in ((x, frame.width), (y, frame.height))]


@case("remap", inputs=lambda frame: [frame.random(), *_maps(frame)], tolerance=1)
def remap(cv: Any, a: Any, xs: Any, ys: Any) -> Any:
    return cv.remap(a, xs, ys, cv.INTER_LINEAR)


@remap.npp
def _(a: Any, xs: Any, ys: Any) -> Any:
    source = npp.pointer(a), npp.size(a), npp.step(a), npp.rect(a)
    return npp.call(f"nppiRemap_{npp.kind(a)}R", *source, xs, ys, a.new_empty(a.shape), npp.size(a), 2)


@case("convertMaps", inputs=_maps, kinds=((1, "float32"),))
def convert_maps(cv: Any, xs: Any, ys: Any) -> Any:
    return cv.convertMaps(xs, ys, cv.CV_16SC2)


@case("pyrDown", tolerance=1e-5)
def pyr_down(cv: Any, a: Any) -> Any:
    return cv.pyrDown(a)


@pyr_down.npp
def _(a: Any) -> Any:
    out = a.new_empty(((a.shape[0] + 1) // 2, (a.shape[1] + 1) // 2, *a.shape[2:]))
    weights = a.new_zeros(5).float()
    weights += weights.new_tensor([1, 4, 6, 4, 1]) / 16
    sides = a, npp.size(a), npp.Point(0, 0), out, npp.size(out)
    return npp.call(f"nppiFilterGaussPyramidLayerDownBorder_{npp.kind(a)}R", *sides, ctypes.c_float(2), 5, weights, 2)


@case("pyrUp", tolerance=1e-5)
def pyr_up(cv: Any, a: Any) -> Any:
    return cv.pyrUp(a)


@case("blobFromImage 640", kinds=((3, "uint8"), (1, "uint8")))
def blob(cv: Any, a: Any) -> Any:
    return cv.dnn.blobFromImage(a, 1 / 255, (640, 640), (104, 117, 123), True)


@case("blobFromImages 4 x 224", inputs=4, kinds=((3, "uint8"),))
def blobs(cv: Any, *images: Any) -> Any:
    return cv.dnn.blobFromImages(images, 1 / 255, (224, 224), (104, 117, 123), True)
