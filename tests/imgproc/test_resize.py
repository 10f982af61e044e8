import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full, random_array

import cvcl as cv

MODES = ["NEAREST", "LINEAR", "CUBIC", "AREA", "LANCZOS4", "LINEAR_EXACT", "NEAREST_EXACT"]
# From 30x22: shrunk, enlarged, mixed, halved, halved one way, and far either way.
SIZES = [(17, 9), (47, 31), (13, 40), (15, 11), (15, 22), (1, 1), (701, 3)]

pytestmark = pytest.mark.usefixtures("portable_cv2")


def check(image, dsize, mode, place=cv.UMat, **factors):
    flag = getattr(cv, f"INTER_{mode}")
    # cv2's vector code for these rounds in float32, and its scalar code does not.
    loose = mode == "CUBIC" or (image.itemsize == 2 and mode in ("LINEAR", "AREA", "LANCZOS4"))
    max_diff = 0 if "NEAREST" in mode else 1e-4 if image.dtype.kind == "f" else int(loose)
    expected = cv2.resize(image, dsize, interpolation=flag, **factors)
    assert_matches(cv.resize(place(image), dsize, interpolation=flag, **factors), expected, max_diff)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("dtype", "cn"),
    [("u1", 3), ("f4", 1), full("u1", 1), full("u1", 2), full("u1", 4), full("u2", 3), full("i2", 1), full("f8", 3)],
)
def test_matches_cv2(random_image, mode, dtype, cn):
    image = random_image((22, 30, cn), dtype)
    for dsize in SIZES:
        check(image, dsize, mode)


@pytest.mark.parametrize("mode", MODES)
def test_factors_set_the_step_and_round_the_size(random_image, on_device, mode):
    for shape, fx, fy in [((5, 5), 0.5, 0.5), ((7, 11), 0.5, 0.5), ((20, 23), 0.37, 0.61), ((9, 8), 1.7, 2.3)]:
        check(random_image((*shape, 3)), None, mode, on_device, fx=fx, fy=fy)
    check(random_image((11, 14, 3)), (0, 5), mode, on_device, fx=1 / 3, fy=1 / 3)


@pytest.mark.parametrize("mode", MODES)
@given(sides=st.tuples(*[st.integers(1, 70)] * 4))
def test_any_sizes(mode, sides):
    check(random_array(np.random.default_rng(0), (*sides[:2], 3)), sides[2:], mode)


@pytest.mark.parametrize("mode", ["NEAREST", "NEAREST_EXACT", "LINEAR"])
def test_positions_are_rounded_as_in_float64(rng, random_image, mode):
    for source, result in [(14, 18), (2, 9000), (9000, 2), (5000, 4096), *rng.integers(1, 3000, (150, 2)).tolist()]:
        check(random_image((2, source, 3)), (result, 3), mode)


@pytest.mark.parametrize(("source", "result"), [(3_000_001, 2_800_077), (70_000_003, 5_000_000)])
def test_positions_coarser_than_a_pixel(random_image, source, result):
    check(random_image((1, source)), (result, 1), "LINEAR")


@pytest.mark.parametrize("mode", ["LINEAR", "CUBIC", "LANCZOS4", full("AREA")])
@pytest.mark.parametrize(("dtype", "cn"), [("u1", 3), ("f4", 1), full("u1", 1), full("u2", 2), full("f4", 4)])
def test_long_rows_at_many_ratios(random_image, mode, dtype, cn):
    image = random_image((7, 1201, cn), dtype)
    for cols in 60, 170, 259, 333, 601, 900, 1200, 1201, 1202, 2777:
        check(image, (cols, 4), mode)


@pytest.mark.parametrize(("dtype", "cn"), [("u1", 3), full("u1", 1), full("u2", 4), full("i2", 1), full("f4", 3)])
def test_halving_odd_sides_cuts_the_last_cells(random_image, on_device, dtype, cn):
    for shape in (7, 203), (6, 203), (7, 201), (3, 3):
        check(random_image((*shape, cn), dtype), None, "LINEAR", on_device, fx=0.5, fy=0.5)


@pytest.mark.parametrize("mode", ["LINEAR", "AREA", full("CUBIC"), full("NEAREST")])
def test_photograph(images, mode):
    image = cv2.imread(str(next(iter(sorted(images.rglob("*.jpg"))))))[:600, :800]
    check(image, (224, 224), mode)


@pytest.mark.parametrize("cn", [2, 5, full(12)])
def test_halving_other_channel_counts_rounds_to_even(random_image, cn):
    for dsize in (6, 4), (7, 5):
        check(random_image((8, 12, cn)), dsize, "LINEAR")


