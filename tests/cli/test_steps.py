import re

import cv2
import numpy as np
import pytest
from support import assert_matches, full

import cvcl as cv
from cvcl.cli.step import STEPS


def gray(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def on_luma(image, change):
    luma, *chroma = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
    return cv2.cvtColor(cv2.merge([change(luma), *chroma]), cv2.COLOR_YCrCb2BGR)


def spectrum(image):
    strength = np.fft.fftshift(np.log1p(abs(np.fft.fft2(gray(image)))))
    return cv2.normalize(strength, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def boxed(image):
    return cv2.copyMakeBorder(cv2.resize(image, (48, 32)), 8, 8, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)


SQUARE = np.ones((3, 3), np.uint8)
REFERENCES = [
    ("", lambda a: a, 0),
    ("gray", gray, 0),
    ("border 3", lambda a: np.pad(a, ((3, 3), (3, 3), (0, 0))), 0),
    ("border 2 --color '#ff8000'", lambda a: cv2.copyMakeBorder(a, 2, 2, 2, 2, 0, value=(0, 128, 255)), 0),
    ("border --mode reflect 4", lambda a: cv2.copyMakeBorder(a, 4, 4, 4, 4, cv2.BORDER_REFLECT), 0),
    ("gamma 2.2", lambda a: np.rint((a / 255) ** (1 / 2.2) * 255).astype(np.uint8), 0),
    ("scale 2 -10", lambda a: (a * 2.0 - 10).clip(0, 255).astype(np.uint8), 0),
    ("channels bgr", lambda a: a[..., ::-1], 0),
    ("channels 1,2,0", lambda a: a[..., [1, 2, 0]], 0),
    ("channels r", lambda a: a[..., 2], 0),
    ("flip h blend in.png --weight 0.25", lambda a: cv2.addWeighted(a[:, ::-1], 0.75, a, 0.25, 0), 1),
    ("spectrum", spectrum, 1),
    ("resize 50%", lambda a: cv2.resize(a, (45, 30), interpolation=cv2.INTER_AREA), 0),
    ("resize 180x", lambda a: cv2.resize(a, (180, 120)), 0),
    ("resize 45x500 --fit --interpolation nearest", lambda a: a[::2, ::2], 0),
    ("resize 500x500 --fit", lambda a: a, 0),
    ("letterbox 48", boxed, 0),
    ("blur 1.5", lambda a: cv2.GaussianBlur(a, (0, 0), 1.5), 0),
    ("sharpen", lambda a: cv2.addWeighted(a, 2, cv2.GaussianBlur(a, (0, 0), 1), -1, 0), 0),
    ("threshold 100 --invert", lambda a: (a <= 100) * np.uint8(255), 0),
    ("threshold otsu", lambda a: cv2.threshold(gray(a), 0, 255, cv2.THRESH_OTSU)[1], 0),
    ("threshold adaptive", lambda a: cv2.adaptiveThreshold(gray(a), 255, 0, 0, 31, 10), 0),
    ("crop 5 7 20 10", lambda a: a[7:17, 5:25], 0),
    ("crop 5 7 20 10 blur 1.5", lambda a: cv2.GaussianBlur(a[7:17, 5:25], (0, 0), 1.5), 0),
    ("rotate 90", lambda a: np.rot90(a, -1), 0),
    ("rotate -90 flip vertical", lambda a: np.rot90(a)[::-1], 0),
    ("median", lambda a: cv2.medianBlur(a, 3), 0),
    ("dilate erode", lambda a: cv2.erode(cv2.dilate(a, SQUARE), SQUARE), 0),
    ("denoise", lambda a: cv2.bilateralFilter(a, 7, 25, 3), 1),
    ("edges 50 150", lambda a: cv2.Canny(gray(a), 50, 150), 0),
    ("clahe 3 --tiles 2", lambda a: on_luma(a, cv2.createCLAHE(3, (2, 2)).apply), 1),
    ("equalize", lambda a: on_luma(a, cv2.equalizeHist), 0),
    ("invert depth 16", lambda a: ~a * np.uint16(257), 0),
    ("scale 0.5 normalize", lambda a: cv2.normalize(cv2.convertScaleAbs(a, alpha=0.5), None, 0, 255, 32), 1),
]


@pytest.mark.parametrize(("steps", "reference", "max_diff"), REFERENCES, ids=[each[0] for each in REFERENCES])
def test_steps_match_cv2(cvcl, photo, steps, reference, max_diff):
    assert cvcl(f"process -i in.png -o out.png {steps}").output == ""
    assert_matches(cv2.imread("out.png", -1), reference(photo), max_diff)


def test_rotation_is_clockwise_and_keeps_the_corners(cvcl):
    image = np.full((20, 60, 3), 100, np.uint8)
    image[:, :10] = 255
    cv.imwrite("in.png", image)
    cvcl("process -i in.png -o out.png rotate 45")
    result = cv2.imread("out.png")
    assert result.shape == (57, 57, 3) and result[10, 10, 0] == 255 and result[46, 46, 0] == 100
    assert result.sum() == pytest.approx(image.sum(), rel=0.01)


def example_of(cvcl, name):
    return re.search(r"cvcl process -i in.jpg -o out.png (.*)", cvcl(f"process {name} --help").output)[1]


@pytest.mark.parametrize("name", STEPS)
def test_help_shows_an_example(cvcl, name):
    assert example_of(cvcl, name).startswith(name)


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize(("cn", "dtype"), [full(1, "u1"), full(3, "u1"), full(4, "u1"), full(4, "u2"), full(1, "f4")])
def test_examples_run_on_every_kind_of_image(cvcl, photo, random_image, name, cn, dtype):
    cv.imwrite("other.png", photo)
    cv.imwrite("in.tif", random_image((80, 90, cn), dtype))
    cvcl(f"process -i in.tif -o out.tif {example_of(cvcl, name)}")
    if name not in ("edges", "spectrum", "depth", "threshold"):
        assert cv.imread("out.tif", -1).dtype == dtype


def test_steps_run_as_one_kernel(cvcl, photo):
    with cv.profile() as profile:
        cvcl("process -i in.png -o out.png gray gamma 2.2 border 16 invert")
    assert len(profile.launches) == 1


def test_tone_steps_leave_alpha(cvcl, random_image):
    image = random_image((9, 11, 4))
    cv.imwrite("in.png", image)
    cvcl("process -i in.png -o out.png gray invert")
    assert_matches(cv2.imread("out.png", -1), np.dstack([~gray(image)] * 3 + [image[..., 3]]))


def test_nv12_in_and_out(cvcl, photo):
    cvcl("process -i in.png -o frame.nv12")
    frame = np.fromfile("frame.nv12", np.uint8).reshape(90, 90)
    assert_matches(frame[:60], cv2.cvtColor(photo, cv2.COLOR_BGR2YUV_I420)[:60])
    cvcl("process -i frame.nv12 --size 90x60 -o out.png")
    assert_matches(cv2.imread("out.png"), cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12))
    np.stack([frame] * 3).tofile("clip.yuv")
    cvcl("process -i clip.yuv --size 90x60 -o small.nv12 crop 0 0 20 10")
    assert np.fromfile("small.nv12", np.uint8).size == 3 * 300
    assert "--size" in cvcl("process -i clip.yuv -o a.png", 1).stderr
    assert "whole number" in cvcl("process -i clip.yuv --size 64x64 -o a.png", 1).stderr
    assert "even" in cvcl("process -i in.png -o a.nv12 crop 0 0 3 3", 1).stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("grey", 2, "did you mean gray"),
        ("sharpen gamm 2", 2, "did you mean gamma"),
        ("gamma", 2, "gamma: Missing argument"),
        ("gamma gray", 2, "gamma: Missing argument"),
        ("gamma nan", 2, "gamma"),
        ("gamma 2,2", 2, "2,2"),
        ("gamma 2 3", 2, "'3' is not expected"),
        ("border -1", 2, "border"),
        ("border 1 --color blurple", 2, "blurple"),
        ("border 1 --shape round", 2, "--shape"),
        ("border 1000000", 1, "largest buffer"),
        ("resize 640", 2, "640x360"),
        ("resize 0x0", 2, "640x360"),
        ("median 4", 2, "odd"),
        ("blend missing.png", 2, "missing.png: No such file"),
        ("crop 0 0 500 5", 1, "in.png: crop: 500x5"),
        ("depth float", 1, "PNG cannot hold float32"),
        ("--quality 80", 2, "--quality"),
        ("--format jpg", 2, "contradicts"),
        ("--device nothing", 1, "--device is 'nothing'"),
        ("--max-pixels 100", 1, "limit is 100"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(cvcl, photo, tmp_path, words, status, message):
    (line,) = cvcl(f"process -i in.png -o out.png {words}", status).stderr.splitlines()
    assert message in line
    assert [each.name for each in tmp_path.iterdir()] == ["in.png"]
