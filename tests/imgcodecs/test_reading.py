import io
import struct
import subprocess
import sys
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from support import assert_matches

import cvcl as cv

ANY = cv.IMREAD_ANYDEPTH | cv.IMREAD_ANYCOLOR
FOLDERS = ["avif", "bmp", "exif", "gif", "jpeg", "photos", "png", "pnm", "scans", "tiff", "webp"]
EXTENSIONS = [".jpg", ".png", ".tif", ".webp", ".avif", ".bmp", ".gif", ".ppm"]
# cv2 rounds 16-bit colour TIFF and 10-bit AVIF its own way, and has its own formula for CMYK.
TOLERANCES = {"cosmos": 1, "cmyk": 2, "rgb-3c-16b": 1, "rgba-16b": 1, "tiff_strip": 1}


def by_cv2(path, flags):
    return cv2.imdecode(np.fromfile(path, np.uint8), flags)


def by_pillow(path, mode):
    pixels = np.asarray(Image.open(path).convert(mode))
    return pixels[..., [2, 1, 0, 3][: len(mode)]]


def with_transparent_grey(path):
    grey = by_cv2(path, cv2.IMREAD_UNCHANGED)
    data = path.read_bytes()
    key = int.from_bytes(data[data.index(b"tRNS") + 4 :][:2]) * (17 if grey.dtype == np.uint8 else 1)
    return np.dstack([grey] * 3 + [np.where(grey == key, 0, np.iinfo(grey.dtype).max).astype(grey.dtype)])


# The stored pixels of the files that cv2 gets wrong, and the turn that makes them upright.
CORRECTED = {
    "abc_color_irot_alpha_irot.avif": (lambda path: by_cv2(path, -1), 1),
    "hopper_orientation_6.webp": (lambda path: by_cv2(path, -1), -1),
    "rgb16-565.bmp": (lambda path: by_pillow(path, "RGB"), 0),
    "tbbn0g04.png": (with_transparent_grey, 0),
    "tbwn0g16.png": (with_transparent_grey, 0),
    "12bit.cropped.tiff": (lambda path: tifffile.imread(path) << 4, 0),
    "cmyk-3c-8b.tiff": (lambda path: by_pillow(path, "RGB"), 0),
    "minisblack-2c-8b-alpha.tiff": (lambda path: np.dstack(tifffile.imread(path)[[0, 0, 0, 1]]), 0),
    "multipage.tiff": (lambda path: by_pillow(path, "RGB"), 0),
    "rgba-8b-unassoc.tiff": (lambda path: by_pillow(path, "RGBA"), 0),
    "tiff_strip_planar_16bit_RGB.tiff": (lambda path: np.dstack(tifffile.imread(path)[::-1]), 0),
}


def expected(path, flags):
    if path.name not in CORRECTED:
        return by_cv2(path, flags)
    stored, turns = CORRECTED[path.name]
    pixels = stored(path)
    if path.suffix == ".avif":
        turns = {6: -1, 8: 1}[Image.open(path).getexif()[274]]
    if flags == cv.IMREAD_UNCHANGED:
        return pixels
    pixels = np.rot90(pixels[..., :3] if pixels.ndim == 3 else pixels, turns)
    if flags == ANY:
        return pixels
    pixels = (pixels >> 8 * (pixels.itemsize - 1)).astype(np.uint8)
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


