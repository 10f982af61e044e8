"""Building blocks of convolutional networks, and images as their input."""
from cvcl.dnn.blob import *
