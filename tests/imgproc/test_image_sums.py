"""Integral images, accumulators and moments."""

import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full

import cvcl as cv


@pytest.mark.parametrize("shape", [(1, 1), (64, 16), (131, 4203), (2100, 5), (70, 401, 3), full((9, 11, 19))])
def test_integral(random_image, on_device, shape):
    image = random_image(shape)
    assert_matches(cv.integral(on_device(image)), cv2.integral(image))


@pytest.mark.parametrize("dtype", ["u1", full("i2"), "f4", full("f8")])
@pytest.mark.parametrize("shape", [(9, 37), (37, 9), (1, 5), full((12, 11, 3))])
def test_squares_and_tilted_sums(random_image, dtype, shape):
    image = random_image(shape, dtype)
    for result, expected in zip(cv.integral3(image), cv2.integral3(image), strict=True):
        assert_matches(result, expected, max_diff=1e-7 * (image.dtype.kind == "f"))


def test_integral_in_float32_into_a_view(random_image):
    image, dst = random_image((9, 37)), Guarded(np.zeros((10, 38), np.float32))
    assert cv.integral(cv.UMat(image), dst.view, cv.CV_32F) is dst.view
    assert_matches(dst.view, cv2.integral(image, sdepth=cv2.CV_32F))
    dst.assert_intact()


@pytest.mark.parametrize(("dtype", "total"), [("u1", "f4"), full("u2", "f4"), full("f4", "f8"), full("f8", "f8")])
@pytest.mark.parametrize("name", ["accumulate", "accumulateSquare", "accumulateProduct", "accumulateWeighted"])
@pytest.mark.parametrize("masked", [False, True])
def test_accumulators_work_in_place(random_image, on_device, dtype, total, name, masked):
    sources = [random_image((9, 37, 3), dtype) for _ in range(1 + (name == "accumulateProduct"))]
    old, mask = random_image((9, 37, 3), total), random_image((9, 37)) & 1 if masked else None
    numbers = [0.3] * (name == "accumulateWeighted")
    dst = on_device(old.copy())
    assert getattr(cv, name)(*map(on_device, sources), dst, *numbers, mask=mask) is dst
    assert_matches(dst, getattr(cv2, name)(*sources, old, *numbers, mask=mask), max_diff=2e-5, rtol=2e-7)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_blend_linear(random_image, rng, on_device, dtype):
    arrays = [random_image((9, 37, 3), dtype) for _ in range(2)] + list(rng.random((2, 9, 37), np.float32))
    arrays[2][0] = arrays[3][0] = 0
    assert_matches(cv.blendLinear(*map(on_device, arrays)), cv2.blendLinear(*arrays), 1 if dtype == "u1" else 3e-5)


def assert_same_moments(result, expected):
    assert list(result) == list(expected)
    np.testing.assert_allclose(list(result.values()), list(expected.values()), rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize("dtype", ["u1", full("u2"), "f4", full("f8")])
@pytest.mark.parametrize("binary", [False, True])
def test_moments_of_images(rng, on_device, dtype, binary):
    image = (rng.integers(0, 256, (45, 203)) * np.tri(45, 203, 120)).astype(dtype)
    assert_same_moments(cv.moments(on_device(image), binary), cv2.moments(image, binary))


@pytest.mark.parametrize("shape", [(9, 2), (9, 1, 2), (2, 1, 2), (0, 1, 2)])
@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_moments_of_polygons(rng, shape, dtype):
    points = rng.uniform(0, 90, shape).astype(dtype)
    assert_same_moments(cv.moments(points), cv2.moments(points))
    assert_same_moments(cv.moments(cv.UMat(points[::-1])), cv2.moments(points))


def test_moments_of_a_bool_image(random_image):
    image = random_image((7, 37)) > 99
    assert cv.moments(image, True) == pytest.approx(cv2.moments(image, True))


def test_hu_moments(rng):
    found = cv2.moments(rng.uniform(0, 90, (7, 2)).astype(np.float32))
    assert_matches(cv.HuMoments(found), cv2.HuMoments(found), rtol=1e-10)


GRAY = np.ones((4, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.integral(GRAY, sdepth=cv.CV_16S), "sdepth"),
        (lambda: cv.accumulate(GRAY, GRAY), "dst"),
        (lambda: cv.accumulate(GRAY, None), "dst"),
        (lambda: cv.accumulate(GRAY, np.zeros((3, 3), np.float32)), "size"),
        (lambda: cv.blendLinear(GRAY, GRAY, GRAY, GRAY), "weights1"),
        (lambda: cv.moments(np.ones((4, 6, 3), np.uint8)), "1 channel"),
        (lambda: cv.HuMoments([1]), "dict"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(cv.error, match=message):
        call()
