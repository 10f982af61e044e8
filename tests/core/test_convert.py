import itertools

import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full

import cvcl as cv

DTYPES = [np.dtype(code).name for code in "BbHhIiQqefd?"]
QUICK = {("uint8", "float32"), ("float32", "uint8"), ("float32", "float16"), ("int16", "uint8"), ("float32", "int32")}
PAIRS = [pair if pair in QUICK else full(*pair) for pair in itertools.permutations(DTYPES, 2)]


def saturated(values, dtype):
    if np.dtype(dtype).kind in "fb":
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    info = np.iinfo(dtype)
    exact = [round(min(max(each, info.min), info.max)) if each == each else 0 for each in values.ravel().tolist()]
    return np.array(exact, dtype).reshape(values.shape)


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_convert_rounds_and_saturates(random_image, source, target):
    image = random_image((7, 37, 3), source)
    if image.dtype.kind == "f":
        image[0, :3] = saturated(np.array([[0.5, 1.5, -2.5], [np.inf, -np.inf, np.nan], [3e9, -3e9, 2**31]]), source)
    assert_matches(cv.UMat(image).convertTo(np.dtype(target)), saturated(image, target))


def test_convert_scales_into_a_view(random_image):
    image, dst = random_image((7, 37, 3)), Guarded(random_image((7, 37, 3), np.int16))
    assert cv.UMat(image).convertTo(cv.CV_16S, dst.view, -200.5, 9) is dst.view
    assert_matches(dst.view, saturated(image * -200.5 + 9, np.int16))
    dst.assert_intact()
    assert_matches(cv.UMat(image).convertTo(-1, alpha=0.5), saturated(image * 0.5, np.uint8))


@pytest.mark.parametrize("dtype", [np.int16, *map(full, (np.uint8, np.uint16, np.int32, np.float32, np.float64))])
@pytest.mark.parametrize("shape", [(1, 1), (7, 37), (7, 37, 3)])
def test_scale_abs_matches_cv2(random_image, on_device, shape, dtype):
    image = random_image(shape, dtype)
    result = cv.convertScaleAbs(on_device(image), alpha=0.01, beta=-9)
    assert_matches(result, cv2.convertScaleAbs(image, alpha=0.01, beta=-9), max_diff=1)


def test_scale_abs_rounds_ties_to_even():
    assert cv.convertScaleAbs(np.int16([[1, -3, 5, -32768]]), alpha=0.5).tolist() == [[0, 2, 2, 255]]


@pytest.mark.parametrize("mask_shape", [(7, 37), (7, 37, 3)])
@pytest.mark.parametrize("mask_dtype", [np.uint8, full(np.int8), full(bool)])
def test_copy_with_a_mask(random_image, mask_shape, mask_dtype):
    image, old = random_image((7, 37, 3)), random_image((7, 37, 3))
    mask = (random_image(mask_shape) & 128).astype(mask_dtype)
    assert_matches(cv.copyTo(image, mask), cv2.copyTo(image, mask))
    dst = Guarded(old)
    cv.UMat(image).copyTo(dst.view, mask)
    assert_matches(dst.view, cv2.copyTo(image, mask, old))
    dst.assert_intact()


def test_dst_is_written_only_if_it_fits(random_image):
    image = random_image((5, 6))
    for dst in (np.zeros((5, 6), np.uint8), np.zeros((5, 6, 1), np.uint8), np.zeros((5, 9), np.uint8)[:, :6]):
        assert cv.copyTo(image, None, dst) is dst
        assert_matches(dst.reshape(5, 6), image)
    for dst in (np.zeros((5, 7), np.uint8), np.zeros((5, 6), np.int16)):
        assert_matches(cv.copyTo(image, None, dst), image)
        assert not dst.any()


