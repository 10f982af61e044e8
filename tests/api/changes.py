"""The ways in which a catalog example can be changed: its arrays, and each parameter that cv2 gives its function."""

import re

import cv2
import numpy as np
from api.calls import COLS, ROWS, inputs_of, walk
from catalog import BGR, GRAY, MASK, Input, noise
from support import random_array

import cvcl as cv

DTYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "?"]
JUNK = [None, "text", b"1", object(), -1, 0, 2**31, 2**70, -(2**40), 1e300, float("nan"), float("inf"), 1j, True]
JUNK += [(), [], {}, (None, None), (0, 0), (-3, -3), (2**31 - 1, 2**31 - 1), (1.5, "a"), [[1, 2], [3]], (1,) * 9]
JUNK += [np.zeros(0), np.zeros((0, 3, 3), np.uint8), np.array("a"), np.array([None]), np.zeros((2, 2), complex)]
ODD_SHAPES = [(), (1,), (5,), (1, 1), (1, 7), (7, 1), (1, 1, 3), (2, 3, 1), (3, 2, 2), (4, 6, 5), (0, 4), (2, 3, 4, 5)]


def sprinkled(*specials):
    def values(rng, like):
        chosen = (rng.random(like.shape) < 0.02) & (like.dtype.kind == "f")
        return np.where(chosen, rng.choice(specials, like.shape), like)

    return values


VALUES = {
    "whole range": lambda rng, like: random_array(rng, like.shape, like.dtype),
    "ties": lambda rng, like: rng.integers(0, 4, like.shape),
    "flat": lambda rng, like: np.full(like.shape, 7),
    "zeros": lambda rng, like: np.zeros(like.shape),
    "sparse": lambda rng, like: like * (rng.random(like.shape) < 0.05),
    "extremes": lambda rng, like: rng.choice(_extremes(like.dtype), like.shape),
    "NaN": sprinkled(np.nan),
    "infinities": sprinkled(np.inf, -np.inf),
    "tiny": sprinkled(0.0, -0.0, 1e-30, -1e-30),
}
FORMS = {
    "1-D": lambda array: array[0] if array.ndim == 2 else array,
    "one channel axis": lambda array: array[..., None] if array.ndim == 2 else array,
    "4-D": lambda array: np.stack([np.atleast_3d(array)] * 2),
    "reversed": lambda array: array[::-1, ::-1] if array.ndim > 1 else array[::-1],
    "column order": np.asfortranarray,
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
}
# These apply to the first array and those of its kind; "last depth" to the last array alone, and "place" to the first.
OF_ARRAYS = {
    "frame": [(1, 1), (1, 9), (9, 1), (2, 2), (3, 5), (6, 4), (17, 33), (32, 64), (6, 531), (131, 70)],
    "depth": DTYPES,
    "last depth": DTYPES,
    "cn": [1, 2, 3, 4, 5, 9],
    "values": list(VALUES),
    "form": list(FORMS),
    "place": ["umat", "roi"],
}


def named(prefix, without="^$"):
    """cvcl's constants of a family."""
    names = [name for name in dir(cv) if re.match(prefix, name) and not re.search(without, name)]
    return sorted({getattr(cv, name) for name in names})


def weights(*shape, dtype=np.float32):
    return (np.sin(np.arange(np.prod(shape)) + 1).reshape(shape) * 3).astype(dtype)


DEPTHS = [-1, *named(r"CV_(\d+[USF]|Bool)$"), cv.CV_32FC3]
NUMBERS = [0, 1, -1, 2, 0.5, -2.75, 1 / 255, 127.5, 255, 300, 70000]
SCALARS = [7, -2.5, 300, 1e10, (5,), (1.5, 2.5), (200, -3, 0.5), (1, 2, 3, 4), (9, 9, 9, 9), np.float64([3, 100, 250])]
SIZES = [(1, 1), (3, 3), (1, 5), (7, 1), (2, 2), (4, 7), (9, 5), (19, 11), (38, 22), (45, 61), (76, 44)]
SIGMAS = [0, -1, 0.1, 0.8, 1.5, 4, 30]
ELEMENTS = [None, np.ones((1, 1), "u1"), np.ones((2, 4), "u1"), np.eye(5, dtype="u1"), np.tri(3, 7, dtype="u1") * 9]
ELEMENTS += [np.zeros((3, 3), "u1"), np.ones(5, "u1"), np.ones((27, 41), "u1"), np.tri(17, dtype="u1")]
LINES = [weights(1), weights(2), weights(1, 5), weights(7, 1, dtype="f8"), weights(45), np.float32([0.25, 0.5, 0.25])]
AFFINE = [np.eye(2, 3), np.float32([[1, 0, 3], [0, 1, -2]]), np.float64([[0, 1, 0], [-1, 0, 21]]), np.zeros((2, 3))]
AFFINE += [np.float64([[2.13, 0.11, -9.3], [0.07, 3.21, -7.9]]), np.float64([[0.131, 0, 15.1], [0, -0.173, 9.2]])]

