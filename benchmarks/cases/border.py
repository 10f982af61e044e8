"""Borders."""

from typing import Any

from benchmarks import npp
from benchmarks.case import case


@case("border 16", tags=("headline",))
def border(cv: Any, a: Any) -> Any:
    return cv.copyMakeBorder(a, 16, 16, 16, 16, cv.BORDER_REPLICATE | cv.BORDER_ISOLATED)


@border.npp
def _(a: Any) -> Any:
    out = a.new_empty((a.shape[0] + 32, a.shape[1] + 32, *a.shape[2:]))
    return npp.call(f"nppiCopyReplicateBorder_{npp.kind(a)}R", a, npp.size(a), out, npp.size(out), 16, 16)


@case("border 16, constant")
def constant_border(cv: Any, a: Any) -> Any:
    return cv.copyMakeBorder(a, 16, 16, 16, 16, cv.BORDER_CONSTANT | cv.BORDER_ISOLATED, value=(1, 2, 3, 4))


@case("border 16, reflected")
def reflected_border(cv: Any, a: Any) -> Any:
    return cv.copyMakeBorder(a, 16, 16, 16, 16, cv.BORDER_REFLECT_101 | cv.BORDER_ISOLATED)
