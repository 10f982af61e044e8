"""Colour conversions and colour maps."""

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


def _conversion(
    name: str, code: str, peer: str, cn: int = 3, out_cn: int = 3, depths: str = "uint8", tolerance: float = 0
) -> None:
    """A case for COLOR_<code>. NPP's `peer` has its own ranges and weights, but does the same work."""

    def inputs(frame: Any) -> list[Any]:
        return [frame.random((frame.height, frame.width & ~1, cn))]

    kinds = tuple((cn, depth) for depth in depths.split())

    @case(name, inputs=inputs, kinds=kinds, tolerance=tolerance)
    def work(cv: Any, a: Any) -> Any:
        return cv.cvtColor(a, getattr(cv, f"COLOR_{code}"))

    @work.npp
    def _(a: Any) -> Any:
        function = f"nppi{peer}_{npp.kind(a)}{'' if cn == out_cn else f'C{out_cn}'}R"
        return npp.call(function, a, a.new_empty((*a.shape[:2], out_cn)), npp.size(a))


_conversion("BGR to HSV", "BGR2HSV", "RGBToHSV")
_conversion("HSV to BGR", "HSV2BGR", "HSVToRGB", tolerance=1)
_conversion("BGR to HLS", "BGR2HLS", "RGBToHLS", tolerance=1)
_conversion("BGR to Lab", "BGR2Lab", "BGRToLab")
_conversion("Lab to BGR", "Lab2BGR", "LabToBGR")
_conversion("BGR to YCrCb", "BGR2YCrCb", "RGBToYCbCr", depths="uint8 uint16")
_conversion("YCrCb to BGR", "YCrCb2BGR", "YCbCrToRGB", depths="uint8 uint16")
_conversion("BGR to YUY2", "BGR2YUV_YUY2", "RGBToYCbCr422", out_cn=2)
_conversion("YUY2 to BGR", "YUV2BGR_YUY2", "YCbCr422ToBGR", cn=2)


@case("Bayer to BGR", kinds=((1, "uint8"), (1, "uint16")))
def demosaic(cv: Any, a: Any) -> Any:
    return cv.cvtColor(a, cv.COLOR_BayerBG2BGR)


@demosaic.npp
def _(a: Any) -> Any:
    out = a.new_empty((*a.shape, 3))
    return npp.call(f"nppiCFAToRGB_{npp.kind(a)}C3R", a, npp.size(a), npp.rect(a), out, 0, 0)


@case("applyColorMap", kinds=((1, "uint8"), (3, "uint8")))
def colour_map(cv: Any, a: Any) -> Any:
    return cv.applyColorMap(a, cv.COLORMAP_JET)


@colour_map.npp
def _(a: Any) -> Any:
    name = f"nppiLUTPalette_{npp.kind(a).replace('8u', '8u24u')}R"
    return npp.call(name, a, a.new_empty((*a.shape[:2], 3)), npp.size(a), a.new_zeros(1024), 8)
