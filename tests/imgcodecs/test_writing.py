import os

import cv2
import numpy as np
import pytest
import tifffile
from support import assert_matches

import cvcl as cv
from cvcl.imgcodecs import flags
from cvcl.imgcodecs.atomic import write_atomically

LOSSLESS = [
    *[(".png", dtype, cn) for dtype in (np.uint8, np.uint16) for cn in (1, 3, 4)],
    *[
        (".tiff", dtype, cn)
        for dtype in (np.uint8, np.uint16, np.int16, np.int32, np.float32, float)
        for cn in (1, 3, 4)
    ],
    *[(".pnm", dtype, cn) for dtype in (np.uint8, np.uint16) for cn in (1, 3)],
    *[(".bmp", np.uint8, cn) for cn in (1, 3, 4)],
    *[(".pfm", np.float32, cn) for cn in (1, 3)],
    (".webp", np.uint8, 3),
]


def test_constants_have_cv2s_values():
    for name in filter(str.isupper, vars(flags)):
        assert getattr(cv, name) == getattr(cv2, name)


@pytest.mark.parametrize(("extension", "dtype", "cn"), LOSSLESS)
def test_lossless_formats_keep_every_value(random_image, extension, dtype, cn):
    image = random_image((9, 13, cn)[: 2 + (cn > 1)], dtype)[::-1]
    ok, data = cv.imencode(extension, image)
    assert ok and data.ndim == 1 and data.dtype == np.uint8
    assert_matches(cv.imdecode(data, cv.IMREAD_UNCHANGED), image)
    # cv2 premultiplies this one kind as it reads.
    if (extension, dtype, cn) != (".tiff", np.uint8, 4):
        assert_matches(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), image)


@pytest.mark.parametrize("params", [[], *([cv.IMWRITE_BMP_COMPRESSION, each] for each in (0, 3))])
def test_a_bmp_with_alpha_has_cv2s_layout(random_image, params):
    image = random_image((9, 13, 4))
    ours, theirs = (each.imencode(".bmp", image, params)[1].tobytes() for each in (cv, cv2))
    # Bytes 34 to 45 hold the optional size and resolution.
    assert ours[:34] + ours[46:] == theirs[:34] + theirs[46:]


def test_a_bmp_with_alpha_that_release_0_1_0_wrote_with_pillow_13_1_is_read_whole():
    data = bytes.fromhex(
        "424de6000000000000008a0000007c0000000300000002000000010020000300000018000000c40e0000c40e000000000000"
        "000000000000ff0000ff0000ff000000000000ff424752730000000000000000000000000000000000000000000000000000"
        "00000000000000000000000000000000000000000000000000000000000000000000000000000000ff0000ff0000ff000000"
        "000000ff42475273000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
        "0000000000000c0d0e0f1011121314151617000102030405060708090a0b"
    )
    expected = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    assert_matches(cv.imdecode(np.frombuffer(data, np.uint8), cv.IMREAD_UNCHANGED), expected)


@pytest.mark.parametrize("shape", [(33, 47), (33, 47, 3)])
@pytest.mark.parametrize(
    ("extension", "params"),
    [
        (".jpg", []),
        (".jpg", [cv.IMWRITE_JPEG_QUALITY, 0]),
        (".jpg", [cv.IMWRITE_JPEG_QUALITY, 60, cv.IMWRITE_JPEG_OPTIMIZE, 1]),
        (".jpg", [cv.IMWRITE_JPEG_PROGRESSIVE, 1]),
        (".jpg", [cv.IMWRITE_JPEG_RST_INTERVAL, 3]),
        (".jpg", [cv.IMWRITE_JPEG_LUMA_QUALITY, 80, cv.IMWRITE_JPEG_CHROMA_QUALITY, 40]),
        (".jpg", [cv.IMWRITE_JPEG_SAMPLING_FACTOR, cv.IMWRITE_JPEG_SAMPLING_FACTOR_444]),
        (".jpg", [cv.IMWRITE_JPEG_SAMPLING_FACTOR, cv.IMWRITE_JPEG_SAMPLING_FACTOR_411]),
        (".png", []),
        (".png", [cv.IMWRITE_PNG_COMPRESSION, 9]),
        (".png", [cv.IMWRITE_PNG_COMPRESSION, 0, cv.IMWRITE_JPEG_QUALITY, 5]),
        (".png", [cv.IMWRITE_PNG_FILTER, cv.IMWRITE_PNG_FILTER_PAETH]),
        (".webp", []),
        (".webp", [cv.IMWRITE_WEBP_QUALITY, 50]),
        (".avif", []),
        (".avif", [cv.IMWRITE_AVIF_QUALITY, 100]),
    ],
)
def test_parameters_and_defaults_give_cv2s_file(random_image, extension, params, shape):
    image = cv2.blur(random_image(shape), (5, 5))
    ours, theirs = cv.imencode(extension, image, params)[1], cv2.imencode(extension, image, params)[1]
    assert len(ours) == pytest.approx(len(theirs), rel=0.03)
    assert_matches(cv2.imdecode(ours, -1), cv2.imdecode(theirs, -1))


