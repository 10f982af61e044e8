import numpy as np

import cvcl as cv
from catalog import BGR, FLOAT, GRAY, Input, example, noise

TENSOR = Input(lambda rng, rows, cols: rng.random((2, 9, rows, cols), np.float32))

example("mixChannels", [BGR], [BGR], [0, 2, 1, 1, 2, 0]).where(writes=(1,))
example("mixChannels", [noise(4)], [BGR, GRAY], [0, 2, -1, 0, 3, 3]).where(writes=(1,))
example("split", BGR)
example("merge", [GRAY, GRAY, GRAY])
example("merge", [GRAY, GRAY, GRAY, GRAY])
example("extractChannel", BGR, 1)
example("insertChannel", GRAY, BGR, 2).where(writes=(1,))
example("flip", BGR, -1)
example("rotate", GRAY, cv.ROTATE_90_COUNTERCLOCKWISE)
example("transpose", BGR)
example("transpose", FLOAT)
example("transposeND", TENSOR, (0, 2, 3, 1))
example("repeat", BGR, 2, 3)
example("hconcat", [BGR, BGR, BGR])
example("vconcat", [GRAY, GRAY])
example("setIdentity", FLOAT, 3).where(writes=(0,))
