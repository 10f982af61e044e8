import colorsys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Guarded, assert_matches, full, random_array

import cvcl as cv

LINEAR = ["XYZ", "YCrCb", "YUV"]
HUES = ["HSV", "HLS", "HSV_FULL", "HLS_FULL"]
# cv2's own results for these depend on the CPU, or on a pixel's place in its row.
VARYING = ("HSV2", "HLS2", "BGR2HLS", "RGB2HLS")
TABLE = np.random.default_rng(0).integers(0, 256, (256, 1, 3), np.uint8)


def code(name):
    return getattr(cv, f"COLOR_{name}")


def both_ways(space, order):
    space, *suffix = space.partition("_")
    return [f"{order}2{space}{''.join(suffix)}", f"{space}2{order}{''.join(suffix)}"]


def conversions(spaces, prefixes=("",)):
    names = [name for space in spaces for prefix in prefixes for name in both_ways(space, f"{prefix}BGR")]
    return names + [full(name.replace("BGR", "RGB")) for name in names]


def compare(on_device, image, name, max_diff=0, **options):
    expected = cv2.cvtColor(image, code(name), **options)
    assert_matches(cv.cvtColor(on_device(image), code(name), **options), expected, max_diff)


def every_colour(step=1):
    levels = np.arange(0, 256, step, dtype=np.uint8)
    return np.stack(np.meshgrid(levels, levels, levels), -1).reshape(-1, len(levels), 3)


@pytest.mark.parametrize("step", [5, full(1)])
@pytest.mark.parametrize("name", conversions(LINEAR + HUES) + conversions(["Lab"], ("", "L")))
def test_the_cube_of_bytes_matches_cv2(name, step):
    image = every_colour(step)
    difference = cv2.absdiff(cv.cvtColor(image, code(name)), cv2.cvtColor(image, code(name)))
    assert difference.max() <= name.startswith(VARYING)


@pytest.mark.parametrize("name", ["BGR2HSV", "BGR2HSV_FULL"])
def test_hsv_is_exact_for_every_divisor(random_image, name):
    # A device's approximate reciprocal stands in for cv2's tables.
    image = random_image((256, 256, 3))
    image[..., 0], image[..., 2] = np.mgrid[:256, :256]
    image[..., 1] = image[..., 1].clip(image[..., ::2].min(2), image[..., ::2].max(2))
    compare(cv.UMat, image, name)


@pytest.mark.parametrize("name", conversions(LINEAR))
def test_uint16_matches_cv2(random_image, name):
    image = random_image((9, 71, 3), np.uint16)
    image[0, :8] = every_colour(255).reshape(8, 3).astype(np.uint16) * 257
    compare(cv.UMat, image, name)


@pytest.mark.parametrize("name", [*conversions([*LINEAR, "HSV", "HLS"]), full("BGR2HSV_FULL"), full("HLS2BGR_FULL")])
def test_float32_matches_cv2(rng, name):
    image = rng.random((9, 71, 3), np.float32)
    image[0] = image[0, :, :1]
    if name.startswith(("HSV", "HLS")):
        image[..., 0] *= 360
    compare(cv.UMat, image, name, 1e-4 if "2H" in name else 1e-6)


@pytest.mark.parametrize("order", ["BGR", "LBGR", full("RGB"), full("LRGB")])
def test_float32_lab_follows_the_definition(rng, order):
    image = rng.uniform(-0.1, 1.1, (9, 71, 3)).astype(np.float32)
    image[0] /= 50
    light = image.clip(0, 1).astype(np.float64)
    if order[0] != "L":
        light = np.where(light <= 0.04045, light / 12.92, ((light + 0.055) / 1.055) ** 2.4)
    to_xyz = cv2.cvtColor(np.eye(3, dtype=np.float32)[None], code(f"{order[-3:]}2XYZ"))[0]
    xyz = light @ to_xyz / (0.950456, 1, 1.088754)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)]).T.astype(np.float32, order="C")

    forward, back = both_ways("Lab", order)
    assert_matches(cv.cvtColor(image, code(forward)), lab, 2e-4)
    assert_matches(cv.cvtColor(lab, code(back)), image.clip(0, 1), 1e-4)
    # cv2 interpolates in tables, coarsely so from sRGB.
    compare(cv.UMat, image, forward, 0.03 if order[0] == "L" else 0.7)
    compare(cv.UMat, lab * np.float32(1.2), back, 2e-4)