def test_bilevel_and_plain_forms(random_image):
    mask = (random_image((7, 19)) > 127) * np.uint8(255)
    for extension, params in [
        (".png", [cv.IMWRITE_PNG_BILEVEL, 1]),
        (".pbm", []),
        (".pbm", [cv.IMWRITE_PXM_BINARY, 0]),
        (".pgm", [cv.IMWRITE_PXM_BINARY, 0]),
    ]:
        for reader in (cv, cv2):
            assert_matches(reader.imdecode(cv.imencode(extension, mask, params)[1], -1), mask)


def test_gif_keeps_few_colours_and_transparency(rng):
    colours = np.uint8([[0, 0, 0, 0], [0, 0, 0, 255], [255, 0, 0, 255], [10, 200, 30, 255]])
    image = colours[rng.integers(0, 4, (8, 11))]
    assert_matches(cv.imdecode(cv.imencode(".gif", image)[1], -1), image)


def test_deep_avif(random_image):
    image = random_image((16, 16, 3), np.uint16)
    params = [cv.IMWRITE_AVIF_DEPTH, 10, cv.IMWRITE_AVIF_QUALITY, 100]
    assert_matches(cv.imdecode(cv.imencode(".avif", image >> 6, params)[1], -1), image >> 6)
    with pytest.raises(cv.error, match="0 to 1023"):
        cv.imencode(".avif", image, params)


def test_tiff_pages_and_tags(tmp_path, random_image):
    pages, path = [random_image((6, 7, 3)), random_image((4, 3), np.uint16)], tmp_path / "pages.tif"
    params = [cv.IMWRITE_TIFF_COMPRESSION, 8, cv.IMWRITE_TIFF_XDPI, 300, cv.IMWRITE_TIFF_YDPI, 200]
    assert cv.imwritemulti(path, pages, params)
    for page, read in zip(pages, cv2.imreadmulti(path, flags=-1)[1], strict=True):
        assert_matches(read, page)
    with tifffile.TiffFile(path) as file:
        assert (file.pages[0].compression, file.pages[0].resolution) == (8, (300, 200))


def test_a_umat_is_written(tmp_path, random_image):
    image = random_image((6, 7, 3))
    assert cv.imwrite(tmp_path / "a.png", cv.UMat(image))
    assert_matches(cv2.imread(tmp_path / "a.png"), image)


@pytest.mark.parametrize(
    ("name", "image", "params", "message"),
    [
        ("a.jpg", np.zeros((2, 2), np.uint16), None, "uint8, which JPEG holds"),
        ("a.png", np.zeros((2, 2), np.float32), None, "uint8 or uint16"),
        ("a.avif", np.zeros((2, 2), np.uint16), None, "IMWRITE_AVIF_DEPTH"),
        ("a.png", np.zeros((2, 2, 2), np.uint8), None, "channels"),
        ("a.png", np.zeros((0, 2), np.uint8), None, "non-empty"),
        ("a.png", None, None, "img is None"),
        ("a.webp", np.zeros((1, 20000), np.uint8), None, "16,383"),
        ("a.xyz", np.zeros((2, 2), np.uint8), None, "ends in"),
        ("a.jpg", np.zeros((2, 2), np.uint8), [1], "followed by its value"),
        ("a.jpg", np.zeros((2, 2), np.uint8), [1, 101], "IMWRITE_JPEG_QUALITY is 101"),
        ("a.jpg", np.zeros((2, 2), np.uint8), [9999, 1], "IMWRITE_"),
    ],
)
def test_refusals_write_nothing(tmp_path, name, image, params, message):
    with pytest.raises(cv.error, match=message):
        cv.imwrite(tmp_path / name, image, params)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_gives_false(tmp_path, caplog):
    assert cv.imwrite(tmp_path / "no" / "a.png", np.zeros((2, 2), np.uint8)) is False
    assert "No such file" in caplog.text
    assert cv.haveImageWriter("A.JPG") and not cv.haveImageWriter("a.txt")


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def parts():
        yield b"new"
        raise KeyboardInterrupt

    path = tmp_path / "a.png"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(str(path), parts())
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["a.png"]


def test_links_and_permissions_survive(tmp_path):
    path, link = tmp_path / ("a" * 250 + ".png"), tmp_path / "link.png"
    path.touch(0o600)
    link.symlink_to(path)
    assert cv.imwrite(link, np.zeros((2, 2), np.uint8))
    assert link.is_symlink() and path.stat().st_size and path.stat().st_mode & 0o777 == 0o600
