"""Statistics on a device that has no float64. Limits are read when a device starts, so they run in a child process."""

import os
import subprocess
import sys

import cv2
import numpy as np

import cvcl as cv


def check_statistics():
    rng = np.random.default_rng(1)
    image = (4e6 + rng.random((1000, 1501))).astype(np.float32)
    wide = image.astype(np.float64)
    np.testing.assert_allclose(cv.sumElems(image)[0], wide.sum(), rtol=1e-12)
    np.testing.assert_allclose(np.ravel(cv.meanStdDev(image)), [wide.mean(), wide.std()], rtol=1e-10)
    np.testing.assert_allclose(cv.norm(image), np.sqrt((wide * wide).sum()), rtol=1e-12)
    np.testing.assert_allclose(cv.normalize(image, None, 50), cv2.normalize(image, None, 50), rtol=2e-7)
    np.testing.assert_allclose(cv.reduce(image, 0, cv.REDUCE_SUM)[0], wide.sum(0), rtol=1e-7)
    assert cv.sumElems(np.float32([[1, np.inf, 2]]))[0] == np.inf

    large = rng.integers(-(2**31), 2**31, (30, 50)).astype(np.int32)
    np.testing.assert_allclose(cv.meanStdDev(cv.UMat(large))[1].get(), large.std(), rtol=1e-11)
    gray = rng.integers(0, 256, (90, 301), np.uint8)
    np.testing.assert_allclose(cv.moments(gray)["m21"], cv2.moments(gray)["m21"], rtol=1e-11)
    arguments = [image], [0], None, [7], [4e6, 4e6 + 1]
    np.testing.assert_array_equal(cv.calcHist(*arguments), cv2.calcHist(*arguments))


def test_statistics_stay_accurate():
    env = {**os.environ, "CVCL_LIMITS": "fp64=0", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, __file__], env=env, check=True, timeout=600)


if __name__ == "__main__":
    check_statistics()
