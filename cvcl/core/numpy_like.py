"""The part of a UMat that behaves as an ndarray: indexing, operators, `astype`, `reshape` and `transpose`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from cvcl.core import dlpack, indexing, numpy_ops
from cvcl.engine import types
from cvcl.engine.array import Array, Image, cropped, wrap
from cvcl.engine.layout import Layout, items_of
from cvcl.engine.pixels import download, exposed
from cvcl.engine.playing import mapped
from cvcl.engine.types import DType


class NumpyLike(Array, NDArrayOperatorsMixin):
    """These mean what they mean in numpy, raise what numpy raises, and run on the device. Any other use downloads."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.form.shape

    @property
    def dtype(self) -> DType:
        return self._layout.form.dtype

    @property
    def ndim(self) -> int:
        return len(self._layout.strides)

    @property
    def size(self) -> int:
        return self._layout.form.size

    @property
    def T(self) -> Image:
        return self.transpose()

    def __len__(self) -> int:
        shape = self._layout.form.shape
        return shape[0] if shape else len(indexing.ghost(self._layout))

    def __iter__(self) -> Iterator[Any]:
        return iter(download(self)) if self.ndim < 2 else map(self._view, items_of(self._layout))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the pixels are on a device, and reading them is a copy")
        return np.asarray(download(self), dtype)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        return dlpack.to_dlpack(self, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.dlpack_device(self)

    def __contains__(self, value: Any) -> bool:
        return value in download(self)

    def __bool__(self) -> bool:
        return bool(download(self) if self.size == 1 else indexing.ghost(self._layout))

    def __int__(self) -> int:
        return int(download(self))

    def __float__(self) -> float:
        return float(download(self))

    def _view(self, layout: Layout) -> Image:
        return wrap(self._on_host, self._storage, layout)

    def __getitem__(self, key: Any) -> Image:
        whole = self._layout
        if type(key) is tuple and len(key) == 2 and whole.is_image:
            # The commonest index, many times quicker than through numpy.
            down, across = key
            if type(down) is slice and type(across) is slice:
                top, bottom, ystep = down.indices(whole.form.rows)
                left, right, xstep = across.indices(whole.form.cols)
                if ystep == xstep == 1 and top < bottom and left < right:
                    return cropped(
                        self, whole.offset + top * whole.ystep + left * whole.xstep, bottom - top, right - left
                    )
        basic = indexing.basic_key(key)
        if basic is None:
            return download(self)[mapped(key, _on_host)]
        layout, is_rectangle = indexing.indexed(whole, basic)
        if not layout.strides and Ellipsis not in basic:
            return download(self._view(layout))[()]
        parent = self._parent or whole if is_rectangle and not self._on_host else None
        return wrap(self._on_host, self._storage, layout, parent)

    def __setitem__(self, key: Any, value: Any) -> None:
        basic = indexing.basic_key(key)
        if basic is None:
            self._changed_on_host(lambda pixels: pixels.__setitem__(mapped(key, _on_host), _on_host(value)))
            return
        layout = indexing.indexed(self._layout, basic)[0]
        target = self._view(layout)
        if not isinstance(value, Array):
            value = np.array(value, self.dtype)
        elif (
            value._storage is self._storage
            and value._layout.form is layout.form
            and value._layout.same_elements(layout)
        ):
            return  # the end of `a[key] += b`
        while value.ndim > target.ndim and value.shape[0] == 1:
            value = value[0, ...]
        numpy_ops.elementwise(None, (value,), (self.dtype,), self.dtype, target)

    def _changed_on_host(self, change: Callable[[NDArray[Any]], Any]) -> Any:
        pixels = download(self)
        result = change(pixels)
        self[...] = pixels
        return result

    def transpose(self, *axes: Any) -> Image:
        """A view with the axes in another order."""
        axes = tuple(axes[0]) if len(axes) == 1 and np.iterable(axes[0]) else axes
        return self._view(indexing.transposed(self._layout, axes))

    def reshape(self, *shape: Any, order: str = "C") -> Image:
        """The same elements in another shape: a view where the strides allow one, otherwise a copy."""
        if order != "C":
            return download(self).reshape(*shape, order=order)  # type: ignore[call-overload]
        layout = indexing.reshaped(self._layout, shape)
        return self.copy().reshape(*shape) if layout is None else self._view(layout)

    def astype(self, dtype: Any, order: str = "K", casting: Any = "unsafe", *, copy: bool = True) -> Image:
        """A packed copy in another dtype. Unlike `convertTo`, it cuts fractions off and wraps around."""
        dtype = np.dtype(dtype)
        if dtype not in types.C_NAMES or order == "F" or not np.can_cast(self.dtype, dtype, casting):
            return download(self).astype(dtype, "F" if order == "F" else "K", casting)
        return numpy_ops.elementwise(None, (self,), (dtype,), dtype) if copy or dtype != self.dtype else self

    def copy(self, order: str = "C") -> Image:
        """A packed copy."""
        return self.astype(self.dtype, order)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        outs = kwargs.get("out", ())
        if method == "__call__" and ufunc in numpy_ops.UFUNCS and kwargs.keys() <= {"out"}:
            out: Any = outs[0] if outs else None
            operands = [np.asarray(each) if isinstance(each, (tuple, list)) else each for each in inputs]
            loop = numpy_ops.loop_for(ufunc, operands, None if out is None else out.dtype)
            if loop and (out is None or isinstance(out, NumpyLike)) and _in_range(ufunc, operands, loop[0]):
                return numpy_ops.elementwise(ufunc, operands, loop, loop[-1] if out is None else out.dtype, out)
        if method == "at" and isinstance(inputs[0], NumpyLike):
            return inputs[0]._changed_on_host(lambda pixels: ufunc.at(pixels, *mapped(inputs[1:], _on_host)))
        kwargs = mapped(kwargs, _on_host)
        result = getattr(ufunc, method)(*map(_on_host, inputs), **kwargs)
        return _written_back(result, outs, kwargs.get("out", ()))

    def __array_function__(self, function: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if function in _AS_METHODS:
            return function._implementation(*args, **kwargs)
        given = [each for each in _flattened((args, kwargs)) if isinstance(each, Array)]
        # A stand-in's own memory, so that the views which functions such as split return write through.
        copies = {id(each): exposed(each) if each._on_host and function in _VIEWS else download(each) for each in given}
        args, kwargs = mapped((args, kwargs), lambda each: copies.get(id(each), each))
        # Functions such as copyto and putmask, and any `out=`, change an argument.
        writes = "out" in kwargs or function in _IN_PLACE
        before = {key: pixels.tobytes() for key, pixels in copies.items()} if writes else {}
        result = function(*args, **kwargs)
        changed = [each for each in given if writes and copies[id(each)].tobytes() != before[id(each)]]
        return _written_back(result, changed, [copies[id(each)] for each in changed])


# These only call the methods and attributes above, so they stay on the device.
_AS_METHODS = {np.transpose, np.moveaxis, np.shape, np.ndim, np.size, np.flip}
_VIEWS: set[Any] = {np.reshape, np.ravel, np.squeeze, np.expand_dims, np.swapaxes, np.rot90, np.flipud, np.fliplr}
_VIEWS |= {np.atleast_3d, np.split, np.array_split, np.hsplit, np.vsplit, np.dsplit}
_IN_PLACE = {np.copyto, np.place, np.put, np.putmask, np.put_along_axis, np.fill_diagonal, np.clip, np.nan_to_num}


def _on_host(value: Any) -> Any:
    return download(value) if isinstance(value, Array) else value


def _flattened(nested: Any) -> list[Any]:
    found: list[Any] = []
    mapped(nested, found.append)
    return found


def _written_back(result: Any, arrays: Any, copies: Any) -> Any:
    """Upload the copies that numpy changed, and return the arrays themselves in their place."""
    originals = {}
    for array, pixels in zip(arrays, copies, strict=True):
        if isinstance(array, NumpyLike):
            array[...] = pixels
            originals[id(pixels)] = array
    return mapped(result, lambda each: originals.get(id(each), each))


def _in_range(ufunc: np.ufunc, operands: list[Any], dtype: DType) -> bool:
    """False for what numpy treats specially: Python integers that the dtype lacks, and negative integer powers."""
    if dtype.kind not in "iu":
        return True
    if (
        ufunc is np.power
        and dtype.kind == "i"
        and not (isinstance(operands[1], (int, np.integer)) and operands[1] >= 0)
    ):
        return False
    return all(np.iinfo(dtype).min <= each <= np.iinfo(dtype).max for each in operands if type(each) is int)
