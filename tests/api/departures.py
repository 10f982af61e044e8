"""Where a changed example may differ from cv2. docs/moving-from-cv2.md lists each of these."""

import contextlib
import re
from typing import NamedTuple

import numpy as np
from api.calls import leaves
from api.changes import named

import cvcl as cv

# cv2 takes these, and cvcl says that it does not.
REFUSALS = [
    r": (a|src\d?) is bool",
    r"sqrt: src is u?int",
    r"rotate: rotateCode",
    r"reduce\w*: (dim|axis) is ([23]|.*, -1 to 0)",
    r"reduce: src is \w+ \(\d+, \d+, \d+, \d+\)",
    r"perspectiveTransform: m is \w+ array \(1,",
    r"cvtColor: code is '\w+_(EA|VNG)",
    r"moments: array is uint32",
    r"GaussianBlur: ksize",
    r"applyColorMap: colormap is 'COLORMAP_",
    r"(\w*[bB]lur|\w*[fF]ilter\w*|erode|dilate|morphologyEx|resize): src is (u?int64|uint32|float16)",
    r"filter2D: ddepth is ([7-9]|1\d)",
    r"bilateralFilter: src is",
    r"borderValue is .*expected four equal",
    r"Canny: apertureSize is -1",
    r"findContours: (method is [0349]|mode is 4|image is int32)",
    r"expected finite coordinates",
    r"distanceTransform: dstType",
    # cv2 forgets to check these, and reads their bytes as uint8.
    r"(cvtColorTwoPlane: src.|thresholdWithMask: mask) is",
]

# The error of a float, as a share of the largest value, by its size in bytes. cv2 often has float32 coefficients.
FLOAT_ERROR = {2: 4e-3, 4: 1e-5, 8: 1e-6}
RULES = []


class Allowance(NamedTuple):
    """Values may be `by` apart, plus a `share` of the largest; a share of them, the `outliers`, by anything."""

    by: float = 0
    share: float = 0
    outliers: float = 0


class Call:
    """A call's arguments and changes as attributes, None for those left out, and some facts about them."""

    def __init__(self, arguments, changes):
        vars(self).update(changes | arguments)
        self.first = next((each for each in leaves(arguments) if isinstance(each, np.ndarray)), np.zeros(0))
        self.integers = self.first.dtype.kind != "f"
        depths = [each for each in (self.dtype, self.ddepth, self.sdepth) if isinstance(each, int) and each >= 0]
        self.to_integers = any(each % 32 not in (cv.CV_16F, cv.CV_32F, cv.CV_64F) for each in depths)
        self.numbers = [each for each in leaves(arguments) if isinstance(each, (int, float))]
        operands = [self.src1, self.src2, self.lowerb, self.upperb]
        self.scalars = [
            each for each in operands if isinstance(each, tuple) or getattr(each, "shape", 0) in [(1,), (3,)]
        ]
        self.whole_range = self.values in ("whole range", "extremes")

    def __getattr__(self, _):
        return None


def differs(functions, when=lambda call: True, **allowed):
    """State how far these functions' results may be from cv2's. With no limit given, anything may differ."""
    RULES.append((functions, when, Allowance(**allowed or {"by": np.inf})))


def allowance(name, arguments, changes):
    call, found = Call(arguments, changes), [Allowance()]
    for functions, when, allowed in RULES:
        # Junk meets no condition.
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            found += [allowed] * bool(re.fullmatch(functions, name) and when(call))
    return Allowance(*np.max(found, axis=0))


def is_documented(refusal):
    return any(re.search(each, str(refusal)) for each in REFUSALS)


ARITHMETIC = "add|subtract|absdiff|multiply|divide|addWeighted|scaleAdd|min|max|compare|inRange|bitwise_.*"
NEIGHBOURHOODS = "erode|dilate|morphologyEx|medianBlur|blur|boxFilter"
WARPS = "warpAffine|warpPerspective|remap"
FROM_HUES, LAB = named("COLOR_H(SV|LS)2"), named("COLOR_.*Lab")

# NaN and numbers beyond int32, on their way to integers.
differs(".*", lambda call: call.to_integers and call.values in ("NaN", "infinities"))
differs(".*", lambda call: (call.integers or call.to_integers) and not all(abs(x) < 2**31 - 1 for x in call.numbers))
# Where NaN and infinities spread to follows the order of operations, for which cv2 has no rule.
for each in ("min|max|reduce.*|phase|cartToPolar|i?dft|i?dct|cvtColor|matchTemplate", NEIGHBOURHOODS, WARPS):
    differs(each, lambda call: call.values in ("NaN", "infinities"))
