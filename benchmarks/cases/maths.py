"""Powers, logarithms, coordinates and random numbers."""

import ctypes
from functools import partial
from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case
from benchmarks.cases.arithmetic import npp_elementwise

FLOATS = ((3, "float32"), (1, "float32"), (1, "float64"))
SEPIA = np.array([[0.131, 0.534, 0.272, 0], [0.168, 0.686, 0.349, 0], [0.189, 0.769, 0.393, 0]], np.float32)
HOMOGRAPHY = np.array([[1, 0.2, 3], [0.1, 2, 4], [1e-3, 0, 1]])

floats = partial(case, kinds=FLOATS, tolerance=1e-5)


def _positive(frame: Frame) -> list[np.ndarray]:
    return [frame.random() + 0.01]


floats("sqrt")(lambda cv, a: cv.sqrt(a)).npp(npp_elementwise("Sqrt"))
floats("exp")(lambda cv, a: cv.exp(a)).npp(npp_elementwise("Exp"))
floats("log", inputs=_positive)(lambda cv, a: cv.log(a)).npp(npp_elementwise("Ln"))
floats("pow 2")(lambda cv, a: cv.pow(a, 2)).npp(npp_elementwise("Sqr"))
floats("pow 2.2")(lambda cv, a: cv.pow(a, 2.2)).torch(lambda a: a.pow(2.2))
floats("scaleAdd", inputs=2)(lambda cv, a, b: cv.scaleAdd(a, 0.3, b)).torch(lambda a, b: b.add(a, alpha=0.3))
floats("magnitude", inputs=2)(lambda cv, x, y: cv.magnitude(x, y)).torch(lambda x, y: x.hypot(y))
floats("phase", inputs=2, tolerance=2e-4)(lambda cv, x, y: cv.phase(x, y)).torch(lambda x, y: y.atan2(x))
floats("cartToPolar", inputs=2, tolerance=2e-4)(lambda cv, x, y: cv.cartToPolar(x, y))
floats("polarToCart", inputs=2)(lambda cv, r, angle: cv.polarToCart(r, angle)).torch(
    lambda r, angle: (r * angle.cos(), r * angle.sin())
)
floats("patchNaNs")(lambda cv, a: cv.patchNaNs(a, 0)).torch(lambda a: a.nan_to_num_(0))
floats("finiteMask")(lambda cv, a: cv.finiteMask(a))
floats("checkRange")(lambda cv, a: cv.checkRange(a)[1]).torch(lambda a: a.isfinite().all())
floats("perspectiveTransform", kinds=((2, "float32"),))(lambda cv, a: cv.perspectiveTransform(a, HOMOGRAPHY))


@case("transform", kinds=((3, "uint8"), (3, "uint16"), (3, "float32")), tolerance=1)
def transform(cv: Any, a: Any) -> Any:
    return cv.transform(a, SEPIA)


@transform.npp
def _(a: Any) -> Any:
    name = f"nppiColorTwist{'' if a.is_floating_point() else '32f'}_{npp.kind(a)}R"
    return npp.call(name, a, a.clone(), npp.size(a), npp.array(ctypes.c_float, SEPIA.ravel().tolist()))


# Each library has numbers of its own, so these check the range, which is all that a tolerance can.
uniform = case("randu", kinds=((3, "float32"), (3, "uint8")), tolerance=5)(lambda cv, a: cv.randu(a, (10,), (20,)))
uniform.reference(lambda a: np.full_like(a, 15))
uniform.torch(lambda a: a.uniform_(10, 20) if a.is_floating_point() else a.random_(10, 20))
normal = case("randn", kinds=((3, "float32"),), tolerance=7)(lambda cv, a: cv.randn(a, (15,), (1,)))
normal.reference(lambda a: np.full_like(a, 15))
normal.torch(lambda a: a.normal_(15, 1))
