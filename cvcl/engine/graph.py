"""The values that operations build, and one constructor for each kind of stage.

A builder is a pure function from `Value`s and plain arguments to `Value`s. It checks its arguments, names device
functions and sets their macros; it never sees pixels. docs/architecture.md gives each kind's contract in OpenCL C.
"""

from __future__ import annotations

import dataclasses
import struct
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.layout import Form, Layout, form_of, layout_of, moved_block, packed_strides
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import C_NAMES, S32, DType
from cvcl.errors import error

if TYPE_CHECKING:
    from cvcl.runtime.device import Device
    from cvcl.runtime.memory import Storage

Macros: TypeAlias = Mapping[str, DType | int | str]
Args: TypeAlias = Mapping[str, int | np.generic | NDArray[Any]]
Tables: TypeAlias = "Mapping[str, Value | NDArray[Any]]"
_NONE: Mapping[str, Any] = {}
BORDER_WRAP = 3


class Kind(Enum):
    CONSTANT = auto()
    POINT = auto()
    GATHER = auto()
    STENCIL = auto()
    REDUCTION = auto()
    WHOLE = auto()
    ALIAS = auto()


class Window(NamedTuple):
    """A stencil's neighbourhood. With `mid`, a row pass leaves `planes` values of that type for each element.

    With `state`, the stencil keeps what it likes of earlier rows: about that many values for each element.
    """

    width: int
    height: int
    mid: DType | None = None
    planes: int = 1
    state: int = 0
    per_pixel: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Stage:
    """All of a value that its kernel's text or the split into kernels depends on. Interned."""

    kind: Kind
    file: str
    function: str
    dtype: DType
    cn: int
    macros: tuple[tuple[str, DType | int | str], ...] = ()
    fields: tuple[tuple[str, DType, int], ...] = ()
    tables: tuple[str, ...] = ()
    # Treats all channels alike and apart, so a row of pixels may be run as a row of elements.
    elementwise: bool = False
    # For a run of n pixels it reads runs of up to n * reach[0] + reach[1].
    reach: tuple[int, int] = (1, 0)
    has_run: bool = False
    mends: bool = False
    # Its rows are its source's columns, or may cross the source in any direction.
    turns: bool = False
    roams: bool = False
    window: Window | None = None
    group: tuple[int, ...] = ()
    updates: bool = False
    totals: int = 0
    args_bytes: int = 0
    # Rough instructions for each element, and reads of each source pixel: they decide what is stored.
    cost: int = 2
    rereads: int = 1

    @cached_property
    def as_written(self) -> Stage:
        """This stage less what only the split depends on, so that kernels with the same text are one."""
        return _stage(*(getattr(self, each.name) for each in dataclasses.fields(self) if each.name not in _SPLIT_ONLY))


_SPLIT_ONLY = ("cost", "rereads")
_stage = lru_cache(4096)(Stage)


class Value:
    """An array that an operation receives or makes: its shape and dtype, and how it is computed."""

    __slots__ = ("block", "form", "grid", "layout", "near", "shown", "sources", "stage", "storage", "tables", "varies")

    def __init__(
        self,
        form: Form,
        stage: Stage | None = None,
        sources: Sequence[Value] = (),
        tables: Sequence[Value] = (),
        block: bytes = b"",
    ) -> None:
        self.form = form
        self.stage = stage
        self.sources = sources
        self.tables = tables
        # A stage's args, or a constant table's view, as kernels take them.
        self.block = block
        self.grid: tuple[int, ...] = ()
        self.storage: Storage | None = None
        # An alias's view, or how a result is to be stored and `shown`.
        self.layout: Layout | None = None
        self.shown: Layout | None = None
        self.near: tuple[Value, int] | None = None
        self.varies: tuple[Any, Callable[[Any], bytes | None]] | None = None

    @property
    def device(self) -> Device:
        return self.form.device

    @property
    def shape(self) -> tuple[int, ...]:
        return self.form.shape

    @property
    def dtype(self) -> DType:
        return self.form.dtype

    @property
    def rows(self) -> int:
        return self.form.rows

    @property
    def cols(self) -> int:
        return self.form.cols

    @property
    def cn(self) -> int:
        return self.form.cn

    @property
    def size(self) -> int:
        return self.form.size


def image_shape(rows: int, cols: int, cn: int) -> tuple[int, ...]:
    """cv2's shape for an image: one channel has no axis."""
    return (rows, cols) if cn == 1 else (rows, cols, cn)


def shape_with(like: Value, cn: int) -> tuple[int, ...]:
    """The shape of an array with the pixels of `like` and `cn` channels."""
    return like.shape if cn == 1 and not like.form.has_channels else image_shape(like.rows, like.cols, cn)


def table(device: Device, array: NDArray[Any]) -> Value:
    """A value that holds a small array known to the builder, such as weights."""
    value = Value(form_of(device, array.shape, array.dtype))
    value.storage, offset = device.transfers.constant(array.tobytes())
    value.block = moved_block(value.form.packed.block, offset)
    return value


