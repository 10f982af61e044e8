import numpy as np

import cvcl as cv
from catalog import MASK, Input, example

POINTS = Input(lambda rng, rows, cols: rng.integers(0, 1000, (rows, 1, 2), np.int32))

example("connectedComponents", MASK)
example("connectedComponentsWithAlgorithm", MASK, 4, cv.CV_16U, cv.CCL_WU)
example("connectedComponentsWithStats", MASK)
example("connectedComponentsWithStatsWithAlgorithm", MASK, 8, cv.CV_32S, cv.CCL_SAUF)
example("distanceTransform", MASK, cv.DIST_L2, cv.DIST_MASK_PRECISE).where(rtol=2e-7)
example("distanceTransform", MASK, cv.DIST_L2, cv.DIST_MASK_5).where(rtol=3e-5)
example("distanceTransform", MASK, cv.DIST_L1, cv.DIST_MASK_3, dstType=cv.CV_8U)
example("findContours", MASK, cv.RETR_TREE, cv.CHAIN_APPROX_SIMPLE)
example("findContours", MASK, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_NONE)
example("boundingRect", MASK)
example("boundingRect", POINTS)
example("contourArea", POINTS, True)
example("arcLength", POINTS, True).where(rtol=1e-14)
example("approxPolyDP", POINTS, 50.0, True)
example("convexHull", POINTS)
example("minAreaRect", POINTS).where(max_diff=1e-3)
example("boxPoints", ((10.0, 20.0), (8.0, 5.0), -30.0)).where(max_diff=1e-5)
