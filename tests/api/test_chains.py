"""Random programs give the same bits fused and plain. Their steps come from the catalog, so new functions join in."""

import numpy as np
import pytest
from api.calls import arrays_for, call, takes_dst
from catalog import EXAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_matches, random_array

import cvcl as cv

ROWS, COLS = 18, 36


def on_images(example):
    """Whether every array of the example is a plain frame, which any other frame of its kind can replace."""
    arrays = arrays_for(example, np.random.default_rng(0), ROWS, COLS)
    frames = all(each.shape[:2] == (ROWS, COLS) and each.dtype == np.uint8 for each in arrays)
    return frames and arrays and not example.random and not example.writes


CALLS = [each for each in EXAMPLES if on_images(each)]


def as_frame(image):
    """Any uint8 image as one of ROWS x COLS, or None."""
    if image is None or image.dtype != np.uint8 or image.ndim not in (2, 3) or image.shape[2:] not in ((), (3,)):
        return None
    return image if image.shape[:2] == (ROWS, COLS) else cv.resize(image, (COLS, ROWS), interpolation=cv.INTER_NEAREST)


def catalog_call(frames, pick, in_place):
    example = CALLS[pick(len(CALLS))]
    arrays = []
    for wanted in arrays_for(example, np.random.default_rng(0), ROWS, COLS):
        alike = [each for each in frames if each.shape == wanted.shape]
        arrays.append(alike[pick(len(alike))] if alike else wanted)
    more = {"dst": frames[pick(len(frames))]} if in_place and takes_dst(example) else {}
    result = call(example, arrays, **more)
    results = result if isinstance(result, tuple) else [result]
    return as_frame(next((each for each in results if hasattr(each, "reshape")), None))


def write_through_views(a, b):
    a[2:9, 1:20] = cv.bitwise_not(a[1:8, 3:22])


def in_place(a, b):
    a += 3


EDITS = [
    lambda a, b: a[::-1, ::-1],
    lambda a, b: a[..., ::-1],
    lambda a, b: a[..., 1] if a.ndim == 3 else a,
    lambda a, b: as_frame(a[3:-2, 5:-1]),
    lambda a, b: a * 3 + (b if a.shape == b.shape else 1),
    lambda a, b: np.roll(a, 2, 1),
    lambda a, b: cv.add(a, int(cv.sumElems(b)[0]) % 50),
    write_through_views,
    in_place,
]


def program(steps, *frames):
    frames = list(frames)
    for kind, seed in steps:
        pick = np.random.default_rng(seed).integers
        if kind == "edit":
            made = EDITS[pick(len(EDITS))](frames[-1 - pick(2)], frames[pick(len(frames))])
        else:
            made = catalog_call(frames[-4:], pick, kind == "call into dst")
        if made is not None:
            frames.append(made)
    return frames[-2:]


STEPS = st.tuples(st.sampled_from(["call", "call", "edit", "edit", "call into dst"]), st.integers(0, 2**32))


@pytest.mark.parametrize("place", [np.copy, cv.UMat])
@pytest.mark.parametrize("examples", [15, pytest.param(300, marks=pytest.mark.full)])
def test_fused_equals_plain(place, examples):
    @settings(max_examples=examples)
    @given(st.lists(STEPS, min_size=4, max_size=10))
    def check(steps):
        rng = np.random.default_rng(0)
        images = [random_array(rng, shape) for shape in [(ROWS, COLS, 3), (ROWS, COLS)] * 2]
        plain, fused = list(map(place, images)), list(map(place, images))
        expected = program(steps, *plain)
        results = cv.fuse(program)(steps, *fused)
        for ours, theirs in zip(results + fused, expected + plain, strict=True):
            assert type(ours) is type(theirs)
            assert_matches(np.asarray(ours), np.asarray(theirs))

    check()
