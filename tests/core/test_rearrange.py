import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full

import cvcl as cv

KINDS = [(3, np.uint8), (1, np.uint8), (1, np.float32), full(5, np.uint8), full(2, bool), full(3, np.float16)]
KINDS += [full(cn, dtype) for cn in (2, 3, 4) for dtype in (np.uint16, np.float32, np.float64)]


@pytest.mark.parametrize(
    ("cn", "dtype"), [(3, np.uint8), (4, np.int8), (6, np.int16), full(4, np.float32), full(70, np.uint8)]
)
def test_split_and_merge(random_image, on_device, cn, dtype):
    image = random_image((7, 37, cn), dtype)
    planes = cv.split(on_device(image))
    assert type(planes) is tuple
    for plane, expected in zip(planes, cv2.split(image), strict=True):
        assert_matches(plane, expected)
    assert_matches(cv.merge(planes[::-1]), image[..., ::-1])


def test_split_and_merge_at_the_edges(random_image):
    gray, colour = random_image((5, 6)), random_image((5, 6, 3))
    assert len(cv.split(gray)) == 1
    assert cv.split(gray[:0]) == ()
    assert_matches(cv.merge([colour, gray]), np.dstack([colour, gray]))
    assert_matches(cv.merge([gray[0], gray[1]]), cv2.merge([gray[0], gray[1]]))
    planes = [np.zeros_like(gray) for _ in range(3)]
    assert cv.split(colour, planes)[2] is planes[2]
    assert_matches(np.dstack(planes), colour)


@pytest.mark.parametrize("shape", [(6, 6, 3), (2, 6, 4, 5)])
def test_split_along_an_axis(random_image, shape):
    array = random_image(shape)
    for part, expected in zip(cv.split(array, 1, [2, 4]), cv2.split(array, 1, [2, 4]), strict=True):
        assert_matches(part, expected)


def test_mix_channels_writes_its_destinations(random_image):
    sources = [random_image((7, 37, 4)), random_image((7, 37))]
    old, pairs = [random_image((7, 37, 3)), random_image((7, 37))], [0, 2, -1, 0, 4, 3]
    targets = [Guarded(each) for each in old]
    result = cv.mixChannels(sources, [each.view for each in targets], pairs)
    for target, returned, expected in zip(targets, result, cv2.mixChannels(sources, old, pairs), strict=True):
        assert returned is target.view
        assert_matches(returned, expected)
        target.assert_intact()


def test_channels_swap_in_place(random_image, on_device):
    image = random_image((7, 37, 3))
    target = on_device(image.copy())
    cv.mixChannels([target], [target], [0, 2, 2, 0])
    assert_matches(target, image[..., ::-1])


def test_extract_and_insert(random_image, on_device):
    image, plane = random_image((7, 37, 3)), random_image((7, 37))
    target = on_device(image.copy())
    assert_matches(cv.extractChannel(target, 2), image[..., 2])
    assert cv.insertChannel(plane, target, 1) is target
    assert_matches(target, cv2.insertChannel(plane, image, 1))


@pytest.mark.parametrize(("cn", "dtype"), KINDS)
def test_flip(random_image, on_device, cn, dtype):
    image = random_image((7, 37, cn), dtype)
    for code in (0, 1, -1, 7):
        assert_matches(cv.flip(on_device(image), code), cv2.flip(image, code))


@pytest.mark.parametrize(("cn", "dtype"), KINDS)
def test_transpose(random_image, on_device, cn, dtype):
    for size in [(128, 256), (131, 277), (8, 9), (3, 40)]:
        image = random_image((*size, cn), dtype)
        assert_matches(cv.transpose(on_device(image)), image.swapaxes(0, 1).squeeze())


@given(st.integers(1, 150), st.integers(1, 150), st.integers(0, 15))
def test_transpose_of_any_size_stays_inside_a_dst_at_any_offset(rows, cols, offset):
    image = np.random.default_rng(rows).integers(0, 255, (rows, cols, 3), np.uint8)
    memory = cv.UMat(np.full(image.size + 32, 255, np.uint8))
    cv.transpose(cv.UMat(image), memory[offset : offset + image.size].reshape(cols, rows, 3))
    assert_matches(memory, np.pad(image.swapaxes(0, 1).ravel(), (offset, 32 - offset), constant_values=255))


@pytest.mark.parametrize("code", range(3))
def test_rotate_also_in_place_and_fused(random_image, code):
    image, square = random_image((70, 133, 3)), random_image((70, 70, 3))
    assert_matches(cv.rotate(image, code), cv2.rotate(image, code))
    target = cv.UMat(square)
    assert cv.rotate(target, code, target) is target
    assert_matches(target, cv2.rotate(square, code))
    with cv.profile() as record:
        result = cv.fuse(lambda each: cv.bitwise_not(cv.rotate(each, code)))(image)
    assert len(record.launches) == 1
    assert_matches(result, ~cv2.rotate(image, code))


