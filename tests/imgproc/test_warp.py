import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full, random_array

import cvcl as cv

TURN = cv2.getRotationMatrix2D((17.3, 11.1), 27.7, 0.613)
TILT = np.vstack([TURN, [0.00213, -0.00377, 1.013]])
BORDERS = ["CONSTANT", "REPLICATE", "REFLECT", "WRAP", "REFLECT_101", "TRANSPARENT"]
COLOUR = (10, 120.5, 70, 3)

pytestmark = pytest.mark.usefixtures("portable_cv2")


def allowed(image, mode):
    """cv2's own result depends on the CPU where it works in float32."""
    if mode == "NEAREST":
        return 0
    if image.dtype.kind == "f":
        return 0.01
    on_grid = mode == "LANCZOS4" or (mode == "LINEAR" and image.shape[2:] not in ((), (1,), (3,), (4,)))
    return 0 if on_grid and image.dtype == np.uint8 else 1 if image.dtype == np.uint8 or mode != "CUBIC" else 2


def check(name, image, *args, mode, border="CONSTANT", size=(45, 32), place=cv.UMat, more=0):
    """`args` are a warp's matrix or remap's maps."""
    flags = getattr(cv, f"INTER_{mode}") | more
    old = random_array(np.random.default_rng(1), (*size[::-1], *np.squeeze(image[0, 0]).shape), image.dtype)
    options = {"borderMode": getattr(cv, f"BORDER_{border}"), "borderValue": COLOUR}
    options |= {"interpolation": flags} if name == "remap" else {"flags": flags, "dsize": size}
    expected = getattr(cv2, name)(image, *args, dst=old.copy(), **options)
    dst = Guarded(old)
    assert getattr(cv, name)(place(image), *args, dst=dst.view, **options) is dst.view
    assert_matches(dst.view, expected, allowed(image, mode))
    dst.assert_intact()


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("mode", ["NEAREST", "LINEAR", "LANCZOS4"])
@pytest.mark.parametrize(
    ("dtype", "cn"),
    [("u1", 3), full("u1", 1), full("u1", 2), full("u2", 4), full("i2", 1), full("f4", 3), full("f8", 1)],
)
def test_affine_with_every_border(random_image, dtype, cn, mode, border):
    check("warpAffine", random_image((23, 35, cn), dtype), TURN, mode=mode, border=border)


@pytest.mark.parametrize("border", BORDERS[:5])
def test_cubic_borders_go_on_repeating(random_image, border):
    """cv2 gives up on them one image's width away, so it reads a padded image here."""
    image, mode = random_image((23, 35, 3)), getattr(cv, f"BORDER_{border}")
    padded = cv2.copyMakeBorder(image, 90, 90, 90, 90, mode, value=COLOUR)
    back = cv2.invertAffineTransform(TURN)
    back[:, 2] += 90
    expected = cv2.warpAffine(padded, back, (45, 32), flags=cv.INTER_CUBIC | cv.WARP_INVERSE_MAP)
    assert_matches(cv.warpAffine(image, TURN, (45, 32), None, cv.INTER_CUBIC, mode, COLOUR), expected, 1)


def test_cubic_blends_with_a_transparent_dst(random_image):
    """cv2 smears one pixel of dst over its neighbours here."""
    image, dst = random_image((23, 35, 3)), random_image((32, 45, 3))
    inside, cover = (cv2.warpAffine(np.float32(each), TURN, (45, 32), flags=2) for each in (image, image * 0 + 1))
    expected = np.rint(inside + dst * (1 - cover)).clip(0, 255).astype(np.uint8)
    assert_matches(cv.warpAffine(image, TURN, (45, 32), dst, cv.INTER_CUBIC, cv.BORDER_TRANSPARENT), expected, 1)


@pytest.mark.parametrize("mode", ["NEAREST", "LINEAR", full("CUBIC"), full("LANCZOS4")])
@pytest.mark.parametrize(("dtype", "cn"), [("u1", 1), ("u1", 2), ("u2", 4), ("i2", 1), ("f4", 3), full("f8", 1)])
@pytest.mark.parametrize(("name", "matrix"), [("warpAffine", TURN), ("warpPerspective", TILT)])
def test_depths_and_channels(random_image, name, matrix, dtype, cn, mode):
    check(name, random_image((23, 35, cn), dtype), matrix, mode=mode)