@pytest.mark.parametrize(("space", "exact"), [("HSV", colorsys.hsv_to_rgb), ("HLS", colorsys.hls_to_rgb)])
def test_bytes_from_a_hue_are_the_nearest(random_image, space, exact):
    # From HSV, cv2 truncates in the vectorised part of a row and rounds in the rest.
    row = random_image((1, 2000, 3))
    expected = [exact(hue % 1, *rest) for hue, *rest in row[0] / (180, 255, 255)]
    assert abs(cv.cvtColor(row, code(f"{space}2BGR"))[0, :, ::-1] - 255 * np.array(expected)).max() < 0.5001


def test_float_hues_wrap_around():
    hsv = np.float32([[[hue, 1, 1] for hue in (330, -30, 690)]])
    assert_matches(cv.cvtColor(hsv, cv.COLOR_HSV2BGR), np.float32([[[0.5, 0, 1]] * 3]), 1e-6)


@pytest.mark.parametrize("dtype", [np.uint8, full(np.float32)])
@pytest.mark.parametrize("space", ["HSV", "Lab", "YUV", "XYZ"])
def test_alpha_is_dropped_and_added(random_image, space, dtype):
    image = (random_image((5, 37, 4)) / (1 if dtype == np.uint8 else 255)).astype(dtype)
    forward, back = map(code, both_ways(space, "BGR"))
    converted = cv.cvtColor(image, forward)
    assert_matches(converted, cv.cvtColor(image[..., :3].copy(), forward))
    assert_matches(cv.cvtColor(converted, back, dstCn=4), cv2.cvtColor(cv.cvtColor(converted, back), cv.COLOR_BGR2BGRA))


@pytest.mark.parametrize("order", ["BGR", full("RGB"), full("BGRA"), "RGBA"])
@pytest.mark.parametrize("layout", ["YUY2", full("YVYU"), "UYVY"])
def test_packed_422_matches_cv2(random_image, on_device, layout, order):
    for cols in (2, 38, 1100):
        compare(on_device, random_image((3, cols, len(order))), f"{order}2YUV_{layout}")
        compare(on_device, random_image((3, cols, 2)), f"YUV2{order}_{layout}")
    compare(on_device, random_image((3, 5, 2)), f"YUV2GRAY_{layout}")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("result", ["BGR", "RGBA", "GRAY"])
def test_mosaics_match_cv2(random_image, on_device, result, dtype):
    for pattern in ("BG", "GB", "RG", "GR"):
        for shape in ((2, 5), (3, 3), (4, 32), (7, 33), (6, 1100)):
            compare(on_device, random_image(shape, dtype), f"Bayer{pattern}2{result}")
    compare(on_device, np.full((4, 6), np.iinfo(dtype).max, dtype), f"BayerBG2{result}")


@settings(max_examples=20, derandomize=True, deadline=None)
@given(rows=st.integers(3, 9), pairs=st.integers(2, 40), left=st.integers(0, 3))
@pytest.mark.parametrize(("name", "cn"), [("BayerGR2BGR", 1), ("YUV2BGR_YUY2", 2), ("BGR2YUV_UYVY", 3)])
def test_parity_survives_crops_flips_and_odd_destinations(name, cn, rows, pairs, left):
    image = random_array(np.random.default_rng(rows * pairs), (rows, 2 * pairs, cn))
    expected = cv2.cvtColor(image, code(name))
    dst = Guarded(np.zeros_like(expected))
    assert_matches(cv.cvtColor(image, code(name), dst.view), expected)
    dst.assert_intact()
    assert_matches(cv.fuse(lambda a: cv.cvtColor(a, code(name))[:, left:])(image), expected[:, left:])
    assert_matches(cv.fuse(lambda a: cv.transpose(cv.cvtColor(a, code(name))))(image), cv2.transpose(expected))


def test_photographs_match_cv2(images):
    for path in sorted(images.rglob("*.jpg"))[:2]:
        photo = cv2.imread(str(path))[:300, :400]
        for name in ("BGR2HSV", "BGR2Lab", "BGR2YCrCb"):
            compare(cv.UMat, photo, name)
        assert_matches(cv.applyColorMap(photo, cv.COLORMAP_JET), cv2.applyColorMap(photo, cv.COLORMAP_JET))


