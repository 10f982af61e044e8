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


def _layout_of_view(layout: Layout, base: NDArray[Any], view: NDArray[Any]) -> Layout:
    return layout.view(view.shape, view.strides, address_of(view) - address_of(base) if view.size else 0)


def _cropped(layout: Layout, down: slice, across: slice) -> Layout:
    """The commonest index, five times quicker than through numpy."""
    (height, width, *rest), (ystep, xstep, *steps) = layout.form.shape, layout.strides
    rows, cols = range(height)[down], range(width)[across]
    offset = rows.start * ystep + cols.start * xstep if rows and cols else 0
    # With one item, a step may be any size, and says nothing.
    strides = (ystep * (rows.step if len(rows) > 1 else 1), xstep * (cols.step if len(cols) > 1 else 1), *steps)
    return layout.view((len(rows), len(cols), *rest), strides, offset)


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
    if len(key) == 2 <= len(layout.strides) and type(key[0]) is type(key[1]) is tuple:
        view = _cropped(layout, slice(*key[0]), slice(*key[1]))
    else:
        index = tuple(slice(*part) if type(part) is tuple else part for part in key)
        base = ghost(layout)
        # The ellipsis makes a single element a view too.
        view = _layout_of_view(layout, base, base[index if Ellipsis in index else (*index, ...)])
    is_image = len(layout.form.lead) == 1 and layout.xstep > 0 and layout.ystep >= layout.form.cols * layout.xstep
    return view, is_image and view.strides == layout.strides and view.form.shape[2:] == layout.form.shape[2:]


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
