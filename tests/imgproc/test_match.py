import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import Guarded, assert_matches, full

import cvcl as cv

METHODS = range(6)


def reference(image, templ, method, mask=None):
    """The documented formulas in float64."""
    image, templ = np.atleast_3d(image).astype(float), np.atleast_3d(templ).astype(float)
    weights = np.ones_like(templ) if mask is None else np.atleast_3d(mask if mask.dtype == np.float32 else mask != 0)
    weights = weights.astype(float)
    windows = sliding_window_view(image, templ.shape)[:, :, 0]
    if method >= cv.TM_CCOEFF:
        windows, templ = (
            each - (each * weights).sum((-3, -2), keepdims=True) / weights.sum((0, 1)) for each in (windows, templ)
        )
    windows, templ, axes = windows * weights, templ * weights, (-3, -2, -1)
    score = ((windows - templ) ** 2 if method < cv.TM_CCORR else windows * templ).sum(axes)
    if method % 2:
        score /= np.sqrt((windows**2).sum(axes) * (templ**2).sum())
    return np.minimum(score, 1) if method == cv.TM_SQDIFF_NORMED and mask is None else score


def assert_scores(result, expected, share=3e-6):
    assert_matches(result, expected.astype(np.float32), max_diff=share * np.abs(expected).max())


KINDS = [((), np.uint8), full((3,), np.uint8), full((), np.float32), full((3,), np.float32), full((6,), np.uint8)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(5, 11), (31, 35)])
@pytest.mark.parametrize(("channels", "dtype"), KINDS)
def test_methods(random_image, method, size, channels, dtype):
    image, templ = random_image((41, 53, *channels), dtype), random_image((*size, *channels), dtype)
    result = cv.matchTemplate(image, templ, method)
    assert_scores(result, reference(image, templ, method))
    if channels != (6,):
        assert_scores(result, cv2.matchTemplate(image, templ, method), 2e-4)


@pytest.mark.parametrize("size", [(4, 8), (31, 35)])
def test_colour_floats_keep_their_digits_on_a_large_offset(rng, size):
    image = (rng.standard_normal((41, 53, 3)) + 5000).astype(np.float32)
    templ = image[7 : 7 + size[0], 9 : 9 + size[1]]
    method = cv.TM_CCOEFF_NORMED
    assert_scores(cv.matchTemplate(image, templ, method), reference(image, templ, method), 2e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("channels", "mask_channels", "mask_dtype"),
    [((), (), np.uint8), ((), (), np.float32), full((3,), (), np.bool_), full((3,), (3,), np.float32)],
)
def test_masks(rng, random_image, method, channels, mask_channels, mask_dtype):
    image, templ = random_image((30, 37, *channels)), random_image((7, 10, *channels))
    mask = (np.maximum(rng.uniform(-1, 3, (7, 10, *mask_channels)), 0)).astype(mask_dtype)
    result = cv.matchTemplate(image, templ, method, mask=mask)
    assert_scores(result, reference(image, templ, method, mask))
    assert_scores(result, cv2.matchTemplate(image, templ, method, mask=mask), 2e-4)


def test_masked_flat_windows_score_zero(random_image):
    image, templ = random_image((30, 37)), random_image((7, 10))
    image[:15] = 0
    for method in (cv.TM_CCORR_NORMED, cv.TM_CCOEFF_NORMED):
        assert not cv.matchTemplate(image, templ, method, mask=np.ones_like(templ))[:9].any()
        assert not cv.matchTemplate(image, templ, method, mask=np.zeros_like(templ)).any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [0, 9])
def test_flat_images_and_templates_score_as_in_cv2(random_image, method, level):
    image, templ = random_image((8, 9)), random_image((3, 4))
    for pair in ((np.full_like(image, level), templ), (image, np.full_like(templ, level))):
        # cv2 leaves rounding noise where TM_CCOEFF is exactly 0.
        expected = np.zeros((6, 6), np.float32) if method == cv.TM_CCOEFF else cv2.matchTemplate(*pair, method)
        assert_matches(cv.matchTemplate(*pair, method), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("shape", "size"),
    [((1, 1), (1, 1)), ((6, 9), (6, 9)), ((1, 600), (1, 450)), ((600, 1), (450, 1)), ((3, 4), (9, 9))],
)
def test_extreme_shapes_and_a_template_larger_than_the_image(random_image, shape, size):
    image, templ = random_image(shape), random_image(size)
    assert_scores(cv.matchTemplate(image, templ, cv.TM_CCORR), cv2.matchTemplate(image, templ, cv.TM_CCORR))


def test_views(random_image, on_device):
    image, templ = random_image((21, 33)), random_image((5, 6))
    result = Guarded(np.zeros((17, 28), np.float32))
    assert cv.matchTemplate(on_device(image), on_device(templ), cv.TM_SQDIFF, result.view) is result.view
    assert_scores(result.view, reference(image, templ, cv.TM_SQDIFF))
    result.assert_intact()


@pytest.mark.parametrize("side", [16, 90])
def test_finds_a_patch_of_a_photograph(images, side):
    photo = cv2.imread(str(images / "jpeg" / "flower.jpg"))
    templ = photo[150 : 150 + side, 200 : 200 + side]
    result = cv.matchTemplate(photo, templ, cv.TM_CCOEFF_NORMED)
    assert np.unravel_index(result.argmax(), result.shape) == (150, 200)
    assert_scores(result, cv2.matchTemplate(photo, templ, cv.TM_CCOEFF_NORMED), 5e-3)


IMAGE, TEMPL = np.ones((8, 9), np.uint8), np.ones((3, 4), np.uint8)


@pytest.mark.parametrize(
    ("args", "mask", "named"),
    [
        ((IMAGE.astype(float), TEMPL.astype(float), 0), None, "image"),
        ((IMAGE, TEMPL.astype(np.float32), 0), None, "templ"),
        ((IMAGE, np.ones((3, 4, 3), np.uint8), 0), None, "templ"),
        ((IMAGE, np.ones((3, 10), np.uint8), 0), None, "templ"),
        ((IMAGE, TEMPL[:0], 0), None, "templ"),
        ((IMAGE, TEMPL, 6), None, "method"),
        ((IMAGE, TEMPL, 0), IMAGE, "mask"),
        ((IMAGE, TEMPL, 0), TEMPL.astype(np.int16), "mask"),
        ((TEMPL, IMAGE, 0), IMAGE, "templ"),
    ],
)
def test_bad_input(args, mask, named):
    with pytest.raises(cv.error, match=named):
        cv.matchTemplate(*args, mask=mask)
