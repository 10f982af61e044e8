"""NPP through ctypes, on torch's CUDA tensors. Arguments are converted once, outside the timed calls."""

import ctypes
import ctypes.util
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

LIBRARIES = ("nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc", "npps")


class Missing(Exception):
    """NPP has no such function, usually for this depth and channel count."""


def _struct(*fields: tuple[str, Any]) -> type[ctypes.Structure]:
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


def _ints(*names: str) -> list[tuple[str, Any]]:
    return [(name, ctypes.c_int) for name in names]


Size = _struct(*_ints("width", "height"))
Point = _struct(*_ints("x", "y"))
Rect = _struct(*_ints("x", "y", "width", "height"))
_Context = _struct(
    ("stream", ctypes.c_void_p),
    *_ints("device", "units", "threads_per_unit", "threads_per_block"),
    ("shared_bytes", ctypes.c_size_t),
    *_ints("major", "minor", "flags", "reserved"),
)


@cache
def libraries() -> list[ctypes.CDLL]:
    found = []
    for name in LIBRARIES:
        path = next(Path("/usr/local/cuda/lib64").glob(f"lib{name}.so*"), None) or ctypes.util.find_library(name)
        if path:
            found.append(ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL))
    return found


def _context() -> ctypes.Structure:
    import torch

    card = torch.cuda.get_device_properties(0)
    threads = card.max_threads_per_multi_processor
    return _Context(None, 0, card.multi_processor_count, threads, 1024, 48 << 10, card.major, card.minor, 0, 0)


def kind(image: Any) -> str:
    """Such as "8u_C3", for a function's name."""
    depth = {"uint8": "8u", "uint16": "16u", "int16": "16s", "int32": "32s", "float32": "32f", "float64": "64f"}
    return f"{depth[str(image.dtype).removeprefix('torch.')]}_C{image.shape[2] if image.ndim == 3 else 1}"


def size(image: Any) -> ctypes.Structure:
    return Size(image.shape[1], image.shape[0])


def rect(image: Any) -> ctypes.Structure:
    return Rect(0, 0, image.shape[1], image.shape[0])


def step(image: Any) -> int:
    return image.stride(0) * image.element_size()


def pointer(tensor: Any) -> ctypes.c_void_p:
    """A tensor's address alone, keeping the tensor alive."""
    address = ctypes.c_void_p(tensor.data_ptr())
    address.tensor = tensor
    return address


def array(ctype: Any, values: Any) -> Any:
    return (ctype * len(values))(*values)


def call(name: str, *arguments: Any) -> Callable[[], Any]:
    """Bind `name`_Ctx. A tensor of two or more dimensions passes its address and step, one of one its address."""
    function = next((getattr(each, f"{name}_Ctx") for each in libraries() if hasattr(each, f"{name}_Ctx")), None)
    if function is None:
        raise Missing(name)
    bound = []
    for each in arguments:
        bound += [pointer(each), step(each)][: min(each.ndim, 2)] if hasattr(each, "data_ptr") else [each]
    bound.append(_context())
    if (status := function(*bound)) < 0:
        raise RuntimeError(f"{name} returned {status}")
    return lambda: function(*bound)


def scratch() -> Any:
    """More working memory than NPP's reductions ask for."""
    import torch

    return torch.empty(1 << 24, dtype=torch.uint8, device="cuda")


def chain(*calls: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: [each() for each in calls]
