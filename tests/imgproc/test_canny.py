import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, full

import cvcl as cv


def blobs(rng, rows, cols, cn=1):
    coarse = rng.integers(0, 256, (rows // 4 + 1, cols // 4 + 1, cn), np.uint8)
    return cv2.resize(coarse, (cols, rows), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize(
    ("cn", "aperture", "l2"), [(1, 3, False), (3, 3, True), (1, 7, False), full(3, 5, False), full(5, 7, True)]
)
def test_matches_cv2(rng, cn, aperture, l2):
    image, gain = blobs(rng, 67, 131, cn), 12 ** (aperture // 2 - 1)
    expected = cv2.Canny(image, 120.5 * gain, 380 * gain, None, aperture, l2)
    assert 0 < expected.mean() < 255
    assert_matches(cv.Canny(image, 120.5 * gain, 380 * gain, None, aperture, l2), expected)


@given(st.integers(1, 50), st.integers(1, 80), st.floats(-10, 900), st.floats(-10, 3000))
def test_any_size_and_thresholds(rows, cols, first, second):
    image = blobs(np.random.default_rng(rows), rows, cols) & 0xF0
    assert_matches(cv.Canny(image, first, second), cv2.Canny(image, first, second))


@pytest.mark.parametrize("l2", [False, True])
def test_from_derivatives(random_image, l2):
    dx, dy = (random_image((21, 43), np.int16) // 2 for _ in range(2))
    assert_matches(cv.Canny(dx, dy, 9000, 19000, L2gradient=l2), cv2.Canny(dx, dy, 9000, 19000, L2gradient=l2))


def test_roi_is_isolated(rng):
    image = blobs(rng, 67, 131)
    expected = cv2.Canny(image[5:50, 40:129], 100, 300)
    assert_matches(cv.Canny(cv.UMat(image)[5:50, 40:129], threshold1=100, threshold2=300), expected)


def test_nothing_is_read_back(rng):
    image = cv.UMat(blobs(rng, 67, 131))
    with cv.profile() as profile:
        cv.Canny(image, 100, 300)
    assert profile.launches and not profile.transfers


@pytest.mark.parametrize("name", ["photos/kodim23.png", "scans/page.png"])
def test_real_images(images, name):
    image = cv2.imread(str(images / name), cv2.IMREAD_GRAYSCALE)
    assert_matches(cv.Canny(image, 30, 150), cv2.Canny(image, 30, 150))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda a: cv.Canny(a, 1, 2, apertureSize=4), "apertureSize"),
        (lambda a: cv.Canny(a, np.nan, 2), "threshold1"),
        (lambda a: cv.Canny(a, 1), "threshold2"),
        (lambda a: cv.Canny(a.astype(np.float32), 1, 2), "image"),
        (lambda a: cv.Canny(a.astype(np.int16), a[1:].astype(np.int16), 1, 2), "dy"),
    ],
)
def test_bad_arguments(call, named):
    with pytest.raises(cv.error, match=named):
        call(np.zeros((5, 5), np.uint8))