@pytest.mark.parametrize("flags", [cv.IMREAD_UNCHANGED, ANY, cv.IMREAD_COLOR, cv.IMREAD_GRAYSCALE])
@pytest.mark.parametrize("folder", FOLDERS)
def test_every_sample_file(images, folder, flags, subtests):
    for path in sorted((images / folder).iterdir()):
        with subtests.test(path.name):
            tolerance = next((each for part, each in TOLERANCES.items() if part in path.name), 0)
            if "float" in path.name and flags in (cv.IMREAD_COLOR, cv.IMREAD_GRAYSCALE):
                with pytest.raises(cv.error, match="IMREAD_UNCHANGED"):
                    cv.imread(path, flags)
                continue
            if flags == cv.IMREAD_GRAYSCALE and path.suffix not in (".jpg", ".pfm"):
                wanted = cv2.cvtColor(expected(path, cv.IMREAD_COLOR), cv2.COLOR_BGR2GRAY)
            elif flags == cv.IMREAD_COLOR and path.suffix == ".pfm":
                wanted = cv2.cvtColor(expected(path, cv.IMREAD_GRAYSCALE), cv2.COLOR_GRAY2BGR)
            else:
                wanted = expected(path, flags)
            result = cv.imread(path, flags)
            assert_matches(result, wanted, max_diff=tolerance if wanted.dtype == np.uint8 else 0)
            assert result.flags.writeable and result.flags.c_contiguous


@pytest.mark.parametrize("flags", [16, 17, 33, 65, cv.IMREAD_COLOR_RGB, cv.IMREAD_ANYCOLOR, 128 | 1])
@pytest.mark.parametrize("name", ["exif/Portrait_6.jpg", "jpeg/testorig.jpg", "bmp/rgb24.bmp", "jpeg/hopper_gray.jpg"])
def test_other_flags_match_cv2(images, name, flags):
    tolerance = int(flags == 16 and name.endswith("bmp"))
    assert_matches(cv.imread(images / name, flags), cv2.imread(images / name, flags), max_diff=tolerance)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["PNG", "WEBP", "TIFF"])