def test_transpose_in_place(random_image, on_device):
    image = random_image((70, 70, 3))
    target = on_device(image.copy())
    assert cv.transpose(target, target) is target
    assert_matches(target, image.swapaxes(0, 1))


def test_vectors_and_empty_arrays():
    vector = np.arange(6, dtype=np.uint8)
    assert_matches(cv.transpose(vector), vector[:, None])
    for code in (0, 1):
        assert_matches(cv.flip(vector, code), cv2.flip(vector, code))
    assert cv.transpose(vector[:0]) is cv.transpose(None) is cv.hconcat([]) is None
    assert cv.flip(vector[:0], 0).size == cv.flip(None, 0).size == 0


@pytest.mark.parametrize("shape", [(9, 10, 11, 12), full((3, 1, 20, 9)), full((2, 9, 10, 3))])
def test_transpose_nd(random_image, shape):
    tensor = random_image(shape, np.float32)
    for order in itertools.permutations(range(4)):
        assert_matches(cv.transposeND(tensor, order), tensor.transpose(order))


def test_transpose_nd_of_an_image(random_image):
    image = random_image((9, 10, 3))
    assert_matches(cv.transposeND(image, [1, 0]), cv2.transposeND(image, [1, 0]))
    assert_matches(cv.transpose(image, [0, 1]), image)
    assert_matches(cv.transpose(image, order=(2, 0, 1)), image.transpose(2, 0, 1))


def test_repeat(random_image, on_device):
    for shape in [(7, 37, 3), (2, 3, 3)]:
        image = random_image(shape)
        assert_matches(cv.repeat(on_device(image), 2, 9), cv2.repeat(image, 2, 9))
        assert_matches(cv.repeat(on_device(image), [2, 9]), cv2.repeat(image, 2, 9))
    tensor = random_image((2, 3, 4, 5))
    assert_matches(cv.repeat(on_device(tensor), repeats=(2, 1, 2, 3)), np.tile(tensor, (2, 1, 2, 3)))


@pytest.mark.parametrize("lengths", [(5,), (37, 1, 18), full((3,) * 60)])
def test_concat(random_image, on_device, lengths):
    parts = [random_image((6, length, 3)) for length in lengths]
    assert_matches(cv.hconcat(list(map(on_device, parts))), np.hstack(parts))
    parts = [part.swapaxes(0, 1).copy() for part in parts]
    assert_matches(cv.vconcat(list(map(on_device, parts))), np.vstack(parts))


def test_identity_zeros_and_ones(random_image):
    image = random_image((7, 37, 3))
    target = Guarded(image)
    assert cv.setIdentity(target.view, (2, 3)) is target.view
    assert_matches(target.view, cv2.setIdentity(image, (2, 3)))
    target.assert_intact()
    for scalar in (None, np.int64(3)):
        assert_matches(cv.setIdentity(image.copy(), scalar), cv2.setIdentity(image, scalar and int(scalar)))
    assert_matches(cv.UMat.eye(4, 3, cv.CV_32F), np.eye(4, 3, dtype=np.float32))
    assert_matches(cv.UMat.zeros((5, 2), cv.CV_8UC3), np.zeros((2, 5, 3), np.uint8))
    assert_matches(cv.UMat.ones(2, 5, cv.CV_8UC3), np.tile(np.uint8([1, 0, 0]), (2, 5, 1)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: cv.merge([]), "mv is empty"),
        (lambda a: cv.merge([a, a.astype(np.int16)]), r"mv\[1\] is int16"),
        (lambda a: cv.merge([a, a[1:]]), "the size of"),
        (lambda a: cv.merge([a] * 200), "1 to 512"),
        (lambda a: cv.mixChannels([a], [a], [0, 1, 2]), "pairs of integers"),
        (lambda a: cv.mixChannels([a], [a], [3, 0]), "source index"),
        (lambda a: cv.mixChannels([a], [a], [0, -1]), "destination index"),
        (lambda a: cv.mixChannels([a], [a.astype(np.int16)], [0, 0]), r"dst\[0\] is int16"),
        (lambda a: cv.extractChannel(a, 3), "coi is 3"),
        (lambda a: cv.insertChannel(a, a, 0), "1 channel"),
        (lambda a: cv.split(a, 0, [1, 1]), "add up to 5"),
        (lambda a: cv.flip(a[None], 0), "non-empty image"),
        (lambda a: cv.transpose(a[None]), "non-empty image"),
        (lambda a: cv.transposeND(a, (0, 0)), "once"),
        (lambda a: cv.rotate(a, 3), "rotateCode is 3"),
        (lambda a: cv.repeat(a, 0, 1), "ny is 0"),
        (lambda a: cv.repeat(a, 2**30, 2**30), "limit"),
        (lambda a: cv.hconcat([a, a[1:]]), "height of src"),
        (lambda a: cv.UMat.zeros(a), "no size and type"),
    ],
)
def test_bad_arguments(random_image, call, message):
    with pytest.raises(cv.error, match=message):
        call(random_image((5, 6, 3)))
