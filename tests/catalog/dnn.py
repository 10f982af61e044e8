import numpy as np

import cvcl as cv
from catalog import Input, example


def numbers(shape, dtype=np.float32):
    """Small integers in `shape(rows, cols)`, so that sums are exact."""
    return Input(lambda rng, rows, cols: rng.integers(-4, 5, shape(rows, cols)).astype(dtype))


def fixed(*shape):
    return numbers(lambda rows, cols: shape)


MATRIX, COMPLEX = numbers(lambda rows, cols: (rows, cols)), numbers(lambda rows, cols: (rows, cols, 2))
TENSOR = numbers(lambda rows, cols: (2, 3, rows, cols))

example("gemm", MATRIX, MATRIX, 0.5, numbers(lambda rows, cols: (rows, rows)), 2, flags=cv.GEMM_2_T)
example("gemm", MATRIX, numbers(lambda rows, cols: (cols, 3)), 1, None, 0)
example("gemm", numbers(lambda rows, cols: (rows, 300)), fixed(300, 1), 1, None, 0)
example("gemm", COMPLEX, COMPLEX, 1, None, 0, flags=cv.GEMM_1_T)


def layer(name, *args, **kwargs):
    example(f"dnn.{name}", *args, **kwargs).where(not_in_cv2=True)


layer("im2col", TENSOR, 3, padding=1, bias=True)
layer("im2col", numbers(lambda rows, cols: (2, rows, cols, 4), np.int8), (1, 2), 2, 1, groups=2, layout="NHWC")
layer("conv2d", TENSOR, fixed(5, 3, 3, 3), fixed(5), 2, 1, activation="relu")
layer("conv2d", TENSOR, fixed(5, 3, 3, 3), fixed(5), 2, 1, activation="relu", algorithm="im2col")
layer("conv2d", TENSOR, fixed(5, 3, 3, 3), padding=1, algorithm="winograd2")
layer("conv2d", TENSOR, fixed(3, 1, 3, 3), padding=1, groups=3)
layer("depthwise_deconv2d", TENSOR, fixed(3, 1, 4, 4), fixed(3), 2, 1, "relu6")
layer("depthwise_deconv2d", TENSOR, fixed(3, 1, 3, 3), stride=3)
layer("winograd_filter", fixed(5, 3, 3, 3), 4)
layer("winograd_input", TENSOR, 3, 4, 1)
layer("winograd_output", fixed(6, 6, 5, 12), 3, 4, (7, 9), fixed(5))
layer("pack_nc4hw4", TENSOR)
layer("unpack_nc4hw4", numbers(lambda rows, cols: (2, 2, rows, cols, 4)), 7)
layer("raster", [[fixed(9, 40), (1, 40, 9), 0, (0, 1, 40), 3, (0, 10, 1)]], (41, 10), np.int16)
