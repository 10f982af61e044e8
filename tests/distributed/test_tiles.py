import numpy as np
import pytest
from support import assert_matches, full

import cvcl as cv
from cvcl.distributed import map_tiles
from cvcl.engine.footprint import footprint

da = pytest.importorskip("dask.array")
zarr = pytest.importorskip("zarr")

GAMMA = np.rint(np.linspace(0, 1, 256) ** 0.5 * 255).astype(np.uint8)
OTHER = np.zeros((67, 131, 3), np.uint8)


def unsharp(image):
    return cv.addWeighted(image, 1.5, cv.GaussianBlur(image, (5, 5), 0), -0.5, 0)


def mask(image):
    gray = cv.medianBlur(cv.cvtColor(image, cv.COLOR_BGR2GRAY), 5)
    return cv.dilate(cv.threshold(gray, 150, 255, cv.THRESH_BINARY)[1], None)


def write_part(image):
    image[..., 0] = 0
    return image


TILEABLE = [
    (unsharp, 2),
    (mask, 3),
    (lambda a: a, 0),
    (lambda a: cv.LUT(a, GAMMA)[..., ::-1] * np.float32([1, 2, 3]), 0),
    (lambda a: cv.GaussianBlur(a, (5, 5), 0, dst=a), 2),
    (lambda a: cv.blur(a, (5, 3), anchor=(0, 2), borderType=cv.BORDER_CONSTANT), 4),
    (lambda a: cv.GaussianBlur(a.astype(np.float32), (31, 31), 0), None),
    (lambda a: cv.blur(a, (41, 33)), None),
    full(lambda a: cv.blur(a.astype(np.float32) / 7, (41, 3)), None),
    full(lambda a: cv.medianBlur(a, 9), 4),
    full(lambda a: cv.bilateralFilter(a, 7, 30, 3), 3),
    full(lambda a: cv.erode(a, np.ones((25, 45), np.uint8)), None),
    full(lambda a: cv.morphologyEx(a, cv.MORPH_CLOSE, cv.getStructuringElement(cv.MORPH_ELLIPSE, (11, 11))), 10),
    full(lambda a: cv.filter2D(a, -1, np.arange(99.0).reshape(9, 11) / 5000), 5),
    full(lambda a: cv.Sobel(a[..., 1], cv.CV_16S, 1, 0), 1),
    full(lambda a: cv.adaptiveThreshold(a[..., 1], 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 31, 5), None),
    full(lambda a: cv.merge(cv.split(cv.cvtColor(a, cv.COLOR_BGR2HSV))[::-1]), 0),
]


@pytest.mark.parametrize(("f", "radius"), TILEABLE)
def test_tiles_equal_the_untiled_result(random_image, f, radius):
    image = random_image((97, 161, 3))
    before = image.copy()
    assert_matches(map_tiles(f, image, (48, 40)).compute(), f(image.copy()))
    assert_matches(image, before)
    assert radius in (None, footprint(f, image.shape, image.dtype).radius)


@pytest.mark.parametrize(("shape", "tile"), [((1, 30, 3), 8), ((30, 2, 3), 1), ((9, 9, 3), 100), ((20, 21), 7)])
def test_tiles_smaller_than_the_overlap(random_image, shape, tile):
    image = random_image(shape)
    assert_matches(map_tiles(unsharp, image, tile).compute(), unsharp(image))


def test_zarr_to_zarr_with_split_channels(tmp_path, random_image):
    image = random_image((70, 90, 3))
    source = zarr.create_array(tmp_path / "in.zarr", data=image, chunks=(16, 16, 1))
    for at, array in enumerate((source, da.from_zarr(source))):
        map_tiles(mask, array, 32).to_zarr(tmp_path / f"{at}.zarr")
        assert_matches(zarr.open_array(tmp_path / f"{at}.zarr")[:], mask(image))


def test_planning_a_huge_image_computes_nothing():
    with cv.profile() as profile:
        result = map_tiles(mask, da.zeros((40_000, 40_000, 3), dtype=np.uint8, chunks=(4096, 4096, 3)))
    assert (result.shape, result.dtype) == ((40_000, 40_000), np.uint8)
    assert not profile.launches and max(profile.allocations, default=0) < 1 << 20


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda a: cv.resize(a, (9, 9)), "changes the size"),
        (lambda a: a[::-1], "moves pixels"),
        (lambda a: cv.flip(a, 1), "moves pixels"),
        (lambda a: cv.warpAffine(a, np.eye(2, 3), a.shape[1::-1]), "any distance"),
        (lambda a: cv.Canny(a[..., 0], 10, 20), "any distance"),
        (lambda a: cv.equalizeHist(a[..., 0]), "any distance"),
        (lambda a: cv.blur(a, (3, 3), borderType=cv.BORDER_WRAP), "BORDER_WRAP"),
        (lambda a: cv.add(a, cv.mean(a)), "statistics"),
        (lambda a: a - a.mean(), "statistics"),
        (lambda a: np.cumsum(a, axis=0), "numpy"),
        (lambda a: cv.countNonZero(a[..., 0]), "number"),
        (lambda a: (a, a), "tuple"),
        (lambda a: cv.add(a, OTHER), "another array"),
        (lambda a: cv.add(a, a.shape[0]), "size"),
        (write_part, "part of an array"),
    ],
)
def test_what_cannot_be_tiled_is_refused(f, message):
    with pytest.raises(cv.error, match=f"map_tiles: the pipeline cannot be tiled: .*{message}"):
        map_tiles(f, np.zeros((200, 300, 3), np.uint8))


@pytest.mark.parametrize(
    "arguments",
    [
        (None, OTHER),
        (unsharp, None),
        (unsharp, OTHER[0, 0]),
        (unsharp, OTHER[:0]),
        (unsharp, OTHER, 0),
        (unsharp, OTHER, "x"),
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(cv.error):
        map_tiles(*arguments)