# By cv2's names. "function.parameter" goes before "parameter"; several names may share a line.
OF_PARAMETERS = {
    "dtype ddepth sdepth sqdepth ktype ltype dstType": DEPTHS,
    "alpha beta gamma scale delta scalefactor val thresh maxval maxValue C R minVal maxVal angle": NUMBERS,
    "threshold1 threshold2 epsilon": [0, 0.5, 20, 99.5, 400, 3000],
    "power": [0, 1, 2, 3, 7, -1, -2, 0.5, -0.5, 1.7],
    "src2 lowerb upperb": [*SCALARS, GRAY, BGR],
    "value borderValue s mean": SCALARS,
    "mask": [None, MASK, GRAY, BGR, noise(1, np.int8), noise(1, bool), Input(lambda _, *size: np.zeros(size, "u1"))],
    "angleInDegrees normalize swapRB crop nninterpolation oriented closed clockwise returnPoints conjB lastIndex "
    "binaryImage L2gradient quiet accumulate": [False, True],
    # BORDER_TRANSPARENT would show cv2's uninitialised memory.
    "borderMode": range(5),
    "borderType": [*range(5), cv.BORDER_ISOLATED, cv.BORDER_REFLECT | cv.BORDER_ISOLATED],
    "hint": named("ALGO_HINT"),
    "cmpop": named("CMP_"),
    "lut": [weights(256), weights(1, 256, dtype="i2"), weights(256, 1, 3, dtype="f8"), weights(65536, dtype="i1")],
    "transform.m perspectiveTransform.m": [
        weights(*shape) for shape in [(1, 2), (1, 3), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4), (4, 5), (5, 6)]
    ],
    "top bottom left right": [0, 1, 7, 100],
    "code": named("COLOR_"),
    "dstCn": [1, 2, 3, 4],
    "colormap": named("COLORMAP_"),
    "userColor": [weights(256, 1, dtype="i1").view("u1"), weights(1, 256, 3, dtype="i1").view("u1")],
    "gemm.flags": range(8),
    "ksize dsize size": SIZES,
    "medianBlur.ksize Sobel.ksize Laplacian.ksize spatialGradient.ksize getDerivKernels.ksize getGaussianKernel.ksize "
    "apertureSize blockSize d": [-1, 0, 1, 2, 3, 5, 7, 9, 15, 31],
    "sigma sigmaX sigmaY sigmaColor sigmaSpace": SIGMAS,
    "anchor": [(0, 0), (1, 0), (2, 2), (-1, 1)],
    "kernel": ELEMENTS,
    "filter2D.kernel": [*LINES, weights(2, 2), weights(5, 5, dtype="i4"), weights(4, 7, dtype="f8"), np.zeros((3, 3))],
    "kernelX kernelY": LINES,
    "dx dy": [0, 1, 2, 3],
    "shape op": range(8),
    "iterations": [0, 1, 2, 5],
    "fx fy": [0.1, 0.25, 1 / 3, 0.5, 1, 1.5, 2, 3],
    "interpolation": range(7),
    "remap.interpolation": [*range(5), cv.INTER_LINEAR | cv.WARP_RELATIVE_MAP, cv.WARP_RELATIVE_MAP],
    "warpAffine.flags warpPerspective.flags": [*range(7), *range(cv.WARP_INVERSE_MAP, cv.WARP_INVERSE_MAP + 5)],
    "M": AFFINE,
    "warpPerspective.M": [np.vstack([each, last]) for each in AFFINE for last in ([0, 0, 1], [0.011, -0.007, 0.9])],
    "dstmap1type": [-1, cv.CV_16SC2, cv.CV_32FC1, cv.CV_32FC2],
    "dstsize": [(19, 11), (20, 12), (18, 10), (76, 44), (75, 43), (77, 45)],
    "center offset": [(0, 0), (-3, 7)],
    "solveMethod": named("DECOMP_"),
    "fromTo": [[0, 0], [0, 1, 0, 2], [-1, 1], [2, 0, 1, 0]],
    "coi flipCode rotateCode axis dim": [-2, -1, 0, 1, 2, 3],
    "order": [(0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 2, 3), (2, 3, 0, 1)],
    "ny nx": [1, 2, 5],
    "connectivity": [4, 8],
    "ccltype": named("CCL_"),
    "distanceType": named("DIST_(L1$|L2|C)"),
    "maskSize": named("DIST_MASK"),
    "mode": named("RETR_"),
    "findContours.method": named("CHAIN_"),
    "method": named("TM_"),
    "flags": [0, 1, 2, 3, 4, 5, 6, 16, 17, 18, 20, 32, 33, 35, 37, 64, 65],
    "nonzeroRows": [1, 5, 22, 100],
    "vecsize len": [1, 2, 7, 97, 4097],
    "p": [-100, -1, 0, 5, 99],
    "normType norm_type": [*named("NORM_"), *(cv.NORM_RELATIVE | each for each in (1, 2, 4, 5))],
    "rtype": named("REDUCE_"),
    "type thresholdType": [kind | search for kind in range(5) for search in (0, 8, 16, 128)],
    "adaptiveMethod": named("ADAPTIVE_"),
    "channels": [[0], [2], [1, 0, 1]],
    "histSize": [[1], [7], [300], [3, 1, 5]],
    "ranges": [[10, 200], [-50.5, 50.5], [0, 1], [0, 65536], [0, 100, 5, 255, -9, 300], []],
}
_CHOICES = {name: list(choices) for names, choices in OF_PARAMETERS.items() for name in names.split()}


