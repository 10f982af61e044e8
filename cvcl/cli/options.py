"""Kinds of argument, and the options that commands share."""

import math
import re
from typing import Any

import click

from cvcl.runtime import selection

MAX_SIDE = 1_000_000
_DEVICE = "cvcl.device"


class Number(click.FloatRange):
    """A finite number in a range."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


def _sides(text: str) -> list[int | None] | None:
    found = re.fullmatch(r"([0-9]{0,9})[xX\u00d7,]([0-9]{0,9})", text)
    sides = [int(side) if side else None for side in found.groups()] if found else []
    return sides if any(sides) and all(side is None or 0 < side <= MAX_SIDE for side in sides) else None


def size(text: str) -> tuple[int, int]:
    """WIDTHxHEIGHT, or one number for a square."""
    width, height = _sides(f"{text}x{text}" if text.isdecimal() else text) or (None, None)
    if not (width and height):
        raise ValueError(f"{text!r} is not a size such as 640x360, with sides of 1 to {MAX_SIDE:,}")
    return width, height


def loose_size(text: str) -> float | tuple[int | None, ...]:
    """A size that may lack a side, or a percentage, which gives a factor."""
    if re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?%", text) and float(text[:-1]):
        return float(text[:-1]) / 100
    sides = _sides(text)
    if sides is None:
        raise ValueError(f"{text!r} is not a size such as 640x360, 640x, x360 or 50%, with sides of 1 to {MAX_SIDE:,}")
    return tuple(sides)


def colour(text: str) -> tuple[int, ...]:
    """A colour as people write it, red first; the result is BGRA."""
    from PIL import ImageColor

    text = text.replace(", ", ",")
    if re.fullmatch(r"[0-9]+(,[0-9]+){0,3}", text):
        parts = tuple(map(int, text.split(",")))
        parts = parts * 3 if len(parts) == 1 else parts
    else:
        parts = (0, 0, 0, 0) if text == "transparent" else ImageColor.getrgb(text)
    if len(parts) < 3 or max(parts) > 255:
        raise ValueError(f"{text!r} is not a colour such as white, '#ff8800', 114 or 255,136,0")
    return (*parts[2::-1], *(parts[3:] or (255,)))


def _remember_device(ctx: click.Context, _: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.meta[_DEVICE] = value


def chosen_device() -> str | None:
    """The value of --device, which may stand before the command's name or after it."""
    return click.get_current_context().meta.get(_DEVICE)


device_option = click.option(
    "--device",
    metavar="DEVICE",
    expose_value=False,
    callback=_remember_device,
    help="A number from `cvcl devices`, gpu, cpu, or part of a name.",
)
size_option = click.option(
    "--size", "raw_size", type=size, metavar="WxH", help="The frame size of raw NV12 input (.nv12 or .yuv)."
)
max_pixels_option = click.option(
    "--max-pixels",
    type=click.IntRange(1),
    envvar="CVCL_MAX_PIXELS",
    metavar="N",
    help="Refuse larger images.  [default: 2^30]",
)


def start_device() -> None:
    """Start the device before any file, so that a missing one is reported once."""
    choice = chosen_device()
    if choice is None:
        selection.current()
    else:
        selection.select(choice, "--device")
