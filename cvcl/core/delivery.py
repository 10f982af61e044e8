"""Results that the host works out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.array import Image
from cvcl.engine.dispatch import copy_of, fits, run
from cvcl.engine.tape import state


def _is_fused_argument(dst: NDArray[Any]) -> bool:
    """Whether recorded calls may have yet to read this memory."""
    hosts = state.tape.hosts.values() if state.tape else ()
    return any(np.may_share_memory(each._storage.host, dst) for each in hosts)


def delivered(result: Image, dst: Image | None) -> Image:
    """The result, in `dst` if that fits."""
    if dst is None:
        return result
    # A kernel would need float64 to copy most of these.
    if isinstance(dst, np.ndarray) and dst.flags.writeable and not _is_fused_argument(dst):
        if dst.dtype.newbyteorder("=") != result.dtype or not fits(dst.shape, result.shape):
            return result
        dst[...] = np.asarray(result).reshape(dst.shape)
        return dst
    return run(copy_of, (result,), (), dst)
