"""Results that the host works out."""

import numpy as np

from cvcl.engine.array import Image
from cvcl.engine.dispatch import copy_of, fits, run
from cvcl.engine.tape import state


def delivered(result: Image, dst: Image | None) -> Image:
    """The result, in `dst` if that fits."""
    if dst is None:
        return result
    # A kernel would need float64 to copy most of these. But recorded calls may have yet to read an argument.
    if isinstance(dst, np.ndarray) and dst.flags.writeable and not (state.tape and state.tape.sharing(dst)):
        if dst.dtype.newbyteorder("=") != result.dtype or not fits(dst.shape, result.shape):
            return result
        dst[...] = np.asarray(result).reshape(dst.shape)
        return dst
    return run(copy_of, (result,), (), dst)
