import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full

import cvcl as cv

DEPTHS = [np.uint8, np.float32, *map(full, (np.int8, np.uint16, np.int16, np.int32, np.uint32, np.float64))]
BINARY = ["add", "subtract", "absdiff", "multiply", "divide", "min", "max"]
BITWISE = ["bitwise_and", "bitwise_or", "bitwise_xor"]
ALL_BYTES = np.arange(256, dtype=np.uint8).reshape(16, 16)


def row(values, dtype):
    return np.array([values] * 2, dtype)


@pytest.mark.parametrize("dtype", [*DEPTHS, full(np.float16)])
@pytest.mark.parametrize("name", BINARY)
def test_two_images_match_cv2(random_image, on_device, name, dtype):
    a, b = random_image((7, 37, 3), dtype), random_image((7, 37, 3), dtype)
    assert_matches(getattr(cv, name)(on_device(a), on_device(b)), getattr(cv2, name)(a, b))


@pytest.mark.parametrize("dtype", DEPTHS)
@pytest.mark.parametrize("name", BITWISE)
def test_bitwise_works_on_the_bits(random_image, name, dtype):
    a, b = random_image((7, 37, 3), dtype), random_image((7, 37, 3), dtype)
    assert getattr(cv, name)(a, b).tobytes() == getattr(cv2, name)(a, b).tobytes()
    assert cv.bitwise_not(a).tobytes() == cv2.bitwise_not(a).tobytes()


def test_bitwise_on_float16_uses_its_stored_bits():
    bits = np.arange(65536, dtype=np.uint16).reshape(256, 256)
    assert_matches(cv.bitwise_not(bits.view(np.float16))[128:252], (~bits).view(np.float16)[128:252])


def test_bool_has_logic_but_no_arithmetic(random_image):
    a, b = random_image((5, 9), bool), random_image((5, 9), bool)
    assert_matches(cv.bitwise_xor(a, b), a ^ b)
    assert_matches(cv.bitwise_not(a), ~a)
    for call in (cv.add, cv.min, lambda *pair: cv.compare(*pair, cv.CMP_EQ)):
        with pytest.raises(cv.error, match="src1 is bool"):
            call(a, b)


@pytest.mark.parametrize("dtype", [np.uint8, *map(full, (np.int8, np.uint16, np.int16, np.float32))])
@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide"])
def test_scalars_match_cv2(random_image, name, dtype):
    image = random_image((17, 37, 3), dtype)
    for scalar in (0.3, 2.5, 1.2, -7.0, (1.5, -2, 300), (5.0,), (1, 2, 3, 4.0)):
        assert_matches(getattr(cv, name)(image, scalar), getattr(cv2, name)(image, scalar))


def test_a_scalar_may_come_first():
    assert_matches(cv.subtract(300, ALL_BYTES), cv2.subtract(300, ALL_BYTES))
    assert cv.subtract(300, row([100] * 5, np.uint8))[0, 0] == 200


def test_array_scalars(random_image):
    image = random_image((5, 6, 3))
    for scalar in (np.float64([7]), np.float64([1, 2, 3]), np.float64([[1, 2, 3]]), np.float64([[1], [2], [3], [4]])):
        assert_matches(cv.add(image, scalar), cv2.add(image, scalar))
    result = cv.add(image, cv.UMat(np.float64([[1], [2], [3]])))
    assert isinstance(result, cv.UMat)
    assert_matches(result, cv2.add(image, (1, 2, 3)))


def test_a_number_is_the_first_channel_in_min_max_compare_and_bitwise(random_image):
    image = random_image((5, 6, 3))
    for name in ("max", "bitwise_or"):
        assert_matches(getattr(cv, name)(image, 120), getattr(cv2, name)(image, 120))
    assert_matches(cv.compare(image, 120, cv.CMP_GT), cv2.compare(image, 120, cv2.CMP_GT))


def test_ties_go_to_even():
    odd = row([1, 3, 5, 7, 9], np.uint8)
    for result in (cv.divide(odd, 2.0), cv.multiply(odd, 0.5), cv.addWeighted(odd, 0.25, odd, 0.25, 0)):
        assert result[0].tolist() == [0, 2, 2, 4, 4]
    assert cv.add(row([0, 1, 2, 3, 4], np.uint8), 0.5)[0].tolist() == [0, 2, 2, 4, 4]


