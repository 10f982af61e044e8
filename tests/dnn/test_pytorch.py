"""Parity with PyTorch, on its GPU if it has one."""

import numpy as np
import pytest
from support import assert_matches

import cvcl as cv

torch = pytest.importorskip("torch")
F = torch.nn.functional


def by_torch(function, *arrays, **options):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return function(*(torch.from_numpy(each).to(device).double() for each in arrays), **options).float().cpu().numpy()


@pytest.mark.parametrize(
    ("x_shape", "weight_shape", "options"),
    [
        ((4, 3, 224, 224), (64, 3, 7, 7), {"stride": 2, "padding": 3}),
        ((16, 128, 56, 56), (128, 128, 3, 3), {"padding": 1}),
        ((1, 512, 7, 7), (512, 512, 3, 3), {"padding": 1}),
        ((8, 128, 28, 28), (256, 128, 3, 3), {"stride": 2, "padding": 1}),
        ((8, 64, 56, 56), (256, 64, 1, 1), {}),
        ((8, 48, 35, 35), (64, 48, 5, 5), {"padding": 2}),
        ((2, 96, 33, 31), (96, 1, 3, 3), {"padding": 2, "dilation": 2, "groups": 96}),
        ((2, 64, 30, 30), (128, 16, 3, 3), {"padding": (1, 0), "groups": 4}),
    ],
)
def test_conv2d(rng, x_shape, weight_shape, options):
    x, weight, bias = (rng.standard_normal(shape, np.float32) for shape in (x_shape, weight_shape, weight_shape[0]))
    weight /= weight[0].size ** 0.5
    expected = by_torch(F.conv2d, x, weight, bias, **options)
    assert_matches(cv.dnn.conv2d(x, weight, bias, **options), expected, max_diff=1e-4)
    assert_matches(cv.dnn.Conv2d(weight, bias, **options)(x), expected, max_diff=1e-4)


def test_im2col(random_image):
    x, options = random_image((3, 20, 37, 41), np.float32), {"stride": (2, 1), "padding": (1, 2), "dilation": (1, 2)}
    expected = by_torch(F.unfold, x, kernel_size=3, **options).transpose(0, 2, 1)[:, None]
    assert_matches(cv.dnn.im2col(x, 3, **options), expected)


@pytest.mark.parametrize(("kernel", "stride", "padding"), [(4, 2, 1), (3, 2, 0), (6, 3, 2)])
def test_depthwise_deconv2d(rng, kernel, stride, padding):
    arrays = [rng.standard_normal(shape, np.float32) for shape in ((3, 20, 37, 41), (20, 1, kernel, kernel), 20)]
    expected = by_torch(F.conv_transpose2d, *arrays, stride=stride, padding=padding, groups=20)
    assert_matches(cv.dnn.depthwise_deconv2d(*arrays, stride, padding), expected, max_diff=1e-5)
