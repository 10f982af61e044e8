"""Labelling, contours and distances, on masks of some hundred blobs and on noise."""

import ctypes
from typing import Any

import cv2
import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

_MASK = ((1, "uint8"),)


def blobs(frame: Frame) -> list[np.ndarray]:
    field = cv2.resize(frame.random((45, 80), np.float32), (frame.width, frame.height), interpolation=cv2.INTER_CUBIC)
    return [(field > 0.6) * np.uint8(255)]


def noise(frame: Frame) -> list[np.ndarray]:
    return [(frame.random(dtype=np.float32) > 0.6) * np.uint8(255)]


def disc(frame: Frame) -> list[np.ndarray]:
    mask = np.zeros((frame.height, frame.width), np.uint8)
    return [cv2.circle(mask, (frame.width // 2, frame.height // 2), frame.height // 4, 255, cv2.FILLED)]


def _labels(cv: Any, a: Any) -> Any:
    return cv.connectedComponents(a)


def _npp_labels(a: Any) -> Any:
    """NPP's labels are not consecutive, so this is less work than cv2's."""
    import torch

    labels, infinity_norm = torch.empty_like(a, dtype=torch.int32), 0
    return npp.call("nppiLabelMarkersUF_8u32u_C1R", a, labels, npp.size(a), infinity_norm, a.new_empty(8 * a.numel()))


def _statistics(cv: Any, a: Any) -> Any:
    return cv.connectedComponentsWithStats(a)


def _contours(cv: Any, a: Any) -> Any:
    return cv.findContours(a, cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE)


case("labelling", inputs=blobs, kinds=_MASK)(_labels).npp(_npp_labels)
case("labelling, noise", inputs=noise, kinds=_MASK)(_labels).npp(_npp_labels)
case("labelling with stats", inputs=blobs, kinds=_MASK)(_statistics)
case("labelling with stats, noise", inputs=noise, kinds=_MASK)(_statistics)
case("findContours", inputs=blobs, kinds=_MASK)(_contours)
case("findContours, noise", inputs=noise, kinds=_MASK, size=(640, 480))(_contours)


@case("distance, precise", inputs=blobs, kinds=_MASK, tolerance=1e-6, relative=True)
def precise(cv: Any, a: Any) -> Any:
    return cv.distanceTransform(a, cv.DIST_L2, cv.DIST_MASK_PRECISE)


@precise.npp
def _(a: Any) -> Any:
    needed = ctypes.c_size_t()
    name = "nppiDistanceTransformPBAGetBufferSize"
    next(getattr(each, name) for each in npp.libraries() if hasattr(each, name))(npp.size(a), ctypes.byref(needed))
    sites, unwanted = (0, 0), (None, 0) * 3
    work = a.new_empty(needed.value)
    return npp.call("nppiDistanceTransformPBA_8u32f_C1R", a, *sites, *unwanted, a.float(), npp.size(a), work)


@case("distance, 5x5", inputs=blobs, kinds=_MASK, tolerance=1e-4, relative=True)
def chamfer(cv: Any, a: Any) -> Any:
    return cv.distanceTransform(a, cv.DIST_L2, cv.DIST_MASK_5)


@case("boundingRect", inputs=blobs, kinds=_MASK)
def bounding(cv: Any, a: Any) -> Any:
    return cv.boundingRect(a)


case("boundingRect, one object", inputs=disc, kinds=_MASK)(bounding.work)
