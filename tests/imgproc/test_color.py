import cv2
import numpy as np
import pytest
from support import Guarded, assert_matches, full

import cvcl as cv

ORDERS = ["BGR", full("RGB"), full("BGRA"), full("RGBA")]


def code(name):
    return getattr(cv, f"COLOR_{name}")


def encoded(image, order, layout):
    """cv2's result, or its I420 planes interleaved."""
    if layout in ("I420", "YV12"):
        return cv2.cvtColor(image, code(f"{order}2YUV_{layout}"))
    planar = cv2.cvtColor(image, code(f"{order}2YUV_{'I420' if layout == 'NV12' else 'YV12'}"))
    chroma = planar[len(image) :]
    chroma[...] = chroma.reshape(2, -1).T.reshape(chroma.shape)
    return planar


def test_codes_have_cv2s_values_and_new_ones_are_unused_there():
    theirs = {name: getattr(cv2, name) for name in dir(cv2) if name.startswith("COLOR_")}
    for name in (name for name in dir(cv) if name.startswith("COLOR_")):
        assert getattr(cv, name) == theirs[name] if name in theirs else getattr(cv, name) not in theirs.values()


@pytest.mark.parametrize("dtype", [np.uint8, full(np.uint16), full(np.float32)])
@pytest.mark.parametrize(
    ("name", "cn"),
    [
        ("BGR2GRAY", 3),
        ("RGBA2GRAY", 4),
        ("BGR2RGB", 3),
        ("BGR2RGBA", 3),
        ("BGRA2BGR", 4),
        ("GRAY2BGR", 1),
        ("BGRA2RGBA", 4),
        full("RGB2GRAY", 3),
        full("BGRA2GRAY", 3),
        full("BGR2GRAY", 4),
        full("BGR2BGRA", 3),
        full("BGR2BGRA", 4),
        full("BGRA2RGB", 4),
        full("GRAY2BGRA", 1),
        full("BGR2RGB", 1),
        full("BGR2RGB", 4),
    ],
)
def test_order_alpha_and_gray_match_cv2(random_image, on_device, name, cn, dtype):
    image = random_image((7, 37, cn), dtype)
    tolerance = 2e-5 if dtype is np.float32 and name.endswith("GRAY") else 0
    assert_matches(cv.cvtColor(on_device(image), code(name)), cv2.cvtColor(image, code(name)), tolerance)


@pytest.mark.parametrize(("name", "cn"), [("BGR2GRAY", 3), ("RGBA2GRAY", 4)])
@pytest.mark.parametrize("cols", [64, 201])
def test_gray_of_long_rows_and_pure_colours(random_image, on_device, name, cn, cols):
    image = random_image((9, cols, cn))
    image[:3] = (image[:3] & 1) * 255
    assert_matches(cv.cvtColor(on_device(image), code(name)), cv2.cvtColor(image, code(name)))


def test_gray_of_16_bits_does_not_overflow(random_image):
    image = random_image((5, 33, 3), np.uint16)
    image[0] = 65535
    expected = (image @ np.array([3735, 19235, 9798]) + 2**14) >> 15
    assert_matches(cv.cvtColor(image, cv.COLOR_BGR2GRAY), expected.astype(np.uint16))


