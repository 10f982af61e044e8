import cv2
import masks
import numpy as np
import pytest
from support import assert_matches

import cvcl as cv

SQUARE = np.int32([[0, 0], [4, 0], [4, 4], [0, 4]])
POINT_FUNCTIONS = [
    (cv.boundingRect, ()),
    (cv.contourArea, ()),
    (cv.arcLength, (True,)),
    (cv.convexHull, ()),
    (cv.approxPolyDP, (1, True)),
    (cv.minAreaRect, ()),
]


@pytest.fixture(params=["blobs", "speckles", "grid", "floats"])
def curves(request, rng):
    """Traced borders, which revisit pixels; points on a small grid, full of ties; and floats."""
    if request.param == "grid":
        return [rng.integers(-2, 4, (rng.integers(1, 12), 2), np.int32) for _ in range(150)]
    if request.param == "floats":
        return [rng.uniform(-9, 9, (1, rng.integers(1, 70), 2)).astype(np.float32) for _ in range(40)]
    mask = masks.patterns(rng)[-1] if request.param == "blobs" else (rng.random((40, 40)) < 0.3).astype(np.uint8)
    return [each for method in (1, 2) for each in cv2.findContours(mask, cv.RETR_LIST, method)[0]]


def test_measures_match_cv2(curves):
    for curve in curves:
        assert cv.boundingRect(curve) == cv2.boundingRect(curve)
        for option in False, True:
            assert cv.contourArea(curve, option) == pytest.approx(cv2.contourArea(curve, option), abs=1e-10)
            assert cv.arcLength(curve, option) == pytest.approx(cv2.arcLength(curve, option), rel=1e-14)


@pytest.mark.parametrize("closed", [False, True])
def test_simplified_curves_match_cv2(curves, closed):
    for curve in curves:
        for epsilon in 0, 1, 2.5, 9:
            assert_matches(cv.approxPolyDP(curve, epsilon, closed), cv2.approxPolyDP(curve, epsilon, closed))


@pytest.mark.parametrize("clockwise", [False, True])
def test_hulls_match_cv2(curves, clockwise):
    for curve in curves:
        for as_points in False, True:
            arguments = curve, None, clockwise, as_points
            assert_matches(cv.convexHull(*arguments), cv2.convexHull(*arguments))


def test_rectangles_match_cv2(curves):
    for curve in curves:
        box = cv2.minAreaRect(curve)
        np.testing.assert_allclose(np.hstack(cv.minAreaRect(curve)), np.hstack(box), atol=1e-4)
        assert_matches(cv.boxPoints(box), cv2.boxPoints(box), 1e-4)


@pytest.mark.parametrize("density", [0, 0.003, 0.05])
def test_bounding_box_of_a_mask(rng, on_device, density):
    for mask in masks.speckles(rng, density):
        assert cv.boundingRect(on_device(mask)) == cv2.boundingRect(mask)


@pytest.mark.parametrize(("function", "arguments"), POINT_FUNCTIONS)
def test_other_forms_of_points(function, arguments):
    expected = function(SQUARE, *arguments)
    for points in SQUARE.astype(np.int64), SQUARE.astype(">i4"), cv.UMat(SQUARE):
        result = function(points, *arguments)
        assert isinstance(result, cv.UMat) == (isinstance(points, cv.UMat) and isinstance(expected, np.ndarray))
        np.testing.assert_equal(result.get() if isinstance(result, cv.UMat) else result, expected)
    assert function(SQUARE[:0], *arguments) == getattr(cv2, function.__name__)(SQUARE[:0], *arguments)


@pytest.mark.parametrize(("function", "arguments"), POINT_FUNCTIONS)
def test_bad_points_are_refused(function, arguments):
    for points in SQUARE.tolist(), SQUARE / 2, SQUARE.T, np.int64([[2**40, 0]]), np.float32([[np.nan, 0]]):
        with pytest.raises(cv.error, match="expected"):
            function(points, *arguments)


def test_other_bad_arguments_are_named():
    for epsilon in -1, np.nan, "1":
        with pytest.raises(cv.error, match="epsilon is"):
            cv.approxPolyDP(SQUARE, epsilon, True)
    for box in None, (1, 2, 3), ((0, 0), (1, 1), np.inf), ("ab", "cd", 0):
        with pytest.raises(cv.error, match="box is"):
            cv.boxPoints(box)
    with pytest.raises(cv.error, match="closed is"):
        cv.arcLength(SQUARE, "yes")
