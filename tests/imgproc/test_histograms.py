from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, full

import cvcl as cv
from cvcl.engine.schedule import GPU, floor_power_of_two, schedule_for
from cvcl.imgproc import histogram


@pytest.mark.parametrize(
    ("dtype", "channels", "sizes", "ranges"),
    [
        ("u1", [1], [256], [0, 256]),
        ("u1", [2], [180], [0, 180]),
        ("u1", [0], [7], [10.5, 201]),
        ("u1", [2, 0], [30, 32], [0, 180, 0, 256]),
        ("u1", [0, 1, 2], [40, 40, 40], [0, 256] * 3),
        ("u2", [1], [65536], [0, 65536]),
        full("u2", [0, 1], [100, 3], [1000, 60000, 0, 65536]),
        ("f4", [0], [33], [-50, 70]),
        full("f4", [0, 1, 2], [3, 4, 5], [-50, 70] * 3),
    ],
)
@pytest.mark.parametrize("masked", [False, True])
def test_calc_hist(random_image, on_device, dtype, channels, sizes, ranges, masked):
    image, mask = random_image((61, 1301, 3), dtype), random_image((61, 1301)) & 2
    result = cv.calcHist([on_device(image)], channels, on_device(mask) if masked else None, sizes, ranges)
    assert_matches(result, cv2.calcHist([image], channels, mask if masked else None, sizes, ranges))


def test_channels_count_on_across_images(random_image):
    arguments = [random_image((9, 37, 3)), random_image((9, 37))], [3, 1], None, [4, 5], None
    assert_matches(cv.calcHist(*arguments), cv2.calcHist(*arguments))


def test_a_gpu_with_a_fence_counts_in_one_launch(random_image, monkeypatch):
    fence = schedule_for(cv.UMat(GRAY)._storage.device).global_fence
    if not fence:
        pytest.skip("this device has no fence between work-groups")
    monkeypatch.setattr(histogram, "schedule_for", lambda device: replace(GPU, global_fence=fence))
    monkeypatch.setattr(histogram, "group_size", lambda like, most: min(32, floor_power_of_two(like.device.max_group)))
    for _ in range(3):
        image = random_image((203, 517))
        src = cv.UMat(image)
        with cv.profile() as records:
            result = cv.calcHist([src], [0], None, [256], [0, 256])
        assert len(records.launches) == 1
        assert_matches(result, np.bincount(image.ravel()).astype(np.float32))


def test_nan_and_the_range_end_are_not_counted():
    image = np.float32([[0, np.nan, 2.5, 3, np.inf, -1]])
    assert cv.calcHist([image], [0], None, [4], [0, 3]).tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize("shape", [(256,), (256, 1)])
def test_accumulating_into_a_histogram(random_image, shape):
    image, hist = random_image((9, 37)), np.ones(shape, np.float32)
    assert cv.calcHist([image], [0], None, [256], [0, 256], hist, True) is hist
    assert hist.ravel().tolist() == (np.bincount(image.ravel(), minlength=256) + 1).tolist()


@given(st.integers(1, 90), st.integers(1, 1500), st.integers(0, 255), st.integers(0, 200))
def test_equalize(rows, cols, low, width):
    image = np.random.default_rng(cols).integers(low, min(low + width, 255), (rows, cols), np.uint8, endpoint=True)
    assert_matches(cv.equalizeHist(image), cv2.equalizeHist(image))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize(
    ("shape", "clip", "tiles"),
    [((64, 96), 2, (8, 8)), ((75, 131), 40, (3, 5)), ((2, 3), 0, (4, 4)), ((9, 37), 1, (1, 1))],
)
def test_clahe(random_image, on_device, dtype, shape, clip, tiles):
    image = random_image(shape, dtype) // 3
    assert_matches(cv.createCLAHE(clip, tiles).apply(on_device(image)), cv2.createCLAHE(clip, tiles).apply(image))


def test_clahe_settings(random_image):
    image, made = random_image((64, 96), np.uint16), [each.createCLAHE() for each in (cv, cv2)]
    for each in made:
        each.setClipLimit(3)
        each.setTilesGridSize((2, 4))
        each.setBitShift(6)
        assert (each.getClipLimit(), each.getTilesGridSize(), each.getBitShift()) == (3, (2, 4), 6)
    assert_matches(made[0].apply(image), made[1].apply(image))


def test_photographs(images):
    for path in sorted((images / "photos").glob("*.jpg"))[:3]:
        gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        assert_matches(cv.equalizeHist(gray), cv2.equalizeHist(gray))
        assert_matches(cv.createCLAHE(2).apply(gray), cv2.createCLAHE(2).apply(gray))


GRAY = np.ones((4, 6), np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.calcHist([GRAY], [1], None, [4], [0, 256]), "channels"),
        (lambda: cv.calcHist([GRAY], [0], None, [4], [256, 0]), "ranges"),
        (lambda: cv.calcHist([GRAY], [0, 0], None, [2**20, 2**20], None), "bins"),
        (lambda: cv.calcHist([], [0], None, [4], None), "images"),
        (lambda: cv.equalizeHist(GRAY.astype("u2")), "uint8"),
        (lambda: cv.createCLAHE(2, (0, 8)), "tileGridSize"),
        (lambda: cv.createCLAHE(2, (10**5, 10**5)).apply(GRAY), "at most"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(cv.error, match=message):
        call()
