import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full

import cvcl as cv

SHAPES = [(1, 1), (2, 2), (1, 7), (9, 1), (8, 12), (13, 75), (3, 1100)]
KINDS = [("u1", 3), ("u1", 1), ("i2", 1), ("f4", 3), full("u2", 4), full("f8", 1), full("u1", 10)]


@pytest.mark.parametrize("name", ["pyrDown", "pyrUp"])
@pytest.mark.parametrize(("dtype", "cn"), KINDS)
def test_matches_cv2(random_image, on_device, name, dtype, cn):
    for shape in SHAPES:
        image = random_image((*shape, cn), dtype)
        assert_matches(getattr(cv, name)(on_device(image)), getattr(cv2, name)(image), 1e-4 * (dtype[0] == "f"))


@pytest.mark.parametrize("border", [cv.BORDER_REPLICATE, cv.BORDER_REFLECT, cv.BORDER_WRAP, cv.BORDER_REFLECT_101])
def test_down_borders_and_sizes(random_image, border):
    for shape, size in [((8, 12), (6, 5)), ((8, 12), (5, 3)), ((9, 13), (6, 4)), ((9, 13), (7, 5))]:
        image = random_image((*shape, 3))
        assert_matches(cv.pyrDown(image, None, size, border), cv2.pyrDown(image, None, size, border))


def test_down_to_an_extra_column_treats_it_as_an_extra_row(random_image):
    """cv2 centres that column one pixel too far left."""
    image = random_image((8, 12))
    assert_matches(cv.pyrDown(image, None, (7, 4)), cv2.pyrDown(image.T.copy(), None, (4, 7)).T)


@pytest.mark.parametrize("size", [(41, 9), (42, 10), (43, 11)])
def test_up_to_odd_sizes_writes_only_its_dst(random_image, size):
    image, dst = random_image((5, 21)), Guarded(random_image(size[::-1]))
    cv.pyrUp(image, dst.view, size)
    assert_matches(dst.view, cv2.pyrUp(image, None, size))
    dst.assert_intact()


@pytest.mark.parametrize("name", ["pyrDown", "pyrUp"])
def test_a_later_stage_reads_the_same_bits(random_image, name):
    def chain(image):
        step = getattr(cv, name)(image)
        return cv.resize(cv.copyMakeBorder(step, 1, 1, 3, 3, cv.BORDER_REFLECT), (7, 5), interpolation=cv.INTER_NEAREST)

    image = random_image((17, 23), np.float32)
    assert_matches(cv.fuse(chain)(image), chain(image))


@pytest.mark.parametrize("name", ["pyrDown", "pyrUp"])
@pytest.mark.parametrize(
    "options", [{"dstsize": (11, 11)}, {"borderType": cv.BORDER_CONSTANT}, {"src": np.zeros((8, 8), np.int32)}]
)
def test_bad_arguments(name, options):
    with pytest.raises(cv.error, match=next(iter(options))):
        getattr(cv, name)(**{"src": np.zeros((8, 8), np.uint8), **options})
