import cv2
import numpy as np
import pytest
from support import assert_matches, full

import cvcl as cv

OPTIONS = [
    {},
    {"scalefactor": 1 / 255, "size": (20, 12), "mean": (104.5, 117, 123), "swapRB": True},
    {"size": (9, 9), "crop": True, "mean": 5},
    {"size": (40, 20), "crop": True, "interpolation": cv2.INTER_NEAREST},
    {"size": (8, 7), "ddepth": cv.CV_8U, "swapRB": True},
]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("cn", [3, 1, full(4)])
def test_matches_cv2(random_image, on_device, options, cn):
    image = random_image((17, 23, cn))
    assert_matches(cv.dnn.blobFromImage(on_device(image), **options), cv2.dnn.blobFromImage(image, **options))


@pytest.mark.parametrize("dtype", ["f4", full("u2"), full("f8")])
def test_other_depths(random_image, dtype):
    image = random_image((17, 23, 3), dtype)
    assert_matches(
        cv.dnn.blobFromImage(image, 0.5, None, (1, 2, 3)), cv2.dnn.blobFromImage(image, 0.5, None, (1, 2, 3))
    )


@pytest.mark.parametrize("size", [(16, 10), None])
def test_images_of_different_sizes(random_image, on_device, size):
    images = [random_image((rows, cols, 3)) for rows, cols in [(17, 23), (30, 9), (5, 41)]]
    with cv.profile() as profile:
        blob = cv.dnn.blobFromImages([on_device(each) for each in images], 0.25, size, [1, 2, 3], True)
    assert size is None or len(profile.launches) == 1
    assert_matches(blob, cv2.dnn.blobFromImages(images, 0.25, size, (1, 2, 3), True))


def test_a_stack_of_images(random_image):
    images = random_image((3, 6, 7, 3))
    assert_matches(cv.dnn.blobFromImages(images), cv2.dnn.blobFromImages(images))


def test_letterbox_is_one_launch(random_image):
    def letterbox(cv, image):
        boxed = cv.copyMakeBorder(cv.resize(image, (32, 18)), 7, 7, 0, 0, cv.BORDER_CONSTANT, value=(114, 114, 114))
        return cv.dnn.blobFromImage(boxed, 1 / 255, swapRB=True)

    image = random_image((54, 96, 3))
    with cv.profile() as profile:
        blob = cv.fuse(letterbox)(cv, cv.UMat(image))
    assert len(profile.launches) == 1
    assert_matches(blob, letterbox(cv2, image))


@pytest.mark.parametrize(
    "options",
    [{"size": (0, 4)}, {"size": 5}, {"ddepth": cv.CV_16S}, {"ddepth": cv.CV_8U, "mean": 1}, {"swapRB": "yes"}],
)
def test_bad_arguments(options):
    with pytest.raises(cv.error, match=next(iter(options))):
        cv.dnn.blobFromImage(np.zeros((4, 4, 3), np.uint8), **options)


@pytest.mark.parametrize("images", [[], None, [None], [np.zeros((4, 4, 2), np.uint8)]])
def test_bad_images(images):
    with pytest.raises(cv.error, match="image"):
        cv.dnn.blobFromImages(images)


@pytest.mark.parametrize("cn", [3, 1])
@pytest.mark.parametrize("size", [(16, 12), (7, 5)])
def test_crops_from_one_plan_equal_single_blobs(random_image, cn, size):
    image = random_image((60, 70, 3)[: 2 + (cn > 1)])
    frame = cv.UMat(image)
    sides = [size, (2 * size[0], 2 * size[1]), (2, 2), (61, 3), (9, 50), (33, 17)]
    keys = [np.s_[k : k + rows, 5 - k : 5 - k + cols] for k, (cols, rows) in enumerate(sides)]
    with cv.profile() as profile:
        blob = cv.dnn.blobFromImages([frame[key] for key in keys], 0.5, size, (1, 2, 3), swapRB=True)
    assert len(profile.launches) == 1
    singles = [cv.dnn.blobFromImage(image[key], 0.5, size, (1, 2, 3), swapRB=True) for key in keys]
    assert_matches(blob, np.concatenate(singles))
