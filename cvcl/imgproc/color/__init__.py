"""Colour conversion. A family is a file that calls `table.register` for its codes, which stand in `codes.py`."""

from cvcl.imgproc.color.bayer import *
from cvcl.imgproc.color.codes import *
from cvcl.imgproc.color.hue import *
from cvcl.imgproc.color.lab import *
from cvcl.imgproc.color.linear import *
from cvcl.imgproc.color.maps import *
from cvcl.imgproc.color.rgb import *
from cvcl.imgproc.color.table import *
from cvcl.imgproc.color.yuv420 import *
from cvcl.imgproc.color.yuv422 import *
