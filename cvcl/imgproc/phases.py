"""For functions whose results' sizes depend on the pixels, and that therefore read a count between two builders."""

from typing import Any

from numpy.typing import NDArray

from cvcl.core.delivery import delivered
from cvcl.core.umat import UMat
from cvcl.engine import types
from cvcl.engine.array import Array, Image, resident, wrap
from cvcl.engine.dispatch import device_of, run
from cvcl.engine.graph import Value, whole
from cvcl.engine.pixels import download
from cvcl.engine.recipe import Builder
from cvcl.engine.schedule import schedule_for
from cvcl.engine.tape import realise


def as_resident(name: str, image: Image, *others: Any) -> Image:
    """An image as a UMat, which may borrow an ndarray's memory: read a result before returning to the caller."""
    if not isinstance(image, Array):
        return resident(image, device_of(others), name)
    return wrap(False, image._storage, image._layout)


def computed(build: Builder, arrays: tuple[Image, ...], *args: Any) -> Any:
    """Run a builder on UMats at once, also under `fuse`, where its results would each repeat the work they share."""
    results = run(build, arrays, args)
    storages = [each._storage for each in (results if isinstance(results, tuple) else (results,))]
    if waiting := [storage for storage in storages if storage.node is not None]:
        realise(waiting)
    return results


def leading(array: Image, row: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """Download as many elements as fill `shape`, from the start of a row of a packed array."""
    layout = array._layout
    strides = (layout.ystep, layout.xstep)[-len(shape) :]
    return download(wrap(False, array._storage, layout.view(shape, strides, row * layout.ystep)))


def handed_out(result: NDArray[Any], as_umat: bool, dst: Any = None) -> Image:
    """What the host computed, as the caller's kind of array."""
    return delivered(UMat(result) if as_umat else result, dst)


def cleared(after: Value, shape: tuple[int, int], rows: int) -> Value:
    """An int32 array whose first rows are zero, on the device of `after`."""
    options: dict[str, Any] = {"grid": (rows,), "group": (schedule_for(after.device).group,), "args": {"rows": rows}}
    return whole("imgproc/regions/clear.cl:clear", shape=shape, dtype=types.S32, tables={"after": after}, **options)
