"""The median and bilateral filters."""

import cv2
import numpy as np
import pytest
from support import assert_matches, full

import cvcl as cv


def median(image, side):
    padded = np.pad(image, [(side // 2,) * 2] * 2 + [(0, 0)] * (image.ndim - 2), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1))
    return np.median(windows, (-2, -1)).astype(image.dtype)


@pytest.mark.parametrize("ksize", [1, 3, 5, 7, 17])
@pytest.mark.parametrize("shape", [(70, 45, 3), (1, 1), (3, 38)])
def test_median_of_bytes(random_image, on_device, ksize, shape):
    image = random_image(shape)
    assert_matches(cv.medianBlur(on_device(image), ksize), median(image, ksize))


@pytest.mark.parametrize("ksize", [3, 5])
@pytest.mark.parametrize(("dtype", "cn"), [(np.float32, 1), (np.uint16, 2), full(np.int16, 4), full(np.uint8, 9)])
def test_median_of_other_depths(random_image, ksize, dtype, cn):
    image = random_image((19, 45, cn), dtype)
    assert_matches(cv.medianBlur(image, ksize), cv2.medianBlur(image, ksize))


@pytest.mark.parametrize("ksize", [3, 5, 9])
def test_median_of_two_levels(rng, ksize):
    """A sorting network is right if it is right for zeros and ones, and these are the windows nearest to a tie."""
    image = (rng.random((300, 600)) < 0.5).astype(np.uint8) * 255
    assert_matches(cv.medianBlur(image, ksize), cv2.medianBlur(image, ksize))


def test_median_counts_past_16_bits(random_image):
    image = random_image((4, 5))
    assert_matches(cv.medianBlur(image, 301), median(image, 301))


@pytest.mark.parametrize("arguments", [(9, 75, 75), (0, 20, 1.7), (1, 300, 3), (5, 0, 3)])
@pytest.mark.parametrize("cn", [1, 3])
def test_bilateral_of_bytes(random_image, on_device, arguments, cn):
    image = random_image((19, 45, cn)).squeeze() // 3
    result = cv.bilateralFilter(on_device(image), *arguments, borderType=cv.BORDER_DEFAULT | cv.BORDER_ISOLATED)
    assert_matches(result, cv2.bilateralFilter(image, *arguments), max_diff=1)


@pytest.mark.parametrize("cn", [1, full(3)])
def test_bilateral_of_floats_skips_nan(random_image, cn):
    image = random_image((19, 45, cn), np.float32).squeeze()
    image[7, 9] = np.nan
    result = cv.bilateralFilter(image, 5, 40, 2)
    padded = np.pad(image.reshape(19, 45, cn).astype(np.float64), [(2, 2), (2, 2), (0, 0)], "reflect")
    centre, total, weights = padded[2:-2, 2:-2], 0, 0
    for y, x in np.ndindex(5, 5):
        if (square := (y - 2) ** 2 + (x - 2) ** 2) <= 4:
            near = padded[y : y + 19, x : x + 45]
            distance = np.nan_to_num(np.abs(near - centre).sum(2, keepdims=True))
            weight = np.exp(-square / 8 - distance**2 / 3200) * ~np.isnan(near[..., :1])
            total, weights = total + weight * np.nan_to_num(near), weights + weight
    assert_matches(result, (total / weights).squeeze().astype(np.float32), max_diff=1e-4)


def test_bilateral_roi_reads_its_parent(random_image):
    image = random_image((19, 45))
    result = cv.bilateralFilter(cv.UMat(image)[1:9, 7:-1], 7, 50, 3)
    assert_matches(result, cv.bilateralFilter(image, 7, 50, 3)[1:9, 7:-1])


def test_photograph(images):
    image = cv2.imread(str(images / "photos" / "kodim03.png"))
    for ksize in (5, 21):
        assert_matches(cv.medianBlur(image, ksize), cv2.medianBlur(image, ksize))
    assert_matches(cv.bilateralFilter(image, 9, 75, 75), cv2.bilateralFilter(image, 9, 75, 75), max_diff=1)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda a: cv.medianBlur(a, 4), "ksize"),
        (lambda a: cv.medianBlur(a, 10**6 + 1), "1023"),
        (lambda a: cv.medianBlur(a.astype(np.float32), 7), "uint8"),
        (lambda a: cv.bilateralFilter(a.astype(np.int16), 5, 1, 1), "src"),
        (lambda a: cv.bilateralFilter(a, 0, 1, np.inf), "511"),
        (lambda a: cv.bilateralFilter(a, 5, np.nan, 1), "sigmaColor"),
    ],
)
def test_bad_arguments(call, named):
    with pytest.raises(cv.error, match=named):
        call(np.zeros((5, 5), np.uint8))