def test_a_round_trip_through_a_table_is_one_launch(random_image):
    def shifted(image):
        return cv.cvtColor(cv.LUT(cv.cvtColor(image, cv.COLOR_BGR2HSV), TABLE), cv.COLOR_HSV2BGR)

    image = cv.UMat(random_image((9, 71, 3)))
    with cv.profile() as profile:
        fused = cv.fuse(shifted)(image)
    assert len(profile.launches) == 1
    assert_matches(fused, shifted(image).get())


@pytest.mark.parametrize(
    ("shape", "dtype", "name", "options", "named"),
    [
        ((4, 4, 3), "u2", "BGR2HSV", {}, "src"),
        ((4, 4, 3), "u2", "BGR2Lab", {}, "src"),
        ((4, 4, 3), "f8", "BGR2XYZ", {}, "src"),
        ((4, 4, 4), "u1", "HLS2BGR", {}, "src"),
        ((4, 4), "u1", "BGR2YUV", {}, "src"),
        ((4, 4, 3), "u1", "Lab2BGR", {"dstCn": 2}, "dstCn"),
        ((4, 5, 2), "u1", "YUV2BGR_YUY2", {}, "src"),
        ((4, 5, 3), "u1", "BGR2YUV_UYVY", {}, "src"),
        ((4, 4), "f4", "BayerBG2BGR", {}, "src"),
        ((4, 4), "u1", "BayerBG2GRAY", {"dstCn": 3}, "dstCn"),
        ((4, 4), "u1", "BayerBG2BGR_VNG", {}, "code"),
        ((4, 4), "u1", "BayerGR2RGB_EA", {}, "code"),
    ],
)
def test_bad_input_is_named(shape, dtype, name, options, named):
    with pytest.raises(cv.error, match=f"cvtColor: {named} is"):
        cv.cvtColor(np.zeros(shape, dtype), code(name), **options)


@pytest.mark.parametrize("name", [name for name in dir(cv2) if name.startswith("COLORMAP_")])
def test_a_colour_map_is_cv2s_or_refused(name):
    levels, colormap = np.arange(256, dtype=np.uint8).reshape(8, 32), getattr(cv, name)
    assert colormap == getattr(cv2, name)
    if cv.COLORMAP_PARULA <= colormap <= cv.COLORMAP_TURBO:
        with pytest.raises(cv.error, match=f"colormap is .?{name}"):
            cv.applyColorMap(levels, colormap)
    else:
        assert_matches(cv.applyColorMap(levels, colormap), cv2.applyColorMap(levels, colormap))


@pytest.mark.parametrize("colours", [TABLE, TABLE[..., 0].copy()], ids=["colour", "gray"])
@pytest.mark.parametrize("shape", [(5, 37), (5, 37, 3)])
def test_a_users_table_matches_cv2(random_image, on_device, shape, colours):
    image = random_image(shape)
    expected = cv2.applyColorMap(image, colours)
    assert_matches(cv.applyColorMap(on_device(image), colours), expected)
    assert_matches(cv.applyColorMap(image, on_device(colours)), expected)
    assert_matches(cv.applyColorMap(image, userColor=colours), expected)
    assert_matches(cv.fuse(cv.applyColorMap)(image, colours), expected)


@pytest.mark.parametrize(
    ("src", "colormap", "named"),
    [
        (np.zeros((4, 4), "f4"), 2, "src"),
        (np.zeros((4, 4, 4), "u1"), 2, "src"),
        (np.zeros((4, 4), "u1"), 99, "colormap"),
        (np.zeros((4, 4), "u1"), "jet", "colormap"),
        (np.zeros((4, 4), "u1"), None, "colormap"),
        (np.zeros((4, 4), "u1"), TABLE[:, 0], "userColor"),
        (np.zeros((4, 4), "u1"), TABLE / 255, "userColor"),
    ],
)
def test_bad_input_to_a_colour_map_is_named(src, colormap, named):
    with pytest.raises(cv.error, match=f"applyColorMap: {named} is"):
        cv.applyColorMap(src, colormap)
