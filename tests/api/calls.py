"""Running the catalog's examples with their arrays made, placed and compared in different ways."""

import inspect

import cv2
import numpy as np
import pytest
from catalog import EXAMPLES, Input
from support import assert_matches

import cvcl as cv

ROWS, COLS = 22, 38


def ids(example):
    return example.name


def every(condition=lambda example: True):
    return pytest.mark.parametrize("example", [each for each in EXAMPLES if condition(each)], ids=ids)


def like_cv2(example):
    """Whether cv2 has this call, with the same result."""
    return not (example.not_in_cv2 or example.random or example.name.startswith("UMat."))


def walk(nested, change):
    if isinstance(nested, (list, tuple)):
        return type(nested)(walk(each, change) for each in nested)
    if isinstance(nested, dict):
        return {key: walk(each, change) for key, each in nested.items()}
    return change(nested)


def leaves(nested):
    found = []
    if hasattr(nested, "_fields"):
        nested = tuple(nested)
    walk(nested, found.append)
    return found


def inputs_of(example):
    return [each for each in leaves((_plain(example.args), example.kwargs)) if isinstance(each, Input)]


def _plain(args):
    return [each for each in args if not hasattr(each, "_fields")]


def arrays_for(example, rng, rows=ROWS, cols=COLS):
    return [each.make(rng, rows, cols) for each in inputs_of(example)]


def filled(example, arrays):
    """The example's arguments with these arrays in the places of its inputs."""
    waiting = iter(arrays)

    def fill(each):
        if isinstance(each, Input):
            return next(waiting)
        return each.copy() if isinstance(each, np.ndarray) else each

    args = [each if hasattr(each, "_fields") else walk(each, fill) for each in example.args]
    return args, walk(example.kwargs, fill)


def call(example, arrays, module=cv, **more):
    args, kwargs = filled(example, arrays)
    if example.name.startswith("UMat.") and args and hasattr(args[0], "shape") and type(args[0]) is not cv.UMat:
        args[0] = cv.UMat(args[0])
    if "dst" in more and (position := dst_position(example)) < len(args):
        args[position] = more.pop("dst")
    if example.random:
        module.setRNGSeed(1)
    return example.function(module)(*args, **kwargs | more)


def dst_position(example):
    names = list(inspect.signature(example.function(cv)).parameters)
    return names.index("dst") if "dst" in names else None


def takes_dst(example):
    """Whether the example leaves `dst` free for a test to fill."""
    # The `dst` of split is a list, and belongs to its other form.
    position = None if example.name == "split" else dst_position(example)
    free = position is not None and "dst" not in example.kwargs and not example.writes
    return free and (position >= len(example.args) or example.args[position] is None) and bool(inputs_of(example))


def values(result):
    """A result as a flat list of ndarrays."""
    items = [each.get() if isinstance(each, (cv.UMat, cv2.UMat)) else each for each in leaves(result)]
    return [np.array(each) for each in items if isinstance(each, (np.ndarray, np.generic, int, float))]


def assert_same(result, expected, max_diff=0, rtol=0):
    for ours, theirs in zip(values(result), values(expected), strict=True):
        assert_matches(ours.reshape(theirs.shape) if (*ours.shape, 1) == theirs.shape else ours, theirs, max_diff, rtol)


def image_in(result):
    """The result that `dst` receives."""
    return next((each for each in leaves(result) if isinstance(each, (np.ndarray, cv.UMat))), None)
