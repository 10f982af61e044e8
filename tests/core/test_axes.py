import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full, placed

import cvcl as cv

SUMS = [("u1", cv.CV_32S), ("f4", -1), full("i1", cv.CV_32F), full("u2", cv.CV_64F), full("i4", 6), full("f8", -1)]


@pytest.mark.parametrize(("dtype", "depth"), SUMS)
@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("cn", [full(1), 3, full(19)])
def test_sums_match_cv2(random_image, on_device, dtype, depth, dim, cn):
    image = random_image((37, 301, cn), dtype)
    expected = cv2.reduce(image, dim, cv2.REDUCE_SUM, dtype=depth)
    assert_matches(cv.reduce(on_device(image), dim, cv.REDUCE_SUM, dtype=depth), expected, 0.01 * (dtype[0] == "f"))


@pytest.mark.parametrize("shape", [(1, 1), (3, 150_001), (50_001, 3), (700, 801)])
@pytest.mark.parametrize("dim", [0, 1])
def test_long_and_thin_images(random_image, shape, dim):
    image = random_image(shape)
    assert_matches(cv.reduce(image, dim, cv.REDUCE_SUM, dtype=cv.CV_32S), image.sum(dim, np.int32, keepdims=True))


@pytest.mark.parametrize("dtype", ["u1", full("f4"), full("i2"), full("u8"), full("f2")])
@pytest.mark.parametrize("dim", [0, 1])
def test_extremes_keep_the_depth(random_image, dtype, dim):
    image = random_image((9, 13), dtype)
    assert_matches(cv.reduce(image, dim, cv.REDUCE_MIN), image.min(dim, keepdims=True))
    assert_matches(cv.reduce(image, dim, cv.REDUCE_MAX), image.max(dim, keepdims=True))


def test_averages_round_to_even_into_a_view():
    dst = Guarded(np.zeros((1, 4), np.uint8))
    assert cv.reduce(cv.UMat(np.uint8([[1, 3, 5, 7], [0] * 4])), 0, cv.REDUCE_AVG, dst.view) is dst.view
    assert dst.view.get().tolist() == [[0, 2, 2, 4]]
    dst.assert_intact()


@pytest.mark.parametrize(
    ("operation", "reference"),
    [
        (cv.REDUCE_AVG, np.mean),
        (cv.REDUCE_SUM2, lambda a, axis: (a * a).sum(axis)),
        (cv.REDUCE_PROD, np.prod),
        (cv.REDUCE_L1, lambda a, axis: abs(a).sum(axis)),
        (cv.REDUCE_L2, np.linalg.norm),
        (cv.REDUCE_LOG_SUM, lambda a, axis: np.log(a.sum(axis))),
        (cv.REDUCE_LOG_SUM_EXP, np.logaddexp.reduce),
    ],
)
def test_other_operations(rng, operation, reference):
    image = rng.uniform(-1, 3, (7, 37)).astype(np.float32)
    expected = reference(image.astype(np.float64), axis=1)[:, None].astype(np.float32)
    assert_matches(cv.reduce(image, 1, operation), expected, rtol=1e-6)


@pytest.mark.parametrize("axes", [(), (1,), (0, 3), (-1, 2)])
@pytest.mark.parametrize("keep", [True, False])
def test_several_axes(random_image, axes, keep):
    array = random_image((2, 3, 4, 5), np.float32)
    result = cv.reduce(array, cv.ReduceParams(cv.REDUCE_AVG, axes, keep))
    assert_matches(result, np.float32(array.mean(axes or None, np.float64, keepdims=keep)), rtol=1e-6)


def test_one_dimension_is_a_row():
    assert cv.reduce(np.uint8([3, 9, 4, 1, 2]), 0, cv.REDUCE_MAX).tolist() == [[9]]
    assert cv.reduceArgMax(np.uint8([3, 9, 4, 1, 2]), 0).tolist() == [1]


@pytest.mark.parametrize(("shape", "axis"), [((37, 301), 0), ((37, 301), 1), ((2, 9, 4, 5), 1), ((2, 9, 4, 5), -1)])
@pytest.mark.parametrize("dtype", ["u1", full("f4"), full("f8")])
@pytest.mark.parametrize("last", [False, True])
def test_indices_of_extremes(rng, shape, axis, dtype, last):
    array = rng.integers(0, 9, shape).astype(dtype)
    src = placed(array, "roi" if array.ndim == 2 else "umat")
    assert_matches(cv.reduceArgMin(src, axis, lastIndex=last), cv2.reduceArgMin(array, axis, lastIndex=last))
    assert_matches(cv.reduceArgMax(src, axis, lastIndex=last), cv2.reduceArgMax(array, axis, lastIndex=last))


def test_any_dim_but_0_folds_the_rows(random_image):
    image = random_image((7, 37))
    assert_matches(cv.reduce(image, -2, cv.REDUCE_MAX), cv2.reduce(image, -2, cv2.REDUCE_MAX))


def test_indices_skip_nan():
    assert cv.reduceArgMax(np.float32([[np.nan, 1, 5, np.nan], [np.nan] * 4]), 1).tolist() == [[2], [0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0, cv.REDUCE_SUM), "dtype"), ((2, cv.REDUCE_MAX), "dim"), ((0, 99), "rtype"), ((0,), "arguments")],
)
def test_bad_input(arguments, message):
    with pytest.raises(cv.error, match=message):
        cv.reduce(np.ones((3, 4), np.uint8), *arguments)
