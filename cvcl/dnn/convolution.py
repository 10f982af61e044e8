"""Convolution layers, and the choice of their algorithm."""

import math
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.matmul import product
from cvcl.core.matmul_ends import Epilogue, Matrix
from cvcl.core.matmul_tiles import costs_for, cut_for
from cvcl.core.numpy_like import NumpyLike
from cvcl.core.umat import UMat
from cvcl.dnn import direct, layer, octets, winograd
from cvcl.dnn.layer import Geometry, Pair
from cvcl.dnn.patches import patch_columns
from cvcl.engine import types
from cvcl.engine.array import Image, wrap
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, alias
from cvcl.engine.layout import MAX_EXTENT, Form
from cvcl.engine.recipe import hashable
from cvcl.errors import bad, public

__all__ = ["Conv2d", "conv2d"]

# A method is one of these, or a Winograd tile. Those above zero transform the weights.
_DIRECT, _PATCHES, _OCTETS = -1, 0, 1
_ALGORITHMS = {"auto": _PATCHES, "im2col": _PATCHES, "winograd2": 2, "winograd4": 4}


class _Options(NamedTuple):
    stride: Any
    padding: Any
    dilation: Any
    groups: Any
    activation: Any
    algorithm: Any


def _methods_for(weight: Value, options: _Options) -> list[int]:
    """Check what does not depend on the input, and list the methods that may be used."""
    filters, _, height, width = layer.tensor("weight", weight, "K, C / groups, kh, kw")
    layer.group_count(options.groups, filters)
    layer.pair("padding", options.padding, 0)
    dense = layer.pair("stride", options.stride, 1) + layer.pair("dilation", options.dilation, 1) == (1, 1, 1, 1)
    able = [tile for tile, kernel in winograd.POINTS if dense and kernel == height == width]
    algorithm = checks.choice("algorithm", options.algorithm, {name: repr(name) for name in _ALGORITHMS})
    if algorithm == "auto":
        return [_DIRECT, _PATCHES, *able, *[_OCTETS] * octets.can_convolve(weight)]
    if (tile := _ALGORITHMS[algorithm]) and tile not in able:
        kernels = " or ".join(f"{kernel}x{kernel}" for each, kernel in winograd.POINTS if each == tile)
        raise bad("algorithm", algorithm, f"another, as this one needs a {kernels} kernel with stride and dilation 1")
    return [tile]


