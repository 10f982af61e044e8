import cvcl as cv
from catalog import example

example("borderInterpolate", -7, 5, cv.BORDER_REFLECT_101)
example("setRNGSeed", 0)
example("setNumThreads", -1)
example("setUseOptimized", True)
for name in ("getNumThreads", "getNumberOfCPUs", "getThreadNum", "getTickFrequency", "useOptimized"):
    example(name).where(not_in_cv2=True)
example("getTickCount").where(random=True)
