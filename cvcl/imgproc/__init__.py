"""OpenCV's imgproc module. Each family's file lists its public functions and constants in `__all__`."""

from cvcl.imgproc.bilateral import *
from cvcl.imgproc.box import *
from cvcl.imgproc.canny import *
from cvcl.imgproc.derivatives import *
from cvcl.imgproc.gaussian import *
from cvcl.imgproc.linear import *
from cvcl.imgproc.median import *
from cvcl.imgproc.morphology import *
from cvcl.imgproc.color import *
from cvcl.imgproc.interpolation import *
from cvcl.imgproc.resize import *
from cvcl.imgproc.distance import *
from cvcl.imgproc.threshold import *
from cvcl.imgproc.match import *
from cvcl.imgproc.pyramid import *
from cvcl.imgproc.remap import *
from cvcl.imgproc.transforms import *
from cvcl.imgproc.warp import *
from cvcl.imgproc.components import *
from cvcl.imgproc.contours import *
from cvcl.imgproc.polygons import *
from cvcl.imgproc.hulls import *
