"""DLPack: arrays to and from PyTorch, CuPy and others, without a trip through the host on NVIDIA under Linux.

numpy makes and takes the capsules, over ndarrays whose address is CUDA's and which are never read. Only a capsule's
device field is changed here, so lifetimes are managed by numpy's C code.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from cvcl.engine.array import Array, Image, shaped, uploaded, wrap
from cvcl.engine.dispatch import copy_of, run
from cvcl.engine.layout import form_of, layout_of
from cvcl.engine.pixels import download
from cvcl.engine.types import C_NAMES
from cvcl.errors import Text, bad, public
from cvcl.runtime import selection
from cvcl.runtime.cuda import Bridge, bridge_for
from cvcl.runtime.memory import HostMemory, address_of

__all__ = ["from_dlpack"]

_CPU, _CUDA = 1, 2
# Where DLTensor.device lies in each kind of capsule.
_DEVICE_OFFSET = {b"dltensor": 8, b"dltensor_versioned": 40}
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _relabelled(capsule: Any, device: tuple[int, int]) -> Any:
    name = _capsule_name(capsule)
    (ctypes.c_int32 * 2).from_address(_capsule_pointer(capsule, name) + _DEVICE_OFFSET[name])[:] = [*device]
    return capsule


def _bridge(array: Array) -> Bridge | None:
    return None if array._on_host else bridge_for(array._storage.device)


def dlpack_device(array: Array) -> tuple[int, int]:
    bridge = _bridge(array)
    return (_CUDA, bridge.ordinal) if bridge else (_CPU, 0)


def to_dlpack(array: Array, max_version: Any, dl_device: Any, copy: bool | None) -> Any:
    """A capsule with a packed copy of the pixels, which is complete, so that it is right on any stream."""
    if copy is False:
        raise BufferError("a UMat is exported as a copy; expected copy=None or copy=True")
    bridge, own = _bridge(array), dlpack_device(array)
    wanted = own if dl_device is None else tuple(map(int, dl_device))
    if wanted not in (own, (_CPU, 0)):
        raise BufferError(f"dl_device is {wanted}; expected {own} or the CPU")
    if bridge is None or wanted != own:
        return download(array).__dlpack__(max_version=max_version)
    layout = array._layout.form.packed
    storage, address = bridge.storage(layout.form.nbytes)
    run(copy_of, (array,), (), wrap(False, storage, layout))
    bridge.device.finish()
    ghost = shaped(np.asarray(HostMemory(address, layout.form.nbytes, storage)), layout)
    return _relabelled(ghost.__dlpack__(max_version=max_version), own)


class _AsIfOnHost:
    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    def __dlpack__(self, **_: Any) -> Any:
        return _relabelled(self.tensor.__dlpack__(), (_CPU, 0))


@public
def from_dlpack(tensor: Any) -> Image:
    """Return a UMat with a copy of a PyTorch, CuPy, numpy or other DLPack array, after its pending work."""
    if isinstance(tensor, Array):
        return run(copy_of, (wrap(False, tensor._storage, tensor._layout),))
    if not hasattr(tensor, "__dlpack_device__"):
        raise bad("tensor", Text(f"of type {type(tensor).__name__}"), "an array with __dlpack__")
    device = selection.current()
    place = tuple(tensor.__dlpack_device__())
    bridge = bridge_for(device) if place[0] == _CUDA else None
    direct = bridge is not None and place[1] == bridge.ordinal
    try:
        array = np.from_dlpack(_AsIfOnHost(tensor) if direct else tensor, device=None if direct else "cpu")
    except (BufferError, RuntimeError, TypeError, ValueError) as failure:
        got = Text(f"not exportable ({failure})")
        raise bad("tensor", got, "integers, floats or bool, without a gradient") from None
    if bridge is None or not direct or not array.size or array.dtype not in C_NAMES:
        return uploaded(array, device, "tensor")
    low, high = byte_bounds(array)
    layout = layout_of(form_of(device, array.shape, array.dtype), array.strides, address_of(array) - low)
    return wrap(False, bridge.copied_in(low, high - low), layout)
