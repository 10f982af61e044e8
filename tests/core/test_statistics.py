import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, full, placed

import cvcl as cv
from cvcl.core.extrema import channel_ranges

RARE = [full(each) for each in ("i1", "u2", "u4", "i4", "u8", "i8", "f2", "f8")]
DEPTHS = ["u1", "i2", "f4", *RARE]
SHAPE = (37, 131)


def close(got, expected, rtol=1e-11):
    np.testing.assert_allclose(got, expected, rtol=rtol, atol=0)


@pytest.fixture
def mask(rng):
    return (rng.random(SHAPE) < 0.4).astype(np.uint8) * 3


@pytest.mark.parametrize("dtype", DEPTHS)
@pytest.mark.parametrize("cn", [full(1), 3, full(4)])
def test_sums_and_deviations_match_numpy(random_image, on_device, mask, dtype, cn):
    image = random_image((*SHAPE, cn), dtype)
    exact = image.astype(object).reshape(-1, cn)
    close(cv.sumElems(on_device(image)), [float(each) for each in exact.sum(0)] + [0] * (4 - cn))
    for selected, where in ((exact, None), (exact[mask.ravel() > 0], on_device(mask))):
        means = [each / len(selected) for each in selected.sum(0)]
        close(cv.mean(on_device(image), where), means + [0] * (4 - cn))
        mean, deviation = cv.meanStdDev(on_device(image), mask=where)
        assert isinstance(mean, type(on_device(image)))
        assert_matches(mean, np.array(means)[:, None], rtol=1e-10)
        assert_matches(deviation, selected.astype(np.float64).std(0)[:, None], rtol=1e-11)


def test_mean_and_deviation_take_many_channels_and_destinations(random_image):
    image = random_image((5, 9, 11))
    expected = cv2.meanStdDev(image)
    given_mean, given_deviation = np.empty((11, 1)), np.empty((11, 1))
    mean, deviation = cv.meanStdDev(image, given_mean, given_deviation)
    assert mean is given_mean
    assert deviation is given_deviation
    close((mean, deviation), expected)


def test_a_deviation_feeds_later_kernels(random_image):
    image = random_image((*SHAPE, 3))
    mean, deviation = cv.meanStdDev(cv.UMat(image))
    close((mean - deviation).get(), np.subtract(*cv2.meanStdDev(image)))
    close(deviation.get(), cv2.meanStdDev(image)[1])


def test_integer_sums_are_exact_past_32_bits():
    assert cv.sumElems(np.full((300, 301), 32767, np.int16))[0] == 32767 * 300 * 301
    assert cv.sumElems(np.int32([[2**31 - 1] * 3]))[0] == 3 * (2**31 - 1)
    assert cv.sumElems(np.int64([[2**62, 2**62, 5, -(2**62), -(2**62)]]))[0] == 5
    assert cv.norm(np.int32([[-(2**31)] * 3]), cv.NORM_L1) == 3 * 2**31
    assert cv.norm(np.int32([[-(2**31)]]), np.int32([[2**31 - 1]]), cv.NORM_INF) == 2**32 - 1


def test_runs_of_the_highest_value_do_not_overflow():
    white = np.full((300, 301, 3), 255, np.uint8)
    assert cv.norm(white, cv.NORM_L2SQR) == cv.UMat(white).dot(white) == 255**2 * white.size
    assert cv.sumElems(white) == (255 * 300 * 301,) * 3 + (0,)


@pytest.mark.parametrize("dtype", ["u1", "f4", full("i1"), full("u2")])
def test_whole_runs_keep_their_channels_apart(random_image, dtype):
    image = random_image((3, 1501, 3), dtype)
    close(cv.sumElems(image)[:3], image.sum((0, 1), np.float64))
    close(cv.meanStdDev(image)[1].ravel(), image.std((0, 1), np.float64))


@pytest.mark.parametrize("cn", [1, 3, full(2), full(4)])
@pytest.mark.parametrize("dtype", [np.uint8, full(np.int8), full(np.uint16)])
def test_long_runs_of_extreme_values_do_not_overflow(on_device, dtype, cn):
    extreme = max(np.iinfo(dtype).min, np.iinfo(dtype).max, key=abs)
    image = np.full((3, 20_001, cn), extreme, dtype)
    assert cv.sumElems(on_device(image))[:cn] == (extreme * 60_003,) * cn
    assert cv.norm(on_device(image), cv.NORM_L2SQR) == extreme**2 * image.size
    assert not np.asarray(cv.meanStdDev(on_device(image))[1]).any()


