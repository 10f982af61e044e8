import copy
import pickle

import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches

import cvcl as cv
from cvcl.runtime import selection


@pytest.mark.parametrize(
    "args",
    [
        (3, 4, cv.CV_8UC3, (1, 2, 300)),
        (3, 4, cv.CV_8UC3, 7.0),
        ((4, 3), cv.CV_32FC1, 2.5),
        ((4, 3), cv.CV_32FC1, (2.5,), cv.USAGE_DEFAULT),
    ],
)
def test_filling_constructors_match_cv2(args):
    assert_matches(cv.UMat(*args), cv2.UMat(*args).get())


def test_a_fill_does_not_depend_on_an_earlier_zeros_sign():
    frame = cv.UMat(3, 11, cv.CV_32FC1)
    frame.setTo((-0.0,))
    assert not np.signbit(frame.setTo((0.0,)).get()).any()
    assert np.signbit(frame.setTo(np.float32([-0.0])).get()).all()


def test_other_constructors():
    assert cv.UMat().get() is None
    assert cv.UMat(3, 4, cv.CV_16SC2).shape == (3, 4, 2)
    assert cv.UMat((4, 3), np.float32).dtype == np.float32
    assert cv.UMat(rows=1, cols=2, type=cv.CV_8UC1, s=7).get().tolist() == [[7, 7]]


@pytest.mark.parametrize(
    "window", [((1, 4),), ((1, 4), (2, 7)), ((2, 1, 5, 3),), ([(1, 4), (2, 7)],), ([1, 4], [2, 7])]
)
def test_windows_match_cv2_and_share_memory(random_image, window):
    image = random_image((6, 9, 3))
    parent = cv.UMat(image)
    view, theirs = cv.UMat(parent, *window), cv2.UMat(cv2.UMat(image), *window)
    assert_matches(view, theirs.get())
    assert (view.offset, view.step) == (theirs.offset, 27)
    assert (view.isContinuous(), view.isSubmatrix()) == (theirs.isContinuous(), theirs.isSubmatrix())
    view.setTo((1, 2, 3))
    assert parent.get()[1, 2].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((np.zeros((3, 3)), (0, 4)), r"range of axis 0 is \(0, 4\); expected one within \(0, 3\)"),
        ((np.zeros(3, np.complex64),), "complex64"),
        ((-1, 3, cv.CV_8U), "rows is -1"),
        ((3, 3, 31), "type is 31"),
        (("text",), "arguments"),
        ((2**20, 2**20, cv.CV_8UC4), "largest buffer"),
        ((3, 2**31 - 1, cv.CV_32F), "limit"),
    ],
)
def test_bad_constructors(args, message):
    with pytest.raises(cv.error, match=f"UMat.*{message}"):
        cv.UMat(*args)


def test_views_know_their_parent(random_image):
    image = random_image((10, 12, 3))
    view = cv.UMat(image)[2:8, 3:9][1:3, 1:]
    assert view.locateROI() == ((12, 10), (4, 3))
    assert_matches(view.adjustROI(1, 100, -1, 1), image[2:, 5:10])
    assert view.locateROI() == ((12, 10), (5, 2))


def test_a_umat_owns_its_pixels(random_image):
    image = random_image((300, 300, 3))
    before, frame = image.copy(), cv.UMat(image)
    image += 1
    frame.get()[:] = 0
    assert_matches(frame, before)


def odd_arrays(image):
    read_only = image.copy()
    read_only.flags.writeable = False
    unaligned = np.ndarray(image.shape, image.dtype, bytearray(image.nbytes + 1), 1)
    unaligned[...] = image
    yield from (image[::2, ::3], image[::-1, ::-1, ::-1], image.transpose(1, 0, 2), np.asfortranarray(image))
    yield from (read_only, unaligned, np.broadcast_to(image[:1, :1], image.shape), image.astype(">u2"))


def test_any_ndarray_goes_in(random_image):
    for array in odd_arrays(random_image((7, 9, 3), np.uint16)):
        assert_matches(cv.UMat(array), array.astype(np.uint16))
        assert_matches(cv.bitwise_not(array), ~array.astype(np.uint16))


def test_dimensions(random_image):
    tensor = random_image((2, 3, 4, 5, 6))
    key = (slice(None), slice(0, 2), slice(None, None, 2), slice(1, 4), slice(None, None, -1))
    assert_matches(cv.bitwise_not(cv.UMat(tensor)[key]), ~tensor[key])
    assert cv.UMat(tensor[0, 0, :, :, :1]).get().shape == (4, 5)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda frame: pickle.loads(pickle.dumps(frame)), cv.UMat.clone]
)
def test_copies_are_separate(random_image, clone):
    image = random_image((5, 7, 3))
    view = Guarded(image).view
    other = clone(view)
    view.setTo((0, 0, 0))
    assert isinstance(other, cv.UMat)
    assert_matches(other, image)


def test_handles(monkeypatch):
    # Handing out the queue ends overlap, which later tests should still have.
    monkeypatch.setattr(selection.current().queues, "_may_overlap", selection.current().queues._may_overlap)
    frame = cv.UMat(np.zeros((2, 2)))
    assert frame.handle(cv.ACCESS_READ) == frame[1:].handle(cv.ACCESS_READ) != 0
    assert cv.UMat.context() and cv.UMat.queue()
