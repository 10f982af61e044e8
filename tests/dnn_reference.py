"""The layers of cvcl.dnn in plain numpy."""

import numpy as np


def two(value):
    return np.broadcast_to(value, 2).tolist()


def windows(x, kernel, stride=1, padding=0, dilation=1, pad_value=0):
    """(N, C, OH, OW, kh, kw)."""
    (kh, kw), (sh, sw), (ph, pw), (dh, dw) = map(two, (kernel, stride, padding, dilation))
    x = np.pad(x, ((0, 0), (0, 0), (ph, ph), (pw, pw)), constant_values=pad_value)
    spans = ((kh - 1) * dh + 1, (kw - 1) * dw + 1)
    return np.lib.stride_tricks.sliding_window_view(x, spans, (2, 3))[:, :, ::sh, ::sw, ::dh, ::dw]


def im2col(x, kernel, stride=1, padding=0, dilation=1, groups=1, pad_value=0, bias=False, layout="NCHW"):
    seen = windows(x if layout == "NCHW" else x.transpose(0, 3, 1, 2), kernel, stride, padding, dilation, pad_value)
    n, c, oh, ow, kh, kw = seen.shape
    seen = seen.reshape(n, groups, c // groups, oh * ow, kh * kw)
    rows = seen.transpose((0, 1, 3, 2, 4) if layout == "NCHW" else (0, 1, 3, 4, 2)).reshape(n, groups, oh * ow, -1)
    return np.pad(rows, ((0, 0), (0, 0), (0, 0), (0, int(bias))), constant_values=1)


def finished(y, bias, activation):
    y = y if bias is None else y + bias[:, None, None]
    return y if activation is None else np.clip(y, 0, 6 if activation == "relu6" else None)


def conv2d(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1, activation=None):
    seen = windows(x.astype(np.float64), weight.shape[2:], stride, padding, dilation)
    seen = seen.reshape(len(x), groups, -1, *seen.shape[2:])
    y = np.einsum("ngchwij,gkcij->ngkhw", seen, weight.reshape(groups, -1, *weight.shape[1:]), optimize=True)
    return finished(y.reshape(len(x), -1, *y.shape[3:]), bias, activation).astype(x.dtype)


def depthwise_deconv2d(x, weight, bias=None, stride=1, padding=0, activation=None):
    (sh, sw), (ph, pw), (n, c, h, w), (kh, kw) = two(stride), two(padding), x.shape, weight.shape[2:]
    y = np.zeros((n, c, (h - 1) * sh + kh, (w - 1) * sw + kw))
    for i, j in np.ndindex(kh, kw):
        y[:, :, i::sh, j::sw][:, :, :h, :w] += x.astype(np.float64) * weight[:, 0, i, j, None, None]
    return finished(y[:, :, ph : y.shape[2] - ph, pw : y.shape[3] - pw], bias, activation).astype(x.dtype)
