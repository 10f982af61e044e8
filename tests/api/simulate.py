"""Runs a share of the catalog on ROIs, and checks it against cv2. test_other_devices.py starts this on odd devices.

It prints each example's name, and at the end the kernel files that it used.
"""

import dataclasses
import sys

import cv2
import numpy as np
from api.calls import arrays_for, assert_same, call, inputs_of, like_cv2
from catalog import EXAMPLES
from support import placed

import cvcl as cv
from cvcl.engine import schedule, sources
from cvcl.runtime import selection


def family(example):
    return example.function(cv).__module__


def main(share, shares, everything, rows, cols):
    files, read, device = set(), sources._read, selection.current()
    sources._read = lambda name: files.add(name) or read(name)
    schedule._NAMED["planar"] = dataclasses.replace(schedule.CPU, strides=False)
    # In place on a ROI, a word may hold bytes that are being written, and are dropped. Oclgrind calls that a race.
    drops_bytes = device.platform == "Oclgrind" and schedule.schedule_for(device).wide
    examples = [each for each in EXAMPLES if inputs_of(each)]
    if not everything:
        examples = list({family(each): each for each in reversed(examples)}.values())
    for example in examples[share::shares]:
        print(example.name, flush=True)
        arrays = arrays_for(example, np.random.default_rng(0), rows, cols)
        how = "umat" if example.writes and drops_bytes else "roi"
        views = [placed(each, how)[None][0] if each.ndim > 1 else cv.UMat(each) for each in arrays]
        try:
            result = call(example, views)
        except cv.error as failure:
            assert "float64" in str(failure) and not device.fp64, failure
            continue
        if like_cv2(example):
            assert_same(result, call(example, arrays, cv2), example.max_diff, example.rtol)
    cv.ocl.finish()
    print(*files)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