@pytest.mark.parametrize(("dtype", "opaque"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_dstcn_adds_an_opaque_alpha(dtype, opaque):
    assert cv.cvtColor(np.array([[[1, 2, 3]]], dtype), cv.COLOR_BGR2RGB, dstCn=4).tolist() == [[[3, 2, 1, opaque]]]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("layout", ["NV12", "NV21", "I420", "YV12"])
def test_yuv420_matches_cv2_both_ways(random_image, on_device, order, layout):
    # With 6 rows, the second chroma plane starts in mid-row.
    for rows, cols in (2, 2), (6, 38), (8, 1100):
        frame, image = random_image((rows * 3 // 2, cols)), random_image((rows, cols, len(order)))
        decode = code(f"YUV2{order}_{layout}")
        assert_matches(cv.cvtColor(on_device(frame), decode), cv2.cvtColor(frame, decode))
        assert_matches(cv.cvtColor(on_device(image), code(f"{order}2YUV_{layout}")), encoded(image, order, layout))


@pytest.mark.parametrize("layout", ["NV12", "YV12"])
def test_yuv420_writes_only_inside_a_roi(random_image, layout):
    image = random_image((10, 70, 3))
    frame = encoded(image, "BGR", layout)
    for source, name, expected in [
        (image, f"BGR2YUV_{layout}", frame),
        (frame, f"YUV2BGR_{layout}", cv2.cvtColor(frame, code(f"YUV2BGR_{layout}"))),
    ]:
        guarded = Guarded(np.zeros_like(expected))
        assert cv.cvtColor(cv.UMat(source), code(name), guarded.view) is guarded.view
        assert_matches(guarded.view, expected)
        guarded.assert_intact()


@pytest.mark.parametrize("crop", [np.s_[1:, 3:-2], np.s_[:, 1::3]], ids=["runs", "pixels"])
@pytest.mark.parametrize("name", ["YUV2RGB_NV12", "YUV2BGRA_I420", "RGB2YUV_NV21", "BGR2YUV_I420"])
def test_yuv420_fuses_into_reads_at_odd_columns(random_image, name, crop):
    source = cv.UMat(random_image((18, 70) if name.startswith("YUV") else (18, 70, 3)))
    expected = cv.cvtColor(source, code(name)).get()[crop]
    with cv.profile() as profile:
        result = cv.fuse(lambda image: cv.cvtColor(image, code(name))[crop].clone())(source)
    assert len(profile.launches) == 1
    assert_matches(result, expected)


def test_luma_plane(random_image, on_device):
    frame = random_image((9, 38))
    assert_matches(cv.cvtColor(on_device(frame), cv.COLOR_YUV2GRAY_NV12), frame[:6])


@pytest.mark.parametrize("name", ["YUV2BGR_NV12", "YUV2RGBA_NV21"])
def test_two_planes(random_image, on_device, name):
    luma, chroma = random_image((6, 38)), random_image((3, 19, 2))
    expected = cv2.cvtColorTwoPlane(luma, chroma, code(name))
    for plane in chroma, chroma.reshape(3, 38):
        assert_matches(cv.cvtColorTwoPlane(on_device(luma), on_device(plane), code(name)), expected)


def test_swap_in_place(random_image):
    image = random_image((9, 50, 3))
    held = cv.UMat(image)
    assert_matches(cv.cvtColor(held, cv.COLOR_BGR2RGB, held), image[..., ::-1])


@pytest.mark.parametrize(
    ("shape", "dtype", "arguments", "named"),
    [
        ((4, 4), "u1", {"code": cv.COLOR_BGR2GRAY}, "src"),
        ((4, 4, 3), "f8", {"code": cv.COLOR_BGR2GRAY}, "src"),
        ((4, 4, 3), "i2", {"code": cv.COLOR_BGR2GRAY}, "src"),
        ((0, 4, 3), "u1", {"code": cv.COLOR_BGR2GRAY}, "src"),
        ((4, 4, 3), "u1", {"code": cv.COLOR_GRAY2BGR}, "src"),
        ((6, 5), "u1", {"code": cv.COLOR_YUV2BGR_NV12}, "src"),
        ((7, 4), "u1", {"code": cv.COLOR_YUV2BGR_I420}, "src"),
        ((3, 4, 3), "u1", {"code": cv.COLOR_BGR2YUV_I420}, "src"),
        ((4, 4, 3), "u1", {"code": 999}, "code"),
        ((4, 4, 3), "u1", {"code": "gray"}, "code"),
        ((4, 4, 3), "u1", {"code": cv.COLOR_BGR2RGB, "dstCn": 2}, "dstCn"),
        ((4, 4, 3), "u1", {"code": cv.COLOR_BGR2RGB, "hint": 7}, "hint"),
    ],
)
def test_bad_input_is_named(shape, dtype, arguments, named):
    with pytest.raises(cv.error, match=f"cvtColor: {named} is"):
        cv.cvtColor(np.zeros(shape, dtype), **arguments)


def test_two_planes_must_agree():
    luma = np.zeros((4, 4), np.uint8)
    with pytest.raises(cv.error, match="src2 is"):
        cv.cvtColorTwoPlane(luma, luma, cv.COLOR_YUV2BGR_NV12)
    with pytest.raises(cv.error, match="code is"):
        cv.cvtColorTwoPlane(luma, luma[:2], cv.COLOR_YUV2BGR_I420)
