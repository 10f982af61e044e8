"""Channels, flips, transposes and concatenation."""

import ctypes
from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

COLOUR = ((3, "uint8"), (3, "uint16"), (3, "float32"))


def _planes(frame: Frame) -> list[np.ndarray]:
    return [frame.random((frame.height, frame.width)) for _ in range(frame.cn)]


def _addresses(planes: Any) -> Any:
    pointers = npp.array(ctypes.c_void_p, [plane.data_ptr() for plane in planes])
    pointers.planes = planes
    return pointers


@case("swap channels", inputs=2, overwrites=1, kinds=COLOUR, tags=("headline",))
def swap(cv: Any, a: Any, out: Any) -> Any:
    return cv.mixChannels([a], [out], [0, 2, 1, 1, 2, 0])


@swap.npp
def _(a: Any, out: Any) -> Any:
    return npp.call(f"nppiSwapChannels_{npp.kind(a)}R", a, out, npp.size(a), npp.array(ctypes.c_int, (2, 1, 0)))


@case("split", kinds=(*COLOUR, (4, "uint8")))
def split(cv: Any, a: Any) -> Any:
    return cv.split(a)


@split.npp
def _(a: Any) -> Any:
    planes = a.permute(2, 0, 1).contiguous()
    return npp.call(f"nppiCopy_{npp.kind(a)}P{a.shape[2]}R", a, _addresses(planes), npp.step(planes[0]), npp.size(a))


@case("merge", inputs=_planes, kinds=(*COLOUR, (4, "uint8")))
def merge(cv: Any, *planes: Any) -> Any:
    return cv.merge(planes)


@merge.npp
def _(*planes: Any) -> Any:
    out = planes[0].new_empty((*planes[0].shape, len(planes)))
    name = f"nppiCopy_{npp.kind(out).replace('_', f'_P{len(planes)}')}R"
    return npp.call(name, _addresses(planes), npp.step(planes[0]), out, npp.size(out))


@case("extractChannel", kinds=COLOUR)
def extract(cv: Any, a: Any) -> Any:
    return cv.extractChannel(a, 0)


@extract.npp
def _(a: Any) -> Any:
    return npp.call(f"nppiCopy_{npp.kind(a)}C1R", a, a.new_empty(a.shape[:2]), npp.size(a))


@case("insertChannel", inputs=lambda frame: [_planes(frame)[0], frame.random()], kinds=COLOUR)
def insert(cv: Any, plane: Any, a: Any) -> Any:
    return cv.insertChannel(plane, a, 0)


insert.npp(lambda plane, a: npp.call(f"nppiCopy_{npp.kind(a).replace('_', '_C1')}R", plane, a, npp.size(a)))


@case("flip")
def flip(cv: Any, a: Any) -> Any:
    return cv.flip(a, 1)


flip.npp(lambda a: npp.call(f"nppiMirror_{npp.kind(a)}R", a, a.clone(), npp.size(a), 1))


@case("transpose", tags=("headline",))
def transpose(cv: Any, a: Any) -> Any:
    return cv.transpose(a)


@transpose.npp
def _(a: Any) -> Any:
    return npp.call(f"nppiTranspose_{npp.kind(a)}R", a, a.transpose(0, 1).contiguous(), npp.size(a))


@case("transposeND", inputs=lambda frame: [frame.random((32, 128, 56, 56))], kinds=((1, "float32"),), size=(56, 56))
def channels_last(cv: Any, a: Any) -> Any:
    return cv.transposeND(a, (0, 2, 3, 1))


channels_last.torch(lambda a: a.permute(0, 2, 3, 1).contiguous())
case("rotate")(lambda cv, a: cv.rotate(a, cv.ROTATE_90_CLOCKWISE)).torch(lambda a: a.rot90(-1).contiguous())
case("repeat")(lambda cv, a: cv.repeat(a, 1, 2))
case("hconcat", inputs=2)(lambda cv, a, b: cv.hconcat([a, b]))
case("vconcat", inputs=2)(lambda cv, a, b: cv.vconcat([a, b]))
case("setIdentity", kinds=((1, "float32"),))(lambda cv, a: cv.setIdentity(a))