def test_set_to(random_image):
    image, mask = random_image((7, 37, 3)), random_image((7, 37)) & 1
    target = Guarded(image)
    assert target.view.setTo((300, 2.5, -1), mask) is target.view
    assert_matches(target.view, np.where(mask[..., None], np.uint8([255, 2, 0]), image))
    assert (target.view.setTo(7).get() == (7, 0, 0)).all()
    target.assert_intact()


MODES = [cv.BORDER_CONSTANT, cv.BORDER_REPLICATE, cv.BORDER_REFLECT, cv.BORDER_WRAP, cv.BORDER_REFLECT_101]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("cn", "dtype"), [(3, np.uint8), full(1, np.float32), full(4, np.int16), full(2, np.float64)])
def test_border_matches_cv2(random_image, on_device, mode, cn, dtype):
    for size, widths in [((7, 37), (1, 2, 3, 4)), ((3, 2), (9, 8, 41, 37)), ((2, 70), (0, 0, 17, 150))]:
        image, value = random_image((*size, cn), dtype), (300, 2.5, -1, 4)
        result = cv.copyMakeBorder(on_device(image), *widths, mode | cv.BORDER_ISOLATED, value=value)
        assert_matches(result, cv2.copyMakeBorder(image, *widths, mode, value=value))


@pytest.mark.parametrize("mode", MODES[1:])
def test_one_pixel_repeats(mode):
    assert (cv.copyMakeBorder(np.uint8([[[1, 2, 3]]]), 3, 3, 3, 3, mode) == (1, 2, 3)).all()


@pytest.mark.parametrize("mode", [cv.BORDER_CONSTANT, cv.BORDER_REFLECT_101, full(cv.BORDER_WRAP)])
def test_a_roi_takes_its_border_from_its_parent(random_image, mode):
    image = random_image((12, 30, 3))
    for widths in [(1, 1, 2, 2), (5, 1, 9, 20)]:
        ours, theirs = (
            module.copyMakeBorder(module.UMat(module.UMat(image), (2, 9), (4, 21)), *widths, mode)
            for module in (cv, cv2)
        )
        assert_matches(ours, theirs.get())


def test_border_of_many_channels(random_image):
    image = random_image((4, 5, 6))
    result = cv.copyMakeBorder(image, 1, 1, 1, 1, cv.BORDER_CONSTANT, value=(7, 7, 7, 7))
    assert_matches(result, np.pad(image, ((1, 1), (1, 1), (0, 0)), constant_values=7))
    with pytest.raises(cv.error, match="four equal numbers"):
        cv.copyMakeBorder(image, 1, 1, 1, 1, cv.BORDER_CONSTANT, value=7)


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((4, 5), (-1, 0, 0, 0, 0), "top is -1"),
        ((4, 5), (1, 1, 1, 1, cv.BORDER_TRANSPARENT), "borderType is 5"),
        ((0, 5), (1, 1, 1, 1, cv.BORDER_REFLECT), "non-empty image"),
        ((2, 3, 4, 5), (1, 1, 1, 1, 0), "non-empty image"),
        ((4, 5), (2**31 - 1, 0, 0, 0, 0), "limit"),
    ],
)
def test_bad_borders(shape, arguments, message):
    with pytest.raises(cv.error, match=message):
        cv.copyMakeBorder(np.zeros(shape, np.uint8), *arguments)


def test_border_interpolate():
    for arguments in itertools.product(range(-14, 20), (1, 2, 5), MODES):
        assert cv.borderInterpolate(*arguments) == cv2.borderInterpolate(*arguments)


def test_settings_are_remembered():
    cv.setNumThreads(0)
    cv.setUseOptimized(False)
    assert (cv.getNumThreads(), cv.useOptimized()) == (1, False)
    cv.setNumThreads(-1)
    cv.setUseOptimized(True)
    assert (cv.getNumThreads(), cv.useOptimized(), cv.getThreadNum()) == (cv.getNumberOfCPUs(), True, 0)
    assert cv.getTickCount() / cv.getTickFrequency() <= cv.getTickCount() / cv.getTickFrequency()
