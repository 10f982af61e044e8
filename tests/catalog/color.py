import numpy as np

import cvcl as cv
from catalog import BGR, GRAY, Input, example, noise, random_array

YUV420 = Input(lambda rng, rows, cols: random_array(rng, (rows * 3 // 2, cols)))
CHROMA = Input(lambda rng, rows, cols: random_array(rng, (rows // 2, cols // 2, 2)))

example("cvtColor", BGR, cv.COLOR_BGR2GRAY)
example("cvtColor", noise(4), cv.COLOR_BGRA2RGB)
example("cvtColor", YUV420, cv.COLOR_YUV2BGR_NV12)
example("cvtColor", YUV420, cv.COLOR_YUV2RGBA_I420)
example("cvtColor", BGR, cv.COLOR_BGR2YUV_I420)
example("cvtColor", BGR, cv.COLOR_BGR2YUV_NV12).where(not_in_cv2=True)
example("cvtColorTwoPlane", GRAY, CHROMA, cv.COLOR_YUV2BGR_NV21)
example("cvtColor", BGR, cv.COLOR_BGR2HSV)
example("cvtColor", BGR, cv.COLOR_BGR2HLS).where(max_diff=1)
example("cvtColor", BGR, cv.COLOR_HSV2BGR).where(max_diff=1)
example("cvtColor", BGR, cv.COLOR_BGR2Lab)
example("cvtColor", BGR, cv.COLOR_Lab2BGR)
example("cvtColor", BGR, cv.COLOR_BGR2YCrCb)
example("cvtColor", BGR, cv.COLOR_YUV2RGB)
example("cvtColor", noise(3, np.uint16), cv.COLOR_BGR2XYZ)
example("cvtColor", noise(2), cv.COLOR_YUV2BGR_YUY2)
example("cvtColor", BGR, cv.COLOR_BGR2YUV_UYVY)
example("cvtColor", GRAY, cv.COLOR_BayerRG2BGR)
example("applyColorMap", GRAY, cv.COLORMAP_JET)
example("applyColorMap", BGR, Input(lambda rng, rows, cols: random_array(rng, (256, 1, 3))))
