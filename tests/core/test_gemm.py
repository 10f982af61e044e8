import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full

import cvcl as cv
from cvcl.core import matmul, matmul_tiles
from cvcl.engine import dispatch, recipe
from cvcl.engine import schedule as schedules
from cvcl.runtime import selection


def operands(rng, m, n, k, flags=0, dtype=np.float32, cn=1):
    """Small integers, so that every order of summing gives the same bits."""
    shapes = [shape[::-1] if flags & bit else shape for shape, bit in (((m, k), 1), ((k, n), 2), ((m, n), 4))]
    return [rng.integers(-8, 9, (*shape, 2)[: cn + 1]).astype(dtype) for shape in shapes]


def check(a, b, c, flags=0, place=lambda each: each):
    result = cv.gemm(place(a), place(b), 0.5, place(c), -2, flags=flags)
    assert_matches(result, cv2.gemm(a, b, 0.5, c, -2, flags=flags))


@pytest.mark.parametrize("flags", [0, 3, 5, 6, *map(full, (1, 2, 4, 7))])
@pytest.mark.parametrize(("dtype", "cn"), [(np.float32, 1), (np.float32, 2), full(np.float64, 1), full(np.float64, 2)])
def test_transposes_match_cv2(rng, flags, dtype, cn):
    check(*operands(rng, 37, 53, 71, flags, dtype, cn), flags)


@pytest.mark.parametrize("flags", [7, *map(full, range(7))])
def test_thin_products(rng, flags):
    check(*operands(rng, 150, 19, 5, flags), flags)


@pytest.mark.parametrize("flags", [0, full(7)])
def test_large_complex_products(rng, flags):
    check(*operands(rng, 257, 258, 259, flags, cn=2), flags)


def test_float64_keeps_its_precision(rng):
    a, b = rng.normal(size=(2, 40, 40))
    assert_matches(cv.gemm(a, b, 0.1, None, 0), 0.1 * a @ b, max_diff=1e-13)


@pytest.mark.parametrize(
    "size", [(1, 1, 1), (1, 75, 33), (75, 1, 33), (3, 5, 20001), (144, 272, 80), (700, 3, 3), (2, 301, 64)]
)
def test_sizes_and_views(rng, on_device, size):
    check(*operands(rng, *size), place=on_device)


@given(st.tuples(*[st.integers(0, 40)] * 3))
def test_any_odd_size(halves):
    check(*operands(np.random.default_rng(halves), *(2 * each + 1 for each in halves)))


@pytest.fixture
def schedule(monkeypatch):
    """schedule(wide) plans products as for a GPU or a CPU, whatever the device, and returns the device."""

    def force(wide):
        for module in (matmul, matmul_tiles):
            monkeypatch.setattr(module, "schedule_for", lambda _: schedules.GPU if wide else schedules.CPU)
        monkeypatch.setattr(dispatch, "recipe_for", recipe.Recipe)
        return selection.current()

    return force


TILES = [(tile, True) for tile in (*matmul_tiles.GPU.tiles, *matmul_tiles.SMALL_TILES)]
TILES += [(tile, False) for tile in matmul_tiles.CPU.tiles]


@pytest.mark.parametrize(
    ("flags", "size", "parts"),
    [(0, (131, 67, 203), 3), full(0, (144, 160, 208), 1), full(7, (144, 160, 208), 3), full(3, (131, 67, 203), 1)],
)
@pytest.mark.parametrize(
    ("tile", "wide"), TILES, ids=lambda each: "x".join(map(str, each[:6])) if each not in (0, 1) else ""
)
def test_every_tile(rng, monkeypatch, schedule, tile, wide, flags, size, parts):
    device = schedule(wide)
    if not matmul_tiles.fits(device, tile, matmul_tiles.GPU) or (schedules.schedule_for(device).wide and not wide):
        pytest.skip("the tile is not for this device")
    monkeypatch.setattr(matmul, "cut_for", lambda *_: matmul_tiles.Cut(tile, parts, 0))
    check(*operands(rng, *size, flags), flags)


@pytest.mark.parametrize(("flags", "size"), [(0, (131, 67, 203)), (3, (144, 160, 208))])
@pytest.mark.parametrize("tile", matmul_tiles.HOPPER_FLOAT64.tiles, ids=lambda each: "x".join(map(str, each[:6])))
def test_every_matrix_unit_tile(rng, monkeypatch, tile, flags, size):
    if not matmul_tiles.costs_for(selection.current(), 8).matrix_units:
        pytest.skip("needs a Hopper GPU")
    monkeypatch.setattr(dispatch, "recipe_for", recipe.Recipe)
    monkeypatch.setattr(matmul, "cut_for", lambda *_: matmul_tiles.Cut(tile, 2 if flags else 1, 0))
    check(*operands(rng, *size, flags, np.float64), flags)