def test_narrow_integers_saturate():
    assert cv.absdiff(row([127] * 5, np.int8), row([-128] * 5, np.int8))[0, 0] == 127
    assert cv.divide(row([-128] * 5, np.int8), row([-1] * 5, np.int8))[0, 0] == 127
    assert cv.absdiff(row([200] * 5, np.uint8), 300)[0, 0] == 100


def test_int32_saturates_and_is_exact():
    a, b = row([2**31 - 1, -(2**31), 16777217], np.int32), row([2, 2, 1], np.int32)
    assert cv.add(a, b)[0].tolist() == [2**31 - 1, 2 - 2**31, 16777218]
    assert cv.multiply(a, b)[0].tolist() == [2**31 - 1, -(2**31), 16777217]
    assert cv.divide(a, b)[0].tolist() == [2**30, -(2**30), 16777217]
    # cv2 adds a fraction in float32, which loses the low bits.
    assert cv.add(a, 0.75)[0].tolist() == [2**31 - 1, 1 - 2**31, 16777218]


@pytest.mark.parametrize(
    "dtypes", [(np.int64, np.int64), full((np.uint64, np.uint64)), (np.uint64, np.int64), full((np.int64, np.uint8))]
)
def test_64_bit_sums_are_exact_and_saturate(random_image, dtypes):
    a, b = (random_image((9, 40), dtype) for dtype in dtypes)
    info = np.iinfo(a.dtype)
    a[0, :2], b[0, :2] = (info.min, info.max), np.iinfo(b.dtype).min
    exact = a.astype(object), b.astype(object)
    assert_matches(cv.add(a, b), np.clip(exact[0] + exact[1], info.min, info.max).astype(a.dtype))
    assert_matches(cv.subtract(a, b), np.clip(exact[0] - exact[1], info.min, info.max).astype(a.dtype))
    if a.dtype == b.dtype:
        assert_matches(cv.absdiff(a, b), np.minimum(abs(exact[0] - exact[1]), info.max).astype(a.dtype))


def test_division_by_zero():
    a, zero = row([3, 0, 9], np.uint8), row([0, 0, 0], np.uint8)
    assert not cv.divide(a, zero).any()
    assert not cv.divide(a, zero, dtype=cv.CV_32F).any()
    floats = row([3, 0, -9], np.float32), row([0, 0, 0], np.float32)
    assert_matches(cv.divide(*floats), row([np.inf, np.nan, -np.inf], np.float32))
    assert cv.divide(*floats, dtype=cv.CV_8U)[0].tolist() == [255, 0, 0]
    assert (cv.divide(floats[0], 0.0)[0, 0], cv.divide(floats[0], -0.0)[0, 0]) == (np.inf, -np.inf)


def test_reciprocal(random_image):
    image = random_image((5, 9, 3)) | 1
    assert_matches(cv.divide(900.0, image), cv2.divide(900.0, image))
    assert_matches(cv.divide(scale=900.0, src2=image), cv2.divide(scale=900.0, src2=image))


@pytest.mark.parametrize("dtype", [np.uint8, *map(full, (np.int8, np.uint16, np.int16))])
def test_scales_and_weights(random_image, dtype):
    a, b = random_image((40, 50), dtype), random_image((40, 50), dtype)
    assert_matches(cv.multiply(a, b, scale=0.0067), cv2.multiply(a, b, scale=0.0067))
    assert_matches(cv.divide(a, b, scale=37.3), cv2.divide(a, b, scale=37.3))
    assert_matches(cv.addWeighted(a, 0.3, b, 0.7, 1.5), cv2.addWeighted(a, 0.3, b, 0.7, 1.5), max_diff=1)
    assert_matches(cv.scaleAdd(a, 0.25, b), cv2.scaleAdd(a, 0.25, b))


def test_two_depths_and_dtype(random_image):
    a, b = random_image((5, 9)), random_image((5, 9), np.float32)
    assert_matches(cv.add(a, b), cv2.add(a, b))
    assert_matches(cv.absdiff(a, b), cv2.absdiff(a, b))
    assert_matches(cv.subtract(a, a[::-1], dtype=cv.CV_16SC3), a.astype(np.int16) - a[::-1])
    assert_matches(cv.subtract(a, a[::-1], dtype=np.int16), a.astype(np.int16) - a[::-1])