def test_the_deviation_survives_a_large_offset(rng):
    close(cv.meanStdDev(1e9 + np.arange(10.0))[1], math.sqrt(8.25))
    image = (4e6 + rng.random((500, 700))).astype(np.float32)
    close(cv.meanStdDev(image)[1], image.astype(np.float64).std())


def test_float_sums_repeat_bit_for_bit(random_image):
    image = cv.UMat(random_image((400, 700, 3), np.float32))
    assert len({cv.sumElems(image) for _ in range(5)}) == 1


def test_masked_out_nan_is_not_summed():
    image, mask = np.float32([[[np.nan] * 3, [1] * 3, [3] * 3]]), np.uint8([[0, 1, 1]])
    assert cv.mean(image, mask) == (2, 2, 2, 0)
    close(cv.meanStdDev(image, mask=mask), [[[2]] * 3, [[1]] * 3])


def test_a_mask_of_zeros_gives_zeros(random_image):
    image, mask = random_image((*SHAPE, 3)), np.zeros(SHAPE, np.uint8)
    assert cv.mean(image, mask) == (0, 0, 0, 0)
    assert not np.any(cv.meanStdDev(image, mask=mask))
    assert cv.norm(image, cv.NORM_L1, mask) == cv.norm(image, cv.NORM_INF, mask) == 0
    assert cv.minMaxLoc(image[..., 0].copy(), mask) == (0, 0, (-1, -1), (-1, -1))


def test_a_numpy_number_is_no_depth():
    with pytest.raises(cv.error, match="dtype"):
        cv.normalize(np.eye(3), None, 0, 255, cv.NORM_MINMAX, np.float32(0))


def test_empty_arrays_sum_to_nothing():
    empty = np.zeros((0, 5), np.uint8)
    assert cv.sumElems(empty) == cv.mean(empty) == (0, 0, 0, 0)
    assert (cv.norm(empty), cv.countNonZero(empty), cv.hasNonZero(empty), cv.findNonZero(empty)) == (0, 0, False, None)


def test_four_dimensions_and_bool(random_image):
    array, flags = random_image((2, 3, 4, 5)), random_image(SHAPE, bool)
    assert cv.sumElems(array) == cv2.sumElems(array)
    assert cv.mean(array)[0] == array.mean()
    assert cv.sumElems(flags)[0] == cv.countNonZero(flags) == flags.sum()


@pytest.mark.parametrize("dtype", DEPTHS)
def test_min_max_loc_finds_the_first_of_each(random_image, on_device, mask, dtype):
    image = np.tile(random_image((37, 20), dtype), 7)[:, :131].copy()
    for where in (None, mask):
        places = np.flatnonzero(np.ones(SHAPE) if where is None else where)
        values = image.ravel()[places]
        low, high = (divmod(int(places[at]), 131)[::-1] for at in (values.argmin(), values.argmax()))
        got = cv.minMaxLoc(on_device(image), None if where is None else on_device(where))
        assert got == (float(values.min()), float(values.max()), low, high)


@given(st.integers(1, 40), st.integers(1, 9000), st.integers(0, 255), st.integers(0, 2**30))
def test_min_max_loc_of_any_size(rows, cols, base, seed):
    image = np.full((rows, cols), base, np.uint8)
    image.flat[np.random.default_rng(seed).integers(image.size, size=4)] = 0, 0, 255, 255
    assert cv.minMaxLoc(image) == cv2.minMaxLoc(image)


@pytest.mark.parametrize("dtype", [np.uint8, full(np.int8), full(np.int16), full(np.uint64)])
@pytest.mark.parametrize("cols", [511, 512, 8192 + 700])
def test_min_max_loc_sees_both_ends_of_a_long_row(dtype, cols):
    for low, high in (0, cols - 1), (cols - 1, 300), (cols - 65, 0):
        row = np.full((1, cols), 5, dtype)
        row[0, [low, high]] = 2, 9
        assert cv.minMaxLoc(row) == (2, 9, (low, 0), (high, 0))


