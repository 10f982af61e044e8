"""What the tests share."""

import numpy as np
import pytest

import cvcl as cv

GUARD = 0xA5


def full(*values):
    """A parameter set that only runs with --full. Each new dtype or channel count is a kernel to build."""
    return pytest.param(*values, marks=pytest.mark.full)


def random_array(rng, shape, dtype=np.uint8):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return rng.uniform(-100, 100, shape).astype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


class Guarded:
    """A ROI, `view`, at an odd offset in an image of guard bytes. Filters read those unless BORDER_ISOLATED is set."""

    def __init__(self, image):
        image = np.atleast_2d(image)
        self._whole = np.empty((image.shape[0] + 3, image.shape[1] + 8, *image.shape[2:]), image.dtype)
        self._whole.view(np.uint8)[...] = 1 if image.dtype == bool else GUARD
        self._whole[1:-2, 3:-5] = image
        self.parent = cv.UMat(self._whole)
        self.view = self.parent[1:-2, 3:-5]
        self.ranges = (1, 1 + image.shape[0]), (3, 3 + image.shape[1])

    def assert_intact(self):
        now = np.asarray(self.parent)
        now[1:-2, 3:-5] = self._whole[1:-2, 3:-5]
        assert now.tobytes() == self._whole.tobytes(), "bytes around the view changed"


def placed(image, how):
    if how == "ndarray":
        return image
    return Guarded(image).view if how == "roi" and image.ndim > 1 else cv.UMat(image)


def assert_matches(result, expected, max_diff=0, rtol=0):
    """The same shape and dtype, and values within `max_diff + rtol * |expected|`. NaN equals NaN."""
    result = result.get() if isinstance(result, cv.UMat) else result
    expected = np.asarray(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    if max_diff or rtol:
        np.testing.assert_allclose(result.astype(np.float64), expected.astype(np.float64), rtol=rtol, atol=max_diff)
    else:
        np.testing.assert_array_equal(result, expected)
