import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, Input, example, noise

for mode in cv.INTER_NEAREST, cv.INTER_LINEAR, cv.INTER_AREA, cv.INTER_LANCZOS4, cv.INTER_NEAREST_EXACT:
    example("resize", BGR, None, fx=0.7, fy=0.6, interpolation=mode)
example("resize", BGR, None, fx=0.5, fy=0.5)
example("resize", BGR, None, fx=1 / 3, fy=1 / 3, interpolation=cv.INTER_AREA)
example("resize", GRAY, None, fx=0.6, fy=1.7, interpolation=cv.INTER_AREA)
example("resize", GRAY, (23, 9), interpolation=cv.INTER_LINEAR_EXACT)
example("resize", FLOAT, (23, 9), interpolation=cv.INTER_CUBIC).where(max_diff=0.01)
example("dnn.blobFromImage", BGR, 1 / 255, (12, 10), (104, 117, 123), True)
example("dnn.blobFromImages", [BGR, BGR], 0.5, (9, 9), crop=True)

TURN = np.array([[0.83, 0.31, -1.7], [-0.29, 0.87, 4.3]])
TILT = np.vstack([TURN, [0.0021, -0.0037, 1.01]])
PLANE = Input(lambda rng, rows, cols: rng.uniform(-3, max(rows, cols) + 3, (rows, cols)).astype(np.float32))
PIXELS = Input(lambda rng, rows, cols: rng.integers(-3, max(rows, cols) + 3, (rows, cols, 2), np.int16))
FRACTIONS = Input(lambda rng, rows, cols: rng.integers(0, 1024, (rows, cols), np.uint16))

example("warpAffine", BGR, TURN, None, borderValue=(9, 8, 7)).where(max_diff=1)
example("warpAffine", GRAY, TURN, (19, 11), flags=cv.INTER_NEAREST, borderMode=cv.BORDER_WRAP)
example("warpAffine", GRAY, TURN, None, flags=cv.INTER_LANCZOS4, borderMode=cv.BORDER_REFLECT)
example("warpPerspective", BGR, TILT, None, borderMode=cv.BORDER_REPLICATE).where(max_diff=1)
example("warpPerspective", FLOAT, TILT, None, flags=cv.INTER_CUBIC).where(max_diff=0.01)
example("warpPerspective", noise(2), TILT, None)
example("remap", BGR, PLANE, PLANE, cv.INTER_LINEAR).where(max_diff=1)
example("remap", GRAY, PIXELS, FRACTIONS, cv.INTER_LINEAR, borderMode=cv.BORDER_REFLECT_101)
example("convertMaps", PLANE, PLANE, cv.CV_16SC2)
example("pyrDown", BGR)
example("pyrUp", BGR)

CORNERS = np.float32([[0, 0], [8, 0], [8, 8], [0, 8]])
example("getRotationMatrix2D", (3, 4), 30, 1.5).where(max_diff=1e-9)
example("getAffineTransform", CORNERS[:3], CORNERS[1:]).where(max_diff=1e-9)
example("getPerspectiveTransform", CORNERS, np.float32([[1, 0], [7, 1], [9, 8], [0, 6]])).where(max_diff=1e-9)
example("invertAffineTransform", TURN).where(max_diff=1e-9)
