"""Sharpen a huge image from Zarr to Zarr with `map_tiles`, and report the time and the peak memory.

python -m benchmarks.huge [--side 40000] [--folder SCRATCH]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import click
import cv2
import numpy as np
import zarr

import cvcl as cv
from cvcl.distributed import map_tiles

LIMIT = 2e9


def unsharp(image, cv=cv):
    return cv.addWeighted(image, 1.5, cv.GaussianBlur(image, (5, 5), 0), -0.5, 0)


def make_source(path, side, chunk):
    """Blocks of random colours, different in every chunk, which keep the stores small."""
    source = zarr.create_array(path, shape=(side, side, 3), chunks=(chunk, chunk, 3), dtype=np.uint8)
    rng = np.random.default_rng(0)
    for y in range(0, side, chunk):
        for x in range(0, side, chunk):
            size = min(chunk, side - x), min(chunk, side - y)
            blocks = rng.integers(0, 256, (23, 23, 3), np.uint8)
            source[y : y + chunk, x : x + chunk] = cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST)
    return source


def check(source, result, chunk):
    """Compare with cv2 at the corners, and around the points on the diagonal where four tiles meet."""
    side = source.shape[0]
    for y, x in [(0, side), (side, 0), (side, side), *((at, at) for at in range(0, side, chunk))]:
        top, left = max(y - 66, 0), max(x - 66, 0)
        around = np.s_[top : y + 66, left : x + 66]
        inner = np.s_[max(y - 64, 0) - top : y + 64 - top, max(x - 64, 0) - left : x + 64 - left]
        if cv2.absdiff(result[around][inner], unsharp(source[around], cv2)[inner]).any():
            raise click.ClickException(f"the result differs from cv2's near ({x}, {y})")


@click.command(help=__doc__.splitlines()[0])
@click.option("--side", default=40_000, show_default=True)
@click.option("--chunk", default=1024, show_default=True)
@click.option("--folder", type=click.Path(exists=True, file_okay=False), help="Where the stores are made.")
def main(side, chunk, folder):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        source = make_source(Path(scratch, "in.zarr"), side, chunk)
        start = time.perf_counter()
        map_tiles(unsharp, source).to_zarr(Path(scratch, "out.zarr"))
        seconds = time.perf_counter() - start
        check(source, zarr.open_array(Path(scratch, "out.zarr")), chunk)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{side:,} x {side:,} x 3 ({source.nbytes / 1e9:.1f} GB) on {cv.ocl.getDevice().name}")
    print(f"{seconds:.1f} s, peak memory {peak / 1e9:.2f} GB; the seams equal cv2's result")
    if peak > LIMIT:
        raise click.ClickException(f"the peak is over {LIMIT / 1e9:.0f} GB")


if __name__ == "__main__":
    main()
