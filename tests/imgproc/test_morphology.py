import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full, random_array

import cvcl as cv

ALONE = cv.BORDER_CONSTANT | cv.BORDER_ISOLATED
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
KERNELS = {
    "default": None,
    "even": np.ones((2, 4), np.uint8),
    "disc": DISC,
    "large disc": cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 11)),
    "wide": np.ones((23, 57), np.uint8),
}


def sparse(rng, shape, dtype=np.uint8):
    """Noise with few bright pixels, so that a large window's result still depends on where it ends."""
    return (rng.random(shape) ** 400 * 120).astype(dtype)


def test_structuring_elements():
    for shape, width, height in itertools.product(range(4), range(1, 24), range(1, 24)):
        for anchor in ((-1, -1), (0, height - 1)):
            arguments = shape, (width, height), anchor
            assert np.array_equal(cv.getStructuringElement(*arguments), cv2.getStructuringElement(*arguments))
    assert cv.getStructuringElement(cv.MORPH_RECT, (2, 3)).dtype == np.uint8


@pytest.mark.parametrize("kernel", KERNELS)
def test_dilate(rng, on_device, kernel):
    image = sparse(rng, (67, 131, 3))
    assert_matches(cv.dilate(on_device(image), KERNELS[kernel], borderType=ALONE), cv2.dilate(image, KERNELS[kernel]))


@pytest.mark.parametrize("kernel", ["default", "large disc", full("disc"), full("wide")])
@pytest.mark.parametrize(
    ("dtype", "cn"), [(np.float32, 1), (np.int16, 5), full(np.uint16, 4), full(np.float64, 2), full(np.uint8, 12)]
)
def test_depths(random_image, kernel, dtype, cn):
    image = random_image((21, 43, cn), dtype)
    assert_matches(cv.erode(image, KERNELS[kernel]), cv2.erode(image, KERNELS[kernel]))


def test_bool(rng):
    image = rng.random((21, 43)) < 0.9
    assert_matches(cv.erode(image, None), cv2.erode(image.view(np.uint8), None).astype(bool))


@given(st.integers(22, 150), st.integers(6, 150), st.floats(0, 0.99), st.floats(0, 0.99))
def test_wide_rectangles(width, height, x, y):
    image = sparse(np.random.default_rng(width), (50, 170))
    options = {"kernel": np.ones((height, width), np.uint8), "anchor": (int(x * width), int(y * height))}
    assert_matches(cv.dilate(image, **options), cv2.dilate(image, **options))


@pytest.mark.parametrize("op", range(7))
@pytest.mark.parametrize(("kernel", "iterations"), [(None, 1), (DISC, 2), full(None, 3), (None, 0)])
def test_operations(random_image, op, kernel, iterations):
    image = random_image((21, 43))
    expected = cv2.morphologyEx(image, op, kernel, iterations=iterations)
    assert_matches(cv.morphologyEx(image, op, kernel, iterations=iterations), expected)


@pytest.mark.parametrize("kernel", [[[0, 1, 0], [1, -1, 1], [0, 1, 0]], [[-1, -1, 0]], [[0, 0]]])
def test_hit_or_miss(rng, kernel):
    image, kernel = (rng.random((21, 43)) < 0.6).astype(np.uint8) * 255, np.int32(kernel)
    assert_matches(cv.morphologyEx(image, cv.MORPH_HITMISS, kernel), cv2.morphologyEx(image, cv.MORPH_HITMISS, kernel))


@pytest.mark.parametrize("kernel", ["even", "large disc", full("wide")])
@pytest.mark.parametrize("border", [cv.BORDER_CONSTANT, cv.BORDER_REFLECT, full(cv.BORDER_REPLICATE)])
def test_borders(rng, kernel, border):
    image = sparse(rng, (30, 70, 3))
    options = {"anchor": (0, 1), "iterations": 2, "borderType": border, "borderValue": (9, 300, 70)}
    assert_matches(cv.dilate(image, KERNELS[kernel], **options), cv2.dilate(image, KERNELS[kernel], **options))


