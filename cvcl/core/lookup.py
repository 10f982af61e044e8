"""Look-up tables."""

import numpy as np

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, point
from cvcl.engine.recipe import Fixed
from cvcl.errors import bad, public

__all__ = ["LUT"]

# A larger ndarray is not worth keeping as a cache key.
_MAX_KEY_BYTES = 8192


def looked_up(src: Value, lut: Value) -> Value | None:
    """Each element's entry in a table, or in its channel's."""
    checks.array("src", src, (types.U8, types.S8, types.U16, types.S16))
    entries = 1 << 8 * src.dtype.itemsize
    if lut.size != entries and (lut.cn, lut.size) != (src.cn, entries * src.cn):
        raise bad("lut", checks.described(lut), f"{entries} entries, of one channel or as many as src")
    if not src.size:
        return None
    function, cn = ("look_up", None) if lut.size == entries else ("look_up_channels", src.cn)
    return point(f"core/lookup.cl:{function}", src, dtype=lut.dtype, cn=cn, tables={"lut": lut}, cost=4)


def _with_known_table(src: Value, lut: Fixed) -> Value | None:
    return looked_up(src, lut.as_table(src.device))


@public
def LUT(src: Image, lut: Image, dst: Image | None = None) -> Image:
    """Replace each 8- or 16-bit element by the entry of `lut` at its bit pattern. Fuses."""
    if isinstance(lut, np.ndarray) and 0 < lut.nbytes <= _MAX_KEY_BYTES and lut.dtype in types.C_NAMES:
        # As a plain argument it is uploaded once, however often it is used.
        return run(_with_known_table, (src,), (Fixed(lut),), dst)
    return run(looked_up, (src, lut), (), dst)
