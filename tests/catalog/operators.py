import numpy as np

from catalog import BGR, FLOAT, example

example("UMat.__add__", BGR, BGR).where(numpys=True)
example("UMat.__floordiv__", BGR, 7).where(numpys=True)
example("UMat.astype", FLOAT, np.int16).where(numpys=True)
