"""Resize and sharpen a folder of photographs to JPEG: the `cvcl` command beside cv2 and vips.

    python -m benchmarks.folder PHOTO_OR_FOLDER... [--count 500] [--size 4000x3000]

The inputs are JPEGs of that size, tiled from the given photographs. Each contender is a process, timed from start to
exit, with warm file and kernel caches.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import cv2
import numpy as np

from cvcl import getNumberOfCPUs
from cvcl.cli.options import size as parse_size

DISTINCT = 20
CORES = getNumberOfCPUs()
CV2 = """
import functools, os, sys, cv2 as cv, numpy as np
from concurrent.futures import ThreadPoolExecutor
source, target, threads = sys.argv[1], sys.argv[2], int(sys.argv[3])
once = functools.cache(cv.imread)
def convert(name):
    a = cv.imread(os.path.join(source, name))
    h, w = a.shape[:2]
    {}
    cv.imwrite(os.path.join(target, name), a)
if threads > 1:
    cv.setNumThreads(1)
list((ThreadPoolExecutor(threads).map if threads > 1 else map)(convert, os.listdir(source)))
"""
SHARPEN = "a = cv.addWeighted(a, 2, cv.GaussianBlur(a, (0, 0), 1), -1, 0)"


def with_cvcl(source, target, steps):
    return [sys.executable, "-m", "cvcl", "process", "-i", source, "-o", target, *steps.split()]


def with_cv2(source, target, statements, threads):
    """`statements` change the image `a`, which is `w` by `h`."""
    return [sys.executable, "-c", CV2.format(statements), source, target, threads]


def make_inputs(photos, folder, count, size):
    files = [each for path in photos for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
    images = [image for each in files if (image := cv2.imread(each)) is not None]
    if not images:
        raise click.UsageError("none of the given files is an image")
    for number in range(count):
        path = folder / f"{number:04}.jpg"
        if number >= DISTINCT:
            os.link(folder / f"{number % DISTINCT:04}.jpg", path)
            continue
        # Mirrored copies keep a photograph's detail per pixel, and so its cost to decode; enlarging would not.
        image = images[number % len(images)][number:, number:]
        image = cv2.copyMakeBorder(image, 0, size[1], 0, size[0], cv2.BORDER_REFLECT)[: size[1], : size[0]]
        cv2.imwrite(path, image, [cv2.IMWRITE_JPEG_QUALITY, 92])


def contenders(source, target, width, interpolation):
    work = f"a = cv.resize(a, ({width}, round(h * {width} / w)), interpolation=cv.INTER_{interpolation.upper()})"
    yield "cvcl", with_cvcl(source, target, f"resize {width}x --interpolation {interpolation} sharpen")
    yield "cv2 loop", with_cv2(source, target, f"{work}; {SHARPEN}", 1)
    yield "cv2 threads", with_cv2(source, target, f"{work}; {SHARPEN}", CORES)
    if shutil.which("vipsthumbnail"):
        # It shrinks while decoding, so it does less work and gives other pixels.
        each = f'vipsthumbnail --size {width}x --sharpen mild -o "$1/%s.jpg[Q=95,subsample-mode=on]"'
        yield "vips", ["sh", "-c", f'find "$0" -type f -print0 | xargs -0 -P {CORES} -n 10 {each}', source, target]


def timed(command, target):
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise click.ClickException(done.stderr)
    return time.perf_counter() - start


@click.command(help=__doc__.splitlines()[0])
@click.argument("photos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=500, show_default=True)
@click.option("--size", type=parse_size, default="4000x3000", show_default=True, help="Of the inputs.")
@click.option("--width", default=1600, show_default=True, help="Of the outputs.")
@click.option("--interpolation", type=click.Choice(["area", "linear"]), default="area", show_default=True)
@click.option("--repeats", default=1, show_default=True, help="The median is reported.")
@click.option("--skip", multiple=True, metavar="NAME", help='A contender to leave out, such as "cv2 loop".')
def main(photos, count, size, width, interpolation, repeats, skip):
    with tempfile.TemporaryDirectory() as scratch:
        source, first, target = (Path(scratch, name) for name in ("in", "first", "out"))
        source.mkdir()
        first.mkdir()
        make_inputs(photos, source, count, size)
        os.link(source / "0000.jpg", first / "0000.jpg")
        _, warm_up = next(contenders(first, target, width, interpolation))
        print(f"{count} photographs of {size[0]}x{size[1]} to width {width} ({interpolation}), {CORES} cores")
        print(f"cvcl's first run, on one file: {timed(warm_up, target):.2f} s")
        ours = None
        for name, command in contenders(source, target, width, interpolation):
            if ours and name in skip:
                continue
            seconds = statistics.median(timed(command, target) for _ in range(repeats))
            result = cv2.imread(target / "0000.jpg")
            ours = ours or (seconds, result)
            if len(os.listdir(target)) != count or (name != "vips" and np.mean(cv2.absdiff(result, ours[1])) > 0.5):
                raise click.ClickException(f"{name} wrote other results than cvcl")
            print(f"{name:12}{seconds:8.2f} s{count / seconds:8.1f} files/s   cvcl is {seconds / ours[0]:.2f}x as fast")


if __name__ == "__main__":
    main()
