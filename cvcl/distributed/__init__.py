"""Images and jobs that are too large for one device, on Dask. Needs the extra `cvcl[dask]`."""

from cvcl.distributed.tiles import map_tiles

__all__ = ["map_tiles"]
