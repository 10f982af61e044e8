import dnn_reference as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, full

import cvcl as cv
from cvcl.core import matmul_tiles
from cvcl.dnn import convolution, direct, octets
from cvcl.engine import dispatch, recipe, schedule
from cvcl.runtime import selection


def tensors(rng, x_shape, weight_shape, dtype=np.float32):
    """An input, weights and a bias whose results are of the order of 3."""
    weight = rng.normal(size=weight_shape) * 3 / np.sqrt(np.prod(weight_shape[1:]))
    return [each.astype(dtype) for each in (rng.normal(size=x_shape), weight, rng.normal(size=weight_shape[0]))]


@pytest.mark.parametrize(
    ("x_shape", "weight_shape", "options"),
    [
        ((2, 5, 11, 13), (7, 5, 3, 3), {"padding": 1, "activation": "relu"}),
        ((1, 3, 23, 20), (9, 3, 7, 7), {"padding": 3, "stride": 2}),
        ((3, 6, 12, 15), (4, 3, 2, 4), {"stride": (1, 2), "padding": (2, 1), "dilation": (3, 2), "groups": 2}),
        ((2, 8, 24, 24), (6, 4, 1, 1), {"groups": 2, "activation": "relu6"}),
        ((2, 8, 5, 5), (6, 8, 1, 1), {"stride": 2}),
        ((1, 300, 3, 3), (5, 300, 3, 3), {"activation": "relu"}),
        ((2, 5, 11, 13), (5, 1, 3, 3), {"padding": 1, "groups": 5, "activation": "relu6"}),
        ((2, 3, 14, 13), (6, 1, 5, 3), {"padding": 2, "stride": 2, "dilation": (1, 2), "groups": 3}),
        ((2, 3, 14, 13), (3, 1, 9, 2), {"padding": 4, "stride": 3, "groups": 3}),
        ((1, 2, 17, 19), (2, 1, 13, 9), {"padding": 6, "dilation": (2, 1), "groups": 2}),
    ],
)
@pytest.mark.parametrize("algorithm", ["auto", "im2col"])
def test_conv2d_matches_numpy(rng, x_shape, weight_shape, options, algorithm):
    arrays = tensors(rng, x_shape, weight_shape)
    result = cv.dnn.conv2d(*arrays, **options, algorithm=algorithm)
    assert_matches(result, reference.conv2d(*arrays, **options), max_diff=5e-5)


@pytest.fixture
def only_by(monkeypatch):
    """Forces a method, whatever the estimates say."""
    monkeypatch.setattr(dispatch, "recipe_for", recipe.Recipe)
    monkeypatch.setattr(dispatch, "_shortcuts", {})
    return lambda method: monkeypatch.setattr(convolution, "_methods_for", lambda *_: [method])


@pytest.mark.parametrize(
    ("x_shape", "weight_shape", "options"),
    [
        ((3, 8, 29, 31), (16, 4, 3, 3), {"padding": 1, "groups": 2, "activation": "relu"}),
        ((4, 3, 45, 41), (6, 3, 5, 2), {"padding": (2, 0), "stride": 2, "dilation": (1, 2)}),
        ((2, 10, 9, 11), (4, 5, 3, 3), {"padding": 2, "stride": 3, "groups": 2}),
    ],
)
def test_narrow_groups_without_a_product(rng, monkeypatch, only_by, x_shape, weight_shape, options):
    only_by(convolution._DIRECT)
    monkeypatch.setattr(direct, "_ITEMS_A_UNIT", 1)
    arrays = tensors(rng, x_shape, weight_shape)
    assert_matches(cv.dnn.conv2d(*arrays, **options), reference.conv2d(*arrays, **options), max_diff=5e-5)


