"""OpenCV's imgproc module. Each family's file lists its public functions and constants in `__all__`."""

from cvcl.imgproc.box import *
from cvcl.imgproc.gaussian import *
from cvcl.imgproc.linear import *
from cvcl.imgproc.color import *
from cvcl.imgproc.interpolation import *
from cvcl.imgproc.resize import *
from cvcl.imgproc.distance import *
from cvcl.imgproc.threshold import *
