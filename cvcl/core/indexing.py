"""numpy's basic indexing, `transpose`, `reshape` and broadcasting, as changes of layout."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from cvcl.engine.layout import Layout
from cvcl.runtime.memory import address_of


def ghost(layout: Layout) -> NDArray[Any]:
    """An ndarray with this shape and these strides and no pixels, on which numpy works out views. Never read it."""
    return as_strided(np.empty(1, layout.form.dtype), layout.form.shape, layout.strides, writeable=False)


def basic_key(key: Any) -> tuple[Any, ...] | None:
    """A hashable form of an index made of integers, slices, None and `...`; None for any other."""
    parts: list[Any] = []
    for part in key if type(key) is tuple else (key,):
        if type(part) is slice:
            parts.append((part.start, part.stop, part.step))
        elif part is None or part is Ellipsis or type(part) is int or isinstance(part, np.integer):
            parts.append(part)
        else:
            return None
    return tuple(parts)


@lru_cache(4096)
def indexed(layout: Layout, key: tuple[Any, ...]) -> tuple[Layout, bool]:
    """The view that a `basic_key` selects, and whether it is a rectangle of the image, with all its channels."""
    index = tuple(slice(*part) if type(part) is tuple else part for part in key)
    base = ghost(layout)
    # The ellipsis makes a single element a view too.
    view = base[index if Ellipsis in index else (*index, ...)]
    found = layout.view(view.shape, view.strides, address_of(view) - address_of(base) if view.size else 0)
    return found, layout.is_image and view.strides == layout.strides and view.shape[2:] == layout.form.shape[2:]


@lru_cache(1024)
def transposed(layout: Layout, axes: tuple[Any, ...]) -> Layout:
    view = ghost(layout).transpose(*axes)
    return layout.view(view.shape, view.strides)


def reshaped(layout: Layout, shape: tuple[Any, ...]) -> Layout | None:
    """The layout of the same elements in another shape; None if that needs a copy."""
    base = ghost(layout)
    wanted = np.broadcast_to(False, base.shape).reshape(*shape).shape
    try:
        view = base.reshape(wanted, copy=False)
    except ValueError:
        return None
    return layout.view(view.shape, view.strides)


def broadcast(layout: Layout, shape: tuple[int, ...]) -> Layout:
    return layout.view(shape, np.broadcast_to(ghost(layout), shape).strides)