@pytest.mark.parametrize(
    "shapes",
    [
        ((5, 6), (1, 6)),
        ((5, 6), (5, 1)),
        ((5, 6), (6,)),
        full(((5, 1), (1, 6))),
        ((5, 6, 3), (5, 6)),
        ((5, 6, 3), (1, 1, 3)),
        ((2, 3, 4, 5), (1, 3, 1, 1)),
        ((2, 3, 4, 5), (2, 3, 4, 5)),
        ((5, 6, 1), (5, 6, 1)),
        ((9,), (9,)),
        ((3, 5, 100), (3, 5, 100)),
    ],
)
def test_shapes_broadcast_as_in_cv2(random_image, shapes):
    a, b = map(random_image, shapes)
    assert_matches(cv.subtract(a, b), cv2.subtract(a, b))


def test_tiny_images_are_not_scalars():
    assert_matches(cv.add(np.uint8([250]), np.uint8([10])), np.uint8([255]))
    assert_matches(cv.add(np.uint8([[250]]), 10), np.uint8([[255]]))
    assert_matches(cv.add(np.uint8([[1], [2], [3], [4]]), 10), np.uint8([[11], [12], [13], [14]]))
    assert_matches(cv.compare(np.uint8([[5]]), 5, cv.CMP_EQ), np.uint8([[255]]))
    assert_matches(cv.compare(np.full((4, 1), 5.0), 5, cv.CMP_EQ), np.full((4, 1), 255, np.uint8))


def test_empty_operands_give_none():
    empty = np.zeros((0, 4), np.uint8)
    assert cv.add(empty, empty) is cv.add(empty, 1) is cv.add(None, None) is cv.compare(empty, empty, 0) is None


def test_mask_keeps_a_dst_that_fits_and_zeroes_a_new_one(random_image):
    a, b, old, mask = *(random_image((7, 37, 3)) for _ in range(3)), random_image((7, 37)) & 2
    assert_matches(cv.add(a, b, mask=mask), cv2.add(a, b, mask=mask))
    assert_matches(cv.add(a, b, old[:3].copy(), mask), cv2.add(a, b, mask=mask))
    dst = Guarded(old)
    assert cv.add(a, b, dst.view, mask) is dst.view
    assert_matches(dst.view, cv2.add(a, b, old, mask))
    dst.assert_intact()
    assert isinstance(cv.add(a, b, mask=cv.UMat(mask)), cv.UMat)


@pytest.mark.parametrize("shape", [(1, 37), (37,), full((7, 1))])
def test_masks_broadcast(random_image, shape):
    a, b, mask = random_image((7, 37, 3)), random_image((7, 37, 3)), random_image(shape) & 2
    assert_matches(cv.add(a, b, mask=mask), cv2.add(a, b, mask=mask))


@pytest.mark.parametrize("scale", [1, 255, 0.5, 1e30, -1e30, 1e-30])
def test_every_quotient_of_bytes(scale):
    a, b = np.mgrid[:256, :256].astype(np.uint8)
    with np.errstate(all="ignore"):
        exact = np.where(b, np.clip(np.rint(a * np.float32(scale) / b), 0, 255), 0)
    assert_matches(cv.divide(a, b, scale=scale), exact.astype(np.uint8))


@pytest.mark.parametrize("op", range(6))
def test_integers_compare_exactly_with_any_scalar(op):
    expected = [np.equal, np.greater, np.greater_equal, np.less, np.less_equal, np.not_equal][op]
    for number in (2.5, 300, -1, 0, 255, 7, 7.0000000001, np.inf, -np.inf, np.nan):
        assert_matches(cv.compare(ALL_BYTES, number, op), expected(ALL_BYTES, float(number)) * np.uint8(255))
        assert_matches(cv.compare(number, ALL_BYTES, op), expected(float(number), ALL_BYTES) * np.uint8(255))


@pytest.mark.parametrize("dtype", [full(np.uint8), np.float32, full(np.int32), full(np.float64)])
@pytest.mark.parametrize("op", [cv.CMP_GT, cv.CMP_NE, *map(full, (cv.CMP_EQ, cv.CMP_GE, cv.CMP_LT, cv.CMP_LE))])
def test_compare_images(rng, op, dtype):
    values = [0, 1, 2, np.nan if np.dtype(dtype).kind == "f" else 3]
    a, b = rng.choice(values, (2, 7, 37, 3)).astype(dtype)
    assert_matches(cv.compare(a, b, op), cv2.compare(a, b, op))


