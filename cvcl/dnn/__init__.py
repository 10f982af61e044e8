"""Building blocks of convolutional networks, and images as their input."""

from cvcl.dnn.blob import *
from cvcl.dnn.convolution import *
from cvcl.dnn.direct import *
from cvcl.dnn.packing import *
from cvcl.dnn.patches import *
from cvcl.dnn.regions import *
from cvcl.dnn.winograd import *
