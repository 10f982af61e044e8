import cv2
import numpy as np
import pytest
from support import assert_matches

import cvcl as cv

SQUARE = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])


def test_rotation(rng):
    for x, y, angle, scale in rng.uniform(-400, 400, (20, 4)).tolist():
        expected = cv2.getRotationMatrix2D((x, y), angle, scale)
        assert_matches(cv.getRotationMatrix2D((x, y), angle, scale), expected, 1e-9)


def test_affine_and_its_inverse(rng):
    for start, end in rng.uniform(0, 900, (20, 2, 3, 2)).astype(np.float32):
        matrix = cv.getAffineTransform(start, end)
        assert_matches(matrix, cv2.getAffineTransform(start, end), 1e-8, 1e-9)
        assert_matches(cv.invertAffineTransform(matrix), cv2.invertAffineTransform(matrix), 1e-9, 1e-12)


@pytest.mark.parametrize("method", [cv2.DECOMP_LU, cv2.DECOMP_SVD, cv2.DECOMP_QR])
def test_perspective_maps_its_points(rng, method):
    for start, end in (SQUARE * 500 + rng.uniform(0, 150, (20, 2, 4, 2))).astype(np.float32):
        matrix = cv.getPerspectiveTransform(start, end, method)
        assert_matches(matrix, cv2.getPerspectiveTransform(start, end), 1e-4, 1e-4)
        mapped = np.column_stack([start, np.ones(4)]) @ matrix.T
        assert_matches(mapped[:, :2] / mapped[:, 2:], end.astype(np.float64), 1e-8)


def test_degenerate_input():
    assert not cv.getAffineTransform([[0, 0], [1, 1], [2, 2]], SQUARE[:3]).any()
    assert not cv.invertAffineTransform(np.ones((2, 3))).any()
    assert np.linalg.norm(cv.getPerspectiveTransform(SQUARE * 0, SQUARE)) == pytest.approx(1)


def test_inverse_keeps_float32_and_fills_its_output(on_device):
    matrix, out = np.float32([[2, 0, 4], [0, 4, 8]]), on_device(np.zeros((2, 3), np.float32))
    assert cv.invertAffineTransform(on_device(matrix), out) is out
    assert_matches(out, cv2.invertAffineTransform(matrix))


@pytest.mark.parametrize(
    ("name", "args", "named"),
    [
        ("getRotationMatrix2D", (5, 0, 1), "center"),
        ("getRotationMatrix2D", ((1, 2), None, 1), "angle"),
        ("getAffineTransform", (SQUARE, SQUARE), "src"),
        ("getPerspectiveTransform", (SQUARE, SQUARE * np.nan), "dst"),
        ("getPerspectiveTransform", (SQUARE, SQUARE, 9), "solveMethod"),
        ("invertAffineTransform", (np.eye(3),), "M"),
    ],
)
def test_bad_arguments(name, args, named):
    with pytest.raises(cv.error, match=f"{named} is"):
        getattr(cv, name)(*args)
