"""`cvcl stats` and `cvcl devices`."""

import json
import math
from collections.abc import Sequence
from typing import Any

import click

import cvcl as cv
from cvcl.cli import options, paths, sources
from cvcl.cli.report import cause_of, complain, printable
from cvcl.core.extrema import channel_ranges
from cvcl.imgcodecs.picture import Wish, channels_of

_MEASURES = ("min", "max", "mean", "std")


def _measured(path: str, raw_size: tuple[int, int] | None, max_pixels: int | None) -> dict[str, Any]:
    with sources.pages_of(path, raw_size, Wish(max_pixels=max_pixels)) as pages:
        picture = pages[0]()
    image = sources.unpacked(cv.UMat(picture.pixels), picture)
    cn, number = channels_of(image), float if image.dtype.kind == "f" else int
    lowest, highest = channel_ranges(image)
    mean, std = (each.get().ravel().tolist() for each in cv.meanStdDev(image))
    measures = list(map(number, lowest)), list(map(number, highest)), mean, std
    facts = {"file": path, "width": image.shape[1], "height": image.shape[0], "channels": cn, "dtype": str(image.dtype)}
    return facts | dict(zip(_MEASURES, measures, strict=True))


def _as_json(facts: dict[str, Any]) -> str:
    # JSON has neither NaN nor infinity.
    return json.dumps(
        facts | {key: [each if math.isfinite(each) else None for each in facts[key]] for key in _MEASURES}
    )


def _as_table(facts: dict[str, Any]) -> str:
    names = ["gray"] if facts["channels"] == 1 else ["blue", "green", "red", "alpha"][: facts["channels"]]
    lines = [f"{printable(facts['file'])}: {facts['width']}x{facts['height']} {facts['dtype']}"]
    lines.append(" " * 7 + "".join(f"{key:>13}" for key in _MEASURES))
    lines += [f"  {name:5}" + "".join(f"{facts[key][at]:13.6g}" for key in _MEASURES) for at, name in enumerate(names)]
    return "\n".join(lines)


@click.command()
@click.argument("names", metavar="PATH...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object on a line for each file.")
@options.size_option
@options.max_pixels_option
@options.device_option
@click.pass_context
def stats(
    ctx: click.Context, names: Sequence[str], as_json: bool, raw_size: tuple[int, int] | None, max_pixels: int | None
) -> None:
    """Print each image's size, depth, and the range, mean and deviation of its channels.

    A PATH is a file, a folder or a glob. Channels are in cv2's order: blue, green, red, alpha.

    \b
    Example:
      cvcl stats --json photo.jpg scans
    """
    inputs = paths.gather(names, raw_size is not None)
    failed = bool(inputs.problems)
    for problem in inputs.problems:
        complain(problem)
    if inputs.files:
        options.start_device()
    for path in dict(inputs.files):
        try:
            facts = _measured(path, raw_size, max_pixels)
        except (cv.error, OSError, MemoryError) as failure:
            complain(f"{path}: {cause_of(failure)}")
            failed = True
        else:
            click.echo(_as_json(facts) if as_json else _as_table(facts))
    ctx.exit(int(failed))


@click.command()
@options.device_option
def devices() -> None:
    """List the OpenCL devices, best first. A star marks the one in use."""
    current = None
    try:
        options.start_device()
        current = cv.ocl.getDevice().number
    finally:
        # Also when none works: the list is then what the user needs most.
        for each in cv.ocl.devices():
            mark = "*" if each.number == current else " "
            click.echo(
                f"{mark} {each.number}  {each.kind}  {each.name}  ({each.platform}, {each.memory / 2**30:.1f} GiB)"
            )
