"""Runs start where their destination is aligned, and share words with their neighbours: try every offset and width."""

import copy
import dataclasses
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, random_array

import cvcl as cv
from cvcl.engine.schedule import schedule_for
from cvcl.engine.steps import Step
from cvcl.runtime import selection

# Channels, and a call whose runs fill one to four 16-byte words.
CALLS = {
    "swap": (3, lambda lib, src, dst: lib.cvtColor(src, lib.COLOR_BGR2RGB, dst)),
    "dilate": (3, lambda lib, src, dst: lib.dilate(src, None, dst)),
    "Sobel": (1, lambda lib, src, dst: lib.Sobel(src, lib.CV_16S, 1, 0, dst)),
    "median": (1, lambda lib, src, dst: lib.medianBlur(src, 3, dst)),
    "border": (2, lambda lib, src, dst: lib.copyMakeBorder(src, 0, 0, 0, 0, lib.BORDER_REPLICATE, dst)),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(("cols", "pitch"), [(64, 128), (1184, 1248), (1171, 1237)])
def test_every_offset(rng, name, cols, pitch):
    cn, call = CALLS[name]
    image = rng.integers(0, 256, (7, cols, cn), np.uint8)
    result = call(cv2, image, None)
    for left in range(34):
        expected = np.full((7, pitch, *result.shape[2:]), 77, result.dtype)
        parent = cv.UMat(expected)
        call(cv, cv.UMat(image), parent[:, left : left + cols])
        expected[:, left : left + cols] = result
        assert_matches(parent, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("cols", [1, 19, 1171])
def test_stores_that_pass_the_caches_at_every_offset(rng, monkeypatch, dtype, cols):
    """Images that outgrow a CPU's caches are written in whole lines, between a head and a tail."""
    schedule = dataclasses.replace(schedule_for(selection.current()), cache_bytes=0)
    monkeypatch.setattr("cvcl.engine.steps.Step.grids", with_schedule(schedule))
    image = random_array(rng, (5, cols, 3), dtype)
    for left in range(66):
        expected = np.full((5, 1239, 3), 77, dtype)
        parent = cv.UMat(expected)
        cv.absdiff(cv.UMat(image), cv.UMat(image[::-1]), parent[:, left : left + cols])
        expected[:, left : left + cols] = cv2.absdiff(image, image[::-1])
        assert_matches(parent, expected)


def with_schedule(schedule, grids=Step.grids):
    def changed(step, *args):
        step = copy.copy(step)
        step.tiling = copy.copy(step.tiling)
        step.tiling.schedule = schedule
        return grids(step, *args)

    return changed


def test_images_that_outgrow_the_caches(rng):
    planes = [random_array(rng, (3001, 4003), np.uint8) for _ in range(3)]
    merged = cv.merge(planes)
    assert_matches(merged, np.dstack(planes))
    assert all(map(np.array_equal, cv.split(merged), planes))
    assert_matches(cv.bitwise_not(merged, merged), ~np.dstack(planes))


def test_a_large_gather_ends_in_a_short_band(rng):
    image, size = random_array(rng, (97, 53, 3), np.uint8), (2003, 3001)
    target = Guarded(np.zeros((*size[::-1], 3), np.uint8))
    cv.resize(cv.UMat(image), size, target.view, interpolation=cv.INTER_NEAREST)
    assert_matches(target.view, cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))
    target.assert_intact()


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.int64])
def test_raster_lines_on_and_off_words(rng, dtype):
    src = random_array(rng, (5, 3, 176), np.uint8).astype(dtype)
    for length, start, place in [(160, 16, 32), (160, 1, 32), (160, 16, 3), (159, 0, 0), (16, 160, 176)]:
        expected = np.zeros((3, 5, 192), dtype)
        expected[..., place : place + length] = src[..., start : start + length].swapaxes(0, 1)
        region = cv.dnn.Region(src, (5, 3, length), start, (3 * 176, 176, 1), place, (192, 5 * 192, 1))
        assert_matches(cv.dnn.raster([region], expected.shape), expected)


def test_these_on_the_gpu_schedule():
    chosen = ["-k", "every_offset or short_band or raster_lines"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, *chosen]
    done = subprocess.run(command, env={**os.environ, "CVCL_SCHEDULE": "gpu"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