@pytest.mark.parametrize("size", [(3, 1, 40004), (1, 3, 40004)])
def test_few_long_sums_are_split(rng, schedule, size):
    device = schedule(True)
    with cv.profile() as profile:
        check(*operands(rng, *size))
    assert len(profile.launches) == 2 or device.max_group < 256


@pytest.mark.parametrize("flags", [0, 7])
@pytest.mark.parametrize("size", [(2404, 1, 300), (1, 2404, 300), full((2401, 1, 301)), full((1, 2402, 302))])
@pytest.mark.parametrize("wide", [True, False])
def test_matrix_times_vector(rng, schedule, size, flags, wide):
    if schedules.schedule_for(schedule(wide)).wide and not wide:
        pytest.skip("the kernel is not for this device")
    check(*operands(rng, *size, flags), flags)


def test_packed_rows_at_an_odd_address(rng):
    a, b, _ = operands(rng, 16, 16, 16)
    shifted = cv.UMat(np.append(np.float32(0), a))[1:].reshape(16, 16)
    dst = cv.UMat(np.zeros(257, np.float32))[1:].reshape(16, 16)
    assert_matches(cv.gemm(shifted, b, 1, None, 0, dst), a @ b)


@pytest.mark.parametrize("left", [4, 3])
def test_views_are_read_in_place(rng, left):
    a, b, _ = operands(rng, 16, 16, 16)
    views = [cv.UMat(np.pad(each, ((0, 0), (left, 4))))[:, left:-4] for each in (a, b)]
    with cv.profile() as profile:
        result = cv.gemm(*views, 1, None, 0)
    assert len(profile.launches) == 1
    assert_matches(result, a @ b)


def test_dst_may_be_a_view_or_an_operand(rng):
    a, b, c = operands(rng, 19, 19, 19)
    guarded = Guarded(c)
    assert cv.gemm(a, b, 0.5, guarded.view, -2, guarded.view) is guarded.view
    assert_matches(guarded.view, 0.5 * (a @ b) - 2 * c)
    guarded.assert_intact()
    square = cv.UMat(a)
    assert_matches(cv.gemm(square, square, 1, None, 0, square), a @ a)


def test_src3_is_ignored_when_beta_is_zero(rng):
    a, b, _ = operands(rng, 5, 7, 3)
    for c in (None, np.full((5, 7), np.nan, np.float32), np.ones((2, 2), np.uint8)):
        assert_matches(cv.gemm(a, b, 1, c, 0), a @ b)


def test_infinity_stays_in_its_row(rng):
    a, b = np.ones((5, 3), np.float32), np.ones((3, 7), np.float32)
    a[4, 0] = np.inf
    assert_matches(cv.gemm(a, b, 1, None, 0), np.float32([[3] * 7] * 4 + [[np.inf] * 7]))


def test_one_dimension_is_a_row(rng):
    a, b, _ = operands(rng, 5, 7, 1)
    assert_matches(cv.gemm(a, b[0], 1, None, 0), a @ b)
    assert_matches(cv.gemm(b[0], b.T, 1, None, 0), b @ b.T)


def test_stages_before_it_fuse(rng):
    a, b, _ = operands(rng, 9, 11, 13)
    chain = cv.fuse(lambda a, b: cv.gemm(a.convertTo(cv.CV_32F), b, 1, None, 0))
    arrays = cv.UMat(a.astype(np.int8)), cv.UMat(b)
    with cv.profile() as profile:
        result = chain(*arrays)
    assert len(profile.launches) == 1
    assert_matches(result, a @ b)


ONES = np.ones((3, 3), np.float32)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("src1", ONES.astype(np.uint8)),
        ("src1", np.ones((3, 3, 3), np.float32)),
        ("src1", ONES[:0]),
        ("src2", ONES.astype(np.float64)),
        ("src2", ONES[:2]),
        ("src2", None),
        ("src3", ONES[:1]),
        ("alpha", "1"),
        ("flags", 8),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(cv.error, match=name):
        cv.gemm(**{"src1": ONES, "src2": ONES, "alpha": 1, "src3": ONES, "beta": 1, name: value})