@pytest.mark.parametrize("dsize", [(12, 8), full((9, 6)), (6, 2)])
def test_area_at_whole_ratios(random_image, dsize):
    check(random_image((24, 36, 3)), dsize, "AREA")


@pytest.mark.parametrize("dsize", [(1, 1), (3, 2), (4, 3), (7, 1)])
def test_area_of_huge_cells(random_image, dsize):
    check(random_image((130, 210, 3)), dsize, "AREA")


def test_area_takes_six_channels(random_image):
    image = random_image((11, 13, 6))
    halves = [cv2.resize(half, (5, 4), interpolation=cv.INTER_AREA) for half in np.dsplit(image, 2)]
    assert_matches(cv.resize(image, (5, 4), interpolation=cv.INTER_AREA), np.dstack(halves))


@pytest.mark.parametrize("dtype", ["i1", "i4", full("u4"), full("u8"), "f2", full("?")])
def test_other_depths_take_only_some_modes(random_image, dtype):
    image = random_image((9, 11), dtype)
    for mode in ["NEAREST", "NEAREST_EXACT"] + ["LINEAR_EXACT"] * (dtype[0] == "i"):
        check(image, (17, 5), mode)
    with pytest.raises(cv.error, match="src is"):
        cv.resize(image, (17, 5))


@pytest.mark.parametrize("mode", ["LINEAR", "AREA"])
def test_nan_reaches_only_the_pixels_that_read_it(mode):
    image = np.ones((10, 10), np.float32)
    image[4, 0] = image[4, 5] = np.nan
    check(image, (7, 7), mode)


def test_the_same_size_is_a_copy_and_a_row_becomes_an_image(random_image):
    check(random_image((5, 6, 1)), (6, 5), "CUBIC")
    check(random_image((9,)), (9, 1), "LINEAR")
    check(random_image((9,)), (4, 2), "LINEAR")


@pytest.mark.parametrize("dsize", [(37, 9), (20, 7)])
def test_writes_only_its_dst(random_image, dsize):
    image, dst = random_image((14, 40, 3)), Guarded(random_image((*dsize[::-1], 3)))
    assert cv.resize(Guarded(image).view, dsize, dst.view) is dst.view
    assert_matches(dst.view, cv2.resize(image, dsize))
    dst.assert_intact()


@pytest.mark.parametrize("mode", ["LINEAR", "CUBIC", "LANCZOS4"])
@pytest.mark.parametrize("cn", [1, full(3)])
@pytest.mark.parametrize("dsize", [(23, 9), (20, 7)])
def test_pixels_read_singly_or_in_runs_are_the_same_bits(random_image, mode, cn, dsize):
    def chain(image):
        small = cv.resize(image[:, ::-1], dsize, interpolation=getattr(cv, f"INTER_{mode}"))
        return cv.copyMakeBorder(small, 0, 0, 2, 1, cv.BORDER_REFLECT)

    image = cv.UMat(random_image((14, 40, cn), np.float32))
    assert_matches(cv.fuse(chain)(image), chain(image).get())


@pytest.mark.parametrize("mode", ["NEAREST", "LINEAR", "CUBIC"])
@pytest.mark.parametrize("cols", [35, 1700, 4500, 9001])
def test_long_rows(random_image, mode, cols):
    check(random_image((4, 9000, 3)), (cols, 2), mode)


def test_new_sizes_build_nothing(random_image):
    cv.resize(random_image((20, 30, 3)), (11, 13))
    with cv.profile() as profile:
        cv.resize(random_image((41, 33, 3)), (50, 19))
    assert not profile.builds


@pytest.mark.parametrize(
    ("args", "kwargs", "named"),
    [
        ([None], {}, "dsize"),
        ([(3.0, 4.5)], {}, "dsize"),
        ([(3, 4, 5)], {}, "dsize"),
        ([(-3, 4)], {}, "dsize"),
        ([(2**30, 1)], {}, "dsize"),
        ([(2**23, 2**23)], {"interpolation": cv.INTER_LANCZOS4}, "limit"),
        ([None], {"fx": float("nan"), "fy": 1}, "fx"),
        ([None], {"fx": 1e300, "fy": 1}, "fx"),
        ([None], {"fx": 0.01, "fy": 1}, "fx"),
        ([None], {"fx": "2", "fy": 1}, "fx"),
        ([(3, 4)], {"interpolation": 7}, "interpolation"),
    ],
)
def test_bad_arguments(args, kwargs, named):
    with pytest.raises(cv.error, match=named):
        cv.resize(np.zeros((5, 5), np.uint8), *args, **kwargs)


@pytest.mark.parametrize("shape", [(0, 4), (2, 3, 4, 5)])
def test_refuses_what_is_not_an_image(shape):
    with pytest.raises(cv.error, match="src is"):
        cv.resize(np.zeros(shape, np.uint8), (3, 3))