def test_min_max_loc_skips_nan():
    assert cv.minMaxLoc(np.float32([np.nan, -np.inf, np.inf, np.nan, 0])) == (-np.inf, np.inf, (1, 0), (2, 0))
    assert cv.minMaxLoc(np.float32([[np.nan, np.inf]])) == (np.inf, np.inf, (1, 0), (1, 0))
    low, high, *places = cv.minMaxLoc(np.full((2, 3), np.nan, np.float32))
    assert np.isnan([low, high]).all()
    assert places == [(-1, -1)] * 2


def test_channel_ranges(random_image):
    image = random_image((*SHAPE, 3), np.float32)
    image[0, 0, 0] = image[..., 2] = np.nan
    lows, highs = channel_ranges(image)
    np.testing.assert_equal(lows, [*np.nanmin(image[..., :2], (0, 1)), np.nan])
    np.testing.assert_equal(highs, [*np.nanmax(image[..., :2], (0, 1)), np.nan])


@pytest.mark.parametrize("dtype", ["u1", "f4", full("i2"), *RARE])
@pytest.mark.parametrize("kind", [cv.NORM_INF, cv.NORM_L1, cv.NORM_L2, cv.NORM_L2SQR])
def test_norms_match_numpy(random_image, mask, dtype, kind):
    def expected(values):
        sizes = np.abs(values)
        squares = float((sizes * sizes).sum())
        return float({1: sizes.max(), 2: sizes.sum(), 4: math.sqrt(squares), 5: squares}[kind])

    a, b = random_image((*SHAPE, 3), dtype), random_image((*SHAPE, 3), dtype)
    wide_a, wide_b = a.astype(object), b.astype(object)
    close(cv.norm(placed(a, "roi"), kind), expected(wide_a))
    # Floats are subtracted in their own precision.
    close(cv.norm(a, b, kind, mask), expected((wide_a - wide_b)[mask > 0]), 1e-7 if a.dtype.kind == "f" else 1e-11)
    relative = cv.norm(a, src2=b, normType=kind | cv.NORM_RELATIVE, mask=mask)
    close(relative, expected((wide_a - wide_b)[mask > 0]) / expected(wide_b[mask > 0]), 1e-7)


@pytest.mark.parametrize("kind", [cv.NORM_HAMMING, cv.NORM_HAMMING2])
def test_hamming_norms(random_image, mask, kind):
    a, b = random_image(SHAPE), random_image(SHAPE)
    assert cv.norm(a, kind) == cv2.norm(a, kind)
    # cv2 uses this mask bit by bit.
    assert cv.norm(a, b, kind, mask) == cv2.norm(a, b, kind, np.sign(mask) * 255)


def test_norms_of_nan_and_relative_to_zeros():
    image, zeros = np.float32([[1, np.nan, -3]]), np.zeros((1, 3), np.float32)
    assert np.isnan([cv.norm(image, cv.NORM_L1), cv.norm(image)]).all()
    assert cv.norm(image, cv.NORM_INF) == 3
    assert cv.norm(zeros + 1, zeros, cv.NORM_L2 | cv.NORM_RELATIVE) == np.inf
    assert np.isnan(cv.norm(zeros, zeros, cv.NORM_L2 | cv.NORM_RELATIVE))


def test_psnr(random_image):
    a, b = random_image((*SHAPE, 3)), random_image((*SHAPE, 3))
    close(cv.PSNR(a, b, 200), cv2.PSNR(a, b, 200))
    assert cv.PSNR(a, a) == 361.20199909921956


@pytest.mark.parametrize(("dtype", "depth"), [("u1", -1), ("f4", -1), full("u2", 5), full("f8", 0), full("i4", 6)])
@pytest.mark.parametrize("kind", [cv.NORM_MINMAX, cv.NORM_L2, cv.NORM_INF, full(cv.NORM_L1)])
def test_normalize(random_image, on_device, dtype, depth, kind):
    image = random_image((*SHAPE, 3), dtype)
    alpha = {cv.NORM_L1: 1e6, cv.NORM_L2: 9000}.get(kind, 201)
    expected = cv2.normalize(image, None, alpha, 7, kind, depth)
    result = cv.normalize(on_device(image), None, alpha, 7, kind, depth)
    assert_matches(result, expected, max_diff=1e-4 if expected.dtype.kind == "f" else 1)


