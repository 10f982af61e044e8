"""One changed example, run in cv2 and in cvcl."""

import numpy as np
from api import departures
from api.calls import leaves
from api.changes import changed
from api.oracle import BUILDS
from support import Guarded

import cvcl as cv


class Stopped(cv.error):
    """A test ended a call that had passed its checks."""


def outcome(function, *args, **kwargs):
    """The result, or the cv.error about an argument."""
    try:
        return function(*args, **kwargs)
    except cv.error as failure:
        assert "could not build" not in str(failure) and "could not run" not in str(failure), failure
        return failure


def fault(oracle, example, given, changes, may_refuse=False):
    """How cvcl's outcome departs from cv2's result without the docs saying so, or None."""
    ours, theirs, views = changed(given, changes), changed(given, changes), {}
    name, first = next(iter(ours.items()), (None, None))
    if "place" in changes and isinstance(first, np.ndarray) and first.ndim > 1:
        ours[name] = cv.UMat(first)
        if changes["place"] == "roi":
            guarded = Guarded(first)
            ours[name], views[name] = guarded.view, (guarded.parent.get(), *guarded.ranges)
    result = outcome(example.function(cv), **ours)
    refused = isinstance(result, cv.error)
    if isinstance(result, Stopped) or (refused and (may_refuse or departures.is_documented(result))):
        return None
    expected = oracle.ask(example.name, theirs, views)
    if not expected:
        return None
    allowed = departures.allowance(example.name, theirs, changes)
    if allowed.by == np.inf:
        return None
    if refused:
        return f"refused: {result}"
    # Where cv2 differs from CPU to CPU, any of its answers will do.
    found = _difference(example, result, expected[0], allowed)
    others = (each for build in BUILDS[1:] for each in oracle.ask(example.name, theirs, views, build))
    return found if found and all(_difference(example, result, each, allowed) for each in others) else None


def _difference(example, result, expected, allowed):
    if len(leaves(result)) != len(leaves(expected)):
        return f"count: {len(leaves(result))} results; cv2 has {len(leaves(expected))}"
    for at, (ours, theirs) in enumerate(zip(leaves(result), leaves(expected), strict=True)):
        ours, theirs = (np.zeros(0) if each is None else np.asarray(each) for each in (ours, theirs))
        if not ours.size and not theirs.size:
            continue
        # A UMat has no axis for one channel, and cv2 narrows int64 where the values fit.
        if (*ours.shape, 1) == theirs.shape or (*theirs.shape, 1) == ours.shape:
            ours = ours.reshape(theirs.shape)
        theirs = theirs.astype(np.int64) if (ours.dtype.name, theirs.dtype.name) == ("int64", "int32") else theirs
        if (ours.shape, ours.dtype.name) != (theirs.shape, theirs.dtype.name):
            return f"form of result {at}: {ours.dtype} {ours.shape}; cv2 has {theirs.dtype} {theirs.shape}"
        floats = theirs.dtype.kind == "f"
        largest = np.abs(theirs[np.isfinite(theirs)].astype(float)).max(initial=0)
        # An example's tolerance of a whole level is for integers.
        stated = 0 if floats and example.max_diff >= 1 else example.max_diff
        share = max(allowed.share, departures.FLOAT_ERROR[theirs.itemsize] if floats else 0)
        limit = max(allowed.by, stated) + largest * share
        wrong = ~np.isclose(ours.astype(np.longdouble), theirs.astype(np.longdouble), example.rtol, limit, True)
        if wrong.sum() > np.ceil(allowed.outliers * wrong.size):
            where = tuple(np.argwhere(wrong)[0].tolist())
            count = f"{wrong.sum()} of {wrong.size} {ours.dtype}"
            return f"values of result {at}: {count} differ; {ours[where]} at {where}, cv2 has {theirs[where]}"
    return None
