import cvcl as cv
from catalog import BGR, example

example("copyMakeBorder", BGR, 1, 2, 3, 4, cv.BORDER_REFLECT_101 | cv.BORDER_ISOLATED)
example("copyMakeBorder", BGR, 4, 3, 2, 1, cv.BORDER_CONSTANT | cv.BORDER_ISOLATED, value=(1, 2, 3))
