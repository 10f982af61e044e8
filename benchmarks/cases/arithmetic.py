"""Element-wise arithmetic."""

from typing import Any

from benchmarks import npp
from benchmarks.case import case


@case("add", inputs=2, tags=("headline",))
def add(cv: Any, a: Any, b: Any) -> Any:
    return cv.add(a, b)


@add.npp
def _(a: Any, b: Any) -> Any:
    scaled = not a.is_floating_point()
    return npp.call(f"nppiAdd_{npp.kind(a)}R{'Sfs' * scaled}", a, b, a.clone(), npp.size(a), *[0] * scaled)
