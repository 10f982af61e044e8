"""Odd arrays and arguments give cv2's result or a cv.error, never anything else."""

import dataclasses

import cv2
import numpy as np
import pytest
from api.calls import arrays_for, assert_same, call, every, inputs_of, like_cv2
from api.changes import DTYPES, JUNK, ODD_SHAPES, choices, junk, signature
from api.differential import Stopped, fault, outcome
from api.oracle import Oracle
from hypothesis import given, settings
from hypothesis import strategies as st
from support import full, random_array

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def changes_no_setting(example):
    return bool(inputs_of(example)) or not example.name.startswith("set")


def comparable(example):
    return like_cv2(example) and changes_no_setting(example) and example.name != "createCLAHE"


def stop(*_, **__):
    raise Stopped


@pytest.fixture
def no_kernels(monkeypatch):
    """Stop each call before it is planned: what follows the checks is the slow part, and other tests have it."""
    monkeypatch.setattr("cvcl.engine.plan.Plan.__init__", stop)


@pytest.fixture(scope="session")
def oracle():
    if tuple(map(int, cv2.__version__.split(".")[:2])) < (5, 1):
        pytest.skip("needs cv2 5.1, whose behaviour at the edges differs from earlier versions'")
    started = Oracle()
    yield started
    started.close()


@every(lambda example: changes_no_setting(example) and not example.numpys)
def test_junk_in_any_argument_is_a_cv_error(example, rng, no_kernels):
    first = example.name.startswith(("UMat.", "CLAHE.")) and bool(inputs_of(example))
    for value in JUNK:
        spoiled = [dataclasses.replace(example, kwargs=example.kwargs | {name: value}) for name in example.kwargs]
        for at in range(first, len(example.args)):
            spoiled.append(dataclasses.replace(example, args=(*example.args[:at], value, *example.args[at + 1 :])))
        for each in spoiled:
            try:
                outcome(call, each, arrays_for(each, rng))
            except Exception as failure:
                failure.add_note(f"{each.name}{each.args} {each.kwargs}")
                raise


@every(lambda example: inputs_of(example) and not example.numpys)
def test_odd_arrays_pass_the_checks_or_are_a_cv_error(example, rng, no_kernels):
    usual = arrays_for(example, rng)
    for shape in ODD_SHAPES:
        for dtype in (None, *rng.choice(DTYPES, 2)):
            odd = [random_array(rng, shape, dtype or each.dtype) for each in usual]
            for arrays in (odd, odd[:1] + usual[1:], usual[:1] + odd[1:]):
                outcome(call, example, list(map(np.asarray, arrays)))


@every(lambda example: like_cv2(example) and inputs_of(example))
def test_tiny_and_odd_sizes_match_cv2(example):
    @settings(max_examples=4)
    @given(st.integers(1, 9), st.integers(1, 40))
    def check(rows, cols):
        arrays = arrays_for(example, np.random.default_rng(cols), 2 * rows, 2 * cols)
        result = outcome(call, example, [each.copy() for each in arrays])
        try:
            expected = call(example, arrays, cv2)
        except cv2.error:
            return
        assert not isinstance(result, Exception), result
        assert_same(result, expected, example.max_diff, example.rtol)

    check()


@every(comparable)
@pytest.mark.parametrize("sample", [16, full(None)])
def test_one_change_matches_cv2(example, sample, oracle, rng, monkeypatch):
    """By default a sample is tried, and a call that needs another kernel only has to pass its checks."""
    ordinary = [({name: each}, False) for name, listed in choices(example).items() for each in listed]
    spoiled = [(changes, True) for changes in junk(example)]
    if sample:
        call(example, arrays_for(example, rng))
        monkeypatch.setattr("cvcl.runtime.caches.kernel", stop)
        ordinary, spoiled = ([each[at] for at in rng.permutation(len(each))[:sample]] for each in (ordinary, spoiled))
    arguments = signature(example)[0]
    found = [(each, fault(oracle, example, arguments, each, may_refuse)) for each, may_refuse in ordinary + spoiled]
    assert not [each for each in found if each[1]]


@pytest.mark.full
@every(comparable)
def test_several_changes_match_cv2(example, oracle):
    arguments, listed = signature(example)[0], choices(example)

    @settings(max_examples=30)
    @given(st.fixed_dictionaries({}, optional={name: st.sampled_from(each) for name, each in listed.items()}))
    def check(changes):
        assert fault(oracle, example, arguments, changes) is None

    check()


@pytest.mark.full
@every(lambda example: inputs_of(example) and not like_cv2(example) and not example.numpys)
def test_any_shape_and_dtype_runs_or_is_a_cv_error(example):
    @settings(max_examples=8)
    @given(st.sampled_from(ODD_SHAPES), st.sampled_from(DTYPES))
    def check(shape, dtype):
        rng = np.random.default_rng(0)
        outcome(call, example, [np.asarray(random_array(rng, shape, dtype)) for _ in inputs_of(example)])

    check()