@pytest.mark.parametrize("mode", ["LINEAR", "AREA", "CUBIC", "LANCZOS4"])
def test_perspective_inverse_map(random_image, on_device, mode):
    image = random_image((23, 35, 3))
    check("warpPerspective", image, TILT.astype("f4"), mode=mode, place=on_device, more=cv.WARP_INVERSE_MAP)


@pytest.mark.parametrize(("border", "cn"), [("CONSTANT", 6), ("TRANSPARENT", 6), ("CONSTANT", 19)])
def test_many_channels_repeat_the_border_value(random_image, border, cn):
    image = random_image((23, 35, cn))
    check("warpAffine", image, TURN, mode="LINEAR", border=border)


def test_cubic_takes_more_than_four_channels(random_image):
    image = random_image((23, 35, 6))
    halves = [cv2.warpAffine(half, TURN, (30, 20), flags=cv.INTER_CUBIC) for half in np.dsplit(image, 2)]
    assert_matches(cv.warpAffine(image, TURN, (30, 20), flags=cv.INTER_CUBIC), np.dstack(halves), 1)


@given(st.integers(1, 9), st.integers(1, 9), st.floats(-180, 180), st.floats(0.2, 5), st.sampled_from(BORDERS))
def test_any_turn_of_a_tiny_image(rows, cols, angle, scale, border):
    image = random_array(np.random.default_rng(0), (rows, cols, 3))
    check("warpAffine", image, cv2.getRotationMatrix2D((3.3, 4.1), angle, scale), mode="LINEAR", border=border)


@pytest.mark.parametrize("view", [np.s_[::-1], np.s_[::2, 1:], np.s_[:, ::-1, ::-1], full(np.s_[..., 1])], ids=str)
def test_strided_views_are_read_in_place(random_image, view):
    image = random_image((23, 35, 3))
    source, copy = cv.UMat(image)[view], image[view].copy()
    assert_matches(cv.warpAffine(source, TURN, (45, 32)), cv.warpAffine(copy, TURN, (45, 32)))
    assert_matches(cv.resize(source, (45, 32)), cv2.resize(copy, (45, 32)))


def test_a_horizon_inside_the_result(random_image):
    horizon = np.array([[1.01, 0.13, 0.2], [0.07, 0.93, 0.1], [0, -0.125, 2]])
    check("warpPerspective", random_image((23, 35, 3)), horizon, mode="LINEAR", more=cv.WARP_INVERSE_MAP)


def test_photograph(images):
    image = cv2.imread(str(next(iter(sorted(images.rglob("*.jpg"))))))[:500, :900]
    check("warpAffine", image, cv2.getRotationMatrix2D((300, 200), 15, 1), mode="LINEAR", size=(900, 400))


def test_whole_shifts_are_exact_and_the_size_defaults_to_the_source(random_image):
    image = random_image((9, 12, 3))
    for dsize in None, (0, 0):
        assert_matches(
            cv.warpAffine(image, [[1, 0, 2], [0, 1, 0]], dsize), np.pad(image, [(0, 0), (2, 0), (0, 0)])[:, :12]
        )


def test_transparent_without_dst_shows_zeros_and_dst_may_be_src(random_image):
    image = random_image((23, 35, 3))
    options = {"borderMode": cv.BORDER_TRANSPARENT, "borderValue": COLOUR}
    assert_matches(cv.warpAffine(image, TURN, None, **options), cv.warpAffine(image, TURN, None))
    expected = cv2.warpAffine(image, TURN, None, image.copy(), **options)
    assert cv.warpAffine(image, TURN, None, image, **options) is image
    assert_matches(image, expected, 1)


@pytest.mark.parametrize(("name", "rows"), [("warpAffine", 2), ("warpPerspective", 3)])
def test_singular_matrices(random_image, name, rows):
    image, matrix = random_image((5, 6, 3)), np.zeros((rows, 3))
    assert_matches(getattr(cv, name)(image, matrix, (4, 3)), getattr(cv2, name)(image, matrix, (4, 3)))


def test_a_batch_with_a_matrix_each_is_one_launch(random_image):
    images = [random_image((20 + at, 30, 3)) for at in range(3)]
    matrices = [cv.getRotationMatrix2D((9, 9), 20 * at, 1.1) for at in range(3)]
    warp = cv.fuse(lambda image, matrix: cv.warpAffine(image, matrix, (16, 16)))
    with cv.profile() as profile:
        result = warp.batch(images, matrices)
    assert len(profile.launches) == 1
    assert_matches(result, np.stack([cv.warpAffine(*each, (16, 16)) for each in zip(images, matrices, strict=True)]))