def test_orientation_is_applied(random_image, name, orientation):
    image, stream = Image.fromarray(random_image((5, 7, 3))), io.BytesIO()
    exif = image.getexif()
    exif[274] = orientation
    image.save(stream, name, exif=exif, lossless=True)
    assert_matches(cv.imdecode(stream.getvalue(), cv.IMREAD_COLOR_RGB), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("name", ["gif/dispose_bgnd.gif", "webp/anim.webp", "tiff/multipage.tiff"])
def test_pages_and_frames(images, name):
    path = images / name
    ok, pages = cv.imreadmulti(path, flags=cv.IMREAD_COLOR)
    reference = Image.open(path)
    assert ok and len(pages) == cv.imcount(path) == reference.n_frames > 1
    for index, page in enumerate(pages):
        reference.seek(index)
        assert_matches(page, np.asarray(reference.convert("RGB"))[..., ::-1])
    (second,) = cv.imreadmulti(path, 1, 1, None, cv.IMREAD_COLOR)[1]
    assert_matches(second, pages[1])
    assert_matches(cv.imdecodemulti(path.read_bytes(), cv.IMREAD_COLOR, range=(1, 2))[1][0], pages[1])
    assert cv.imreadmulti(path, start=99, count=1) == (False, ())


def test_frames_of_an_animated_png(random_image):
    frames, stream = [random_image((6, 9, 3)) for _ in range(3)], io.BytesIO()
    first, *rest = map(Image.fromarray, frames)
    first.save(stream, "PNG", save_all=True, append_images=rest)
    assert_matches(np.stack(cv.imdecodemulti(stream.getvalue(), cv.IMREAD_COLOR_RGB)[1]), frames)


@pytest.mark.parametrize("bits", [8, 10])
def test_frames_of_an_avif_sequence(random_image, bits):
    frames = random_image((3, 16, 24, 3), np.uint8 if bits == 8 else np.uint16) >> (0 if bits == 8 else 6)
    data = bytes(imagecodecs.avif_encode(frames, 100, speed=10, bitspersample=bits))
    assert_matches(np.stack(cv.imdecodemulti(data, cv.IMREAD_UNCHANGED)[1]), frames[..., ::-1])
    assert_matches(cv.imdecode(data, cv.IMREAD_UNCHANGED), frames[0, ..., ::-1])


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_file_cut_short_is_never_padded(random_image, extension, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)
    for data in (module.imencode(extension, random_image((40, 52, 3)))[1] for module in (cv, cv2)):
        for length in (0, 1, 3, 11, 25, 60, len(data) // 2, len(data) - 20):
            assert cv.imdecode(data[:length], cv.IMREAD_COLOR) is None, length


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_damage_gives_an_image_none_or_cv_error(rng, random_image, extension, monkeypatch):
    monkeypatch.setenv("CVCL_MAX_PIXELS", "100000")
    data = cv.imencode(extension, random_image((12, 17, 3)))[1]
    for _ in range(60):
        damaged = data.copy()
        damaged[rng.integers(0, min(len(data), 300), 2)] = rng.integers(0, 256, 2)
        try:
            result = cv.imdecode(damaged, cv.IMREAD_UNCHANGED)
        except cv.error as failure:
            assert "limit" in str(failure)
        else:
            assert result is None or result.size


def test_unreadable_files_give_none_and_log_the_cause(tmp_path, caplog):
    (tmp_path / "empty.png").touch()
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    for name, cause in [
        ("missing.png", "No such file"),
        ("empty.png", "empty"),
        ("page.jpg", "not a"),
        ("", "directory"),
    ]:
        assert cv.imread(tmp_path / name) is None
        assert name in caplog.messages[-1] and cause in caplog.messages[-1]
        assert not cv.haveImageReader(tmp_path / name)
        assert cv.imcount(tmp_path / name) == 0


def test_contents_choose_the_decoder_and_names_may_be_in_any_script(tmp_path, random_image):
    image, path = random_image((4, 5, 3)), tmp_path / "фото 写真.PNG"
    assert cv.imwrite(path, image)
    renamed = path.rename(path.with_suffix(".jpg"))
    assert cv.haveImageReader(renamed)
    for name in (renamed, str(renamed), bytes(renamed)):
        assert_matches(cv.imread(name), image)


def claiming(extension, side):
    """A small file whose header claims `side` x `side` pixels."""
    data = bytearray(cv.imencode(extension, np.zeros((8, 8, 3), np.uint8))[1])
    if extension == ".png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif extension == ".tif":
        for name in ("ImageWidth", "ImageLength"):
            struct.pack_into("<I", data, tifffile.TiffFile(io.BytesIO(data)).pages[0].tags[name].valueoffset, side)
    elif extension == ".ppm":
        data = data.replace(b"8 8", b"%d %d" % (side, side))
    else:
        form, at = {".jpg": (">HH", data.find(b"\xff\xc0") + 5), ".bmp": ("<II", 18), ".gif": ("<HH", 6)}[extension]
        struct.pack_into(form, data, at, side, side)
    return bytes(data)


@pytest.mark.parametrize("extension", [".png", ".jpg", ".tif", ".bmp", ".gif", ".ppm"])
def test_a_header_over_the_limit_is_refused(extension):
    with pytest.raises(cv.error, match=r"60,000 x 60,000.*1,073,741,824.*CVCL_MAX_PIXELS"):
        cv.imdecode(claiming(extension, 60000), cv.IMREAD_COLOR)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_the_limit_is_adjustable(extension, monkeypatch):
    data = cv.imencode(extension, np.zeros((10, 10, 3), np.uint8))[1]
    monkeypatch.setenv("CVCL_MAX_PIXELS", "100")
    assert cv.imdecode(data, cv.IMREAD_COLOR).shape == (10, 10, 3)
    monkeypatch.setenv("CVCL_MAX_PIXELS", "99")
    with pytest.raises(cv.error, match="99 pixels"):
        cv.imdecode(data, cv.IMREAD_COLOR)


@pytest.mark.full
@pytest.mark.parametrize("extension", [".jpg", ".png", ".bmp"])
def test_200_megapixels_open(extension):
    data = cv.imencode(extension, np.full((12240, 16320), 77, np.uint8))[1]
    image = cv.imdecode(data, cv.IMREAD_UNCHANGED)
    assert image.shape == (12240, 16320) and image[-1, -1] == 77


def test_pnm_with_another_maxval():
    data = b"P2\n# comment\n3 1\n1023\n0 512 1023\n"
    assert_matches(cv.imdecode(data, cv.IMREAD_UNCHANGED), np.uint16([[0, 512, 1023]]))
    assert_matches(cv.imdecode(data, cv.IMREAD_GRAYSCALE), np.uint8([[0, 128, 255]]))
    assert cv.imdecode(data[:-6], cv.IMREAD_UNCHANGED) is None


def test_pfm_is_divided_by_its_scale():
    data = b"Pf\n2 2\n2.0\n" + np.array([1, 2, 3, 4], ">f4").tobytes()
    assert_matches(cv.imdecode(data, cv.IMREAD_UNCHANGED), np.float32([[1.5, 2], [0.5, 1]]))


@pytest.mark.parametrize("extension", [".pam", ".pfm"])
def test_colour_files_that_cv2_wrote(random_image, extension):
    image = random_image((5, 7, 3))
    assert_matches(cv.imdecode(cv2.imencode(extension, image)[1], cv.IMREAD_COLOR), image)


def test_pam_that_names_its_channels_is_red_first():
    data = b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 3\nMAXVAL 255\nTUPLTYPE RGB\nENDHDR\n\1\2\3"
    assert cv.imdecode(data, cv.IMREAD_COLOR).tolist() == [[[3, 2, 1]]]


def test_gif_has_alpha_if_a_later_frame_has(random_image):
    first, stream = Image.fromarray(random_image((8, 8, 3))).quantize(16), io.BytesIO()
    first.save(stream, "GIF", save_all=True, append_images=[first.rotate(9)])
    data = np.frombuffer(stream.getvalue(), np.uint8)
    assert cv.imdecode(data, cv.IMREAD_UNCHANGED).shape == (8, 8, 4)
    assert_matches(cv.imdecode(data, cv.IMREAD_UNCHANGED), cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def test_a_decoder_s_complaint_is_one_line(caplog):
    assert cv.imdecode(b"P3\nnot\nan\nimage\n", cv.IMREAD_COLOR) is None
    assert "\n" not in caplog.messages[0]


def test_16_bit_min_is_white_tiff_is_inverted(random_image):
    image, stream = random_image((4, 6), np.uint16), io.BytesIO()
    tifffile.imwrite(stream, image, photometric="miniswhite", byteorder=">")
    assert_matches(cv.imdecode(stream.getvalue(), cv.IMREAD_UNCHANGED), ~image)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cv.imread(None),
        lambda: cv.imread("a\0.png"),
        lambda: cv.imread("a.png", "colour"),
        lambda: cv.imread("a.png", 8),
        lambda: cv.imread("a.png", cv.IMREAD_COLOR | cv.IMREAD_COLOR_RGB),
        lambda: cv.imdecode("a.png", 1),
        lambda: cv.imdecode(np.zeros(9), 1),
        lambda: cv.imreadmulti("a.png", 0),
        lambda: cv.imreadmulti("a.png", colour=1),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(cv.error):
        call()


def test_import_loads_no_codec_and_reading_starts_no_driver(tmp_path):
    script = """if True:
        import sys, numpy, cvcl as cv, cvcl.cli
        assert not {"PIL", "imagecodecs", "tifffile", "netpbmfile", "dask"} & set(sys.modules)
        cv.imwrite(sys.argv[1], numpy.zeros((4, 4, 3), "uint8"))
        assert cv.imread(sys.argv[1]).shape == (4, 4, 3) and "pyopencl" not in sys.modules
    """
    root = cv.__path__[0] + "/.."
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a.jpg"], cwd=root, check=False).returncode == 0