def test_normalize_reads_nothing_back_and_keeps_what_the_mask_leaves(random_image, mask):
    image, old = random_image(SHAPE) // 2 + 9, random_image(SHAPE)
    src, dst, where = cv.UMat(image), cv.UMat(old), cv.UMat(mask)
    with cv.profile() as records:
        assert cv.normalize(src, dst, 0, 255, cv.NORM_MINMAX, mask=where) is dst
    assert not records.transfers
    assert_matches(dst, cv2.normalize(image, old, 0, 255, cv2.NORM_MINMAX, mask=mask), max_diff=1)


def test_normalize_edges():
    assert cv.normalize(np.full((2, 3), 9, np.uint8), None, 50, 20, cv.NORM_MINMAX).tolist() == [[20] * 3] * 2
    assert not cv.normalize(np.zeros((2, 3), np.float32), None).any()
    assert cv.normalize(np.uint8([[1, 3, 5, 8]]), None, 4, 0, cv.NORM_INF).tolist() == [[0, 2, 2, 4]]


@pytest.mark.parametrize("dtype", ["u1", "f4", *RARE])
@pytest.mark.parametrize("shape", [(1, 1), (37, 131), (70, 1100)])
def test_non_zero_pixels(random_image, rng, on_device, dtype, shape):
    image = random_image(shape, dtype) * (rng.random(shape) < 0.3)
    image[-1, -1] = 1
    assert cv.countNonZero(on_device(image)) == np.count_nonzero(image)
    assert cv.hasNonZero(on_device(image)) is True
    assert_matches(cv.findNonZero(on_device(image)), np.argwhere(image)[:, ::-1].astype(np.int32))


def test_what_counts_as_zero():
    assert cv.countNonZero(np.float32([np.nan, 1e-45, -0.0, 0])) == 2
    assert cv.hasNonZero(np.float32([-0.0, 0])) is False
    assert cv.findNonZero(np.zeros((3, 4), np.uint8)) is None
    points = cv.findNonZero(cv.UMat(np.eye(3, dtype=np.uint8)))
    assert (points.isSubmatrix(), points.locateROI()) == (False, ((2, 3), (0, 0)))


@pytest.mark.parametrize("dtype", ["u1", "f4", full("i2"), *RARE])
def test_trace_and_dot(random_image, dtype):
    a, b = random_image((*SHAPE, 3), dtype), random_image((*SHAPE, 3), dtype)
    close(cv.trace(a), [*map(float, a.astype(object).trace()), 0])
    close(cv.UMat(a).dot(b), float((a.astype(object) * b.astype(object)).sum()), 1e-10)


def test_a_count_fuses_with_the_stages_before_it(random_image):
    image = random_image(SHAPE)
    src = cv.UMat(image)
    with cv.profile() as records:
        count = cv.fuse(lambda frame: cv.countNonZero(cv.threshold(frame, 99, 255, cv.THRESH_BINARY)[1]))(src)
    assert count == (image > 99).sum()
    assert len({launch.stages for launch in records.launches}) == 1


GRAY, COLOUR = np.ones((4, 6), np.uint8), np.ones((4, 6, 3), np.uint8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.sumElems(np.ones((2, 2, 5))), "4 channels"),
        (lambda: cv.mean(GRAY, GRAY[1:]), "mask"),
        (lambda: cv.meanStdDev(GRAY[:0]), "non-empty"),
        (lambda: cv.minMaxLoc(COLOUR), "1 channel"),
        (lambda: cv.countNonZero(COLOUR), "1 channel"),
        (lambda: cv.findNonZero(COLOUR), "1 channel"),
        (lambda: cv.norm(COLOUR, cv.NORM_HAMMING), "1 channel"),
        (lambda: cv.norm(GRAY, COLOUR), "src2"),
        (lambda: cv.norm(GRAY, cv.NORM_MINMAX), "normType"),
        (lambda: cv.norm(GRAY, kind=2), "arguments"),
        (lambda: cv.normalize(GRAY, None, norm_type=cv.NORM_L2SQR), "norm_type"),
        (lambda: cv.trace(GRAY[0]), "matrix"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(cv.error, match=message):
        call()
