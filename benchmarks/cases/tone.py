"""Thresholds, histograms, integral images, accumulators and moments."""

import ctypes
from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

BYTES = ((1, "uint8"),)


def _ints(like: Any, *shape: int) -> Any:
    import torch

    return torch.empty(shape, dtype=torch.int32, device=like.device)


@case("threshold", kinds=((1, "uint8"), (3, "uint8"), (1, "uint16"), (1, "float32")))
def threshold(cv: Any, a: Any) -> Any:
    return cv.threshold(a, 100, 255, cv.THRESH_TRUNC)[1]


@threshold.npp
def _(a: Any) -> Any:
    if npp.kind(a) != "8u_C1":
        raise npp.Missing
    return npp.call("nppiThreshold_GT_8u_C1R", a, a.new_empty(a.shape), npp.size(a), 100)


@case("threshold Otsu", kinds=BYTES)
def otsu(cv: Any, a: Any) -> Any:
    return cv.threshold(a, 0, 255, cv.THRESH_OTSU)


@case("adaptiveThreshold mean 11", kinds=BYTES)
def adaptive(cv: Any, a: Any) -> Any:
    return cv.adaptiveThreshold(a, 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 11, 2)


@adaptive.npp
def _(a: Any) -> Any:
    name, replicate = "nppiFilterThresholdAdaptiveBoxBorder_8u_C1R", 2
    source = a, npp.size(a), npp.Point(0, 0)
    return npp.call(
        name, *source, a.new_empty(a.shape), npp.size(a), npp.Size(11, 11), ctypes.c_float(2), 255, 0, replicate
    )


@case("calcHist", kinds=((1, "uint8"), (3, "uint8"), (1, "uint16"), (1, "float32")))
def hist(cv: Any, a: Any) -> Any:
    return cv.calcHist([a], [0], None, [256], [0, 256])


@hist.npp
def _(a: Any) -> Any:
    if a.ndim > 2:
        raise npp.Missing
    return npp.call(f"nppiHistogramEven_{npp.kind(a)}R", a, npp.size(a), _ints(a, 256), 257, 0, 256, npp.scratch())


@case("calcHist 3-D", kinds=((3, "uint8"),))
def hist_3d(cv: Any, a: Any) -> Any:
    return cv.calcHist([a], [0, 1, 2], None, [8, 8, 8], [0, 256] * 3)


@case("equalizeHist", kinds=BYTES)
def equalize(cv: Any, a: Any) -> Any:
    return cv.equalizeHist(a)


@case("CLAHE", kinds=((1, "uint8"), (1, "uint16")))
def clahe(cv: Any, a: Any) -> Any:
    return cv.createCLAHE(2).apply(a)


@case("integral", kinds=((1, "uint8"), (3, "uint8"), (1, "float32")), tolerance=1e-12, relative=True)
def integral(cv: Any, a: Any) -> Any:
    return cv.integral(a)


@integral.npp
def _(a: Any) -> Any:
    if npp.kind(a) != "8u_C1":
        raise npp.Missing
    return npp.call("nppiIntegral_8u32s_C1R", a, _ints(a, a.shape[0] + 1, a.shape[1] + 1), npp.size(a), 0)


def _with_total(frame: Frame) -> list[np.ndarray]:
    # The total starts where it stays, so that checking the result does not change it.
    image = frame.random()
    return [image, image.astype(np.float32)]


@case("accumulateWeighted", inputs=_with_total, kinds=((1, "uint8"), (3, "uint8")), tolerance=1e-4)
def running_mean(cv: Any, a: Any, total: Any) -> Any:
    return cv.accumulateWeighted(a, total, 0.25)


@running_mean.npp
def _(a: Any, total: Any) -> Any:
    return npp.call(
        f"nppiAddWeighted_{npp.kind(a).replace('_', '32f_')}IR", a, total, npp.size(a), ctypes.c_float(0.25)
    )


def _with_weights(frame: Frame) -> list[np.ndarray]:
    return [frame.random(), frame.random(), *frame.random((2, frame.height, frame.width), np.float32)]


@case("blendLinear", inputs=_with_weights, kinds=((3, "uint8"), (1, "uint8"), (3, "float32")), tolerance=1)
def blend(cv: Any, *arrays: Any) -> Any:
    return cv.blendLinear(*arrays)


@case("moments", kinds=((1, "uint8"), (1, "float32")), tolerance=1e-6, relative=True)
def moments(cv: Any, a: Any) -> Any:
    return cv.moments(a)["m21"]
