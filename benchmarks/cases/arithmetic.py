"""Element-wise arithmetic, logic, tables and conversions."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

BYTES = ((3, "uint8"), (1, "uint8"), (4, "uint8"))
GAMMA = np.rint(255 * np.linspace(0, 1, 256) ** 0.45).astype(np.uint8)


def npp_elementwise(name: str, scales: bool = False) -> Callable[..., Any]:
    """NPP's function of some images to one like them. With `scales`, its integer form takes a shift."""

    def prepare(a: Any, *rest: Any) -> Any:
        scaled = scales and not a.is_floating_point()
        return npp.call(f"nppi{name}_{npp.kind(a)}R{'Sfs' * scaled}", a, *rest, a.clone(), npp.size(a), *[0] * scaled)

    return prepare


def _binary(function: str, npp_name: str = "", scales: bool = False, **options: Any) -> Any:
    def work(cv: Any, a: Any, b: Any) -> Any:
        return getattr(cv, function)(a, b)

    made = case(function, inputs=2, **options)(work)
    if npp_name:
        made.npp(npp_elementwise(npp_name, scales))
    return made


def _nonzero_pair(frame: Frame) -> list[np.ndarray]:
    return [frame.random(), np.maximum(frame.random(), np.array(1 if frame.dtype[0] == "u" else 0.01, frame.dtype))]


def _with_mask(count: int, frame: Frame) -> list[np.ndarray]:
    return [*(frame.random() for _ in range(count)), frame.random((frame.height, frame.width), np.uint8) & 128]


_binary("add", "Add", True, tags=("headline",))
_binary("subtract", "Sub", True)
_binary("multiply", "Mul", True)
_binary("absdiff", "AbsDiff")
_binary("bitwise_and", "And", kinds=BYTES)
_binary("bitwise_or", "Or", kinds=BYTES)
_binary("bitwise_xor", "Xor", kinds=BYTES)
_binary("min").torch(lambda a, b: a.minimum(b))
_binary("max").torch(lambda a, b: a.maximum(b))
case("divide", inputs=_nonzero_pair)(lambda cv, a, b: cv.divide(a, b)).npp(npp_elementwise("Div", True))
case("bitwise_not", kinds=BYTES)(lambda cv, a: cv.bitwise_not(a)).npp(npp_elementwise("Not"))
case("add, in place", inputs=2)(lambda cv, a, b: cv.add(a, b, a))
case("add a scalar")(lambda cv, a: cv.add(a, (10, 20, 30, 40)))
case("add, masked", inputs=partial(_with_mask, 2))(lambda cv, a, b, mask: cv.add(a, b, mask=mask))
case("multiply by a number")(lambda cv, a: cv.multiply(a, 1.3))
case("addWeighted", inputs=2, tolerance=1)(lambda cv, a, b: cv.addWeighted(a, 0.3, b, 0.7, 2))
case("compare", inputs=2)(lambda cv, a, b: cv.compare(a, b, cv.CMP_GT)).torch(lambda a, b: a > b)
case("inRange")(lambda cv, a: cv.inRange(a, (0.2, 20, 30, 0), (200, 210, 220, 255)))
case("convertScaleAbs", tolerance=1)(lambda cv, a: cv.convertScaleAbs(a, alpha=0.7, beta=-20))
case("copyTo, masked", inputs=partial(_with_mask, 1))(lambda cv, a, mask: cv.copyTo(a, mask))


@case("LUT", kinds=BYTES)
def lut(cv: Any, a: Any) -> Any:
    return cv.LUT(a, GAMMA)


@lut.npp
def _(a: Any) -> Any:
    plane = a.flatten(1)
    return npp.call("nppiLUTPalette_8u_C1R", plane, plane.clone(), npp.size(plane), a.new_tensor(GAMMA), 8)


@case("convertTo float32", kinds=(*BYTES, (1, "uint16")), with_cv2=False)
def convert(cv: Any, a: Any) -> Any:
    return cv.UMat(a).convertTo(cv.CV_32F)


convert.reference(lambda a: a.astype(np.float32))


@convert.npp
def _(a: Any) -> Any:
    return npp.call(f"nppiConvert_{npp.kind(a).replace('_', '32f_')}R", a, a.float(), npp.size(a))


@case("setTo", kinds=BYTES[::2], with_cv2=False)
def fill(cv: Any, a: Any) -> Any:
    return cv.UMat(a).setTo((1, 2, 3, 4))


fill.reference(lambda a: np.broadcast_to(np.arange(1, a.shape[2] + 1, dtype=np.uint8), a.shape))
fill.npp(lambda a: npp.call(f"nppiSet_{npp.kind(a)}R", npp.array(ctypes.c_ubyte, (1, 2, 3, 4)), a, npp.size(a)))
