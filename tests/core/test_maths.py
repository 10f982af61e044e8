import hashlib
import struct

import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full

import cvcl as cv

FLOATS = [np.float32, full(np.float64)]
SPECIAL = [0, -0.0, 1, -1, 2.5, -2.5, np.inf, -np.inf, np.nan]


def assert_within_ulps(result, exact, ulps):
    """`exact` is in a wider type than the result."""
    with np.errstate(all="ignore"):
        expected = exact.astype(result.dtype)
    info = np.finfo(result.dtype)
    assert_matches(result, expected, max_diff=float(info.smallest_normal), rtol=ulps * float(info.eps))


@pytest.mark.parametrize("dtype", [*FLOATS, full(np.float16)])
@pytest.mark.parametrize("name", ["sqrt", "exp", "log"])
def test_elementary_functions_over_the_whole_range(rng, name, dtype):
    with np.errstate(all="ignore"):
        top = np.finfo(dtype).maxexp
        sizes = 2 ** rng.uniform(-top - 60 if dtype == np.float64 else 3 - top, top, 5000)
        values = np.r_[rng.uniform(-top, top, 5000), sizes, rng.uniform(0.5, 2, 5000), SPECIAL]
        values = values.astype(dtype)[None]
        exact = getattr(np, name)(values.astype(np.longdouble))
    assert_within_ulps(getattr(cv, name)(values), exact, 1.5)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("power", [0, 1, 2, 3, 15, -1, -2, 0.5, -0.5, 2.2, 1 / 2.4, -7.3, 17, 40.5])
def test_float_powers_follow_ieee(rng, power, dtype):
    values = np.r_[rng.uniform(-9, 9, 2000), 2 ** rng.uniform(-100, 100, 2000), SPECIAL].astype(dtype)[None]
    with np.errstate(all="ignore"):
        exact = np.power(values.astype(np.longdouble), np.full(values.shape, dtype(power), np.longdouble))
    assert_within_ulps(
        cv.pow(values, power), exact, min(2 + abs(power), 16 if dtype == np.float32 or power % 1 == 0 else 3)
    )


@pytest.mark.parametrize("dtype", [np.uint8, full(np.int8), full(np.int16), np.int32, full(np.int64), full(np.uint64)])
def test_integer_powers_saturate(random_image, dtype):
    info = np.iinfo(dtype)
    values = np.r_[random_image(50, dtype), np.arange(max(info.min, -128), 128, dtype=dtype)][None]
    for power in (0, 1, 2, 3, 5, 15, 16, 31, 63, 201):
        assert_matches(cv.pow(values, power), np.clip(values.astype(object) ** power, info.min, info.max).astype(dtype))


def test_negative_and_fractional_powers_of_integers():
    values = np.arange(256, dtype=np.uint8)[None]
    assert cv.pow(values, -1)[0, :5].tolist() == [255, 1, 1, 0, 0]
    for power in (-2, 0.5, 1.3):
        assert_matches(cv.pow(values, power), cv2.pow(values, power))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("degrees", [False, True])
def test_polar_coordinates(random_image, on_device, degrees, dtype):
    x, y = random_image((27, 37, 3), dtype), random_image((27, 37, 3), dtype)
    x[0, :3], y[0, :3] = np.mgrid[-1:2, -1:2]
    turn, eps = 360 if degrees else 2 * np.pi, np.finfo(dtype).eps
    length, angle = cv.cartToPolar(on_device(x), on_device(y), angleInDegrees=degrees)
    assert_within_ulps(np.asarray(length), np.hypot(x, y, dtype=np.longdouble), 2)
    exact = np.arctan2(y, x, dtype=np.float64) / (2 * np.pi) % 1 * turn
    assert_matches(angle, exact.astype(dtype), max_diff=2 * turn * eps)
    assert_matches(angle, cv2.phase(x, y, angleInDegrees=degrees), max_diff=turn * 3e-5)
    assert_matches(cv.magnitude(x, y), length)
    assert_matches(cv.phase(x, y, angleInDegrees=degrees), angle)
    for result, expected in zip(cv.polarToCart(length, angle, angleInDegrees=degrees), (x, y), strict=True):
        assert_matches(result, expected, max_diff=2000 * eps)


