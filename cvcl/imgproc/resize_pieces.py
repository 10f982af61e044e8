"""What the resizes that a CPU computes in pieces of rows declare. See kernels/imgproc/resize_pieces.cl."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from cvcl.engine.schedule import schedule_for

if TYPE_CHECKING:
    from cvcl.runtime.device import Device


def reading(device: Device, taps: int) -> dict[str, Any]:
    """Options of `gather`: a GPU reads each pixel's taps, and a CPU pieces of rows."""
    return {"reach": (0, taps)} if schedule_for(device).wide else {"reach": (2, 32), "has_run": True}


@cache
def vectors(device: Device) -> dict[str, int]:
    """A macro that says whether permuting sixteen floats is likely to be one instruction."""
    return {"PERMUTES": device.handle.native_vector_width_float >= 16}
