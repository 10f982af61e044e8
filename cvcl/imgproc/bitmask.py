"""Masks at one bit a pixel, on which labelling and contour tracing work. See kernels/imgproc/regions/bits.h."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.graph import Macros, Value, point, whole
from cvcl.engine.schedule import schedule_for
from cvcl.errors import bad

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

MASK_TYPES = (types.U8, types.S8, types.BOOL)
# Bits are numbered in 32-bit integers, with rows padded to words and to an even count.
MAX_BITS = 2**31 - 2**20


def words_across(cols: int) -> int:
    """Words in a row, which ends in at least one spare bit."""
    return cols // 32 + 1


def checked_mask(name: str, mask: Value) -> Value:
    checks.image(name, mask, MASK_TYPES, [1])
    if (mask.rows + 1) * words_across(mask.cols) * 32 > MAX_BITS:
        raise bad(name, checks.described(mask), f"at most {MAX_BITS:,} pixels, with rows padded to a multiple of 32")
    return mask


def over_words(
    function: str, device: Device, down: int, across: int, *sources: Value, macros: Macros, **options: Any
) -> Value:
    """Run a kernel that uses FOR_WORDS over `down` rows of `across` words. The options are those of `whole`."""
    schedule = schedule_for(device)
    options["args"] = {**options.get("args", {}), "across": across, "down": down}
    return whole(
        f"imgproc/regions/{function}",
        *sources,
        grid=(down * across if schedule.wide else down,),
        group=(schedule.group,),
        macros={**macros, "BY_ROWS": not schedule.wide},
        **options,
    )


def packed(mask: Value, shape: tuple[int, ...], macros: Macros, **options: Any) -> Value:
    """An int32 array of this shape that starts with the bits of a mask. Earlier stages fuse into its reads."""
    batch = 1 if schedule_for(mask.device).wide else 64
    size = mask.device, mask.rows, words_across(mask.cols)
    macros = {**macros, "BATCH": batch}
    return over_words(
        "pack.cl:pack", *size, mask, shape=shape, dtype=types.S32, macros=macros, reach=32 * batch, **options
    )


def bit_counts(words: Value) -> Value:
    return point("imgproc/regions/count.cl:count", words, dtype=types.S32)
