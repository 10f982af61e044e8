"""Runs a share of the catalog on ROIs, and checks it against cv2. test_other_devices.py starts this on odd devices."""

import sys

import cv2
import numpy as np
from api.calls import arrays_for, assert_same, call, inputs_of
from catalog import EXAMPLES
from support import placed

import cvcl as cv


def family(example):
    return example.function(cv).__module__


def main(share, shares, everything, rows, cols):
    examples = [each for each in EXAMPLES if inputs_of(each)]
    if not everything:
        examples = list({family(each): each for each in reversed(examples)}.values())
    for example in examples[share::shares]:
        print(example.name, flush=True)
        arrays = arrays_for(example, np.random.default_rng(0), rows, cols)
        # In place, the word that ends a ROI's row may hold bytes of the next row, which are being written and are
        # dropped unused. The simulator would call that a race.
        how = "umat" if example.writes else "roi"
        views = [placed(each, how)[None][0] if each.ndim > 1 else cv.UMat(each) for each in arrays]
        try:
            result = call(example, views)
        except cv.error as failure:
            assert "float64" in str(failure) and not cv.UMat()._storage.device.fp64, failure
            continue
        if not (example.not_in_cv2 or example.random or example.name.startswith("UMat.")):
            assert_same(result, call(example, arrays, cv2), example.max_diff, example.rtol)
    cv.ocl.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
