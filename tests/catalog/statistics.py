import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, MASK, example, noise

# Float sums are added in another order than cv2's.
CLOSE = {"rtol": 1e-9, "max_diff": 1e-9}

example("minMaxLoc", GRAY)
example("minMaxLoc", FLOAT, MASK)
example("sumElems", BGR)
example("mean", FLOAT, MASK).where(**CLOSE)
example("meanStdDev", BGR).where(**CLOSE)
example("meanStdDev", FLOAT, mask=MASK).where(**CLOSE)
example("trace", BGR)
example("UMat.dot", BGR, BGR).where(not_in_cv2=True)
example("countNonZero", MASK)
example("hasNonZero", MASK)
example("findNonZero", GRAY)
example("norm", BGR, cv.NORM_L1)
example("norm", FLOAT, FLOAT, cv.NORM_INF, MASK)
example("PSNR", BGR, BGR).where(**CLOSE)
example("normalize", FLOAT, None, 0, 255, cv.NORM_MINMAX, cv.CV_8U).where(max_diff=1)
example("reduce", BGR, 0, cv.REDUCE_SUM, dtype=cv.CV_32S)
example("reduce", GRAY, 1, cv.REDUCE_MAX)
example("reduce", BGR, 1, cv.REDUCE_SUM, dtype=cv.CV_32S)
example("reduceArgMin", GRAY, 0)
example("reduceArgMax", noise(1, np.int16), 1, lastIndex=True)