def test_a_scalar_is_made_float32_before_comparing():
    assert cv.compare(row([0.1] * 5, np.float32), 0.1, cv.CMP_EQ).all()


@pytest.mark.parametrize("dtype", DEPTHS)
def test_in_range(random_image, on_device, dtype):
    image, low, high = (random_image((7, 37, 3), dtype) for _ in range(3))
    assert_matches(cv.inRange(*map(on_device, (image, low, high))), cv2.inRange(image, low, high))
    bounds = np.array([-50, 10, 0]), np.array([200, 2**30, 90])
    assert_matches(cv.inRange(on_device(image), *bounds), cv2.inRange(image, *bounds))


def test_in_range_rounds_bounds_and_fails_nan():
    assert np.flatnonzero(cv.inRange(ALL_BYTES, 1.4, 3.6)).tolist() == [1, 2, 3, 4]
    assert cv.inRange(ALL_BYTES, -np.inf, 1e10).all()
    assert not cv.inRange(ALL_BYTES, 256, 300).any()
    assert cv.inRange(row([np.nan, 1, np.inf], np.float32), -np.inf, np.inf)[0].tolist() == [0, 255, 255]


@pytest.mark.parametrize("dtype", [np.uint8, full(np.int8), np.uint16, full(np.int16)])
@pytest.mark.parametrize("table_dtype", [np.uint8, full(np.float32), full(np.float16), full(np.int32)])
@pytest.mark.parametrize("table_cn", [1, 3])
def test_lut(random_image, on_device, dtype, table_dtype, table_cn):
    image = random_image((7, 37, 3), dtype)
    table = random_image((256**image.itemsize, 1, table_cn), table_dtype)
    assert_matches(cv.LUT(on_device(image), on_device(table)), cv2.LUT(image, table))


def test_lut_indexes_by_bit_pattern_and_sees_a_changed_table():
    table, image = np.arange(256, dtype=np.float32).reshape(16, 16), cv.UMat(row([-1, 0, -128], np.int8))
    assert cv.LUT(image, table).get()[0].tolist() == [255, 0, 128]
    table += 1
    assert cv.LUT(image, table).get()[0].tolist() == [256, 1, 129]


@given(st.integers(1, 9), st.integers(5, 70), st.floats(-300, 300), st.integers(0, 2**32 - 1))
def test_any_size_and_gain_matches_numpy(rows, cols, gain, seed):
    image = np.random.default_rng(seed).integers(0, 256, (rows, cols), np.uint8)
    assert_matches(cv.multiply(image, gain), np.rint(image * gain).clip(0, 255).astype(np.uint8))


def test_a_new_gain_builds_nothing():
    cv.multiply(ALL_BYTES, 0.7)
    with cv.profile() as record:
        for gain in (0.1, 1.0, 2.0, 1e9):
            cv.multiply(ALL_BYTES, gain)
    assert not record.builds


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: cv.add(a, a[:3]), "shapes that broadcast"),
        (lambda a: cv.add(a, None), "src2 is None"),
        (lambda a: cv.add(a, "1"), "src2 is '1'"),
        (lambda a: cv.add(a, (1, 2, 3, 4, 5)), "up to four numbers"),
        (lambda a: cv.add(a, np.ones((1, 4))), "shapes that broadcast"),
        (lambda a: cv.add(a, a, dtype=30), "dtype is 30"),
        (lambda a: cv.add(a, a, mask=np.ones((5, 6), np.float32)), "mask is float32"),
        (lambda a: cv.add(a, a, mask=a), "1 channel"),
        (lambda a: cv.multiply(a, a, scale="x"), "scale is 'x'"),
        (lambda a: cv.compare(a, a, 6), "cmpop is 6"),
        (lambda a: cv.inRange(a, a, 5), "two scalars"),
        (lambda a: cv.LUT(a, np.zeros((256, 3), np.uint8)), "256 entries"),
        (lambda a: cv.LUT(a.astype(np.float32), ALL_BYTES), "src is float32"),
    ],
)
def test_bad_arguments(random_image, call, message):
    with pytest.raises(cv.error, match=message):
        call(random_image((5, 6, 3)))
