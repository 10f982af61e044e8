"""What holds for every public function, on the catalog's examples."""

import inspect

import cv2
import numpy as np
import pytest
from api.calls import arrays_for, assert_same, call, every, image_in, inputs_of, like_cv2, takes_dst, values
from catalog import EXAMPLES
from support import Guarded, full, placed

import cvcl as cv
from cvcl.runtime import selection

# These start, stop or describe things, and have tests of their own.
NO_PIXELS = {"fuse", "profile", "from_dlpack", "CV_MAKETYPE"}
# The order of a float sum follows the layout.
ORDER = {"rtol": 1e-6}
# Device memory for each byte of a call's arrays and results. On noise, every other pixel lies on a contour, and a
# correlation through the DFT holds padded float32 spectra of uint8 images.
MEMORY = {"findContours": 64, "filter2D": 16, "matchTemplate": 16, "dnn.conv2d": 8}
# Tables and a reduction's totals, which all calls share.
SHARED_BYTES = 3 << 19


def test_every_public_function_has_an_example():
    def functions(module, prefix=""):
        return {prefix + name for name, each in vars(module).items() if inspect.isfunction(each) and name[0] != "_"}

    missing = (functions(cv) | functions(cv.dnn, "dnn.")) - NO_PIXELS - {each.name for each in EXAMPLES}
    assert not {name for name in missing if getattr(cv, name, cv.dnn).__name__ and not is_file_function(name)}


def is_file_function(name):
    return getattr(getattr(cv, name, None), "__module__", "").startswith("cvcl.imgcodecs")


@every(like_cv2)
def test_matches_cv2(example, rng):
    arrays = arrays_for(example, rng)
    expected = call(example, [each.copy() for each in arrays], cv2)
    assert_same(call(example, arrays), expected, example.max_diff, example.rtol)


@every(inputs_of)
def test_views_give_the_same_and_stay_intact(example, rng):
    arrays = arrays_for(example, rng)
    expected = values(call(example, [each.copy() for each in arrays]))
    guards = [Guarded(each) if each.ndim > 1 else None for each in arrays]
    # Without their parents, which filters would read.
    views = [guard.view[None][0] if guard else cv.UMat(each) for guard, each in zip(guards, arrays, strict=True)]
    assert_same(call(example, views), expected, **ORDER)
    for guard, before in zip(guards, arrays, strict=True):
        if guard:
            guard.assert_intact()
            assert example.writes or np.array_equal(guard.view, before, equal_nan=True)


@every(inputs_of)
def test_fused_gives_the_same(example, rng):
    arrays = arrays_for(example, rng)
    expected = values(call(example, [each.copy() for each in arrays]))
    assert_same(cv.fuse(lambda *given: call(example, given))(*arrays), expected)


@every(inputs_of)
def test_a_result_never_changes(example, rng):
    arrays = arrays_for(example, rng)
    expected = values(call(example, [each.copy() for each in arrays]))
    result = call(example, arrays)
    if not example.writes:
        for each in arrays:
            each[...] = 0
    call(example, arrays_for(example, rng))
    assert_same(result, expected)


@every(takes_dst)
def test_dst_is_written_and_nothing_around_it(example, rng):
    arrays = arrays_for(example, rng)
    expected = np.asarray(image_in(call(example, arrays)))
    guard, host = Guarded(np.zeros_like(expected)), np.zeros_like(expected)
    for dst in (guard.view if expected.ndim > 1 else cv.UMat(host), host):
        assert image_in(call(example, arrays, dst=dst)) is dst
        assert_same(dst, expected)
    guard.assert_intact()


@every(takes_dst)
@pytest.mark.parametrize("how", ["umat", "ndarray"])
def test_dst_may_overlap_any_source(example, rng, how):
    arrays = arrays_for(example, rng)
    like = np.asarray(image_in(call(example, arrays)))
    for at, source in enumerate(arrays):
        if (source.dtype, source.shape[2:], source.ndim) != (like.dtype, like.shape[2:], like.ndim) or like.ndim < 2:
            continue
        for shift in (0, 1):
            canvas = np.zeros((*np.maximum(source.shape[:2], like.shape[:2]) + 1, *like.shape[2:]), like.dtype)
            inside, target = np.s_[: len(source), : source.shape[1]], np.s_[shift:, shift:]
            canvas[inside] = source
            separate = canvas[target][: len(like), : like.shape[1]].copy()
            call(example, arrays, dst=separate)
            canvas = placed(canvas, how)
            dst = canvas[target][: len(like), : like.shape[1]]
            call(example, [*arrays[:at], canvas[inside][None][0], *arrays[at + 1 :]], dst=dst)
            assert_same(dst, separate)


@every(inputs_of)
@pytest.mark.parametrize("size", [(270, 480), full((720, 960))], ids=str)
def test_memory_is_in_proportion_and_is_given_back(example, rng, size):
    arrays = [cv.UMat(each) for each in arrays_for(example, rng, *size)]
    pool = selection.current().pool
    pool.clear()
    with cv.profile() as profile:
        result = call(example, arrays)
    own = sum(each.nbytes for each in values([arrays, result]))
    assert sum(profile.allocations) <= MEMORY.get(example.name, 4) * own + SHARED_BYTES
    del result
    assert sum(profile.allocations) - pool.held <= SHARED_BYTES