def _choose(x: Value, weight: Value, options: _Options, kept: bool) -> tuple[Geometry, int]:
    """The geometry and the method. `kept` says that transforming the weights costs nothing."""
    count, channels = layer.tensor("x", x, "N, C, H, W")[:2]
    methods, groups = _methods_for(weight, options), int(options.groups)
    filters, depth, *kernel = weight.shape
    if channels != depth * groups:
        raise bad("x", checks.described(x), f"{depth * groups} channels, for weight {weight.shape} in {groups} groups")
    moves = layer.geometry(x.shape[2:], tuple(kernel), options.stride, options.padding, options.dilation)
    device, costs = x.device, costs_for(x.device)
    sides, taps = (groups, filters // groups, count * math.prod(moves.result)), math.prod(kernel)

    def time(method: int) -> float:
        if method == _DIRECT:
            return 0 if depth == 1 and (groups > 1 or filters < 16) else direct.estimate(x, weight, moves)
        if method == _PATCHES:
            # Converting a patch keeps its load from overlapping the products.
            slower = 1.15 if x.dtype == types.F16 else 1
            return slower * cut_for(device, costs, *sides, depth * taps, gathered=True).time
        if method == _OCTETS:
            # A plane of octets is one row.
            if x.dtype != types.F16 or 16 * math.prod(moves.image) > MAX_EXTENT:
                return math.inf
            words, passes = max(x.size, weight.size) // depth * -(-depth // 8) * 4, 2 - kept
            moved = x.size // 2 + words + (not kept) * weight.size
            kernels = octets.cut(x, filters, moves, groups).time
        else:
            planes = (method + kernel[0] - 1) ** 2
            blocks = count * math.prod(-(-each // method) for each in moves.result)
            words, passes = planes * blocks * max(channels, filters), 3 - kept
            moved = (planes + method * method) * blocks * (channels + filters) + (not kept) * planes * filters * depth
            kernels = cut_for(device, costs, planes * groups, filters // groups, blocks, depth).time
        if words > min(device.max_buffer // 4, 4 * layer.MAX_COUNT):
            return math.inf
        kernels += passes * costs.start + moved / (costs.streamed * device.compute_units)
        return max(kernels, (passes + 1) * costs.launch)

    return moves, min(methods, key=time)


def _transformed(weight: Value, method: int) -> Value:
    return octets.as_octets(weight) if method == _OCTETS else winograd.transformed_filter(weight, method, types.F32)


def _by_patches(x: Value, weight: Value, moves: Geometry, groups: int, epilogue: Epilogue) -> Value:
    (count, channels), filters, places = x.shape[:2], weight.shape[0], math.prod(moves.result)
    rows = Matrix(alias(weight, (filters, weight.size // filters)))
    times = partial(product, rows, shape=(count, filters, *moves.result), dtype=x.dtype, epilogue=epilogue)
    # A 1x1 kernel's patches are the planes themselves, which load faster, if they are large enough to fill tiles.
    if (moves.kernel, moves.stride, moves.padding) == ((1, 1), (1, 1), (0, 0)) and (count == 1 or places >= 512):
        return times(Matrix(alias(x, (count * channels, places))), batches=count * groups, a_batches=groups)
    return times(Matrix(patch_columns(x, moves)), batches=groups, width=places)


def _by_winograd(x: Value, filters: Value, moves: Geometry, tile: int, groups: int, epilogue: Epilogue) -> Value:
    inputs = winograd.transformed_input(x, moves.kernel, tile, moves.padding, types.F32)
    side, _, channels, _ = filters.shape
    planes = (side, side, channels, inputs.cols)
    products = product(Matrix(filters), Matrix(inputs), planes, types.F32, batches=side * side * groups)
    shape = (x.shape[0], channels, *moves.result)
    return winograd.transformed_output(products, (tile, moves.kernel[0]), shape, x.dtype, epilogue)


def _conv(x: Value, weight: Value, bias: Value | None, transformed: Value | None, kept: bool, *given: Any) -> Value:
    options = _Options(*given)
    moves, method = _choose(x, weight, options, kept)
    epilogue, groups = layer.epilogue(bias, weight.shape[0], options.activation), int(options.groups)
    if method == _OCTETS:
        return octets.convolved(x, transformed or _transformed(weight, method), moves, groups, epilogue)
    if method > _PATCHES:
        return _by_winograd(x, transformed or _transformed(weight, method), moves, method, groups, epilogue)
    if method == _DIRECT:
        return direct.direct(x, weight, moves, epilogue)
    return _by_patches(x, weight, moves, groups, epilogue)


@public
def conv2d(
    x: Image,
    weight: Image,
    bias: Image | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    activation: str | None = None,
    algorithm: str = "auto",
) -> Image:
    """Return PyTorch's `conv2d` of an NCHW tensor, then the activation: None, "relu" or "relu6".

    `algorithm` is "auto", "im2col", "winograd2" or "winograd4". The result has the dtype of `x`.
    """
    options = (False, stride, padding, dilation, groups, activation, algorithm)
    return run(_conv, (x, weight, optional(bias), optional(None)), options)


def _owned(weight: Value, bias: Value | None, *given: Any) -> tuple[Value, ...]:
    options = _Options(*given)
    _methods_for(weight, options)
    layer.epilogue(bias, weight.shape[0], options.activation)
    return (weight,) if bias is None else (weight, bias)


@lru_cache(1024)
def _kept_method(shape: tuple[int, ...], is_half: bool, weight: Form, options: tuple[Any, ...]) -> int:
    x = Value(Form(weight.device, shape, types.F16 if is_half else types.F32))
    return _choose(x, Value(weight), _Options(*options), kept=True)[1] if len(shape) == 4 and x.size else _PATCHES


class Conv2d:
    """`conv2d` with its own copy of the weights on the device, transformed once. `layer(x)` applies it."""

    @public
    def __init__(
        self,
        weight: Image,
        bias: Image | None = None,
        stride: Pair = 1,
        padding: Pair = 0,
        dilation: Pair = 1,
        groups: int = 1,
        activation: str | None = None,
        algorithm: str = "auto",
    ) -> None:
        self._options = hashable((stride, padding, dilation, groups, activation, algorithm))
        arrays = [UMat(each) for each in run(_owned, (weight, optional(bias)), self._options)]
        self._weight, self._bias = arrays[0], None if bias is None else arrays[1]
        self._transformed: dict[int, UMat] = {}

    @public
    def __call__(self, x: Image) -> Image:
        """Return the layer's result: a UMat for a UMat, else an ndarray."""
        shape, is_half = (x.shape, x.dtype.char == "e") if isinstance(x, (NumpyLike, np.ndarray)) else ((), False)
        method = _kept_method(shape, is_half, self._weight._layout.form, self._options)
        if method > _PATCHES and method not in self._transformed:
            self._transformed[method] = run(_transformed, (self._weight,), (method,))
        arrays = [self._weight, self._bias, self._transformed.get(method)]
        if not isinstance(x, UMat):
            # Only x decides the kind of the result.
            arrays = [None if each is None else wrap(True, each._storage, each._layout) for each in arrays]
        return run(_conv, (x, *map(optional, arrays)), (True, *self._options))
