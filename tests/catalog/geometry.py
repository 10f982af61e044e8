import cvcl as cv
from catalog import BGR, FLOAT, GRAY, example

for mode in cv.INTER_NEAREST, cv.INTER_LINEAR, cv.INTER_AREA, cv.INTER_LANCZOS4, cv.INTER_NEAREST_EXACT:
    example("resize", BGR, None, fx=0.7, fy=0.6, interpolation=mode)
example("resize", BGR, None, fx=0.5, fy=0.5)
example("resize", GRAY, None, fx=0.6, fy=1.7, interpolation=cv.INTER_AREA)
example("resize", GRAY, (23, 9), interpolation=cv.INTER_LINEAR_EXACT)
example("resize", FLOAT, (23, 9), interpolation=cv.INTER_CUBIC).where(max_diff=0.01)
example("dnn.blobFromImage", BGR, 1 / 255, (12, 10), (104, 117, 123), True)
example("dnn.blobFromImages", [BGR, BGR], 0.5, (9, 9), crop=True)