def test_unit_vectors_at_large_angles(rng):
    angle = np.r_[rng.uniform(-1e5, 1e5, 3000), rng.uniform(-7, 7, 3000), np.inf, np.nan].astype(np.float32)[None]
    with np.errstate(invalid="ignore"):
        for result, function in zip(cv.polarToCart(None, angle), (np.cos, np.sin), strict=True):
            assert_matches(result, function(angle, dtype=np.float64).astype(np.float32), max_diff=1.2e-7)


@pytest.mark.parametrize("degrees", [False, full(True)])
def test_float64_unit_vectors_at_any_angle(rng, degrees):
    sizes = 2 ** np.r_[rng.uniform(-9, 33, 3000), rng.uniform(33, 1023, 300)]
    angle = np.r_[sizes * rng.choice([-1, 1], sizes.size), np.arange(-9, 9) * np.pi / 2, np.inf, np.nan][None]
    with np.errstate(invalid="ignore"):
        radians = np.deg2rad(np.fmod(angle, 360), dtype=np.longdouble) if degrees else angle
        for result, function in zip(cv.polarToCart(None, angle, None, None, degrees), (np.cos, np.sin), strict=True):
            assert_matches(result, function(radians).astype(np.float64), max_diff=5e-16)


def test_polar_results_may_replace_their_sources(random_image):
    x, y = random_image((7, 37), np.float32), random_image((7, 37), np.float32)
    expected = cv.cartToPolar(x, y)
    cv.cartToPolar(x, y, y, x)
    assert_matches(np.stack([y, x]), np.stack(expected))


@pytest.mark.parametrize("dtype", [*FLOATS, full(np.float16)])
def test_nans_are_found_and_patched(rng, dtype):
    image = rng.choice(SPECIAL, (7, 37, 3)).astype(dtype)
    assert_matches(cv.finiteMask(image), np.isfinite(image).all(2) * np.uint8(255))
    target = Guarded(image)
    assert cv.patchNaNs(target.view, 7) is target.view
    assert_matches(target.view, np.where(np.isnan(image), 7, image))
    target.assert_intact()


def test_a_lone_nan_is_patched_wherever_it_lies(on_device, random_image):
    image = random_image((3, 701, 3), np.float32)
    for place in (0, 5, 2102, 2103, 4000, image.size - 1):
        spoilt, expected = image.copy(), image.copy()
        spoilt.flat[place], expected.flat[place] = np.nan, 7
        assert_matches(cv.patchNaNs(on_device(spoilt.copy()), 7), expected)
        # In a fused kernel the result may go elsewhere, and all of it is then stored.
        assert_matches(cv.fuse(lambda a: cv.patchNaNs(a.copy(), 7))(on_device(spoilt)), expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, full(np.int32), full(np.float64)])
def test_check_range_finds_the_first_outlier(on_device, dtype):
    image = np.full((40, 300, 3), 5, dtype)
    image[17, 250, 2], image[18, 3, 0], image[30, 1, 1] = 9, 9, 2
    for bounds in [(), (True, 0, 9), (True, 2, 9.5), (True, 3, 10), (True, 6, 1)]:
        assert cv.checkRange(on_device(image), *bounds) == cv2.checkRange(image, *bounds)
    with pytest.raises(cv.error, match=r"\(250, 17\)"):
        cv.checkRange(on_device(image), False, 0, 9)


def test_check_range_refuses_what_is_not_finite():
    for value in (np.nan, np.inf, -np.inf):
        assert cv.checkRange(np.float32([[[0, 0, 0], [0, value, 0]]])) == (False, (1, 0))
    assert cv.checkRange(np.zeros((0, 3), np.float32)) == (True, (0, 0))


@pytest.mark.parametrize("dtype", [np.uint8, *map(full, (np.int16, np.int32, np.float32, np.float64))])
@pytest.mark.parametrize("shape", [(3, 3), (3, 4), (1, 3), (7, 4)])
def test_transform(rng, random_image, shape, dtype):
    image, matrix = random_image((7, 37, 3), dtype), rng.uniform(-0.3, 0.8, shape)
    assert_matches(cv.transform(image, matrix), cv2.transform(image, matrix), 1e-4 if image.dtype.kind == "f" else 1)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", [(3, 3), (4, 4), full((3, 4))])
