import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from support import assert_matches

import cvcl as cv
from cvcl.cli import memory

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def tree(folder):
    return sorted(str(each.relative_to(folder)) for each in Path(folder).rglob("*") if each.is_file())


def copies(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        cv.imwrite(name, cv.imread("in.png"))


def test_folders_keep_their_tree(cvcl, photo):
    copies("a [1]/x.PNG", "a [1]/deep/снимок.bmp", "a [1]/.hidden.png", "b/c/y.png", "b/z.bmp")
    Path("a [1]/notes.txt").touch()
    result = cvcl("process -i 'a [1]' -i 'b/**/*.png' -i in.png -i in.png -o out --format tif invert")
    assert tree("out") == ["c/y.tif", "deep/снимок.tif", "in.tif", "x.tif"]
    assert result.stderr == "cvcl: 4 written, 1 ignored (.txt)\n"
    assert_matches(cv.imread("out/c/y.tif"), ~photo)


def test_a_glob_that_the_shell_expanded(cvcl, photo):
    copies("a.png", "b.png")
    cvcl("process -i a.png b.png in.png invert -o out")
    assert tree("out") == ["a.png", "b.png", "in.png"]


def test_bad_files_are_reported_and_the_rest_go_on(cvcl, photo):
    copies("a/1.jpg", "a/2.jpg", "a/3.jpg")
    os.truncate("a/2.jpg", 2000)
    lines = cvcl("process -i a -i nothing.png -o out", 1).stderr.splitlines()
    assert lines == [
        "cvcl: nothing.png: No such file or directory",
        "cvcl: a/2.jpg: the file is cut short",
        "cvcl: 2 written, 2 failed",
    ]
    assert tree("out") == ["1.jpg", "3.jpg"]


def test_skip_existing_resumes_with_the_output_inside_the_input(cvcl, photo):
    copies("a/1.png", "a/2.png")
    cvcl("process -i a -o a/out invert")
    os.remove("a/out/1.png")
    Path("a/out/2.png").write_text("kept")
    assert "1 written, 1 already there" in cvcl("process -i a -o a/out --skip-existing invert").stderr
    assert tree("a/out") == ["1.png", "2.png"] and Path("a/out/2.png").read_text() == "kept"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-i in.png -o ./in.png", "--in-place"),
        ("-i in.png -o link.png", "--in-place"),
        ("-i a -o a/", "--in-place"),
        ("-i in.png", "--in-place"),
        ("-i a --in-place --skip-existing", "already overwritten"),
        ("-i a -o out --format jpg", "both be written to out/x.jpg"),
        ("-i a --in-place --format png", "another input"),
        ("-i a/x.png -i b/x.png -o out", "both be written"),
        ("-i in.png -o b/x.png blend b/x.png", "another input"),
        ("-i a -o out.png", "names one file"),
        ("-i in.png -o out.xyz", ".jpg"),
    ],
)
def test_nothing_is_overwritten_by_accident(cvcl, photo, line, message):
    copies("a/x.png", "a/x.bmp", "b/x.png")
    os.symlink("in.png", "link.png")
    before = {name: Path(name).read_bytes() for name in tree(".")}
    assert message in cvcl(f"process {line} invert", 2).stderr
    assert {name: Path(name).read_bytes() for name in tree(".")} == before


def test_in_place(cvcl, photo):
    cvcl("process -i . -i in.png --in-place invert")
    assert_matches(cv.imread("in.png"), ~photo)


def test_quality(cvcl, photo):
    cvcl("process -i in.png -o out.jpg --quality 40")
    assert Path("out.jpg").read_bytes() == cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 40])[1].tobytes()


def test_orientation_is_applied_once(cvcl, images):
    cvcl(f"process -i {images}/exif/Portrait_[2567].jpg -o out --format tif")
    for name in tree("out"):
        assert_matches(cv2.imread(f"out/{name}"), cv2.imread(images / "exif" / name.replace(".tif", ".jpg")))
    cvcl(f"process -i {images}/exif/Portrait_6.jpg -o out.jpg")
    assert cv2.imread("out.jpg").shape == cv2.imread("out.jpg", -1).shape == (1800, 1200, 3)


@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "avif"])
def test_the_profile_is_kept_while_it_fits(cvcl, photo, extension):
    Image.fromarray(photo).save(f"tagged.{extension}", icc_profile=PROFILE)
    cvcl(f"process -i tagged.{extension} -o out.{extension} invert")
    assert Image.open(f"out.{extension}").info["icc_profile"] == PROFILE
    cvcl(f"process -i tagged.{extension} -o gray.png gray")
    assert "icc_profile" not in Image.open("gray.png").info


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "avif"])
def test_exif_is_kept_without_its_orientation(cvcl, photo, extension):
    exif = Image.Exif()
    exif.update({274: 6, 271: "Maker", 0x8769: {0x9003: "2020:01:02 03:04:05"}})
    Image.fromarray(photo).save("tagged.jpg", exif=exif)
    cvcl(f"process -i tagged.jpg -o out.{extension}")
    kept = Image.open(f"out.{extension}").getexif()
    assert (kept.get(274, 1), kept[271], kept.get_ifd(0x8769)[0x9003]) == (1, "Maker", "2020:01:02 03:04:05")
    assert cv.imread(f"out.{extension}").shape == (90, 60, 3)
    cvcl(f"process -i tagged.jpg -o out.{extension} --strip")
    assert not Image.open(f"out.{extension}").getexif()