@pytest.mark.parametrize("value", [(), (5,), np.array([5.0, 6]), 5])
def test_a_short_border_value_keeps_the_default_for_other_channels(rng, value):
    image = sparse(rng, (9, 11, 3))
    assert_matches(cv.erode(image, None, borderValue=value), cv2.erode(image, None, borderValue=value))


def test_only_morphology_ex_anchors_the_default_kernel(rng):
    image = sparse(rng, (9, 11))
    assert_matches(cv.dilate(image, None, anchor=(0, 0)), cv2.dilate(image, None, anchor=(0, 0)))
    expected = cv2.morphologyEx(image, cv.MORPH_DILATE, None, anchor=(0, 0))
    assert_matches(cv.morphologyEx(image, cv.MORPH_DILATE, None, anchor=(0, 0)), expected)


def test_top_hat_of_a_vector_is_a_row(rng):
    row = sparse(rng, (11,))
    assert_matches(cv.morphologyEx(row, cv.MORPH_TOPHAT, None), cv2.morphologyEx(row, cv.MORPH_TOPHAT, None))


@pytest.mark.parametrize("op", [cv.MORPH_DILATE, cv.MORPH_BLACKHAT])
@pytest.mark.parametrize("kernel", ["default", "wide"])
def test_roi_reads_its_parent_as_in_cv2(rng, op, kernel):
    image = sparse(rng, (67, 131))
    expected = cv2.morphologyEx(cv2.UMat(cv2.UMat(image), (5, 50), (40, 129)), op, KERNELS[kernel]).get()
    assert_matches(cv.morphologyEx(cv.UMat(image)[5:50, 40:129], op, KERNELS[kernel]), expected)


def test_odd_kernels(random_image):
    image = random_image((21, 43))
    for kernel in ((5, 5), np.ones(3), np.array([]), np.zeros((1, 1), np.uint8), np.zeros((3, 3), np.uint8)):
        assert_matches(cv.dilate(image, kernel), cv2.dilate(image, kernel))


def test_endless_iterations_of_a_rectangle_fill_the_image(rng):
    image = random_array(rng, (21, 43))
    assert_matches(cv.dilate(image, None, iterations=10**9), np.full_like(image, image.max()))


def test_in_place_on_a_view(random_image):
    image = random_image((21, 43))
    guarded = Guarded(image)
    cv.morphologyEx(guarded.view, cv.MORPH_TOPHAT, DISC, guarded.view, borderType=ALONE)
    assert_matches(guarded.view, cv2.morphologyEx(image, cv.MORPH_TOPHAT, DISC))
    guarded.assert_intact()


def test_scan(images):
    page = cv2.imread(str(images / "scans" / "page.png"), cv2.IMREAD_GRAYSCALE)
    for kernel in (DISC, KERNELS["wide"]):
        assert_matches(
            cv.morphologyEx(page, cv.MORPH_BLACKHAT, kernel), cv2.morphologyEx(page, cv.MORPH_BLACKHAT, kernel)
        )


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda a: cv.dilate(a, "disc"), "kernel"),
        (lambda a: cv.dilate(a, None, iterations=-1), "iterations"),
        (lambda a: cv.erode(a, DISC, iterations=10**6), "1000"),
        (lambda a: cv.erode(a, None, anchor=(5, 5)), "anchor"),
        (lambda a: cv.erode(a, None, borderValue="white"), "borderValue"),
        (lambda a: cv.morphologyEx(a, 8, None), "op"),
        (lambda a: cv.morphologyEx(a.astype(np.float32), cv.MORPH_HITMISS, None), "src"),
        (lambda a: cv.getStructuringElement(4, (3, 3)), "shape"),
        (lambda a: cv.getStructuringElement(0, (0, 3)), "ksize"),
    ],
)
def test_bad_arguments(call, named):
    with pytest.raises(cv.error, match=named):
        call(np.zeros((5, 5), np.uint8))
