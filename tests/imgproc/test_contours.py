import pickle

import cv2
import masks
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import assert_matches

import cvcl as cv

modes = pytest.mark.parametrize("mode", [cv.RETR_EXTERNAL, cv.RETR_LIST, cv.RETR_CCOMP, cv.RETR_TREE])
methods = pytest.mark.parametrize("method", [cv.CHAIN_APPROX_NONE, cv.CHAIN_APPROX_SIMPLE])


def assert_same(found, expected):
    assert isinstance(found[0], tuple)
    assert [np.asarray(each).tolist() for each in found[0]] == [each.tolist() for each in expected[0]]
    if expected[0]:
        assert_matches(found[0][0], expected[0][0])
        assert_matches(found[1], expected[1])


def check(mask, mode, method, place=np.asarray, **options):
    assert_same(cv.findContours(place(mask), mode, method, **options), cv2.findContours(mask, mode, method, **options))


@modes
@methods
def test_speckles_and_patterns_match_cv2(rng, mode, method):
    for density in 0.2, 0.5, 0.7, 0.95, 1:
        for mask in masks.speckles(rng, density):
            check(mask, mode, method)
    for mask in masks.patterns(rng):
        check(mask, mode, method)


@modes
def test_photographs_match_cv2(images, mode):
    for mask in masks.photographs(images):
        check(mask, mode, cv.CHAIN_APPROX_SIMPLE)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 1)))
def test_any_small_mask(mask):
    check(mask, cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE)


def test_views_and_offset(rng, on_device):
    check(masks.patterns(rng)[-1], cv.RETR_TREE, cv.CHAIN_APPROX_NONE, on_device, offset=(-7, 300))


def test_a_umat_gives_umats_that_work_like_any_other():
    (contour,), hierarchy = cv.findContours(cv.UMat(np.ones((3, 4), np.uint8)), cv.RETR_LIST, cv.CHAIN_APPROX_SIMPLE)
    assert isinstance(contour, cv.UMat) and isinstance(hierarchy, cv.UMat)
    assert_matches(pickle.loads(pickle.dumps(contour)) + 1, np.int32([[[1, 1]], [[1, 3]], [[4, 3]], [[4, 1]]]))


def test_nothing_to_find():
    for shape in (4, 5), (0, 5):
        assert cv.findContours(np.zeros(shape, np.uint8), cv.RETR_TREE, cv.CHAIN_APPROX_NONE) == ((), None)


def test_under_fuse(random_image, on_device):
    image = random_image((30, 45))
    found = cv.fuse(lambda each: cv.findContours(each > 100, cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE))(on_device(image))
    assert_same(found, cv2.findContours((image > 100).astype(np.uint8), cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE))


@pytest.mark.parametrize(
    ("dtype", "arguments", "named"),
    [
        ("i4", (cv.RETR_CCOMP, 1), "image"),
        ("u1", (cv.RETR_FLOODFILL, 1), "mode"),
        ("u1", (0, cv.CHAIN_APPROX_TC89_L1), "method"),
        ("u1", (0, 1, None, None, (1, 2, 3)), "offset"),
    ],
)
def test_bad_input_is_named(dtype, arguments, named):
    with pytest.raises(cv.error, match=f"{named} is"):
        cv.findContours(np.ones((4, 4), dtype), *arguments)


def test_a_contour_on_the_device_is_an_ordinary_umat():
    mask = np.pad(np.ones((3, 4), np.uint8), 2)
    (expected,), _ = cv2.findContours(mask, cv.RETR_LIST, cv.CHAIN_APPROX_NONE)
    for use in lambda points: points[1:3], lambda points: cv.add(points, points), cv.boundingRect:
        (contour,), _ = cv.findContours(cv.UMat(mask), cv.RETR_LIST, cv.CHAIN_APPROX_NONE)
        assert np.array_equal(use(contour), use(expected))
