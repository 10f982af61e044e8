"""The stage that every warp ends in: it reads an image between its pixels, with any interpolation and border."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.border import BORDER_CONSTANT, BORDER_ISOLATED, BORDER_TRANSPARENT, MODES
from cvcl.engine.array import Array, Image
from cvcl.engine.dispatch import fits, optional
from cvcl.engine.graph import Args, Macros, Value, gather, image_shape
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import F32, F64, U8, U16, DType
from cvcl.imgproc.hints import check_hint
from cvcl.imgproc.interpolation import (
    BLENDED,
    INTER_AREA,
    INTER_CUBIC,
    INTER_LANCZOS4,
    INTER_LINEAR,
    INTER_NEAREST,
    INTER_TAB_SIZE,
    INTERPOLATIONS,
    lanczos_weights,
)

_TAPS = {INTER_NEAREST: 1, INTER_LINEAR: 2, INTER_CUBIC: 4, INTER_AREA: 2, INTER_LANCZOS4: 8}
_MODES = {mode: INTERPOLATIONS[mode] for mode in _TAPS}
_BORDERS = {**MODES, BORDER_TRANSPARENT: "BORDER_TRANSPARENT"}
_LANCZOS = lanczos_weights(np.arange(INTER_TAB_SIZE, dtype=np.float32) / INTER_TAB_SIZE)


class Sampler(NamedTuple):
    """`taps` pixels are read along each axis. `on_grid` says that positions are rounded to 1/32 of a pixel first."""

    taps: int
    on_grid: bool
    border: int
    value: NDArray[Any]


def sampler_for(src: Value, name: str, interpolation: int, border: Any, value: Any, hint: Any) -> Sampler:
    """Check the arguments that all warps share. `name` is that of the one which holds the interpolation."""
    checks.image("src", src)
    sampler = _sampler(src.dtype, src.cn, name, interpolation, border, value, hint)
    if sampler.taps > 1:
        checks.array("src", src, BLENDED)
    return sampler


@lru_cache(256)
def _sampler(dtype: DType, cn: int, name: str, interpolation: int, border: Any, value: Any, hint: Any) -> Sampler:
    """Cached apart from the builder, which runs again for every matrix."""
    taps = _TAPS[checks.choice(name, interpolation, _MODES)]
    check_hint(hint)
    border = checks.choice("borderMode", checks.integer("borderMode", border) & ~BORDER_ISOLATED, _BORDERS)
    # cv2 5 interpolates at the true position in these cases, and keeps version 4's grid in all others.
    exact = taps == 4 or (taps < 4 and dtype in (U8, U16, F32) and cn in (1, 3, 4))
    if cn > 4 and checks.numbers("borderValue", 0 if value is None else value).size <= 4:
        # Unlike other functions' scalars, these four numbers repeat.
        colour = np.resize(checks.colour("borderValue", value, 4, dtype), cn)
    else:
        colour = checks.colour("borderValue", value, cn, dtype)
    return Sampler(taps, not exact, border, colour if border == BORDER_CONSTANT else np.zeros_like(colour))


def backdrop(dst: Any, border: Any) -> Image:
    """The array that shows through a transparent border, as an optional argument of `run`."""
    shows = isinstance(border, (int, np.integer)) and int(border) & ~BORDER_ISOLATED == BORDER_TRANSPARENT
    return optional(dst if shows and isinstance(dst, (Array, np.ndarray)) else None)


def sampled(
    sources: tuple[Value, ...],
    old: Value | None,
    size: tuple[int, ...],
    sampler: Sampler,
    macros: Macros,
    args: Args,
    tables: dict[str, NDArray[Any]],
) -> Value:
    """Sample the first of `sources` at the positions that the others, or `args` and `tables`, give; see warp.cl."""
    src, taps = sources[0], sampler.taps
    shape = image_shape(size[1], size[0], src.cn)
    work = F64 if src.dtype == F64 and taps > 1 else F32
    macros = {**macros, "TAPS": taps, "ON_GRID": sampler.on_grid, "BORDER": sampler.border, "WORK_T": work}
    if old is not None and old.dtype == src.dtype and fits(old.shape, shape):
        macros["OLD"] = f"SRC{len(sources)}"
        sources += (old,)
    loops = not schedule_for(src.device).wide
    return gather(
        "imgproc/warp.cl:warp",
        *sources,
        shape=shape,
        dtype=src.dtype,
        macros=macros,
        args={**args, "value": sampler.value},
        tables={**tables, "lanczos": _LANCZOS} if taps == 8 else tables,
        taps=taps * taps,
        has_run=loops or taps < 4,
        roams=True,
        reach=(1, 0) if loops else (0, taps),
        cost=8 + 4 * taps * taps,
    )
