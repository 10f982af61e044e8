"""Statistics. A number that Python reads is read on every side."""

import ctypes
from typing import Any

import numpy as np

from benchmarks import npp
from benchmarks.case import Frame, case

GRAY = ((1, "uint8"), (1, "uint16"), (1, "float32"))
CLOSE: dict[str, Any] = {"tolerance": 1e-6, "relative": True}


def _doubles(like: Any, count: int) -> Any:
    import torch

    return torch.empty(count, dtype=torch.float64, device=like.device)


def _then_read(call: Any, results: Any) -> Any:
    return npp.chain(call, results.tolist)


@case("minMaxLoc", kinds=GRAY, tags=("headline",))
def min_max_loc(cv: Any, a: Any) -> Any:
    return cv.minMaxLoc(a)


@min_max_loc.npp
def _(a: Any) -> Any:
    out = _doubles(a, 4)
    name = f"nppiMinMaxIndx_{npp.kind(a)}R"
    return _then_read(npp.call(name, a, npp.size(a), out[0:], out[1:], out[2:], out[3:], npp.scratch()), out)


@case("meanStdDev", kinds=(*GRAY, (3, "uint8")), tags=("headline",), **CLOSE)
def mean_std_dev(cv: Any, a: Any) -> Any:
    mean, deviation = cv.meanStdDev(a)
    return (mean, deviation) if isinstance(mean, np.ndarray) else (mean.get(), deviation.get())


@mean_std_dev.npp
def _(a: Any) -> Any:
    out = _doubles(a, 2)
    return _then_read(npp.call(f"nppiMean_StdDev_{npp.kind(a)}R", a, npp.size(a), npp.scratch(), out, out[1:]), out)


@case("sumElems", **CLOSE)
def sum_elems(cv: Any, a: Any) -> Any:
    return cv.sumElems(a)


@sum_elems.npp
def _(a: Any) -> Any:
    out = _doubles(a, 4)
    return _then_read(npp.call(f"nppiSum_{npp.kind(a)}R", a, npp.size(a), npp.scratch(), out), out)


@case("mean", **CLOSE)
def mean(cv: Any, a: Any) -> Any:
    return cv.mean(a)


@mean.npp
def _(a: Any) -> Any:
    out = _doubles(a, 4)
    return _then_read(npp.call(f"nppiMean_{npp.kind(a)}R", a, npp.size(a), npp.scratch(), out), out)


@case("norm L2", **CLOSE)
def norm(cv: Any, a: Any) -> Any:
    return cv.norm(a)


@norm.npp
def _(a: Any) -> Any:
    out = _doubles(a, 4)
    return _then_read(npp.call(f"nppiNorm_L2_{npp.kind(a)}R", a, npp.size(a), out, npp.scratch()), out)


@case("norm INF of a difference", inputs=2, **CLOSE)
def norm_inf(cv: Any, a: Any, b: Any) -> Any:
    return cv.norm(a, b, cv.NORM_INF)


@norm_inf.npp
def _(a: Any, b: Any) -> Any:
    out = _doubles(a, 4)
    return _then_read(npp.call(f"nppiNormDiff_Inf_{npp.kind(a)}R", a, b, npp.size(a), out, npp.scratch()), out)


@case("PSNR", inputs=2, **CLOSE)
def psnr(cv: Any, a: Any, b: Any) -> Any:
    return cv.PSNR(a, b)


@psnr.npp
def _(a: Any, b: Any) -> Any:
    out = _doubles(a, 4)
    return _then_read(npp.call(f"nppiPSNR_{npp.kind(a)}R", a, b, npp.size(a), out, npp.scratch()), out)


@case("countNonZero", kinds=GRAY)
def count_non_zero(cv: Any, a: Any) -> Any:
    return cv.countNonZero(a)


@count_non_zero.npp
def _(a: Any) -> Any:
    out, number = _doubles(a, 1), ctypes.c_float if a.is_floating_point() else ctypes.c_uint8
    name = f"nppiCountInRange_{npp.kind(a)}R"
    return _then_read(npp.call(name, a, npp.size(a), out, number(1), number(255), npp.scratch()), out)


def _sparse(frame: Frame) -> list[np.ndarray]:
    return [(frame.random(dtype=np.uint8) < 13).astype(frame.dtype)]


@case("findNonZero", inputs=_sparse, kinds=((1, "uint8"), (1, "float32")))
def find_non_zero(cv: Any, a: Any) -> Any:
    return cv.findNonZero(a)


find_non_zero.torch(lambda a: a.nonzero())


@case("normalize MINMAX", tolerance=1)
def normalize(cv: Any, a: Any) -> Any:
    return cv.normalize(a, None, 10, 200, cv.NORM_MINMAX)


for dim, lines in enumerate(("columns", "rows")):
    summed = case(f"reduce SUM of {lines}", tolerance=1e-4, relative=True)
    summed(lambda cv, a, dim=dim: cv.reduce(a, dim, cv.REDUCE_SUM, dtype=cv.CV_32F)).torch(
        lambda a, dim=dim: a.sum(dim)
    )
    found = case(f"reduceArgMax of {lines}", kinds=((1, "float32"), (1, "uint8")))
    found(lambda cv, a, dim=dim: cv.reduceArgMax(a, dim)).torch(lambda a, dim=dim: a.argmax(dim))
