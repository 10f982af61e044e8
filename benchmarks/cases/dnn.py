"""Layers, against PyTorch (cuDNN without TF32)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.case import Case, case

TENSOR = (32, 128, 56, 56)
# Each distinct convolution of ResNet-18: (channels, side, filters, kernel, stride).
RESNET = [(3, 224, 64, 7, 2), (64, 56, 64, 3, 1)]
for channels, side in ((64, 56), (128, 28), (256, 14)):
    RESNET += [(channels, side, 2 * channels, kernel, 2) for kernel in (3, 1)]
    RESNET += [(2 * channels, side // 2, 2 * channels, 3, 1)]


def _torch() -> Any:
    import torch

    return torch


def _add(
    name: str, shapes: list[tuple[int, ...]], work: Callable[..., Any], peer: Callable[..., Any], **more: Any
) -> Case:
    options = {"kinds": ((1, "float32"), (1, "float16")), "size": (shapes[0][-1], shapes[0][-2]), "with_cv2": False}
    made = case(name, inputs=lambda frame: [frame.random(shape) - 0.5 for shape in shapes], **options, **more)(work)
    made.torch(peer)
    return made


def _convolution(
    name: str,
    shape: tuple[int, ...],
    filters: int,
    kernel: int,
    stride: int,
    groups: int = 1,
    tags: tuple[str, ...] = (),
) -> None:
    options = {"stride": stride, "padding": kernel // 2, "groups": groups}
    _add(
        name,
        [shape, (filters, shape[1] // groups, kernel, kernel)],
        lambda cv, x, weight: cv.dnn.conv2d(x, weight, **options),
        lambda x, weight: _torch().nn.functional.conv2d(x, weight, **options),
        tolerance=1e-3,
        relative=True,
        tags=tags,
    )


_convolution("conv 3x3", TENSOR, 128, 3, 1)
_convolution("conv 3x3 depthwise", TENSOR, 128, 3, 1, groups=128)
_convolution("conv 13x13 depthwise", TENSOR, 128, 13, 1, groups=128)
_convolution("conv 3x3 in 32 groups", TENSOR, 128, 3, 1, groups=32)
for count in (1, 32):
    for channels, side, filters, kernel, stride in RESNET:
        name = f"conv {count}x{channels}x{side} {kernel}/{stride} to {filters}"
        _convolution(name, (count, channels, side, side), filters, kernel, stride, tags=("resnet",))

_add(
    "im2col 3x3",
    [TENSOR],
    lambda cv, x: cv.dnn.im2col(x, 3, padding=1),
    lambda x: _torch().nn.functional.unfold(x, 3, padding=1).transpose(1, 2),
)
_add(
    "depthwise deconv 4x4",
    [TENSOR, (128, 1, 4, 4)],
    lambda cv, x, weight: cv.dnn.depthwise_deconv2d(x, weight, stride=2, padding=1),
    lambda x, weight: _torch().nn.functional.conv_transpose2d(x, weight, stride=2, padding=1, groups=128),
    tolerance=2e-3,
)
_add(
    "pack_nc4hw4",
    [TENSOR],
    lambda cv, x: cv.dnn.pack_nc4hw4(x),
    lambda x: x.view(32, 32, 4, 56, 56).permute(0, 1, 3, 4, 2).contiguous(),
)
_add(
    "unpack_nc4hw4",
    [(32, 32, 56, 56, 4)],
    lambda cv, x: cv.dnn.unpack_nc4hw4(x, 128),
    lambda x: x.permute(0, 1, 4, 2, 3).reshape(TENSOR),
)


def _steps(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[at + 1 :]) for at in range(3))


def _permute(shape: tuple[int, ...], order: tuple[int, ...]) -> None:
    result = tuple(shape[axis] for axis in order)
    numbers = (result, 0, tuple(_steps(shape)[axis] for axis in order), 0, _steps(result))
    _add(
        f"raster permute {''.join(map(str, order))}",
        [shape],
        lambda cv, x: cv.dnn.raster([cv.dnn.Region(x, *numbers)], result),
        lambda x: x.permute(order).contiguous(),
    ).reference(lambda x: np.transpose(x, order))


for order in ((0, 2, 1), (1, 0, 2), (2, 1, 0)):
    _permute((64, 128, 3136), order)

_PLANE = 256 * 3136
_add(
    "raster concat",
    [(32, 128, 3136)] * 2,
    lambda cv, *parts: cv.dnn.raster(
        [
            cv.dnn.Region(x, (1, 32, _PLANE // 2), 0, (0, _PLANE // 2, 1), at * _PLANE // 2, (0, _PLANE, 1))
            for at, x in enumerate(parts)
        ],
        (32, 256, 3136),
    ),
    lambda a, b: _torch().cat((a, b), 1),
).reference(lambda *parts: np.concatenate(parts, 1))
