"""Odd arrays and arguments give cv2's result or a cv.error, never anything else."""

import dataclasses

import cv2
import numpy as np
import pytest
from api.calls import arrays_for, assert_same, call, every, inputs_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support import random_array

import cvcl as cv

JUNK = [None, "text", b"1", object(), -1, 0, 2**31, 2**70, -(2**40), 1e300, float("nan"), float("inf"), 1j, True]
JUNK += [(), [], {}, (None, None), (0, 0), (-3, -3), (2**31 - 1, 2**31 - 1), (1.5, "a"), [[1, 2], [3]], (1,) * 9]
JUNK += [np.zeros(0), np.zeros((0, 3, 3), np.uint8), np.array("a"), np.array([None]), np.zeros((2, 2), complex)]
SHAPES = [(), (1,), (5,), (1, 1), (1, 7), (7, 1), (1, 1, 3), (2, 3, 1), (3, 2, 2), (4, 6, 5), (0, 4), (2, 3, 4, 5)]
DTYPES = [np.uint8, np.int8, np.uint16, np.int32, np.int64, np.float16, np.float32, np.float64, bool]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def outcome(example, arrays):
    try:
        return call(example, arrays)
    except cv.error as failure:
        assert "could not build" not in str(failure) and "could not run" not in str(failure), failure
        return failure


@pytest.fixture
def no_kernels(monkeypatch):
    """Stop each call at its first launch: what follows the checks is the slow part, and other tests have it."""

    def stop(*_, **__):
        raise cv.error("passed its checks")

    monkeypatch.setattr("cvcl.engine.plan.Plan.__init__", stop)


@every(lambda example: not example.name.startswith("set"))
def test_junk_in_any_argument_is_a_cv_error(example, rng, no_kernels):
    first = example.name.startswith(("UMat.", "CLAHE.")) and bool(inputs_of(example))
    for junk in JUNK:
        spoiled = [dataclasses.replace(example, kwargs=example.kwargs | {name: junk}) for name in example.kwargs]
        for at in range(first, len(example.args)):
            spoiled.append(dataclasses.replace(example, args=(*example.args[:at], junk, *example.args[at + 1 :])))
        for each in spoiled:
            try:
                outcome(each, arrays_for(each, rng))
            except Exception as failure:
                failure.add_note(f"{each.name}{each.args} {each.kwargs}")
                raise


@every(inputs_of)
def test_odd_arrays_pass_the_checks_or_are_a_cv_error(example, rng, no_kernels):
    usual = arrays_for(example, rng)
    for shape in SHAPES:
        for dtype in (None, *rng.choice(np.array(DTYPES, object), 2)):
            odd = [random_array(rng, shape, dtype or each.dtype) for each in usual]
            for arrays in (odd, odd[:1] + usual[1:], usual[:1] + odd[1:]):
                outcome(example, list(map(np.asarray, arrays)))


@every(inputs_of)
def test_tiny_and_odd_sizes_match_cv2(example):
    @settings(max_examples=4)
    @given(st.integers(1, 9), st.integers(1, 40))
    def check(rows, cols):
        against_cv2(example, arrays_for(example, np.random.default_rng(cols), 2 * rows, 2 * cols))

    check()


@pytest.mark.full
@every(inputs_of)
def test_any_shape_and_dtype_runs_or_is_a_cv_error(example):
    @settings(max_examples=8)
    @given(st.sampled_from(SHAPES), st.sampled_from(DTYPES))
    def check(shape, dtype):
        rng = np.random.default_rng(0)
        outcome(example, [np.asarray(random_array(rng, shape, dtype)) for _ in inputs_of(example)])

    check()


def against_cv2(example, arrays):
    result = outcome(example, [each.copy() for each in arrays])
    if example.not_in_cv2 or example.random or example.name.startswith("UMat."):
        return
    try:
        expected = call(example, arrays, cv2)
    except cv2.error:
        return
    assert not isinstance(result, cv.error), result
    assert_same(result, expected, example.max_diff, example.rtol)
