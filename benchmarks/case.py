"""Declaring a benchmark case: the work, written once for cvcl and cv2, and the same for each other peer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

SIZES = {
    "vga": (640, 480),
    "1080p": (1920, 1080),
    "odd": (3001, 2003),
    "4k": (3840, 2160),
    "8k": (7680, 4320),
    "12k": (12144, 6830),
}


class Frame(NamedTuple):
    """The kind of image that one measurement is about."""

    width: int
    height: int
    cn: int
    dtype: str
    rng: np.random.Generator
    photo: np.ndarray | None = None

    def random(self, shape: tuple[int, ...] | None = None, dtype: Any = None) -> np.ndarray:
        """Noise over an integer type's range, or over [0, 1). With a photograph, frames are tiled from that."""
        if self.photo is not None and shape is None and dtype is None:
            return self._tiled(self.photo)
        shape = shape or ((self.height, self.width) if self.cn == 1 else (self.height, self.width, self.cn))
        dtype = np.dtype(dtype or self.dtype)
        if dtype.kind == "f":
            return self.rng.random(shape, np.float32).astype(dtype, copy=False)
        # Whole words are drawn ten times faster than bytes.
        nbytes = math.prod(shape) * dtype.itemsize
        return self.rng.bit_generator.random_raw(nbytes // 8 + 1).view(np.uint8)[:nbytes].view(dtype).reshape(shape)

    def _tiled(self, photo: np.ndarray) -> np.ndarray:
        top, left = self.rng.integers(16, size=2)
        tiled = np.pad(photo[top:, left:], [(0, self.height), (0, self.width), (0, 0)], "symmetric")
        pixels = tiled[: self.height, : self.width, 1 if self.cn == 1 else np.arange(self.cn) % 3]
        white = 1 if np.dtype(self.dtype).kind == "f" else np.iinfo(self.dtype).max
        return (pixels * np.float32(white / 255)).astype(self.dtype, order="C")

    def nv12(self) -> np.ndarray:
        return self.random((self.height // 2 * 3, self.width // 2 * 2), np.uint8)


@dataclass
class Case:
    """`work(cv, *arrays)` runs with cvcl, and with cv2 unless `with_cv2` is false.

    `inputs` is a number of random images, or a function from a `Frame` to a list of ndarrays. The first of `kinds`,
    pairs of channel count and dtype, is timed by default and all of them by --sweep. `size` fixes the frame.
    The result may differ from the reference by `tolerance`; with `relative`, by that share of its largest value.
    """

    name: str
    work: Callable[..., Any]
    inputs: int | Callable[[Frame], list[np.ndarray]] = 1
    kinds: tuple[tuple[int, str], ...] = ((3, "uint8"), (1, "uint8"), (4, "uint8"), (1, "uint16"), (3, "float32"))
    size: tuple[int, int] | None = None
    # How many of the last inputs are only written, and so are already counted as results.
    overwrites: int = 0
    tolerance: float = 0
    relative: bool = False
    fused: bool = False
    with_cv2: bool = True
    # ndarrays in and out on every device; cv2.UMat then uploads and downloads.
    round_trip: bool = False
    tags: tuple[str, ...] = ()
    peers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    expected: Callable[..., Any] | None = None

    def npp(self, prepare: Callable[..., Any]) -> None:
        """`prepare(*tensors)` returns a function of no arguments that does the work; see npp.py."""
        self.peers["NPP"] = prepare

    def torch(self, work: Callable[..., Any]) -> None:
        """`work(*tensors)`, on CUDA tensors. It is the reference where cv2 has no such function."""
        self.peers["torch"] = work

    def compiled(self, work: Callable[..., Any]) -> None:
        """`work(*tensors)` under torch.compile. A result of one element is read back."""
        self.peers["torch.compile"] = work

    def reference(self, work: Callable[..., Any]) -> None:
        """`work(*ndarrays)` gives the right result, where cv2 does not."""
        self.expected = work


CASES: dict[str, Case] = {}


def case(name: str, **options: Any) -> Callable[[Callable[..., Any]], Case]:
    def register(work: Callable[..., Any]) -> Case:
        CASES[name] = Case(name, work, **options)
        return CASES[name]

    return register
