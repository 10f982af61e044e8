"""Runs start where their destination is aligned, and share words with their neighbours: try every offset and width."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support import assert_matches

import cvcl as cv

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


def test_every_offset_on_the_gpu_schedule():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"{__file__}::test_every_offset"]
    done = subprocess.run(command, env={**os.environ, "CVCL_SCHEDULE": "gpu"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
