"""What a fused body gets in place of an ndarray."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cvcl.core import indexing
from cvcl.core.numpy_like import NumpyLike
from cvcl.engine.array import Image
from cvcl.engine.dispatch import download

_FROM_LAYOUT = ("itemsize", "nbytes", "strides", "flags")
_IN_PLACE = ("fill", "sort", "partition", "put")


class StandIn(NumpyLike, on_host=True):
    """An ndarray whose pixels are on the device, or not computed yet. What a UMat lacks is done on a download."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        if name in _FROM_LAYOUT:
            return getattr(indexing.ghost(self._layout), name)
        if name in _IN_PLACE:
            return partial(self._call_in_place, getattr(np.ndarray, name))
        return getattr(download(self), name)

    def _call_in_place(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self._changed_on_host(lambda pixels: method(pixels, *args, **kwargs))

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
