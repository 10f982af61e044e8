"""`cv.UMat`: an array on a device, or a view of one."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks, convert, sums
from cvcl.core.border import rectangle_in
from cvcl.core.depths import channels_in, dtype_for
from cvcl.core.masking import run_masked
from cvcl.core.numpy_like import NumpyLike
from cvcl.core.rearrange import identity
from cvcl.engine import types
from cvcl.engine.array import Array, Image, adopt, allocated, is_umat, wrap
from cvcl.engine.dispatch import copy_of, read, run
from cvcl.engine.graph import image_shape
from cvcl.engine.layout import MAX_CHANNELS, form_of
from cvcl.engine.pixels import download, stored
from cvcl.engine.tape import state
from cvcl.errors import bad, error, public
from cvcl.runtime import selection

__all__ = ["ACCESS_FAST", "ACCESS_MASK", "ACCESS_READ", "ACCESS_RW", "ACCESS_WRITE", "USAGE_DEFAULT", "UMat"]
__all__ += ["USAGE_ALLOCATE_DEVICE_MEMORY", "USAGE_ALLOCATE_HOST_MEMORY", "USAGE_ALLOCATE_SHARED_MEMORY"]

ACCESS_READ, ACCESS_WRITE, ACCESS_RW, ACCESS_MASK, ACCESS_FAST = 1 << 24, 1 << 25, 3 << 24, 3 << 24, 1 << 26
USAGE_DEFAULT, USAGE_ALLOCATE_HOST_MEMORY, USAGE_ALLOCATE_DEVICE_MEMORY, USAGE_ALLOCATE_SHARED_MEMORY = 0, 1, 2, 4

_FORMS = "(), (array), (rows, cols, type[, s]), ((w, h), type[, s]), (umat, roi), or (umat, rowRange[, colRange])"


class UMat(NumpyLike, on_host=False):
    """An array in device memory. Slices are views, with a step and an offset of their own.

    `UMat(array)` copies. `UMat(rows, cols, type[, s])` and `UMat((w, h), type[, s])` allocate, and fill if a scalar `s`
    is given. `UMat(u)`, `UMat(u, (x, y, w, h))`, `UMat(u, rowRange[, colRange])` and `UMat(u, ranges)` share memory.
    `usageFlags` is a hint, which changes nothing here.
    """

    __slots__ = ()

    @public
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("usageFlags", None)
        fill = kwargs.pop("s", None)
        names = ("m", "rows", "cols", "size", "type", "roi", "rowRange", "colRange", "ranges")
        args += tuple(kwargs.pop(name) for name in names if name in kwargs)
        if kwargs:
            raise bad("a keyword", next(iter(kwargs)), "one of " + ", ".join((*names, "s", "usageFlags")))
        made: Array
        if not args or (len(args) == 1 and isinstance(args[0], int)):
            made = _allocate((0, 0), types.U8)
        elif isinstance(args[0], (Array, np.ndarray)):
            made = _window(args[0] if is_umat(args[0]) else _upload(args[0]), args[1:])
        else:
            made = _new(args, fill)
        self._storage, self._layout, self._parent = made._storage, made._layout, made._parent

    @property
    def offset(self) -> int:
        """Bytes from the start of the buffer to the first element."""
        return self._layout.offset

    @property
    def step(self) -> int:
        """Bytes from one row to the next."""
        layout = self._layout
        return layout.strides[0] if len(layout.strides) > 1 else layout.form.nbytes

    @public
    def get(self) -> Any:
        """Return a copy of the pixels as an ndarray. As in cv2, (H, W, 1) gives (H, W), and an empty UMat None."""
        form = self._layout.form
        if not form.size:
            return None
        pixels = download(self)
        return pixels[:, :, 0] if form.has_channels and form.cn == 1 else pixels

    def isContinuous(self) -> bool:
        """Whether the elements lie in order without gaps."""
        return self._layout.contiguous

    def isSubmatrix(self) -> bool:
        """Whether this is a view of part of a larger array."""
        return self._layout.form.nbytes < self._storage.nbytes

    @public
    def handle(self, accessFlags: int) -> int:
        """The `cl_mem` that holds the pixels, valid while this UMat lives."""
        return int(stored(self).buffer.int_ptr)

    @staticmethod
    def context() -> int:
        """The current device's `cl_context`."""
        return selection.current().context.int_ptr

    @staticmethod
    def queue() -> int:
        """The current device's `cl_command_queue`. From this call on, it takes all of cvcl's commands, in order."""
        device = selection.current()
        return int(device.call(device.queues.handed_out).int_ptr)

    @staticmethod
    @public
    def zeros(*args: Any, **kwargs: Any) -> UMat:
        """`zeros(rows, cols, type)` or `zeros((w, h), type)`."""
        return _blank(args, kwargs).setTo(0)

    @staticmethod
    @public
    def ones(*args: Any, **kwargs: Any) -> UMat:
        """As `zeros`, with 1 in the first channel, as in OpenCV."""
        made = _blank(args, kwargs)
        return made.setTo(_first_channel(made))

    @staticmethod
    @public
    def eye(*args: Any, **kwargs: Any) -> UMat:
        """As `zeros`, with 1 in the first channel of the diagonal."""
        made = _blank(args, kwargs)
        run(identity, (made,), (_first_channel(made),), made)
        return made

    @public
    def clone(self) -> Image:
        """Return a packed copy. Fuses."""
        return run(copy_of, (self,))

    @public
    def convertTo(self, rtype: Any, dst: Image | None = None, alpha: float = 1, beta: float = 0) -> Image:
        """Return `self * alpha + beta` in the depth `rtype`, rounded and saturated; -1 keeps the depth. Fuses."""
        return run(convert.convert_to, (self,), (rtype, alpha, beta), dst)

    @public
    def copyTo(self, dst: Image | None = None, mask: Image | None = None) -> Image:
        """Copy the pixels, or those where `mask` is not zero, into `dst`, and return it. Fuses."""
        return run_masked(copy_of, (self,), (), dst, mask, per_channel=True)

    @public
    def setTo(self, value: Any, mask: Image | None = None) -> Self:
        """Set the pixels, or those where `mask` is not zero, to a scalar."""
        run_masked(convert.filled, (self,), (value,), self, mask, per_channel=True)
        return self

    @public
    def dot(self, m: Image) -> float:
        """Return the sum of the products of all elements with those of `m`, as cv::UMat does. Ends a fused kernel."""
        return read(sums.dot, (self, m), (), sums.first_total)

    @public
    def locateROI(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """Return the parent's (width, height), and this view's (x, y) in it."""
        parent = self._parent or self._layout
        return (parent.form.cols, parent.form.rows), rectangle_in(parent, self._layout)[:2]

    @public
    def adjustROI(self, dtop: int, dbottom: int, dleft: int, dright: int) -> Self:
        """Move this view's edges outwards, as far as its parent's; negative numbers move them inwards."""
        dtop, dbottom, dleft, dright = checks.integers(
            "(dtop, dbottom, dleft, dright)", (dtop, dbottom, dleft, dright), 4
        )
        parent = self._parent or self._layout
        if len(parent.form.lead) != 1:
            raise bad("the shape", self.shape, "that of an image")
        x, y, cols, rows = rectangle_in(parent, self._layout)
        top, bottom = sorted(min(max(edge, 0), parent.form.rows) for edge in (y - dtop, y + rows + dbottom))
        left, right = sorted(min(max(edge, 0), parent.form.cols) for edge in (x - dleft, x + cols + dright))
        moved = wrap(False, self._storage, parent)[top:bottom, left:right]
        self._layout, self._window, self._parent = moved._layout, moved._window, parent
        return self

    def __repr__(self) -> str:
        return f"<UMat {self.dtype} {self.shape} on {self._storage.device.name}>"

    def __reduce__(self) -> tuple[type[UMat], tuple[NDArray[Any]]]:
        return UMat, (download(self),)

    def __copy__(self) -> Image:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Image:
        return self.clone()


def _upload(array: Any) -> Array:
    source = array if isinstance(array, Array) else adopt(array, selection.current(), "array", own=True)
    # Under `fuse`, the copy is recorded, so that a frozen plan starts from the same pixels on every call.
    if source is array or (state.tape is not None and state.tape.captured is not None):
        source = run(copy_of, (source,))
    made: Array = wrap(False, source._storage, source._layout)
    return made


def _allocate(shape: tuple[int, ...], dtype: types.DType) -> UMat:
    layout = form_of(selection.current(), shape, dtype).packed
    made: UMat = wrap(False, allocated(layout), layout)
    return made


def _new(args: tuple[Any, ...], fill: Any) -> Array:
    if isinstance(args[0], (tuple, list)):
        args = (*reversed(checks.integers("size", args[0], 2, 0)), *args[1:])
    if not 3 <= len(args) <= 5:
        raise error(f"got {len(args)} arguments; expected {_FORMS}")
    rows, cols = checks.integer("rows", args[0], 0), checks.integer("cols", args[1], 0)
    dtype = dtype_for("type", args[2])
    cn = checks.integer("the type's channel count", channels_in(args[2]), 1, MAX_CHANNELS)
    # As in cv2, a bare int after the type is usageFlags.
    if len(args) > 3 and (len(args) == 5 or not isinstance(args[3], int)):
        fill = args[3]
    made = _allocate(image_shape(rows, cols, cn), dtype)
    return made if fill is None else made.setTo(fill)


def _blank(args: tuple[Any, ...], kwargs: dict[str, Any]) -> UMat:
    if len(args) + len(kwargs) < 2 or any(isinstance(each, (Array, np.ndarray)) for each in (*args, *kwargs.values())):
        raise error("got no size and type; expected (rows, cols, type) or ((w, h), type)")
    return UMat(*args, **kwargs)


def _first_channel(like: UMat) -> tuple[int, ...]:
    return (1,) + (0,) * (like._layout.form.cn - 1)


def _window(parent: Any, args: tuple[Any, ...]) -> Any:
    if not args:
        return parent
    ranges = args
    if len(args) == 1 and isinstance(args[0], (tuple, list)) and args[0]:
        if isinstance(args[0][0], (tuple, list)):
            ranges = tuple(args[0])
        elif len(args[0]) == 4:
            x, y, width, height = checks.integers("roi", args[0], 4)
            ranges = ((y, y + height), (x, x + width))
    if len(ranges) > parent.ndim:
        raise error(f"got {len(ranges)} ranges for shape {parent.shape}; expected {_FORMS}")
    index = []
    for axis, (each, size) in enumerate(zip(ranges, parent.shape, strict=False)):
        start, stop = checks.integers(f"the range of axis {axis}", each, 2)
        if not 0 <= start <= stop <= size:
            raise bad(f"the range of axis {axis}", (start, stop), f"one within (0, {size})")
        index.append(slice(start, stop))
    return parent[tuple(index)]
