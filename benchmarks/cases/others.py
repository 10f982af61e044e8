"""Functions that share their kernels with another case, and those that the host computes from lists of points."""

from typing import Any

import numpy as np

from benchmarks.case import Frame, case

GRAY = {"kinds": ((1, "uint8"),)}
FLOATS = {"kinds": ((1, "float32"),)}


def _and_total(frame: Frame) -> list[np.ndarray]:
    return [frame.random(), frame.random(), frame.random(dtype=np.float32)]


def _mask(frame: Frame) -> np.ndarray:
    return (frame.random() > 127).view(np.uint8)


SUMMING = {"inputs": _and_total, "tolerance": 1e-6, "relative": True, **GRAY}
case("accumulate", **SUMMING)(lambda cv, a, _, total: cv.accumulate(a, total))
case("accumulateSquare", **SUMMING)(lambda cv, a, _, total: cv.accumulateSquare(a, total))
case("accumulateProduct", **SUMMING)(lambda cv, a, b, total: cv.accumulateProduct(a, b, total))
case("boxFilter to float32", **GRAY)(lambda cv, a: cv.boxFilter(a, cv.CV_32F, (5, 5), normalize=False))
case("integral2", **GRAY)(lambda cv, a: cv.integral2(a))
case("integral3", **GRAY)(lambda cv, a: cv.integral3(a))
case("reduceArgMin of rows", **FLOATS)(lambda cv, a: cv.reduceArgMin(a, 1))
case("trace", tolerance=1e-6, relative=True, **FLOATS)(lambda cv, a: cv.trace(a))
case("hasNonZero", inputs=lambda frame: [frame.random() * 0], **GRAY)(lambda cv, a: int(cv.hasNonZero(a)))


@case("thresholdWithMask", inputs=lambda frame: [frame.random(), frame.random(), _mask(frame)], **GRAY)
def masked_threshold(cv: Any, a: Any, dst: Any, mask: Any) -> Any:
    return cv.thresholdWithMask(a, dst, mask, 100, 255, cv.THRESH_BINARY)[1]


def _planes(frame: Frame) -> list[np.ndarray]:
    rows, cols = frame.height // 2, frame.width // 2
    return [frame.random((2 * rows, 2 * cols)), frame.random((rows, cols, 2))]


case("cvtColorTwoPlane", inputs=_planes, **GRAY)(lambda cv, y, uv: cv.cvtColorTwoPlane(y, uv, cv.COLOR_YUV2BGR_NV12))


def _outline(frame: Frame) -> list[np.ndarray]:
    """A closed, bumpy curve of as many points as the frame is wide."""
    angles = np.linspace(0, 2 * np.pi, frame.width, endpoint=False)
    radii = 300 + 40 * np.sin(7 * angles) + frame.rng.random(frame.width)
    return [np.stack([radii * np.cos(angles) + 400, radii * np.sin(angles) + 400], 1).astype(np.int32)[:, None]]


POINTS = {"inputs": _outline, "size": (1000, 1), "kinds": ((2, "int32"),), "tolerance": 1e-5, "relative": True}
case("contourArea", **POINTS)(lambda cv, points: cv.contourArea(points))
case("arcLength", **POINTS)(lambda cv, points: cv.arcLength(points, True))
case("approxPolyDP", **POINTS)(lambda cv, points: cv.approxPolyDP(points, 3, True))
case("convexHull", **POINTS)(lambda cv, points: cv.convexHull(points))
case("minAreaRect", **POINTS)(lambda cv, points: np.prod(cv.minAreaRect(points)[1]))