def test_depth_and_alpha_are_kept_where_they_can_be(cvcl, random_image):
    image = random_image((8, 10, 4), np.uint16)
    cv.imwrite("in.png", image)
    cvcl("process -i in.png -o out.tif")
    assert_matches(cv.imread("out.tif", -1), image)
    cvcl("process -i in.png -o out.ppm")
    assert_matches(cv.imread("out.ppm", -1), image[..., :3])
    cvcl("process -i in.png -o out.bmp")
    assert_matches(cv.imread("out.bmp", -1), np.rint(image / 257).astype(np.uint8))


def test_ten_bits_look_the_same(cvcl, images):
    path = images / "avif" / "cosmos1650_yuv444_10bpc_p3pq.avif"
    cvcl(f"process -i {path} -o out.png crop 500 200 64 64")
    stored = cv.imread(path, -1)[200:264, 500:564]
    assert_matches(cv.imread("out.png", -1), np.rint(stored * (65535 / 1023)).astype(np.uint16), max_diff=1)
    assert b"cICP\x0c\x10" in Path("out.png").read_bytes()
    cvcl(f"process -i {path} -o out.avif --quality 100 crop 500 200 64 64")
    assert_matches(cv.imread("out.avif", -1), stored)


def test_premultiplied_alpha_is_undone(cvcl):
    tifffile.imwrite("in.tif", np.uint8([[[10, 20, 51, 51], [0, 0, 0, 0]]]), photometric="rgb", extrasamples=[1])
    cvcl("process -i in.tif -o out.png")
    assert cv.imread("out.png", -1).tolist() == [[[255, 100, 50, 51], [0, 0, 0, 0]]]


def test_pages_are_kept_or_their_loss_is_told(cvcl, photo):
    cv.imwritemulti("in.tif", [photo, ~photo])
    cvcl("process -i in.tif -o out.tif invert")
    assert_matches(np.stack(cv.imreadmulti("out.tif")[1]), [~photo, photo])
    assert "first of 2 frames" in cvcl("process -i in.tif -o out.png").stderr
    Image.fromarray(photo).save("in.gif", save_all=True, append_images=[Image.fromarray(~photo)])
    assert "2 frames" in cvcl("process -i in.gif --in-place invert", 1).stderr
    assert cv.imcount("in.gif") == 2


@pytest.mark.full
def test_every_sample_file_converts(cvcl, images):
    for folder in filter(Path.is_dir, images.iterdir()):
        for path in folder.iterdir():
            cvcl(f"process -i {path} -o out.tif resize 50%")
            assert cv.imread("out.tif", -1).dtype == cv.imread(path, -1).dtype


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_only_whole_files(cvcl, photo):
    os.mkdir("a")
    for number in range(2000):
        os.link("in.png", f"a/{number}.png")
    command = [sys.executable, "-m", "cvcl", "process", "-i", "a", "-o", "out"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([cv.__path__[0] + "/..", *sys.path])}
    # A test run in the background ignores SIGINT, and would pass that on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        while not os.path.exists("out") and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "cvcl: interrupted"
    assert process.returncode == 130 and 0 < len(tree("out")) < 2000
    for name in tree("out"):
        assert_matches(cv.imread(f"out/{name}"), photo)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_is_not_raised_inside_the_thread_pool(cvcl, photo, monkeypatch):
    os.mkdir("a")
    for number in range(50):
        os.link("in.png", f"a/{number}.png")
    submit, submitted = ThreadPoolExecutor.submit, []

    def interrupted(pool, *args):
        if not submitted:
            signal.raise_signal(signal.SIGTERM)
        submitted.append(submit(pool, *args))
        return submitted[-1]

    monkeypatch.setattr(ThreadPoolExecutor, "submit", interrupted)
    before = signal.getsignal(signal.SIGTERM)
    cvcl("process -i a -o out", status=130)
    assert submitted and not tree("out")
    assert signal.getsignal(signal.SIGTERM) is before


def test_large_images_wait_for_room():
    entered = threading.Event()

    def second():
        with memory.admission() as admit:
            admit(1)
            entered.set()

    thread = threading.Thread(target=second)
    with memory.admission() as admit:
        admit(2 * memory.PIXELS_IN_WORK)
        thread.start()
        assert not entered.wait(0.05)
    thread.join()
    assert entered.is_set()


def test_stats(cvcl, photo):
    cv.imwrite("nan.tif", np.float32([[np.nan, 1, 3]]))
    result = cvcl("stats --json in.png missing.png nan.tif", 1)
    first, second = map(json.loads, result.stdout.splitlines())
    pixels = photo.reshape(-1, 3)
    assert first == {
        **{"file": "in.png", "width": 90, "height": 60, "channels": 3, "dtype": "uint8"},
        **{key: pytest.approx(getattr(pixels, key)(0).tolist()) for key in ("min", "max", "mean", "std")},
    }
    assert (second["min"], second["max"], second["mean"]) == ([1], [3], [None])
    assert "missing.png" in result.stderr
    assert "in.png: 90x60 uint8" in cvcl("stats .").stdout


def test_devices(cvcl):
    current = cv.ocl.getDevice()
    assert f"* {current.number}  {current.kind}  {current.name}" in cvcl(f"--device {current.number} devices").stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_codes_in_a_name_do_not_reach_the_terminal(cvcl, photo):
    os.mkdir("odd")
    os.rename("in.png", "odd/a\x1b]0;title\a.png")
    Path("odd/b\x1b]0;title\a.png").touch()
    output = cvcl("stats odd", 1).output
    assert output.count(r"\x1b]0;title\x07.png") == 2
    assert "\x1b" not in output


def test_outputs_that_cannot_be_meant(cvcl, photo):
    assert "not supported" in cvcl("process -i in.png -o -", 2).stderr
    assert "in.png is not a folder" in cvcl("process -i in.png -o in.png/out.png", 1).stderr
    assert tree(".") == ["in.png"]
