"""OpenCV's image processing on any OpenCL device: `import cvcl as cv`.

>>> cv.add(np.uint8([[250, 5]]), 10)
array([[255,  15]], dtype=uint8)

A UMat stays on the device, and `fuse` runs a chain of calls as one kernel:

>>> @cv.fuse
... def changed(a, b):
...     return cv.threshold(cv.absdiff(a, b), 25, 255, cv.THRESH_BINARY)[1]
>>> changed(cv.UMat(np.uint8([[10, 90]])), cv.UMat(np.uint8([[20, 20]]))).get()
array([[  0, 255]], dtype=uint8)
"""

import sys

from cvcl import dnn as dnn
from cvcl import namespace
from cvcl import ocl as ocl
from cvcl.core import *
from cvcl.engine.fuse import fuse as fuse
from cvcl.errors import error as error
from cvcl.imgcodecs import *
from cvcl.imgproc import *
from cvcl.runtime.profiling import profile as profile

__version__ = "0.4.0"

namespace.publish(dnn)
namespace.publish(ocl)
namespace.publish(sys.modules[__name__], ("dnn", "ocl"))
