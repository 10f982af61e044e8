"""Gray, channel order and YUV 4:2:0."""

import ctypes
from typing import Any

from benchmarks import npp
from benchmarks.case import case

_BGR = ((3, "uint8"),)


@case(
    "BGR to gray", kinds=((3, "uint8"), (4, "uint8"), (3, "uint16"), (3, "float32")), tolerance=1e-6, tags=("headline",)
)
def gray(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_BGR2GRAY)


@gray.npp
def _(a: Any) -> Any:
    name = f"nppiRGBToGray_{npp.kind(a).replace('C4', 'AC4')}C1R"
    return npp.call(name, a, a.new_empty(a.shape[:2]), npp.size(a))


@case("BGR to RGBA", kinds=((3, "uint8"), (3, "uint16"), (3, "float32")))
def rgba(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_BGR2RGBA)


@rgba.npp
def _(a: Any) -> Any:
    order = npp.array(ctypes.c_int, (2, 1, 0, 3))
    alpha = ctypes.c_float(1) if a.is_floating_point() else 255
    return npp.call(f"nppiSwapChannels_{npp.kind(a)}C4R", a, a.new_empty((*a.shape[:2], 4)), npp.size(a), order, alpha)


@case("NV12 to BGR", inputs=lambda frame: [frame.nv12()], kinds=_BGR, tags=("headline",))
def from_nv12(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_YUV2BGR_NV12)


@from_nv12.npp
def _(a: Any) -> Any:
    rows = a.shape[0] // 3 * 2
    out = a.new_empty((rows, a.shape[1], 3))
    planes = npp.array(ctypes.c_void_p, (a.data_ptr(), a[rows:].data_ptr()))
    planes.tensor = a
    return npp.call("nppiNV12ToBGR_8u_P2C3R", planes, npp.step(a), out, npp.size(out))


def _i420_planes(a: Any) -> tuple[Any, Any]:
    cols, area = a.shape[1], a.numel() // 3 * 2
    planes = npp.array(ctypes.c_void_p, [a.data_ptr() + offset for offset in (0, area, area // 4 * 5)])
    planes.tensor = a
    return planes, npp.array(ctypes.c_int, (cols, cols // 2, cols // 2))


@case("I420 to BGR", inputs=lambda frame: [frame.nv12()], kinds=_BGR)
def from_i420(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_YUV2BGR_I420)


@from_i420.npp
def _(a: Any) -> Any:
    out = a.new_empty((a.shape[0] // 3 * 2, a.shape[1], 3))
    return npp.call("nppiYCbCr420ToBGR_8u_P3C3R", *_i420_planes(a), out, npp.size(out))


@case("BGR to I420", inputs=lambda frame: [frame.random((frame.height & ~1, frame.width & ~1, 3))], kinds=_BGR)
def to_i420(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_BGR2YUV_I420)


@to_i420.npp
def _(a: Any) -> Any:
    out = a.new_empty((a.shape[0] // 2 * 3, a.shape[1]))
    return npp.call("nppiBGRToYCbCr420_8u_C3P3R", a, *_i420_planes(out), npp.size(a))