def _forms(example):
    """The names of all parameters, the required ones and the results, for each signature in cv2's docstring."""
    for listed, returned in re.findall(r"^\w+\((.*)\) -> (.*)$", example.function(cv2).__doc__, re.MULTILINE):
        names, required = re.findall(r"\w+", listed), re.findall(r"\w+", listed.partition("[")[0])
        yield names, required, returned.split(", ")


def signature(example):
    """The example's arguments by cv2's names, and the names of its required and its optional inputs."""
    rng = np.random.default_rng(0)
    for names, required, outputs in _forms(example):
        given = dict(zip(names, example.args, strict=False)) | example.kwargs
        try:
            example.function(cv2)(**walk(given, lambda each: _made(each, rng, (ROWS, COLS))))
        except cv2.error:
            continue
        return given, required, [name for name in names[len(required) :] if name not in outputs]
    raise AssertionError(f"cv2 takes no form of {example}")


def choices(example):
    """What can change in this example, and to what."""
    given, required, optional = signature(example)
    found = dict(OF_ARRAYS) if inputs_of(example) else {}
    for name in (required + optional)[bool(found) :]:
        listed = _CHOICES.get(f"{example.name}.{name}") or _CHOICES.get(name)
        assert listed or name in given, f"{example.name}'s parameter {name} needs a line in OF_PARAMETERS"
        if listed and (not isinstance(given.get(name), Input) or name in ("src2", "mask")):
            found[name] = [*listed, *_spellings(given.get(name, listed[-1]))]
            # None stands for the default. For a required number cv2 reads it as 0, and cvcl refuses it.
            found[name] += [None] * (name in optional)
    return found


def junk(example):
    """Changes that cvcl may refuse, whatever cv2 makes of them."""
    _, required, optional = signature(example)
    found = [{name: each} for name in required + optional for each in JUNK]
    return found + [{"outline": each} for each in ODD_SHAPES if inputs_of(example)]


def _spellings(value):
    """Other ways in which programs write a value."""
    if isinstance(value, tuple):
        return [list(value), np.array(value), tuple(np.array(value))]
    if isinstance(value, list):
        return [tuple(value), np.array(value)]
    if isinstance(value, (int, float)):
        return [np.array(value)[()], np.float32(value), np.array(value), float(value), int(value)]
    return []


def changed(given, changes):
    """Arguments by name, with these changes made and their arrays filled."""
    rng, frame = np.random.default_rng(0), changes.get("frame", (ROWS, COLS))
    given = given | {name: value for name, value in changes.items() if name not in (*OF_ARRAYS, "outline")}
    inputs = []
    walk(given, lambda each: isinstance(each, Input) and inputs.append(each))
    arrays = [each.make(rng, *frame) for each in inputs]
    first = arrays[0] if arrays else None
    for at, (source, array) in enumerate(zip(inputs, arrays, strict=True)):
        if at == 0 or (source is not MASK and array.shape[2:] == first.shape[2:]):
            alike = array.dtype == first.dtype
            if "cn" in changes and array.ndim in (2, 3):
                array = np.dstack([source.make(rng, *frame) for _ in range(changes["cn"])])[..., : changes["cn"]]
                array = np.ascontiguousarray(array[..., 0] if changes["cn"] == 1 else array)
            if alike:
                array = _cast(array, changes.get("depth", array.dtype))
            if alike and "values" in changes:
                array = _cast(VALUES[changes["values"]](rng, array), array.dtype)
        if at and at == len(arrays) - 1:
            array = _cast(array, changes.get("last depth", array.dtype))
        if "outline" in changes:
            array = np.resize(array, changes["outline"])
        arrays[at] = FORMS[changes["form"]](array) if "form" in changes else array
    waiting = iter(arrays)
    return walk(given, lambda each: next(waiting) if isinstance(each, Input) else _made(each, rng, frame))


def _made(each, rng, frame):
    return each.make(rng, *frame) if isinstance(each, Input) else each.copy() if isinstance(each, np.ndarray) else each


def _cast(array, dtype):
    if array.dtype.kind == "f" and np.dtype(dtype).kind != "f":
        array = np.nan_to_num(array).astype(np.int64)
    return array.astype(dtype)


def _extremes(dtype):
    if dtype.kind in "fb":
        return np.array([0, 1, -1, 1e-3, 250], dtype)
    return np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1], dtype)
