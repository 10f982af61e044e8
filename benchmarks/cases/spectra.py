"""Fourier and cosine transforms, and template matching."""

from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

REAL, COMPLEX = ((1, "float32"), (1, "float64")), ((2, "float32"), (2, "float64"))
CLOSE: dict[str, Any] = {"tolerance": 1e-5, "relative": True}
SIZES = {"": None, " 1024": (1024, 1024), " 4096": (4096, 4096), " prime": (2003, 1009)}


def _rfft2(a: Any) -> Any:
    import torch

    return torch.fft.rfft2(a)


def _fft2(a: Any) -> Any:
    import torch

    return torch.fft.fft2(torch.view_as_complex(a))


for label, size in SIZES.items():
    case(f"dft real{label}", kinds=REAL, size=size, **CLOSE)(lambda cv, a: cv.dft(a)).torch(_rfft2)
    case(f"dft complex{label}", kinds=COMPLEX, size=size, **CLOSE)(lambda cv, a: cv.dft(a)).torch(_fft2)


@case("idft to real", kinds=COMPLEX, **CLOSE)
def inverse(cv: Any, a: Any) -> Any:
    return cv.idft(a, flags=cv.DFT_REAL_OUTPUT | cv.DFT_SCALE)


@inverse.torch
def _(a: Any) -> Any:
    import torch

    return torch.fft.irfft2(torch.view_as_complex(a)[:, : a.shape[1] // 2 + 1], a.shape[:2])


@case("dct", kinds=REAL, **CLOSE)
def dct(cv: Any, a: Any) -> Any:
    return cv.dct(a)


@case("idct", kinds=REAL, **CLOSE)
def idct(cv: Any, a: Any) -> Any:
    return cv.idct(a)


@case("mulSpectrums", inputs=2, kinds=(*REAL, *COMPLEX), **CLOSE)
def product(cv: Any, a: Any, b: Any) -> Any:
    return cv.mulSpectrums(a, b, 0, conjB=True)


def _matching(side: int) -> None:
    def inputs(frame: Frame) -> list[Any]:
        image = frame.random()
        return [image, image[:side, :side].copy()]

    @case(f"matchTemplate {side}", inputs=inputs, kinds=((1, "uint8"), (3, "uint8"), (1, "float32")), tolerance=1e-3)
    def match(cv: Any, image: Any, templ: Any) -> Any:
        return cv.matchTemplate(image, templ, cv.TM_CCOEFF_NORMED)

    @match.reference
    def _(image: Any, templ: Any) -> Any:
        # In float64: on the flat parts of a photograph, cv2 is off by 0.004.
        image, templ = (np.atleast_3d(each).astype(float) for each in (image, templ))
        templ -= templ.mean((0, 1))

        def correlated(planes: Any, weights: Any) -> Any:
            spectra = (np.fft.rfft2(each, image.shape[:2], (0, 1)) for each in (planes, weights))
            return np.fft.irfft2(next(spectra) * next(spectra).conj(), image.shape[:2], (0, 1))[: 1 - side, : 1 - side]

        ones = np.ones((side, side, 1))
        squares = correlated(image**2, ones).sum(2)
        spread = squares - (correlated(image, ones) ** 2).sum(2) / side**2
        # What cv2 calls flat scores 0.
        spread[spread <= np.clip(10 * 2.0**-23 * squares, 1e-6, 0.5)] = np.inf
        return correlated(image, templ).sum(2) / np.sqrt(spread * (templ**2).sum())

    @match.npp
    def _(image: Any, templ: Any) -> Any:
        out = image.new_empty((image.shape[0] - side + 1, image.shape[1] - side + 1, *image.shape[2:])).float()
        name = f"nppiCrossCorrValid_NormLevel_{npp.kind(image).replace('8u', '8u32f')}R"
        work = image.new_empty(8 * image.numel()).float()
        return npp.call(name, image, npp.size(image), templ, npp.size(templ), out, work)


_matching(8)
_matching(64)
