"""What a fused body gets in place of an ndarray."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import indexing
from cvcl.core.numpy_like import NumpyLike
from cvcl.engine.array import Image
from cvcl.engine.pixels import download, exposed

_FROM_LAYOUT = ("itemsize", "nbytes", "strides", "flags")
# These change the array, or give a view through which it can be changed.
_SHARING = ("fill", "sort", "partition", "put", "view", "flat", "real", "diagonal", "data", "ctypes", "mT")


class StandIn(NumpyLike, on_host=True):
    """An ndarray whose pixels are on the device, or not computed yet. What a UMat lacks is done on a download."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name in ("_layout", "_window"):
            return self._missing(name)
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        if name in _FROM_LAYOUT:
            return getattr(indexing.ghost(self._layout), name)
        return getattr(exposed(self) if name in _SHARING else download(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(download(self), dtype) if copy else np.asarray(exposed(self), dtype, copy=copy)

    def ravel(self) -> Image:
        return self.reshape(-1)

    def squeeze(self, axis: Any = None) -> Image:
        return self.reshape(indexing.ghost(self._layout).squeeze(axis).shape)

    def swapaxes(self, axis1: int, axis2: int) -> Image:
        view = indexing.ghost(self._layout).swapaxes(axis1, axis2)
        return self._view(self._layout.view(view.shape, view.strides))

    def __repr__(self) -> str:
        return repr(download(self))

    def __str__(self) -> str:
        return str(download(self))

    def __reduce__(self) -> str | tuple[Any, ...]:
        return download(self).__reduce__()
