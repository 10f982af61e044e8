"""OpenCV's imgproc module. Each family's file lists its public functions and constants in `__all__`."""

from cvcl.imgproc.gaussian import *
from cvcl.imgproc.color import *