def varying(value: Value, argument: Any, numbers: Callable[[Any], bytes | None]) -> Value:
    """Let calls skip their builder if only its first plain `argument` is new, as a matrix often is.

    `numbers` gives the bytes that another argument leads to: a stage's first args, or a table's contents. It returns
    None where anything else would change, or the builder would raise.
    """
    value.varies = argument, numbers
    return value


def _make(
    kind: Kind,
    function: str,
    form: Form,
    sources: Sequence[Value],
    macros: Macros,
    args: Args,
    tables: Tables,
    **traits: Any,
) -> Value:
    fields = []
    block = b""
    for name, number in args.items():
        if isinstance(number, int):
            if not -(2**31) <= number < 2**31:
                raise error(f"{name} is {number}; expected a number that fits 32 bits")
            fields.append((name, S32, 0))
            block += bytes(-len(block) % 4) + struct.pack("i", number)
        else:
            fields.append((name, number.dtype, number.size if number.ndim else 0))
            # Kernels hold float16 values as float.
            data = number.astype(np.float32) if number.dtype.char == "e" else number
            block += bytes(-len(block) % data.itemsize) + data.tobytes()
    block += bytes(-len(block) % 8)
    traits["args_bytes"] = len(block)
    file, _, name = function.rpartition(":")
    stage = _stage(kind, file, name, form.dtype, form.cn, tuple(macros.items()), tuple(fields), tuple(tables), **traits)
    held = [each if isinstance(each, Value) else table(form.device, each) for each in tables.values()]
    return Value(form, stage, sources, held, block)


def constant(like: Value, values: NDArray[Any] | np.generic) -> Value:
    """An image of one colour, the size of `like`. A single value has one channel, which element functions repeat."""
    values = np.reshape(values, -1)
    form = form_of(like.device, shape_with(like, values.size), values.dtype)
    return _make(Kind.CONSTANT, "constant", form, (), _NONE, {"value": values}, _NONE, cost=0)


def point(
    function: str,
    *sources: Value,
    dtype: DType,
    cn: int | None = None,
    macros: Macros = _NONE,
    args: Args = _NONE,
    tables: Tables = _NONE,
    cost: int = 2,
    has_run: bool = False,
    mends: bool = False,
) -> Value:
    """Apply "file.cl:function" to each element of sources of one size; with `cn`, to each pixel, giving `cn` channels.

    A source with one channel is repeated across the others' channels. The result is shaped like the first source that
    has the most channels. With `mends`, a call in place stores only the runs that compare unequal to that source.
    """
    like = sources[0] if len(sources) == 1 else max(sources, key=lambda each: each.form.cn)
    form = form_of(like.device, shape_with(like, cn or like.cn), dtype)
    traits = {"elementwise": cn is None, "cost": cost, "has_run": has_run, "mends": mends}
    return _make(Kind.POINT, function, form, sources, macros, args, tables, **traits)


def gather(
    function: str,
    *sources: Value,
    shape: tuple[int, ...],
    dtype: DType,
    macros: Macros = _NONE,
    args: Args = _NONE,
    tables: Tables = _NONE,
    taps: int = 1,
    has_run: bool = False,
    turns: bool = False,
    roams: bool = False,
    reach: tuple[int, int] = (1, 0),
    cost: int = 2,
    device: Device | None = None,
) -> Value:
    """Compute each pixel from `taps` source pixels at coordinates of the function's choice.

    `has_run` says that the file also has `<function>_run`, for several pixels of a row at once. `device` is for a
    generator, which has no sources.
    """
    form = form_of(device or sources[0].device, shape, dtype)
    reads = taps * form.rows * form.cols / max(sources[0].rows * sources[0].cols, 1) if sources else 1
    # A few classes only, so that most changes of size keep their plan.
    rereads = 1 if reads < 1.75 else 4 if reads < 8 else 16
    traits = {"cost": cost, "rereads": rereads, "has_run": has_run, "turns": turns, "roams": roams, "reach": reach}
    return _make(Kind.GATHER, function, form, sources, macros, args, tables, **traits)


def stencil(
    function: str,
    source: Value,
    window: Window,
    *,
    anchor: tuple[int, int],
    border: int,
    dtype: DType,
    border_value: NDArray[Any] | None = None,
    roi: tuple[int, int, int, int] | None = None,
    cn: int | None = None,
    macros: Macros = _NONE,
    args: Args = _NONE,
    tables: Tables = _NONE,
    cost: int = 8,
) -> Value:
    """Compute each element (with `cn`: each pixel) from a window of the source, which `border` extends.

    `roi` is the (x, y, width, height) of the source to compute. `border_value` is four values of the source's dtype.
    """
    x, y, cols, rows = roi or (0, 0, source.cols, source.rows)
    left, top = x - anchor[0], y - anchor[1]
    # A GPU looks for the border only within a window's width of its result's ends.
    if schedule_for(source.device).wide and not -window.width < left <= source.cols - cols:
        raise error(f"anchor is {anchor} and roi is {roi}; expected windows that each meet the image's columns")
    shape = image_shape(rows, cols, cn or source.cn) if roi else shape_with(source, cn or source.cn)
    outside = np.zeros(4, source.dtype) if border_value is None else border_value
    value = _make(
        Kind.STENCIL,
        function,
        form_of(source.device, shape, dtype),
        (source,),
        {**macros, "BORDER": border},
        {**args, "left": left, "top": top, "outside": outside},
        tables,
        elementwise=cn is None and (source.cn <= 4 or window.width == 1),
        cost=cost,
        rereads=2 if window.width < 8 else 4,
        window=window._replace(per_pixel=cn is not None),
    )
    radius = max(abs(left), abs(top), left + window.width - 1, top + window.height - 1)
    return value if border == BORDER_WRAP else local(value, source, radius)


