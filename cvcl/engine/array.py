"""What the engine knows of a UMat, and how ndarrays become one for the length of a call."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.layout import Layout, form_of, layout_of
from cvcl.engine.types import C_NAMES
from cvcl.errors import Text, bad
from cvcl.runtime.memory import Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

# What operations take and return. As in cv2's own use, whether a result is a UMat or an ndarray is known to the caller
# and not to a type checker.
Image: TypeAlias = Any
_SMALL_BYTES = 8192


class Array:
    """A layout over a storage. `core` supplies the two concrete classes: UMat, and the stand-in for an ndarray."""

    __slots__ = ("__weakref__", "_layout", "_parent", "_storage", "_window")

    _storage: Storage
    _layout: Layout
    _parent: Layout | None
    # A crop starts with this in place of its layout: an image's layout, and the crop's offset, rows and columns.
    _window: tuple[Layout, int, int, int]
    _on_host: ClassVar[bool] = False

    def __init_subclass__(cls, on_host: bool | None = None) -> None:
        if on_host is not None:
            cls._on_host = on_host
            CLASSES[on_host] = cls

    def _missing(self, name: str) -> Any:
        """Make a crop's layout on first use: that takes longer than all else that a batch does with it."""
        if name == "_window":
            layout = self._layout
            return layout, layout.offset, layout.form.rows, layout.form.cols
        if name != "_layout":
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)
        self._layout = layout = _cropped(*object.__getattribute__(self, "_window"))
        return layout

    if not TYPE_CHECKING:
        __getattr__ = _missing


# By whether it stands in for an ndarray.
CLASSES = [Array, Array]
_new = object.__new__


def wrap(on_host: bool, storage: Storage, layout: Layout, parent: Layout | None = None) -> Any:
    array = _new(CLASSES[on_host])
    array._storage = storage
    array._layout = layout
    array._parent = parent
    return array


def is_umat(array: object) -> bool:
    return isinstance(array, Array) and not array._on_host


def cropped(array: Array, offset: int, rows: int, cols: int) -> Any:
    """A rectangle of an image, which starts at this offset in its buffer."""
    on_host, whole = array._on_host, array._layout
    crop = _new(CLASSES[on_host])
    crop._storage = array._storage
    crop._window = whole, offset, rows, cols
    # A view of an ndarray knows no parent, so neither does its stand-in's.
    crop._parent = None if on_host else array._parent or whole
    return crop


@lru_cache(1024)
def _cropped(whole: Layout, offset: int, rows: int, cols: int) -> Layout:
    return whole.view((rows, cols, *whole.form.shape[2:]), whole.strides, offset - whole.offset)


def allocated(layout: Layout) -> Storage:
    device, size = layout.form.device, size_class(layout.form.nbytes)
    return Storage(device, layout.form.nbytes, size, device.pool.take(size))


def can_borrow(host: object, device: Device) -> TypeGuard[NDArray[Any]]:
    """Whether kernels can work on an ndarray's own memory."""
    usable = device.shares_memory and isinstance(host, np.ndarray) and host.dtype in C_NAMES
    return bool(usable and host.size and host.flags.aligned)  # type: ignore[attr-defined]


def _borrowed(host: NDArray[Any], device: Device, on_host: bool) -> Any:
    storage, offset = device.transfers.borrow(host)
    return wrap(on_host, storage, layout_of(form_of(device, host.shape, host.dtype), host.strides, offset))


def uploaded(host: object, device: Device, name: str) -> Any:
    """A UMat with a copy of an ndarray."""
    standin = adopt(host, device, name, own=True)
    return wrap(False, standin._storage, standin._layout)


def resident(host: object, device: Device, name: str) -> Any:
    """A UMat over an ndarray's own memory, or else with a copy of it."""
    return _borrowed(host, device, False) if can_borrow(host, device) else uploaded(host, device, name)


def adopt(host: object, device: Device, name: str, own: bool = False) -> Any:
    """Return a stand-in for an ndarray. It reads the ndarray when a kernel needs it, or with `own`, now."""
    if not own and can_borrow(host, device):
        return _borrowed(host, device, True)
    if not isinstance(host, np.ndarray):
        raise bad(name, Text("None" if host is None else f"of type {type(host).__name__}"), "an ndarray or a UMat")
    dtype = host.dtype.newbyteorder("=") if not host.dtype.isnative else host.dtype
    if dtype not in C_NAMES:
        raise bad(name, Text(f"an array of {host.dtype}"), "integers, floats of up to 64 bits, or bool")
    form = form_of(device, host.shape, dtype)
    storage = Storage(device, form.nbytes, size_class(form.nbytes))
    storage.host = host
    if own:
        upload(storage)
        storage.host = None
    return wrap(True, storage, form.packed)


def snapshot(host: object, device: Device, name: str) -> Any:
    """A stand-in, to be read only, for an ndarray as it is now. A small one travels with the builders' tables."""
    if not (is_small(host) and host.dtype in C_NAMES):
        return adopt(host, device, name, own=True)
    storage, offset = device.transfers.constant(host.tobytes())
    return wrap(True, storage, form_of(device, host.shape, host.dtype).packed.moved(offset))


def is_small(host: object) -> TypeGuard[NDArray[Any]]:
    """Whether this is an ndarray of the size of a matrix or a table."""
    return type(host) is np.ndarray and 0 < host.nbytes <= _SMALL_BYTES


def upload(storage: Storage) -> None:
    assert storage.host is not None
    device = storage.device
    buffer = device.pool.take(storage.size)
    device.transfers.upload(storage.host, buffer)
    storage.buffer = buffer


def is_plain(host: NDArray[Any]) -> bool:
    """Whether an ndarray's bytes are those of its upload."""
    return host.flags.c_contiguous and host.dtype.isnative


def write_back(array: Array) -> None:
    """Bring an adopted ndarray up to date with what kernels wrote to its stand-in."""
    storage, host = array._storage, array._storage.host
    if host is None or not storage.size:
        return
    if storage.exposed is not None and not is_plain(host) and host.flags.writeable:
        np.copyto(host, shaped(storage.exposed, array._layout))
    if not storage.written:
        return
    storage.written = False
    if is_plain(host):
        storage.device.transfers.download(storage, 0, host)
    else:
        np.copyto(host, handed_over(array))


def handed_over(result: Array) -> NDArray[Any]:
    """A result that nothing else refers to, as an ndarray."""
    storage = result._storage
    return shaped(storage.device.transfers.hand_over(storage), result._layout)


def shaped(memory: NDArray[Any], layout: Layout) -> NDArray[Any]:
    """The ndarray that a layout describes in a copy of its storage."""
    form = layout.form
    if not form.size:
        return np.empty(form.shape, form.dtype)
    return np.ndarray(form.shape, form.dtype, memory, layout.offset, layout.strides)
