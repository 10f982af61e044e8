import cv2
import masks
import numpy as np
import pytest
from support import Guarded, assert_matches

import cvcl as cv


def check(mask, connectivity, place=np.asarray):
    count, *arrays = cv.connectedComponentsWithStats(place(mask), connectivity=connectivity)
    expected_count, *expected = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
    assert count == expected_count
    for ours, theirs in zip(arrays, expected, strict=True):
        assert isinstance(ours, type(place(mask)))
        assert_matches(ours, theirs)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("density", [0, 0.2, 0.5, 0.9, 1])
def test_speckles_match_cv2(rng, on_device, connectivity, density):
    for mask in masks.speckles(rng, density):
        check(mask, connectivity, on_device)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_patterns_match_cv2(rng, connectivity):
    for mask in masks.patterns(rng):
        check(mask, connectivity)


def test_photographs_match_cv2(images):
    for mask in masks.photographs(images):
        check(mask, 8)


def test_sums_of_coordinates_pass_32_bits():
    mask = np.ones((4, 100_000), np.uint8)
    mask[0] = 0
    assert cv.connectedComponentsWithStats(mask)[3].tolist() == [[49_999.5, 0], [49_999.5, 2]]


@pytest.mark.parametrize("algorithm", range(-1, 6))
def test_each_algorithm_has_its_order(rng, algorithm):
    mask = (rng.random((30, 50)) < 0.3).astype(np.uint8)
    for name in "connectedComponentsWithAlgorithm", "connectedComponentsWithStatsWithAlgorithm":
        ours, theirs = (getattr(each, name)(mask, 8, cv.CV_16U, algorithm) for each in (cv, cv2))
        for mine, expected in zip(ours, theirs, strict=True):
            assert_matches(np.asarray(mine), expected)


def test_destinations_are_written(rng):
    mask = (rng.random((20, 45)) < 0.3).astype(np.uint8)
    _, labels, stats, centroids = cv2.connectedComponentsWithStats(mask)
    guarded = Guarded(np.zeros_like(labels))
    given = guarded.view, np.zeros_like(stats), np.zeros_like(centroids)
    returned = cv.connectedComponentsWithStats(mask, *given)[1:]
    for result, dst, expected in zip(returned, given, (labels, stats, centroids), strict=True):
        assert result is dst
        assert_matches(result, expected)
    guarded.assert_intact()


def test_stages_before_and_after_fuse(random_image, on_device):
    def second(module, image):
        return module.connectedComponents(image if module is cv2 else image > 160)[1][1:, 3:] == 2

    image = random_image((20, 45))
    assert_matches(cv.fuse(second)(cv, on_device(image)), second(cv2, (image > 160).astype(np.uint8)))


def test_too_many_labels_for_16_bits():
    with pytest.raises(cv.error, match="ltype is CV_16U"):
        cv.connectedComponents(np.tile(np.uint8([1, 0]), (1, 70_000)), ltype=cv.CV_16U)


@pytest.mark.parametrize(
    ("image", "options", "named"),
    [
        (None, {}, "image"),
        (np.ones((4, 4), np.int16), {}, "image"),
        (np.ones((4, 4, 3), np.uint8), {}, "image"),
        (np.ones((0, 4), np.uint8), {}, "image"),
        (np.broadcast_to(np.uint8(1), (50_000, 50_000)), {}, "image"),
        (np.ones((4, 4), np.uint8), {"connectivity": 6}, "connectivity"),
        (np.ones((4, 4), np.uint8), {"ltype": cv.CV_8U}, "ltype"),
    ],
)
def test_bad_input_is_named(image, options, named):
    with pytest.raises(cv.error, match=f"{named} is"):
        cv.connectedComponents(image, **options)
