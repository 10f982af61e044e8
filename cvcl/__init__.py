"""OpenCV's image processing on any OpenCL device: `import cvcl as cv`."""

from cvcl import dnn as dnn
from cvcl import ocl as ocl
from cvcl.core import *
from cvcl.engine.fuse import fuse as fuse
from cvcl.errors import error as error
from cvcl.imgcodecs import *
from cvcl.imgproc import *
from cvcl.runtime.profiling import profile as profile
