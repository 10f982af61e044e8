"""Gaussian, box and general linear filters, and derivatives."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full, random_array

import cvcl as cv

ALONE = cv.BORDER_DEFAULT | cv.BORDER_ISOLATED
BORDERS = [cv.BORDER_CONSTANT, full(cv.BORDER_REPLICATE), full(cv.BORDER_REFLECT), cv.BORDER_WRAP, cv.BORDER_DEFAULT]
PADDING = {0: "constant", 1: "edge", 2: "symmetric", 3: "wrap", 4: "reflect"}
SHAPE = (37, 61, 3)


def correlate(image, kernel, anchor, border):
    (height, width), (x, y) = kernel.shape, anchor
    widths = [(y, height - 1 - y), (x, width - 1 - x), (0, 0)][: image.ndim]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, widths, PADDING[border]), kernel.shape, (0, 1))
    return np.tensordot(windows, kernel.astype(np.float64), 2)


def assert_close(result, expected):
    scale = {"f": 2e-6, "d": 1e-13}.get(expected.dtype.char)
    assert_matches(result, expected, max_diff=scale * np.abs(expected).max() if scale else 1)


@pytest.mark.parametrize(
    ("ksize", "sigmas"),
    [
        ((5, 5), (0, 0)),
        ((3, 7), (0.8, 2)),
        ((15, 15), (0, 0)),
        ((0, 0), (15, 0)),
        ((1, 1), (0, 0)),
        full((9, 1), (0, 0)),
    ],
)
@pytest.mark.parametrize("dtype", [np.uint8, full(np.uint16)])
def test_gaussian_is_exact(random_image, on_device, ksize, sigmas, dtype):
    image = random_image(SHAPE, dtype)
    result = cv.GaussianBlur(on_device(image), ksize, sigmas[0], None, sigmas[1], ALONE)
    assert_matches(result, cv2.GaussianBlur(image, ksize, sigmas[0], None, sigmas[1]))


@given(st.floats(0.9, 4), st.integers(1, 40), st.integers(1, 40))
def test_gaussian_is_exact_for_any_sigma_and_size(sigma, rows, cols):
    image = random_array(np.random.default_rng(rows), (rows + 1, cols + 1), np.uint16)
    assert_matches(cv.GaussianBlur(image, (5, 5), sigma), cv2.GaussianBlur(image, (5, 5), sigma))


@pytest.mark.parametrize("sigma", [1, 4])
@pytest.mark.parametrize(("dtype", "cn"), [(np.float32, 1), (np.float64, 6), full(np.int16, 2), full(np.float32, 11)])
def test_gaussian_of_other_depths(random_image, sigma, dtype, cn):
    image = random_image((19, 45, cn), dtype)
    assert_close(cv.GaussianBlur(image, None, sigma), cv2.GaussianBlur(image, None, sigma))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (9,)])
def test_images_smaller_than_the_window(random_image, shape):
    image = random_image(shape)
    assert_matches(cv.GaussianBlur(image, (5, 5), 0), cv2.GaussianBlur(image, (5, 5), 0))
    assert_matches(cv.blur(image, (25, 25)), cv2.blur(image, (25, 25)))


def test_gaussian_kernels():
    for size in range(1, 34):
        for sigma in (-1, 0, 0.4, 3):
            for depth in (cv.CV_32F, cv.CV_64F):
                expected = cv2.getGaussianKernel(size, sigma, depth)
                assert_matches(cv.getGaussianKernel(size, sigma, depth), expected, max_diff=1e-15, rtol=1e-7)


@pytest.mark.parametrize("ksize", [(5, 5), (2, 2), (4, 6), (31, 30), (3, 45), (45, 1), full((1, 45)), full((15, 17))])
def test_blur_of_bytes_is_exact(random_image, on_device, ksize):
    image = random_image(SHAPE)
    assert_matches(cv.blur(on_device(image), ksize, borderType=ALONE), cv2.blur(image, ksize))


@pytest.mark.parametrize("ksize", [(3, 4), (27, 33)])
@pytest.mark.parametrize(
    ("dtype", "ddepth", "normalize"),
    [
        (np.float32, -1, True),
        (np.uint8, cv.CV_32F, True),
        (np.uint16, -1, False),
        full(np.int16, cv.CV_32S, False),
        full(np.int16, -1, True),
        full(np.float64, -1, True),
        full(np.uint8, cv.CV_64F, False),
    ],
)
def test_box_depths(random_image, ksize, dtype, ddepth, normalize):
    image = random_image((140, 35), dtype)
    options = {"anchor": (0, 2), "normalize": normalize}
    assert_close(cv.boxFilter(image, ddepth, ksize, **options), cv2.boxFilter(image, ddepth, ksize, **options))


def test_box_sums_do_not_overflow():
    for value, side in ((np.int32(2**31 - 1), 3), (np.uint16(65535), 301), (np.uint8(255), 301)):
        image = np.full((5, 7), value)
        assert_matches(cv.blur(image, (side, side)), image)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("shape", [(3, 4), (9, 14), (33, 35)])
def test_borders_anchors_and_parents(rng, random_image, shape, border):
    """A ROI's result is that part of its parent's, on every path."""
    image, anchor = random_image((20, 41)), (1, shape[0] - 1)
    across, down = rng.integers(1, 9, shape[1]), rng.integers(1, 9, shape[0])
    kernel = rng.integers(-9, 9, shape)
    options = {"anchor": anchor, "borderType": border}
    calls = [
        (kernel, lambda src: cv.filter2D(src, cv.CV_32S, kernel, **options)),
        (np.outer(down, across), lambda src: cv.sepFilter2D(src, cv.CV_32S, across, down, **options)),
        (np.ones(shape), lambda src: cv.boxFilter(src, cv.CV_32S, shape[::-1], normalize=False, **options)),
    ]
    for weights, call in calls:
        expected = correlate(image, weights, anchor, border).astype(np.int32)
        assert_matches(call(image), expected)
        assert_matches(call(cv.UMat(image)[1:9, 20:-1]), expected[1:9, 20:-1])


@pytest.mark.parametrize("shape", [(3, 3), (5, 5), (1, 7), (13, 11), (21, 19), (41, 37)])
@pytest.mark.parametrize(
    ("dtype", "ddepth"),
    [(np.uint8, -1), (np.float32, -1), full(np.uint8, cv.CV_16S), full(np.uint16, cv.CV_32F), full(np.float64, -1)],
)
def test_filter_2d(rng, random_image, shape, dtype, ddepth):
    image, kernel = random_image(SHAPE, dtype), rng.uniform(-1, 3, shape).astype(np.float32) / np.prod(shape)
    expected = cv2.filter2D(image, ddepth, kernel, delta=2.5)
    assert_close(cv.filter2D(image, ddepth, kernel, delta=2.5), expected)


@pytest.mark.parametrize("side", [3, 5, 9])
def test_zero_weights_do_not_spread_nan(side):
    image, kernel = np.ones((15, 15), np.float32), np.eye(side, dtype=np.float32)
    image[7, 7] = np.nan
    assert np.isnan(cv.filter2D(image, -1, kernel)).sum() == side
    assert_matches(cv.filter2D(image, -1, kernel * 0, delta=3), np.full_like(image, 3))


def test_kernel_may_be_a_umat(random_image):
    image, kernel = random_image((9, 21)), np.float32([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
    assert_matches(cv.filter2D(cv.UMat(image), -1, cv.UMat(kernel)), cv2.filter2D(image, -1, kernel))


@pytest.mark.parametrize(("dx", "dy", "ksize"), [(1, 0, 3), (0, 1, 1), (2, 1, 5), (0, 1, -1), full(1, 1, 7)])
@pytest.mark.parametrize("ddepth", [cv.CV_16S, cv.CV_64F, full(-1), full(cv.CV_32F)])
def test_sobel_of_bytes_is_exact(random_image, dx, dy, ksize, ddepth):
    image = random_image((17, 39))
    assert_matches(cv.Sobel(image, ddepth, dx, dy, ksize=ksize), cv2.Sobel(image, ddepth, dx, dy, ksize=ksize))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, full(np.float64)])
def test_scaled_derivatives(random_image, dtype):
    image, options = random_image((17, 39), dtype), {"scale": 0.03, "delta": 100}
    assert_close(cv.Scharr(image, -1, 1, 0, **options), cv2.Scharr(image, -1, 1, 0, **options))
    for ksize in (3, 7):
        assert_close(cv.Laplacian(image, -1, None, ksize, **options), cv2.Laplacian(image, -1, None, ksize, **options))


@pytest.mark.full
def test_int16_derivatives_are_scaled_before_they_saturate(random_image):
    """cv2 with IPP saturates first."""
    image = random_image((17, 39), np.int16)
    expected = correlate(image, np.outer([3, 10, 3], [-1, 0, 1]), (1, 1), cv.BORDER_DEFAULT) * 0.03
    assert_close(cv.Scharr(image, -1, 1, 0, scale=0.03), np.rint(expected).astype(np.int16))


@pytest.mark.parametrize("ksize", [1, 3, 5, full(7)])
def test_laplacian_of_bytes_is_exact(random_image, ksize):
    image = random_image(SHAPE)
    assert_matches(cv.Laplacian(image, cv.CV_16S, ksize=ksize), cv2.Laplacian(image, cv.CV_16S, ksize=ksize))


def test_spatial_gradient(random_image):
    image = random_image((17, 39))
    for ours, theirs in zip(cv.spatialGradient(image), cv2.spatialGradient(image), strict=True):
        assert_matches(ours, theirs)


@pytest.mark.parametrize("normalize", [False, True])
def test_derivative_kernels(normalize):
    for case in [(1, 0, -1), (0, 1, 0), (1, 0, 1), (2, 2, 1), (1, 1, 3), (2, 0, 5), (3, 6, 7), (1, 4, 31)]:
        options = {"normalize": normalize, "ktype": cv.CV_64F}
        for ours, theirs in zip(
            cv.getDerivKernels(*case, **options), cv2.getDerivKernels(*case, **options), strict=True
        ):
            assert_matches(ours, theirs)


@pytest.mark.parametrize("ksize", [(5, 5), (31, 31)])
def test_in_place_on_a_view(random_image, ksize):
    image = random_image(SHAPE)
    for name, arguments in (("GaussianBlur", (ksize, 0)), ("blur", (ksize,))):
        guarded = Guarded(image)
        assert getattr(cv, name)(guarded.view, *arguments, guarded.view, borderType=ALONE) is guarded.view
        assert_matches(guarded.view, getattr(cv2, name)(image, *arguments))
        guarded.assert_intact()


def test_new_sigmas_and_wide_sizes_build_nothing(random_image):
    image = cv.UMat(random_image(SHAPE))

    def work(sigma, side):
        return cv.GaussianBlur(image, (5, 5), sigma), cv.blur(image, (side, side))

    work(1.1, 31)
    with cv.profile() as profile:
        work(1.7, 77)
    assert not profile.builds


def test_photograph(images):
    image = cv2.imread(str(images / "photos" / "kodim23.png"))
    assert_matches(cv.GaussianBlur(image, (5, 5), 0), cv2.GaussianBlur(image, (5, 5), 0))
    assert_matches(cv.GaussianBlur(image, (0, 0), 15), cv2.GaussianBlur(image, (0, 0), 15))
    assert_matches(cv.blur(image, (31, 31)), cv2.blur(image, (31, 31)))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda a: cv.GaussianBlur(a, (4, 3), 1), "ksize"),
        (lambda a: cv.GaussianBlur(a, (0, 0), 0), "ksize"),
        (lambda a: cv.GaussianBlur(a, (0, 0), np.inf), "4095"),
        (lambda a: cv.GaussianBlur(a, (3, 3), np.nan), "sigmaX"),
        (lambda a: cv.GaussianBlur(a[:0], (3, 3), 1), "src"),
        (lambda a: cv.GaussianBlur(a, (3, 3), 1, borderType=cv.BORDER_TRANSPARENT), "borderType"),
        (lambda a: cv.getGaussianKernel(0, 1), "ksize"),
        (lambda a: cv.getGaussianKernel(3, 1, cv.CV_8U), "ktype"),
        (lambda a: cv.blur(a, (10**9, 3)), "4095"),
        (lambda a: cv.blur(a, (3, 3), anchor=(3, 0)), "anchor"),
        (lambda a: cv.boxFilter(a, cv.CV_Bool, (3, 3)), "ddepth"),
        (lambda a: cv.filter2D(a, -1, None), "kernel"),
        (lambda a: cv.filter2D(a, -1, np.ones((3, 3, 3))), "kernel"),
        (lambda a: cv.sepFilter2D(a, -1, np.ones((3, 3)), np.ones(3)), "kernelX"),
        (lambda a: cv.Sobel(a, -1, 0, 0), "dx"),
        (lambda a: cv.Sobel(a, -1, 3, 0), "dx"),
        (lambda a: cv.Sobel(a, -1, 1, 0, ksize=33), "ksize"),
        (lambda a: cv.Scharr(a, -1, 1, 1), "dx"),
        (lambda a: cv.Laplacian(a, -1, ksize=2), "ksize"),
    ],
)
def test_bad_arguments(call, named):
    with pytest.raises(cv.error, match=named):
        call(np.zeros((5, 5), np.uint8))


@pytest.mark.parametrize(
    ("dtype", "cn", "cols", "ksize"),
    [
        (np.uint8, 3, 132, (15, 15)),
        (np.uint8, 1, 259, (3, 31)),
        full(np.uint8, 4, 70, (7, 7)),
        full(np.uint16, 2, 70, (9, 7)),
        full(np.float32, 3, 67, (11, 13)),
    ],
)
def test_gaussian_over_several_tiles(random_image, dtype, cn, cols, ksize):
    image = random_image((131, cols, cn), dtype)
    result, expected = cv.GaussianBlur(image, ksize, 6), cv2.GaussianBlur(image, ksize, 6)
    assert_matches(result, expected, max_diff=1e-4 if dtype == np.float32 else 0)
