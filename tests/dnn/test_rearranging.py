import itertools

import dnn_reference as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_matches, full

import cvcl as cv
from cvcl.dnn import Region, raster


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("dtype", "kernel", "options"),
    [
        (np.float32, 3, {"padding": 1}),
        (np.float32, 1, {"groups": 3, "bias": True}),
        (np.uint8, (2, 4), {"stride": (2, 1), "padding": (1, 3), "dilation": (3, 2), "groups": 2, "pad_value": 128}),
        (np.int8, 5, {"padding": 2, "pad_value": -7, "bias": True}),
        (np.float16, 11, {"stride": 4, "padding": 5, "pad_value": -np.inf}),
        full(np.float32, 9, {"padding": 4, "groups": 6}),
    ],
)
def test_im2col_matches_numpy(random_image, layout, dtype, kernel, options):
    x = random_image((2, 6, 11, 13) if layout == "NCHW" else (2, 11, 13, 6), dtype)
    result = cv.dnn.im2col(x, kernel, layout=layout, **options)
    assert_matches(result, reference.im2col(x, kernel, layout=layout, **options))


@pytest.mark.parametrize(
    ("name", "value"),
    [("kernel", 0), ("kernel", 10**9), ("groups", 4), ("pad_value", "0"), ("bias", "yes"), ("layout", "CHW")],
)
def test_bad_im2col_arguments_are_named(name, value):
    with pytest.raises(cv.error, match=name):
        cv.dnn.im2col(np.ones((1, 6, 5, 5), np.float32), **{"kernel": 3, name: value})


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, full(np.float16)])
@pytest.mark.parametrize("shape", [(2, 7, 5, 9), (1, 1, 1, 1), (3, 8, 2, 33)])
def test_packing_pads_with_zeros_and_comes_back(random_image, shape, dtype):
    x = random_image(shape, dtype)
    padded = np.pad(x, ((0, 0), (0, -shape[1] % 4), (0, 0), (0, 0)))
    packed = cv.dnn.pack_nc4hw4(cv.UMat(x))
    assert_matches(packed, padded.reshape(shape[0], -1, 4, *shape[2:]).transpose(0, 1, 3, 4, 2))
    assert_matches(cv.dnn.unpack_nc4hw4(packed, shape[1]), x)
    with pytest.raises(cv.error, match="channels"):
        cv.dnn.unpack_nc4hw4(packed, shape[1] + 4)


def steps(shape):
    return (shape[1] * shape[2], shape[2], 1)


def permuted(src, order):
    shape = tuple(src.shape[axis] for axis in order)
    return raster([Region(src, shape, 0, [steps(src.shape)[axis] for axis in order], 0, steps(shape))], shape)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("shape", [(5, 67, 131), (70, 90, 3)])
def test_permutes_are_one_launch(random_image, shape, order):
    src = cv.UMat(random_image(shape, np.float32))
    with cv.profile() as profile:
        result = permuted(src, order)
    assert len(profile.launches) == 1
    assert_matches(result, src.get().transpose(order))


@given(
    st.tuples(*[st.integers(1, 40)] * 3), st.tuples(*[st.sampled_from([1, 2, -1, -3])] * 3), st.permutations(range(3))
)
def test_any_slice_into_zeros(shape, strides, order):
    numbers = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    view = numbers[tuple(slice(None, None, each) for each in strides)].transpose(order)
    expected = np.pad(view, 1)
    place = steps(expected.shape)
    region = Region(numbers, view.shape, int(view.flat[0]), [each // 4 for each in view.strides], sum(place), place)
    assert_matches(raster([region], expected.shape), expected)


def test_hundreds_of_regions_are_one_launch(rng, random_image):
    src, order = cv.UMat(random_image((300, 7, 9))), rng.permutation(300)
    regions = [Region(src, (1, 7, 9), 63 * row, (0, 9, 1), 63 * at, (0, 1, 7)) for at, row in enumerate(order)]
    with cv.profile() as profile:
        result = raster(regions, (300, 9, 7))
    assert len(profile.launches) == 1
    assert_matches(result, src.get()[order].transpose(0, 2, 1))


def test_concat_of_many_sources_and_dtypes(random_image):
    parts = [random_image((4, 3), np.float32 if at % 9 else np.uint8) for at in range(20)]
    regions = [Region(part, (1, 4, 3), 0, (0, 3, 1), 3 * at, (0, 60, 1)) for at, part in enumerate(parts)]
    assert_matches(raster(regions, (4, 60), np.float32), np.hstack(parts))


def test_casts_round_and_saturate():
    src = np.float32([-3, 0.5, 1.5, 300, np.nan])
    regions = [Region(src, (1, 1, 5), 0, (0, 0, 1), 0, (0, 0, 1))]
    assert_matches(raster(regions, (6,), cv.CV_8U), np.uint8([0, 0, 2, 255, 0, 0]))
    assert_matches(raster(regions, (5,), np.float16), src.astype(np.float16))


def test_overlaps_give_one_of_the_values_and_gaps_stay_zero():
    src = cv.UMat(np.int32([1, 2]))
    cv.UMat(np.full(8, 9, np.int32))  # leaves a dirty buffer in the pool
    result = raster([Region(src, (1, 1, 4), at, (0, 0, 0), 2 * at, (0, 0, 1)) for at in (0, 1)], (8,)).get().tolist()
    assert result[:2] + result[4:] == [1, 1, 2, 2, 0, 0]
    assert set(result[2:4]) <= {1, 2}


def test_an_empty_region_writes_nothing():
    region = Region(np.ones(3, np.uint8), (0, 5, 5), 99, (1, 1, 1), 99, (1, 1, 1))
    assert_matches(raster([region], (2, 3, 4)), np.zeros((2, 3, 4), np.uint8))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (r"regions\[1\].src", {"src_offset": 1}),
        (r"regions\[1\].src", {"src_stride": (0, -3, 1)}),
        (r"regions\[1\].dst", {"dst_stride": (0, 4, 1)}),
        ("dst_offset", {"dst_offset": 0.5}),
        ("size", {"size": (2, 3)}),
        ("size", {"size": (10**9, 2, 3)}),
        ("src", {"src": None}),
    ],
)
def test_bad_regions_are_refused_before_anything_runs(name, change):
    good = Region(np.ones(6, np.float32), (1, 2, 3), 0, (0, 3, 1), 0, (0, 3, 1))
    with cv.profile() as profile, pytest.raises(cv.error, match=name):
        raster([good, good._replace(**change)], (2, 3))
    assert not profile.launches
