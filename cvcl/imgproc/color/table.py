"""`cvtColor`, the table of conversions behind it, and the checks that their builders share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value
from cvcl.errors import bad, public
from cvcl.imgproc.color import codes
from cvcl.imgproc.hints import ALGO_HINT_DEFAULT, check_hint

__all__ = ["cvtColor"]

DEPTHS = (types.U8, types.U16, types.F32)
ORDERS = ("BGR", "RGB", "BGRA", "RGBA")
# The channel that holds blue.
BLUES = {"BGR": 0, "RGB": 2}

_BUILDERS: dict[int, Callable[[Value, int], Value]] = {}


def register(name: str, build: Callable[..., Value], **options: Any) -> None:
    """Make COLOR_<name> call `build(src, dstCn, **options)`. `src` is a non-empty image; `dstCn` is 0 if not given."""
    _BUILDERS[getattr(codes, f"COLOR_{name}")] = partial(build, **options)


def colour_channels(dst_cn: int, usual: int) -> int:
    """The channel count of a colour result: `dstCn` may add or drop the alpha that the code names."""
    if dst_cn not in (0, 3, 4):
        raise bad("dstCn", dst_cn, "0, 3 or 4")
    return dst_cn or usual


def converted(src: Value, code: Any, dst_cn: Any = 0, hint: Any = 0) -> Value:
    """The builder of `cvtColor`."""
    build = _BUILDERS.get(checks.integer("code", code))
    if build is None:
        raise bad("code", code, "one of the cv.COLOR_* constants")
    check_hint(hint)
    return build(checks.image("src", src), max(checks.integer("dstCn", dst_cn), 0))


@public
def cvtColor(src: Image, code: int, dst: Image | None = None, dstCn: int = 0, hint: int = ALGO_HINT_DEFAULT) -> Image:
    """Convert between colour spaces and layouts. Also writes NV12 and NV21, which cv2 only reads. Fuses.

    >>> cv.cvtColor(np.uint8([[[255, 0, 0], [0, 255, 0]]]), cv.COLOR_BGR2GRAY)
    array([[ 29, 150]], dtype=uint8)
    """
    return run(converted, (src,), (code, dstCn, hint), dst)
