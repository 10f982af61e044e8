import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, Input, example, noise

COMPLEX = noise(2, np.float32)
# A prime width takes Bluestein's path.
PRIME = Input(lambda rng, rows, cols: rng.uniform(-100, 100, (rows, 37)).astype(np.float32))


def patch(shape):
    return Input(lambda rng, rows, cols: rng.integers(0, 256, np.minimum(shape, (rows, cols, 3)[: len(shape)]), "u1"))


example("dft", FLOAT).where(max_diff=0.05)
example("dft", PRIME, flags=cv.DFT_COMPLEX_OUTPUT).where(max_diff=0.05)
example("dft", COMPLEX, flags=cv.DFT_ROWS).where(max_diff=0.05)
example("idft", FLOAT, flags=cv.DFT_SCALE).where(max_diff=1e-4)
example("dct", FLOAT).where(max_diff=1e-3)
example("idct", FLOAT).where(max_diff=1e-3)
example("mulSpectrums", FLOAT, FLOAT, 0, conjB=True).where(max_diff=0.01)
example("mulSpectrums", COMPLEX, COMPLEX, 0).where(max_diff=0.01)
example("getOptimalDFTSize", 1081)
example("matchTemplate", BGR, patch((3, 5, 3)), cv.TM_CCOEFF_NORMED).where(max_diff=1e-4)
example("matchTemplate", GRAY, patch((21, 21)), cv.TM_CCORR_NORMED).where(max_diff=1e-4)
example("matchTemplate", GRAY, patch((3, 5)), cv.TM_CCORR, mask=patch((3, 5))).where(rtol=1e-4)