differs("normalize|pow", lambda call: call.values == "infinities")

differs(".*", lambda call: call.outline == ())
# cv2 takes small images for scalars, and some scalars for images.
differs(ARITHMETIC, lambda call: np.prod(call.first.shape[:2]) <= 4 or any(len(each) == 1 for each in call.scalars))
differs(ARITHMETIC, lambda call: call.scalars and (len(call.first) <= 4 or call.first.shape[1:] in [(), (1,)]))
differs(ARITHMETIC, lambda call: call.integers and call.first.itemsize > 2 and call.whole_range)
differs("min|max", lambda call: call.src2.dtype == bool)
differs("multiply|divide|addWeighted|Sobel|Scharr|Laplacian", lambda call: call.to_integers, share=2e-7)
differs("absdiff", lambda call: call.integers and min(np.size(call.src1), np.size(call.src2)) <= 4)
differs("divide", lambda call: call.integers and call.scalars)
differs("checkRange", lambda call: call.integers and (call.minVal % 1 or call.maxVal % 1))
differs("pow", lambda call: call.integers and (call.first.itemsize > 2 or call.first.min() < 0))
differs("pow", lambda call: call.integers and np.float64(call.first.max()) ** call.power >= 2**31)
differs("exp", lambda call: call.first.max() > 88)
differs("phase|cartToPolar", by=0.011)
differs("phase|cartToPolar", lambda call: call.values == "tiny")
differs("perspectiveTransform", lambda call: len(call.m) == 2)
differs("setIdentity", lambda call: not np.size(call.s) and call.s is not None)
differs("reduce", lambda call: call.rtype == cv.REDUCE_PROD and call.integers)
differs("mean|meanStdDev|sumElems", lambda call: call.first.itemsize == 2 and not call.integers, share=1e-5)
differs("meanStdDev", by=1e-6)
differs("norm", lambda call: call.first.itemsize == 8 and call.integers and call.whole_range)
differs("threshold.*|adaptiveThreshold|equalizeHist|blendLinear", lambda call: call.first.ndim == 1)
differs("thresholdWithMask", lambda call: not 0 <= call.thresh < 255)

differs("cvtColor", lambda call: call.code in FROM_HUES and call.integers, by=1)
differs("cvtColor", lambda call: call.code in FROM_HUES and call.first.min() < 0)
differs("cvtColor", lambda call: call.code in LAB and not call.integers, by=0.7)

differs("sepFilter2D|filter2D|bilateralFilter", lambda call: call.integers, by=1)
differs("GaussianBlur", lambda call: call.integers and (call.place == "roi" or call.first.dtype == np.int16), by=1)
differs("filter2D", lambda call: np.ndim(call.kernel) == 0)
differs("blur|boxFilter", lambda call: call.integers and call.first.itemsize == 4 and call.whole_range)
differs("Sobel|Scharr|Laplacian", lambda call: call.to_integers and not call.integers, by=1)
differs("Sobel|Scharr", lambda call: call.integers and abs(call.delta) > 32767)
differs("Sobel", lambda call: call.ksize == 31)
differs("morphologyEx", lambda call: call.first.ndim == 1 and call.iterations == 0)
differs("Canny", lambda call: call.dx is not None and call.whole_range)

differs("resize", lambda call: call.interpolation == cv.INTER_CUBIC and call.integers, by=1)
differs(f"resize|{WARPS}", lambda call: call.integers and call.first.itemsize == 2, by=1)
differs("warpAffine|warpPerspective", lambda call: call.flags % 16 in (0, 6), outliers=0.005)
differs("warpPerspective", lambda call: call.M[2, :2].any() and call.frame, outliers=0.002)
differs(WARPS, lambda call: (call.flags or call.interpolation) % 16 == cv.INTER_CUBIC and call.borderMode > 1)
differs("warpPerspective", lambda call: not np.linalg.det(call.M))
differs(WARPS, lambda call: not abs(call.borderValue) < 1e38)
differs("remap", lambda call: call.map1.dtype == np.int16 and (call.map2 is None or not call.map2.size))
differs("convertMaps", lambda call: call.nninterpolation and call.dstmap1type != cv.CV_16SC2)
differs("pyrDown", lambda call: 2 * call.dstsize[0] > call.first.shape[1] + 1)
differs("getPerspectiveTransform", lambda call: call.solveMethod)

differs("boundingRect|approxPolyDP|convexHull|minAreaRect", lambda call: np.abs(call.first / 1).max() > 1 << 24)
# cv2 leaves the other rows uninitialised.
differs("i?dft", lambda call: call.nonzeroRows and call.flags & cv.DFT_ROWS)
differs("matchTemplate", share=1e-4)
