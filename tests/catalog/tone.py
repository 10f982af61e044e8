import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, MASK, Input, example, noise

WEIGHTS = Input(lambda rng, rows, cols: rng.random((rows, cols), np.float32))
IN_PLACE = {"rtol": 1e-6, "max_diff": 1e-4}

example("threshold", BGR, 99, 255, cv.THRESH_BINARY)
example("threshold", GRAY, 0, 255, cv.THRESH_TOZERO | cv.THRESH_OTSU)
example("thresholdWithMask", GRAY, GRAY, MASK, 99, 255, cv.THRESH_BINARY).where(writes=(1,))
example("adaptiveThreshold", GRAY, 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 3, 2)
example("calcHist", [GRAY], [0], None, [256], [0, 256])
example("calcHist", [BGR], [0, 1, 2], MASK, [40, 40, 40], [0, 256] * 3)
example("equalizeHist", GRAY)
example("integral", BGR)
example("integral2", GRAY, sqdepth=cv.CV_32S)
example("integral3", GRAY)
example("accumulate", GRAY, FLOAT).where(writes=(1,), **IN_PLACE)
example("accumulateSquare", GRAY, FLOAT, MASK).where(writes=(1,), **IN_PLACE)
example("accumulateProduct", GRAY, GRAY, FLOAT).where(writes=(2,), **IN_PLACE)
example("accumulateWeighted", BGR, noise(3, np.float32), 0.1).where(writes=(1,), **IN_PLACE)
example("blendLinear", BGR, BGR, WEIGHTS, WEIGHTS).where(max_diff=1)
example("moments", GRAY).where(rtol=1e-7, max_diff=1e-6)
example("HuMoments", {"nu20": 0.3, "nu11": 0.1, "nu02": 0.2, "nu30": 0.05, "nu21": 0.02}).where(rtol=1e-9)
example("createCLAHE", 2.0, (4, 4))
example("CLAHE.apply", cv.createCLAHE(2.0, (3, 2)), GRAY).where(not_in_cv2=True)
