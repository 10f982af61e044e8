import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_matches, full

import cvcl as cv


@pytest.mark.parametrize("dtype", ["u1", "f4", full("i2"), full("u2"), full("f8")])
@pytest.mark.parametrize("mode", range(5))
def test_plain_modes(random_image, on_device, dtype, mode):
    image = random_image((9, 37, 3), dtype)
    for thresh in (-1e5, -1.5, 0, 41.7, 255, 1e5):
        used, result = cv.threshold(on_device(image), thresh, 99.5, mode)
        expected = cv2.threshold(image, thresh, 99.5, mode)
        assert used == expected[0]
        assert_matches(result, expected[1])


@pytest.mark.parametrize("search", [cv.THRESH_OTSU, cv.THRESH_TRIANGLE])
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 255), st.integers(1, 9)), min_size=1, max_size=12))
def test_searches_settle_ties_as_cv2_does(search, levels):
    image = np.repeat(*np.array(levels).T).astype(np.uint8)[None]
    used, result = cv.threshold(image, 0, 255, search)
    expected = cv2.threshold(image, 0, 255, search)
    assert used == expected[0]
    assert_matches(result, expected[1])


def test_otsu_of_16_bits(rng):
    image = rng.normal([9000, 40000], 2000, (300, 2)).astype(np.uint16)
    assert cv.threshold(image, 0, 1, cv.THRESH_OTSU)[0] == cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[0]


def test_a_dry_run_only_chooses(random_image):
    image, flags = random_image((9, 37)), cv.THRESH_OTSU | cv.THRESH_DRYRUN
    assert cv.threshold(image, 0, 255, flags) == cv2.threshold(image, 0, 255, flags)


@pytest.mark.parametrize(("thresh", "used"), [(7.9, 7), (1e300, 1e300), (-np.inf, -np.inf)])
def test_integers_report_the_floor_of_any_threshold(random_image, thresh, used):
    assert cv.threshold(random_image((3, 5)), thresh, 255, cv.THRESH_BINARY)[0] == used


def test_with_a_mask(random_image):
    image, old, mask = random_image((9, 37)), random_image((9, 37)), random_image((9, 37)) & 1
    used, result = cv.thresholdWithMask(image, old.copy(), mask, 0, 200, cv.THRESH_OTSU)
    expected = cv2.thresholdWithMask(image, old, mask, 0, 200, cv2.THRESH_OTSU)
    assert used == expected[0]
    assert_matches(result, expected[1])


@pytest.mark.parametrize("method", [cv.ADAPTIVE_THRESH_MEAN_C, cv.ADAPTIVE_THRESH_GAUSSIAN_C])
@pytest.mark.parametrize("side", [3, 11, full(51)])
def test_adaptive(random_image, on_device, method, side):
    image = random_image((41, 67)) // 8
    for mode, offset in ((cv.THRESH_BINARY, 2.5), (cv.THRESH_BINARY_INV, 2.5), (cv.THRESH_BINARY, -1e9)):
        result = cv.adaptiveThreshold(on_device(image), 200, method, mode, side, offset)
        assert_matches(result, cv2.adaptiveThreshold(image, 200, method, mode, side, offset))


def test_photographs(images):
    for path in sorted((images / "photos").glob("*.jpg"))[:3]:
        gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        for search in (cv.THRESH_OTSU, cv.THRESH_TRIANGLE):
            assert cv.threshold(gray, 0, 255, search)[0] == cv2.threshold(gray, 0, 255, search)[0]
        assert_matches(cv.adaptiveThreshold(gray, 255, 0, 0, 11, 2), cv2.adaptiveThreshold(gray, 255, 0, 0, 11, 2))


GRAY = np.ones((4, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.threshold(GRAY, 1, 2, 5), "type"),
        (lambda: cv.threshold(GRAY, 1, 2, cv.THRESH_OTSU | cv.THRESH_TRIANGLE), "not both"),
        (lambda: cv.threshold(GRAY.astype("f4"), 1, 2, cv.THRESH_OTSU), "uint8 or uint16"),
        (lambda: cv.adaptiveThreshold(GRAY, 255, 0, 0, 4, 0), "blockSize"),
        (lambda: cv.adaptiveThreshold(GRAY, 255, 0, cv.THRESH_TRUNC, 3, 0), "thresholdType"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(cv.error, match=message):
        call()
