"""`map_tiles`: a pipeline over an image that is too large for one device, or for memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.distributed.workers import imported, take_device
from cvcl.engine.footprint import Footprint, footprint
from cvcl.engine.fuse import fuse
from cvcl.engine.layout import MAX_CHANNELS
from cvcl.engine.types import C_NAMES
from cvcl.errors import Text, bad, error, public

# The side up to which small chunks are joined: a tile costs Dask about a millisecond, whatever its size.
TILE = 1024
_PROBE = (67, 131)


@public
def map_tiles(f: Callable[[Any], Any], array: Any, tile: int | tuple[int, int] | None = None) -> Any:
    """Return `f(array)` as a lazy Dask array, computed in overlapping tiles and equal to the untiled result.

    `array` is a Dask, Zarr or numpy array of (H, W) or (H, W, C). `f` takes one image and makes one of the same size
    from point operations and filters; anything else raises `cv.error` at once. `tile` is a side or (rows, columns).
    """
    if not callable(f):
        raise bad("f", f, "a function of one image")
    source = _tiled(array, tile)
    found = _footprint(f, source.shape, source.dtype.newbyteorder("="))
    # Tiles at the image's edge get no overlap there, so each filter extends that edge in its own way.
    whole = {axis: -1 for axis in (0, 1) if found.radius >= source.shape[axis]}
    source = source.rechunk(whole)
    depth = {axis: found.radius if axis < 2 and count > 1 else 0 for axis, count in enumerate(source.numblocks)}
    overlap = imported("dask.array.overlap")
    padded = overlap.overlap(source, depth, "none") if any(depth.values()) else source
    result = padded.map_blocks(
        partial(_run, f),
        chunks=(*padded.chunks[:2], *found.shape[2:]),
        meta=np.empty((0,) * len(found.shape), found.dtype),
        # Not named by its contents, since two pipelines that read a changed global would look alike.
        name=f"map_tiles-{np.random.default_rng().bytes(16).hex()}",
        drop_axis=[2] if len(found.shape) < source.ndim else None,
        new_axis=[2] if len(found.shape) > source.ndim else None,
    )
    return overlap.trim_internal(result, depth, "none") if any(depth.values()) else result


def _tiled(array: Any, tile: Any) -> Any:
    """The array in Dask, with chunks that hold all channels."""
    dask = imported("dask.array")
    shape, dtype = getattr(array, "shape", None), getattr(array, "dtype", None)
    if not isinstance(shape, tuple) or not isinstance(dtype, np.dtype):
        raise bad("array", Text(f"of type {type(array).__name__}"), "a Dask, Zarr or numpy array")
    is_image = len(shape) in (2, 3) and all(side > 0 for side in shape) and shape[2:] <= (MAX_CHANNELS,)
    if not is_image or dtype.newbyteorder("=") not in C_NAMES:
        accepted = f"a non-empty image of known size: (H, W), or (H, W, C) with up to {MAX_CHANNELS} channels"
        raise bad("array", Text(f"{dtype} {shape}"), accepted)
    if tile is None:
        own = getattr(array, "chunksize", None) or getattr(array, "chunks", None) or (TILE, TILE)
        sides = tuple(side * max(TILE // side, 1) for side in own[:2])
    else:
        sides = checks.integers("tile", tile if isinstance(tile, (tuple, list)) else (tile, tile), 2, 1)
    chunks = (*sides, *shape[2:])
    return array.rechunk(chunks) if isinstance(array, dask.Array) else dask.from_array(array, chunks, name=False)


def _footprint(f: Callable[[Any], Any], shape: tuple[int, ...], dtype: Any) -> Footprint:
    def probe(margin: int) -> Footprint:
        return footprint(f, (_PROBE[0] + margin, _PROBE[1] + margin, *shape[2:]), dtype)

    # A pipeline that needs real pixels is found out on a small image, before it can allocate a huge one.
    probe(0)
    found = footprint(f, shape, dtype)
    # Filters rightly simplify a window that is larger than the image.
    if min(shape[:2]) > max(found.radius, 1) and probe(found.radius).numbers != found.numbers:
        raise error("the pipeline cannot be tiled: its numbers depend on the image's size, or differ from call to call")
    return found


def _run(f: Callable[[Any], Any], pixels: NDArray[Any]) -> Any:
    take_device()
    # The pipeline may write to its argument, whose memory Dask or the caller still uses.
    return fuse(lambda image: f(image.copy()))(np.asarray(pixels))
