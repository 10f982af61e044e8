import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, Input, example

ALONE = {"borderType": cv.BORDER_REFLECT_101 | cv.BORDER_ISOLATED}
UNBOUNDED = {"borderType": cv.BORDER_CONSTANT | cv.BORDER_ISOLATED}
WEIGHTS = np.sin(np.arange(90, dtype=np.float32)).reshape(9, 10) / 8 + 0.01
DISC = cv.getStructuringElement(cv.MORPH_ELLIPSE, (5, 5))
# cv2 overflows for steeper ones.
SLOPES = Input(lambda rng, rows, cols: rng.integers(-16000, 16000, (rows, cols), np.int16))

example("GaussianBlur", BGR, (5, 5), 0, **ALONE)
example("GaussianBlur", GRAY, (15, 15), 0, **ALONE)
example("GaussianBlur", FLOAT, (0, 0), 3, **ALONE).where(max_diff=1e-4)
example("getGaussianKernel", 7, 1.5).where(max_diff=1e-15)
example("blur", BGR, (5, 5), **ALONE)
example("boxFilter", GRAY, cv.CV_32S, (25, 23), normalize=False, **ALONE)
example("sepFilter2D", BGR, cv.CV_16S, np.float32([1, -2, 3]), np.float32([2, 0, 1]), **ALONE)
example("filter2D", BGR, -1, WEIGHTS[:3, :3], **ALONE).where(max_diff=1)
example("filter2D", GRAY, cv.CV_32F, WEIGHTS, **ALONE).where(max_diff=1e-3)
example("filter2D", GRAY, -1, np.tile(WEIGHTS, (3, 3)) / 9, **ALONE).where(max_diff=1)
example("medianBlur", BGR, 3)
example("medianBlur", GRAY, 5)
example("medianBlur", BGR, 7)
example("bilateralFilter", BGR, 5, 60, 2, **ALONE).where(max_diff=1)
example("Sobel", GRAY, cv.CV_16S, 1, 0, **ALONE)
example("Scharr", GRAY, cv.CV_32F, 0, 1, **ALONE)
example("Laplacian", GRAY, cv.CV_16S, **ALONE)
example("Laplacian", GRAY, cv.CV_16S, ksize=5, **ALONE)
example("spatialGradient", GRAY)
example("getDerivKernels", 1, 2, 5)
example("getStructuringElement", cv.MORPH_ELLIPSE, (7, 5))
example("dilate", BGR, None, **UNBOUNDED)
example("erode", GRAY, np.ones((3, 25), np.uint8), **UNBOUNDED)
example("morphologyEx", GRAY, cv.MORPH_TOPHAT, DISC, **UNBOUNDED)
example("Canny", GRAY, 300, 700)
example("Canny", SLOPES, SLOPES, 9000, 19000)