def local(result: Value, source: Value, radius: int) -> Value:
    """Declare that each pixel of `result` depends only on those of `source` within `radius`, for tiling."""
    if (result.rows, result.cols) == (source.rows, source.cols):
        result.near = source, radius
    return result


def reduction(
    function: str,
    *sources: Value,
    dtype: DType,
    count: int,
    elementwise: bool = False,
    macros: Macros = _NONE,
    args: Args = _NONE,
    tables: Tables = _NONE,
) -> Value:
    """Fold sources of one size into `count` numbers, shaped (count,). With `elementwise`, channels do not matter."""
    form = form_of(sources[0].device, (count,), dtype)
    macros = {**macros, "TOTAL_N": count}
    # Kernels hold a constant as one pixel, and a reduction takes runs.
    sources = tuple(copied(each) if each.stage and each.stage.kind is Kind.CONSTANT else each for each in sources)
    return _make(Kind.REDUCTION, function, form, sources, macros, args, tables, elementwise=elementwise, totals=count)


def whole(
    function: str,
    *sources: Value,
    shape: tuple[int, ...],
    dtype: DType,
    grid: tuple[int, ...],
    group: tuple[int, ...],
    macros: Macros = _NONE,
    args: Args = _NONE,
    tables: Tables = _NONE,
    rereads: int = 1,
    reach: int = 1,
    update: Value | None = None,
) -> Value:
    """Run a kernel of its own over `grid` work-items, rounded up to whole groups of `group`.

    Point and gather stages fuse into its reads of `sources`, which it reads `rereads` times over, in runs of up to
    `reach` pixels. Tables and the result are plain packed memory. With `update`, the result starts as that value.
    """
    if update is not None:
        tables = {**tables, "initial": update}
    device = next(each.device for each in (*sources, *tables.values()) if isinstance(each, Value))
    traits = {"rereads": rereads, "reach": (0, reach), "group": group, "updates": update is not None}
    value = _make(Kind.WHOLE, function, form_of(device, shape, dtype), sources, macros, args, tables, **traits)
    value.grid = tuple(-(-size // step) * step for size, step in zip(grid, group, strict=True))
    return value


def alias(
    source: Value,
    shape: tuple[int, ...],
    strides: tuple[int, ...] | None = None,
    offset: int = 0,
    dtype: DType | None = None,
) -> Value:
    """See the packed bytes of `source` as another array. This ends a fused kernel; it costs no launch of its own."""
    form = form_of(source.device, shape, source.dtype if dtype is None else dtype)
    value = Value(form, _stage(Kind.ALIAS, "", "alias", form.dtype, form.cn, tables=("of",)), (), (source,))
    value.layout = layout_of(form, packed_strides(shape, form.dtype.itemsize) if strides is None else strides, offset)
    return value


def copied(source: Value, cn: int | None = None) -> Value:
    """The same values as a stage of their own; with `cn`, a single channel repeated."""
    form = source.form if cn is None else form_of(source.device, shape_with(source, cn), source.dtype)
    return Value(form, copy_stage(form.dtype, form.cn), (source,))


def copy_stage(dtype: DType, cn: int) -> Stage:
    return _stage(Kind.POINT, "engine/view.cl", "copy", dtype, cn, elementwise=True, cost=0)


def shown_as(value: Value, shape: tuple[int, ...], planar: bool = False) -> Value:
    """Give a builder's result another shape of the same size; with `planar`, store it a channel at a time."""
    has_stage = value.stage is not None and value.stage.kind is not Kind.ALIAS
    result = Value(value.form, value.stage, value.sources, value.tables, value.block) if has_stage else copied(value)
    result.grid, result.near = value.grid, value.near
    form, item = value.form, value.dtype.itemsize
    strides = (form.cols * item, item, form.rows * form.cols * item)
    result.layout = layout_of(form, strides, 0) if planar and form.has_channels else form.packed
    result.shown = form_of(value.device, shape, value.dtype).packed
    return result


def macro_text(value: DType | int | str) -> str:
    return C_NAMES[value] if isinstance(value, np.dtype) else value if isinstance(value, str) else str(int(value))
