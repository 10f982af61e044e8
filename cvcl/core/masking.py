"""`mask=` for any operation whose result has its sources' size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.broadcasting import broadcast
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import fits, optional, run
from cvcl.engine.graph import Value, constant, point
from cvcl.engine.recipe import Builder
from cvcl.engine.schedule import schedule_for


def select(mask: Value, chosen: Value, otherwise: Value | None = None) -> Value:
    """`chosen` where the mask is not zero; elsewhere `otherwise`, or 0."""
    otherwise = otherwise or constant(chosen, np.zeros(1, chosen.dtype))
    if mask.cn == 1 and 1 < chosen.cn <= 4 and not schedule_for(mask.device).wide and len(mask.shape) == 2:
        mask = point("core/select.cl:repeated", mask, dtype=mask.dtype, cn=chosen.cn, cost=0, has_run=True)
    return point("core/select.cl:select", chosen, otherwise, mask, dtype=chosen.dtype, cost=1)


def run_masked(
    build: Builder,
    arrays: Sequence[Image],
    args: tuple[Any, ...],
    dst: Any,
    mask: Any,
    per_channel: bool = False,
    broadcasts: bool = False,
) -> Any:
    """As `run`; pixels outside the mask keep the values of a `dst` that fits, and are 0 otherwise."""
    if mask is None:
        return run(build, arrays, args, dst)
    old = dst if isinstance(dst, (Array, np.ndarray)) else None
    return run(_masked, (mask, optional(old), *arrays), (build, per_channel, broadcasts, args), dst)


def _masked(mask: Value, dst: Value | None, *rest: Any) -> Value | None:
    *sources, build, per_channel, broadcasts, args = rest
    result = build(*sources, *args)
    if result is None:
        return None
    if broadcasts:
        mask, result = broadcast(mask, result, ("mask", "the image"))
    kept = dst if dst and dst.dtype == result.dtype and fits(dst.shape, result.shape) else None
    return select(checks.mask(mask, result, per_channel), result, kept)
