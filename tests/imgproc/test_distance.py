import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches

import cvcl as cv

METRICS = [(cv.DIST_L1, 3), (cv.DIST_C, 5), (cv.DIST_L2, 3), (cv.DIST_L2, 5), (cv.DIST_L2, cv.DIST_MASK_PRECISE)]


def check(mask, metric, size, place=np.asarray):
    # cv2 adds a chamfer mask's steps one by one, in float32 or in 16-bit fractions.
    rtol = 0 if metric != cv.DIST_L2 else 3e-5 if size else 2e-7
    assert_matches(cv.distanceTransform(place(mask), metric, size), cv2.distanceTransform(mask, metric, size), 0, rtol)


@pytest.mark.parametrize(("metric", "size"), METRICS)
@pytest.mark.parametrize("zeros", [0.0005, 0.02, 0.6])
def test_matches_cv2(rng, on_device, metric, size, zeros):
    for shape in (1, 1), (1, 300), (100, 1), (33, 17), (131, 601):
        mask = (rng.random(shape) > zeros).astype(np.uint8)
        mask.flat[rng.integers(mask.size)] = 0
        check(mask, metric, size, on_device)


@pytest.mark.parametrize(("metric", "size"), METRICS)
def test_photograph(images, metric, size):
    gray = cv2.imread(str(images / "photos" / "kodim23.png"), cv2.IMREAD_GRAYSCALE)
    check((gray > 60).astype(np.uint8), metric, size)


def test_precise_is_the_distance_to_the_nearest_zero(rng):
    mask = rng.random((70, 90)) > 0.003
    squares = ((np.indices(mask.shape)[..., None] - np.argwhere(~mask).T[:, None, None]) ** 2).sum(0).min(-1)
    assert_matches(cv.distanceTransform(mask, cv.DIST_L2, 0), np.sqrt(squares.astype(np.float32)), rtol=2e-7)


def test_without_zeros_the_distance_is_huge():
    ones = np.ones((40, 40), np.uint8)
    largest = np.finfo(np.float32).max
    assert (cv.distanceTransform(ones, cv.DIST_L1, 3) == largest).all()
    assert (cv.distanceTransform(ones, cv.DIST_L2, 0) == np.sqrt(largest)).all()


def test_bytes_saturate_and_stay_inside_a_roi():
    mask = np.ones((5, 300), np.uint8)
    mask[0, 0] = 0
    guarded = Guarded(np.zeros_like(mask))
    cv.distanceTransform(mask, cv.DIST_L1, 3, guarded.view, cv.CV_8U)
    assert_matches(guarded.view, cv2.distanceTransform(mask, cv.DIST_L1, 3, dstType=cv.CV_8U))
    guarded.assert_intact()


@pytest.mark.parametrize(
    ("dtype", "arguments", "named"),
    [
        ("f4", (2, 3), "src"),
        ("u1", (4, 3), "distanceType"),
        ("u1", (2, 7), "maskSize"),
        ("u1", (2, 3, None, 6), "dstType"),
    ],
)
def test_bad_input_is_named(dtype, arguments, named):
    with pytest.raises(cv.error, match=f"{named} is"):
        cv.distanceTransform(np.ones((4, 4), dtype), *arguments)