def test_perspective_transform(rng, random_image, shape, dtype):
    points, matrix = random_image((50, 1, shape[1] - 1), dtype), rng.uniform(-1, 1, shape)
    assert_matches(cv.perspectiveTransform(points, matrix), cv2.perspectiveTransform(points, matrix), rtol=2e-7)
    assert not cv.perspectiveTransform(points, matrix * 1e-12).any()


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, full(np.int16), full(np.uint64)])
def test_uniform_integers(dtype):
    cv.setRNGSeed(1)
    values = cv.randu(np.empty((200, 300, 3), dtype), (0, 10, 1.5), (100, 20, 4.5))
    for plane, (low, high) in zip(values.T, [(0, 100), (10, 20), (2, 4)], strict=True):
        assert (plane.min(), plane.max()) == (low, high - 1)
        counts = np.bincount(plane.ravel().astype(int))[low:]
        assert np.abs(counts - counts.mean()).max() < 5 * np.sqrt(counts.mean())


@pytest.mark.parametrize("dtype", [*FLOATS, full(np.float16)])
def test_uniform_floats_are_independent_and_below_the_end(dtype):
    cv.setRNGSeed(2)
    first, second = (cv.randu(np.empty((300, 300), dtype), -1, 1).astype(np.float64) for _ in range(2))
    assert -1 <= first.min() < -0.999 < 0.999 < first.max() < 1
    assert abs(first.std() - 3**-0.5) < 0.005
    for other in (1, second, np.roll(first, 1, 0), np.roll(first, 1, 1)):
        assert abs((first * other).mean()) < 0.008
    assert (cv.randu(np.empty((9, 99), dtype), 1, 1 + np.finfo(dtype).eps) == 1).all()


def test_normal_numbers():
    cv.setRNGSeed(3)
    values = cv.randn(np.empty((300, 300, 2), np.float32), (5, -5), (1, 3)).reshape(-1, 2)
    unit = (values - (5, -5)) / (1, 3)
    np.testing.assert_allclose([(unit**k).mean() for k in (1, 2, 3, 4)], [0, 1, 0, 3], atol=0.08)
    assert abs(np.corrcoef(unit.T)[0, 1]) < 0.015
    assert abs(np.corrcoef(unit.T**2)[0, 1]) < 0.015
    mixing = np.float32([[2, 0], [1, 1]])
    mixed = cv.randn(np.empty((300, 300, 2), np.float32), 0, mixing).reshape(-1, 2)
    np.testing.assert_allclose(np.cov(mixed.T), mixing @ mixing.T, atol=0.08)


def test_a_seed_fixes_the_numbers_wherever_they_go():
    def drawn(dst, seed=7):
        cv.setRNGSeed(seed)
        assert cv.randu(dst, (0,), (256,)) is dst
        return np.asarray(dst)

    blank = np.zeros((7, 37, 3), np.uint8)
    target = Guarded(blank)
    assert_matches(drawn(target.view), drawn(blank.copy()))
    target.assert_intact()
    assert (drawn(blank.copy(), 8) != drawn(blank.copy())).mean() > 0.95


def test_every_call_has_numbers_of_its_own():
    drawn = {cv.randu(np.empty((1, 16), np.uint8), 0, 256).tobytes() for _ in range(300)}
    assert len(drawn) == 300


def test_the_generator_is_philox_of_the_place():
    def philox(left, right, key):
        for turn in range(10):
            high, low = divmod(left * 0xD256D193, 2**32)
            left, right = high ^ right ^ (key + turn * 0x9E3779B9) % 2**32, low
        return left, right

    x, y, key = struct.unpack("<3I", hashlib.shake_128(b"5 0").digest(12))
    cv.setRNGSeed(5)
    expected = [[philox(x + col // 2, y + row, key)[col % 2] >> 24 for col in range(37)] for row in range(3)]
    assert cv.randu(np.empty((3, 37), np.uint8), 0, 256).tolist() == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: cv.sqrt(a.astype(np.uint8)), "src is uint8"),
        (lambda a: cv.pow(a, "2"), "power is '2'"),
        (lambda a: cv.magnitude(a, a[1:]), "shape and dtype of x"),
        (lambda a: cv.phase(a, a, None, "yes"), "angleInDegrees"),
        (lambda a: cv.patchNaNs(a.astype(np.int32)), "a is int32"),
        (lambda a: cv.transform(a, np.eye(2)), "3 or 4 columns"),
        (lambda a: cv.perspectiveTransform(a, np.eye(3)), "4 columns"),
        (lambda a: cv.randu(a, 0, np.nan), "finite"),
        (lambda a: cv.randn(None, 0, 1), "dst is None"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(cv.error, match=message):
        call(np.ones((5, 6, 3), np.float32))