@pytest.mark.parametrize(
    "options",
    [
        {"M": np.eye(3)},
        {"M": None},
        {"M": np.full((2, 3), np.nan)},
        {"dsize": (2**30, 2)},
        {"dsize": "big"},
        {"flags": cv.INTER_LINEAR_EXACT},
        {"flags": 64},
        {"borderMode": 9},
        {"borderValue": "red"},
        {"hint": 3},
        {"src": np.zeros((4, 4), np.int32)},
        {"src": np.zeros((0, 4), np.uint8)},
    ],
)
def test_bad_arguments(options):
    with pytest.raises(cv.error, match=f"warpAffine: {next(iter(options))}"):
        cv.warpAffine(**{"src": np.zeros((4, 4), np.uint8), "M": TURN, "dsize": (4, 4), **options})


@pytest.fixture
def planes(rng):
    return [rng.uniform(-6, side + 6, (32, 45)).astype(np.float32) for side in (35, 23)]


@pytest.mark.parametrize("mode", ["NEAREST", "LINEAR", full("CUBIC"), full("LANCZOS4")])
@pytest.mark.parametrize("form", ["32FC1", "32FC2", "16SC2"])
@pytest.mark.parametrize(("dtype", "cn"), [("u1", 3), full("u1", 2), full("f4", 1)])
@pytest.mark.parametrize("relative", [False, True])
def test_remap_formats(random_image, planes, form, mode, dtype, cn, relative):
    maps = cv2.convertMaps(*[each / (1 + 3 * relative) for each in planes], getattr(cv, f"CV_{form}"))
    check("remap", random_image((23, 35, cn), dtype), *maps, mode=mode, more=cv.WARP_RELATIVE_MAP * relative)


def test_remap_transparent(random_image, planes):
    check("remap", random_image((23, 35, 3)), *planes, mode="LINEAR", border="TRANSPARENT")


def test_remap_whole_pixels_need_no_fractions(random_image, planes):
    image, (pixels, _) = random_image((23, 35)), cv2.convertMaps(*planes, cv.CV_16SC2, nninterpolation=True)
    for mode in cv.INTER_NEAREST, cv.INTER_LINEAR:
        assert_matches(cv.remap(image, pixels, None, mode), cv2.remap(image, pixels, None, cv.INTER_NEAREST))


@pytest.mark.parametrize("mode", [cv.INTER_LINEAR, cv.INTER_LANCZOS4])
def test_remap_takes_nan_and_huge_positions_as_outside(mode):
    xs = np.float32([[np.nan, np.inf, -np.inf, 3e38, -5e9, 2]])
    image = np.full((12, 12), 9, np.uint8)
    assert cv.remap(image, xs, np.full_like(xs, 5), mode, borderValue=7).tolist() == [[7, 7, 7, 7, 7, 9]]
    assert (cv.remap(image, xs, xs, mode, borderMode=cv.BORDER_REFLECT) == 9).all()


@pytest.mark.parametrize("wanted", [cv.CV_32FC1, cv.CV_32FC2, cv.CV_16SC2, -1])
@pytest.mark.parametrize("given", [cv.CV_32FC1, cv.CV_32FC2, cv.CV_16SC2])
def test_convert_maps(planes, given, wanted):
    planes[0][0, :2] = 1e6, -1e6
    maps = cv2.convertMaps(*planes, given)
    for nearest in [False, True][: 1 + (wanted == cv.CV_16SC2)]:
        results = [each.convertMaps(*maps, wanted, nninterpolation=nearest) for each in (cv, cv2)]
        for result, expected in zip(*results, strict=True):
            if expected is None:
                assert result is None
            else:
                assert_matches(result, expected)


@pytest.mark.parametrize("second", [None, np.zeros((3, 3), np.float64), np.zeros((3, 4), np.float32)])
def test_bad_maps(second):
    first = np.zeros((3, 3), np.float32)
    with pytest.raises(cv.error, match="map"):
        cv.remap(first, first, second, cv.INTER_LINEAR)
    with pytest.raises(cv.error, match="map"):
        cv.convertMaps(first, second, cv.CV_16SC2)