@pytest.mark.parametrize(("tile", "kernel"), [(2, 3), (4, 3), (4, 5)])
@pytest.mark.parametrize(("size", "padding", "groups"), [((8, 8), 1, 1), ((11, 13), (0, 3), 2), ((5, 5), 0, 1)])
def test_winograd_matches_numpy(rng, tile, kernel, size, padding, groups):
    arrays = tensors(rng, (3, 6, *size), (10, 6 // groups, kernel, kernel))
    options = {"padding": padding, "groups": groups, "activation": "relu6"}
    result = cv.dnn.conv2d(*arrays, **options, algorithm=f"winograd{tile}")
    assert_matches(result, reference.conv2d(*arrays, **options), max_diff=1e-4)


@pytest.mark.parametrize(("tile", "kernel"), [(2, 3), (4, 3), (4, 5)])
def test_the_transforms_make_a_convolution(rng, tile, kernel):
    x, weight, bias = tensors(rng, (2, 3, 9, 14), (5, 3, kernel, kernel))
    filters, inputs = cv.dnn.winograd_filter(weight, tile), cv.dnn.winograd_input(x, kernel, tile, kernel // 2)
    side = tile + kernel - 1
    assert filters.shape == (side, side, 5, 3)
    assert inputs.shape == (side, side, 3, 2 * -(-9 // tile) * -(-14 // tile))
    result = cv.dnn.winograd_output(filters @ inputs, kernel, tile, (9, 14), bias)
    assert_matches(result, reference.conv2d(x, weight, bias, padding=kernel // 2), max_diff=1e-4)


@pytest.mark.parametrize(("algorithm", "groups"), [("im2col", 1), ("winograd4", 1), ("auto", 8), full("winograd2", 2)])
def test_float16_is_rounded_only_once(rng, algorithm, groups):
    arrays = tensors(rng, (2, 8, 12, 12), (8, 8 // groups, 3, 3), np.float16)
    result = cv.dnn.conv2d(*arrays, padding=1, groups=groups, algorithm=algorithm)
    assert_matches(result, reference.conv2d(*arrays, padding=1, groups=groups), max_diff=1e-4, rtol=2**-10)


@pytest.mark.parametrize(("shape", "groups"), [((2, 16, 5, 7), 1), ((4, 22, 5, 7), 2), ((3, 3, 1, 1), 3)])
def test_octets_hold_channels_of_one_group(random_image, shape, groups):
    bits = random_image(shape, np.uint16)
    planes = bits.reshape(shape[0] * groups, shape[1] // groups, -1)
    whole = np.pad(planes, [(0, 0), (0, -planes.shape[1] % 8), (0, 0)]).reshape(-1, 8, planes.shape[2])
    assert_matches(dispatch.run(octets.as_octets, (bits.view(np.float16),), (groups,)), whole.transpose(0, 2, 1))


@pytest.fixture
def matrix_units():
    if schedule.schedule_for(selection.current()).ptx < 80:
        pytest.skip("needs an NVIDIA GPU with matrix units")


@pytest.mark.parametrize(
    ("x_shape", "weight_shape", "options", "parts"),
    [
        ((3, 16, 12, 12), (140, 16, 3, 3), {"padding": 1, "activation": "relu"}, 1),
        ((2, 14, 15, 13), (10, 7, 5, 3), {"padding": 2, "stride": (2, 1), "groups": 2}, 2),
        ((1, 70, 9, 11), (33, 70, 1, 1), {}, 1),
        ((5, 200, 7, 9), (24, 200, 3, 2), {"padding": (3, 0), "dilation": (2, 1)}, 3),
    ],
)
@pytest.mark.parametrize("tile", matmul_tiles.OCTETS.tiles, ids=lambda each: "x".join(map(str, each[:6])))
def test_every_tile_for_octets(rng, monkeypatch, matrix_units, only_by, tile, x_shape, weight_shape, options, parts):
    only_by(convolution._OCTETS)
    monkeypatch.setattr(octets, "cut_for", lambda *_: matmul_tiles.Cut(tile, parts, 0))
    arrays = tensors(rng, x_shape, weight_shape, np.float16)
    assert_matches(cv.dnn.conv2d(*arrays, **options), reference.conv2d(*arrays, **options), max_diff=1e-4, rtol=2**-10)


def test_large_float16_layers_use_matrix_units(rng, matrix_units):
    x, weight, bias = tensors(rng, (16, 256, 14, 14), (256, 256, 3, 3), np.float16)
    layer, expected = cv.dnn.Conv2d(weight, bias, padding=1), reference.conv2d(x, weight, bias, padding=1)
    with cv.profile() as profile:
        assert_matches(layer(x), expected, max_diff=1e-4, rtol=2**-10)
    assert any("octets" in each.stages for each in profile.launches)
    # A float32 input keeps its bits.
    x = x.astype(np.float32) * np.float32(1.0003)
    assert_matches(layer(x), reference.conv2d(x, weight, bias, padding=1), max_diff=2e-4)


@given(st.integers(1, 3), st.integers(1, 12), st.integers(1, 12), st.integers(1, 3), st.integers(2, 4))
def test_any_geometry(count, height, width, stride, padding):
    x, weight, _ = tensors(np.random.default_rng(height), (count, 3, height, width), (5, 3, 3, 3))
    options = {"stride": stride, "padding": padding, "dilation": (1, 2)}
    assert_matches(cv.dnn.conv2d(x, weight, **options), reference.conv2d(x, weight, **options), max_diff=5e-5)


@pytest.mark.parametrize("algorithm", ["im2col", "winograd4"])
def test_views_of_tensors(rng, algorithm):
    x, weight, bias = tensors(rng, (2, 9, 11, 6), (4, 3, 3, 3))
    view = cv.UMat(x).transpose(0, 3, 1, 2)[:, 1::2]
    result = cv.dnn.conv2d(view, cv.UMat(weight)[:, :, ::-1], cv.UMat(bias)[::-1], algorithm=algorithm)
    assert_matches(result, reference.conv2d(view.get(), weight[:, :, ::-1], bias[::-1]), max_diff=1e-4)


def test_a_layer_owns_its_weights_and_transforms_them_once(rng):
    x, weight, bias = tensors(rng, (2, 6, 8, 8), (10, 6, 3, 3))
    expected = cv.dnn.conv2d(x, weight, bias, padding=1, activation="relu6", algorithm="winograd4")
    given = cv.UMat(weight)
    layer = cv.dnn.Conv2d(given, bias, padding=[1, 1], activation="relu6", algorithm="winograd4")
    given[...] = bias[...] = 0
    assert type(layer(x)) is np.ndarray
    with cv.profile() as profile:
        result = layer(cv.UMat(x))
    assert type(result) is cv.UMat
    assert not any("winograd_filter" in launch.stages for launch in profile.launches)
    for each in (result, layer(x), cv.fuse(layer)(x), cv.fuse(layer).freeze(x)(x)):
        assert_matches(each, expected)


def test_patches_bias_and_activation_are_one_launch(rng):
    arrays = [cv.UMat(each) for each in tensors(rng, (2, 5, 11, 13), (7, 5, 3, 3))]
    with cv.profile() as profile:
        cv.dnn.conv2d(*arrays, padding=1, activation="relu", algorithm="im2col")
    assert len(profile.launches) == 1


@pytest.mark.parametrize(
    ("kernel", "stride", "padding", "activation", "dtype"),
    [
        ((4, 4), 2, 1, None, np.float32),
        ((3, 3), 1, 1, "relu", np.float32),
        ((2, 5), (4, 2), (0, 3), "relu6", np.float32),
        ((8, 7), 4, (2, 7), None, np.float16),
        ((5, 2), 3, (4, 1), "relu", np.float32),
        ((11, 9), (4, 2), 3, None, np.float32),
        ((16, 16), 8, 4, "relu", np.float32),
    ],
)
def test_deconvolution_matches_numpy(rng, kernel, stride, padding, activation, dtype):
    arguments = (*tensors(rng, (2, 3, 7, 9), (3, 1, *kernel), dtype), stride, padding, activation)
    expected = reference.depthwise_deconv2d(*arguments)
    assert_matches(cv.dnn.depthwise_deconv2d(*arguments), expected, max_diff=1e-5, rtol=np.finfo(dtype).eps)


X, WEIGHT = np.ones((1, 4, 6, 6), np.float32), np.ones((4, 4, 3, 3), np.float32)


@pytest.mark.parametrize("call", [cv.dnn.conv2d, lambda x, **options: cv.dnn.Conv2d(**options)(x)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("x", {"x": X[0]}),
        ("x", {"x": None}),
        ("x", {"x": X[:0]}),
        ("x", {"x": X[:, :3]}),
        ("x", {"x": X[:, :, :2]}),
        ("x", {"x": X.astype(np.float64)}),
        ("weight", {"weight": WEIGHT[0]}),
        ("weight", {"weight": "w"}),
        ("bias", {"bias": np.ones(3, np.float32)}),
        ("stride", {"stride": 0}),
        ("padding", {"padding": (1, -1)}),
        ("padding", {"padding": "same"}),
        ("limit", {"padding": 10**6}),
        ("dilation", {"dilation": 1.5}),
        ("groups", {"groups": 3}),
        ("activation", {"activation": "gelu"}),
        ("algorithm", {"algorithm": "fft"}),
        ("algorithm", {"algorithm": "winograd4", "stride": 2}),
        ("algorithm", {"algorithm": "winograd2", "weight": np.ones((4, 4, 5, 5), np.float32)}),
    ],
)
def test_bad_arguments_are_named(call, name, options):
    with pytest.raises(cv.error, match=rf"\b{name}\b"):
        call(**{"x": X, "weight": WEIGHT} | options)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("tile", lambda: cv.dnn.winograd_filter(WEIGHT, 3)),
        ("kernel", lambda: cv.dnn.winograd_input(X, (3, 5), 4)),
        ("m", lambda: cv.dnn.winograd_output(np.ones((6, 6, 2, 5), np.float32), 3, 4, 8)),
        ("weight", lambda: cv.dnn.depthwise_deconv2d(X, WEIGHT)),
        ("x", lambda: cv.dnn.depthwise_deconv2d(X, WEIGHT[:, :1], padding=4)),
    ],
)
def test_bad_blocks_are_named(name, call):
    with pytest.raises(cv.error, match=rf"\b{name}\b"):
        call()
