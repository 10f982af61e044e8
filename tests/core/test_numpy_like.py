import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import basic_indices
from support import Guarded, assert_matches, full

import cvcl as cv

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
BITS = [operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift]
DTYPES = [np.int16, np.float32, *map(full, (np.uint8, np.int8, np.uint32, np.int32, np.int64, np.uint64))]
DTYPES += [full(np.float16), full(np.float64)]


def same(result, expected):
    assert isinstance(result, cv.UMat)
    assert_matches(np.asarray(result), expected)


@pytest.mark.parametrize("dtype", DTYPES)
def test_operators_match_numpy(random_image, dtype):
    a, b = random_image((2, 5, 21, 3), dtype)
    b[0] = b[0] % 20
    b[1, :3] = a[1, :3]
    b[2, :3] = 0
    operators = ARITHMETIC + COMPARISONS + BITS * (np.dtype(dtype).kind != "f")

    def everything(a, b):
        return [each(a, b) for each in operators] + [-a, +a, abs(a), a**2]

    for result, expected in zip(cv.fuse(everything)(cv.UMat(a), cv.UMat(b)), everything(a, b), strict=True):
        same(result, expected)


@pytest.mark.parametrize(
    "expression",
    [
        lambda a: a + 200,
        lambda a: 3 - a,
        lambda a: a * 0.5,
        lambda a: a * np.float32(0.5),
        lambda a: a - np.array([1, 2, 3]),
        lambda a: np.arange(21, dtype=np.uint8)[:, None] + a,
        lambda a: a * (a[..., :1] > 99),
        lambda a: ~((a > 9) & (a < 99)) | (a == 50),
        lambda a: (a > 9) + (a > 99),
        lambda a: a.astype(np.float32) / -0.0,
        lambda a: (a / 7).astype(np.uint8),
        lambda a: a.astype(np.int8).astype(np.float16),
        lambda a: a[..., ::-1].transpose(2, 0, 1)[None] / 255,
        lambda a: (a.transpose(2, 0, 1) - np.float32([1, 2, 3])[:, None, None]).reshape(3, -1),
        lambda a: a.T.reshape(-1),
        lambda a: a[:0] + 1,
        lambda a: a[2, 3, 1, ...] + a[0, 0],
    ],
)
def test_expressions_match_numpy_plain_and_fused(random_image, expression):
    image = random_image((5, 21, 3))
    same(expression(Guarded(image).view), expression(image))
    same(cv.fuse(expression)(cv.UMat(image)), expression(image))
    assert_matches(cv.fuse(expression)(image), expression(image))


@given(basic_indices((4, 6, 3), allow_newaxis=True))
def test_basic_indexing_reads_and_writes(key):
    image = np.arange(72, dtype=np.uint8).reshape(4, 6, 3)
    frame = cv.UMat(image)
    assert_matches(np.asarray(frame[key]), image[key])
    frame[key] = image[key] = 200
    same(frame, image)


def test_writes(random_image):
    def edit(a):
        a[1:] = a[:-1]
        a[..., 0] += 9
        a[:, 2] = (1, 2, 3)
        a[a[..., 1] > 200] = 0
        a *= 3
        np.clip(a, 5, 250, out=a)
        np.copyto(a[:1], 4)
        np.maximum(a, 17, out=a)
        return a

    image = random_image((5, 21, 3))
    guarded, fused = Guarded(image), image.copy()
    assert edit(guarded.view) is guarded.view
    assert cv.fuse(edit)(fused) is fused
    same(guarded.view, edit(image))
    assert_matches(fused, image)
    guarded.assert_intact()


def test_numpy_errors_stay_numpys(random_image):
    frame = cv.UMat(random_image((5, 7)))
    with pytest.raises(OverflowError):
        frame + 300
    with pytest.raises(TypeError):
        frame /= 2
    with pytest.raises(IndexError):
        frame[5]
    with pytest.raises(ValueError, match="broadcast"):
        frame + frame.T
    with pytest.raises(ValueError, match="ambiguous"):
        bool(frame)
    assert not np.any(frame > 300)


def test_other_uses_download(random_image):
    image = random_image((5, 7, 3))
    frame = cv.UMat(image)
    assert np.sum(frame) == image.sum()
    assert frame[1, 2, 0] == image[1, 2, 0]
    assert_matches(np.hstack([frame, image]), np.hstack([image, image]))
    assert_matches(np.sqrt(frame), np.sqrt(image))
    assert_matches(frame[[0, 2]], image[[0, 2]])
    assert [row.shape for row in frame] == [(7, 3)] * 5
