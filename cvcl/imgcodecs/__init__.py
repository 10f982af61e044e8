"""Image files. The codec libraries are imported when a file needs them, which keeps `import cvcl` quick."""

from cvcl.imgcodecs.flags import *
from cvcl.imgcodecs.reading import *
from cvcl.imgcodecs.writing import *
